// The simulator's counts for one launch.
#pragma once

#include <QTreeWidget>

#include "core/trace/trace_text.hpp"

namespace bufscope::ui {

class Session;

/// A row with a bar for each buffer and each source line, actual against ideal, the most wasteful first. Choosing a
/// row shows its buffer or its line.
class TrafficTable : public QTreeWidget {
 public:
  explicit TrafficTable(Session& session);

  void display(const Recording& recording, const Trace& trace);
  [[nodiscard]] const std::vector<CountsRow>& rows() const { return rows_; }

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  /// In a narrow panel they are shortened, so that the figures stay in sight.
  void fit_subjects();

  std::vector<CountsRow> rows_;
};

}  // namespace bufscope::ui
