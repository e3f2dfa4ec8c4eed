// The Picked cell panel.
#pragma once

#include "ui/common/widgets.hpp"
#include "ui/memory/memory_model.hpp"

namespace bufscope::ui {

class TraceModel;

/// The picked cell, with its address worked out.
class PickedCellPanel : public OrEmpty {
 public:
  PickedCellPanel(Session& session, const MemoryModel& model, TraceModel& traces);

 private:
  void refresh();

  Session& session_;
  const MemoryModel& model_;
  QLabel* heading_ = text_label("cell heading");
  QLabel* text_;
  LatestJob job_{this};
};

}  // namespace bufscope::ui
