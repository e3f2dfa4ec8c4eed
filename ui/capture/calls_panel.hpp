// The Calls panel.
#pragma once

#include "core/recording/recording.hpp"
#include "ui/common/latest_job.hpp"
#include "ui/common/row_list.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {

class Session;

[[nodiscard]] Card call_card(const Recording& recording, StepNumber step);

/// A captured program's calls. Selecting one shows everything as it was then.
class CallsPanel : public OrEmpty {
 public:
  explicit CallsPanel(Session& session);

 private:
  void search();
  void follow_selection();

  Session& session_;
  QComboBox* choice_;
  QLineEdit* filter_;
  QLabel* count_;
  RowList* list_ = new RowList("Calls");
  std::shared_ptr<const std::vector<StepNumber>> steps_;
  LatestJob job_{this};
};

}  // namespace bufscope::ui
