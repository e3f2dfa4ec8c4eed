// The Memory panel's way through shared and private memory.
#pragma once

#include "ui/memory/memory_model.hpp"

class QLabel;
class QSpinBox;

namespace bufscope::ui {

class TraceModel;

/// Replays the picked thread's block for the variable that the selection asks for, and steps from barrier to barrier.
class InnerBar : public QWidget {
 public:
  InnerBar(Session& session, MemoryModel& model, TraceModel& traces);

  /// Of the selected launch; none at any other step.
  [[nodiscard]] std::vector<InnerVariable> variables() const;
  /// The one that is asked for.
  [[nodiscard]] std::optional<InnerVariable> variable() const;

 private:
  [[nodiscard]] sim::Address conflicting_address() const;
  void open_conflicting_tile();
  void follow_selection();
  void show_finding();
  void refresh();

  Session& session_;
  MemoryModel& model_;
  TraceModel& traces_;
  QSpinBox* block_;
  QSpinBox* thread_;
  QSpinBox* stage_;
  QLabel* place_;
  std::tuple<std::shared_ptr<const sim::Replay>, sim::Address, Int64, int> asked_;
  bool awaits_finding_ = false;
  LatestJob job_{this};
};

}  // namespace bufscope::ui
