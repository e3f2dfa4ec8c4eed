// The PTX panel.
#pragma once

#include "ui/common/latest_job.hpp"
#include "ui/common/widgets.hpp"

class QPlainTextEdit;

namespace bufscope::ui {

class TraceModel;

/// The PTX that the simulator ran for the selected launch, with its predicates and branches marked.
class PtxPanel : public OrEmpty {
 public:
  explicit PtxPanel(TraceModel& traces);

 private:
  void refresh();

  TraceModel& traces_;
  QPlainTextEdit* text_;
  LatestJob job_{this};
};

}  // namespace bufscope::ui
