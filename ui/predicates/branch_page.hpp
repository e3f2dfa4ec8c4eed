// The Predicates panel's page for branches.
#pragma once

#include "ui/common/widgets.hpp"
#include "ui/trace/trace_model.hpp"

namespace bufscope {
class BranchCells;
}

namespace bufscope::ui {

class BitmapView;
class Legend;

/// For a user's kernel on the simulator: which way each thread went at a branch, or whether it was on at a guarded
/// access.
class BranchPage : public QWidget {
 public:
  BranchPage(Session& session, TraceModel& model);

 protected:
  /// A tab that comes to the front gets no other event.
  void paintEvent(QPaintEvent* event) override;

 private:
  void list_branches();
  /// Only while it can be seen, since it replays the whole launch.
  void load();
  void follow_thread();
  void lay_over_the_buffer();
  /// Null while there is none.
  [[nodiscard]] const Branch* chosen() const;

  Session& session_;
  TraceModel& model_;
  QComboBox* branch_;
  QToolButton* lay_over_;
  BitmapView* view_;
  QLabel* summary_;
  Legend* legend_;
  std::shared_ptr<const BranchCells> cells_;
  bool stale_ = true;
  LatestJob job_{this};
};

}  // namespace bufscope::ui
