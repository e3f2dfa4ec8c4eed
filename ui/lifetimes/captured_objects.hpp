#pragma once

#include "core/analysis/capture_search.hpp"
#include "core/recording/recording.hpp"
#include "ui/common/latest_job.hpp"
#include "ui/common/row_list.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {

class LivePlot;
class Session;

/// A captured program's objects: a filtered list, how many of them were alive over time, and one's history.
class CapturedObjects : public QWidget {
 public:
  explicit CapturedObjects(Session& session);

 private:
  void build();
  [[nodiscard]] LiveAxes axes() const;
  void search();
  void follow_object();
  void follow_step();

  Session& session_;
  QLineEdit* filter_;
  QComboBox* measure_;
  QLabel* count_ = text_label("object count");
  QLabel* heading_ = text_label("history heading");
  RowList* objects_ = new RowList("Objects");
  RowList* history_ = new RowList("History");
  LivePlot* plot_;
  std::shared_ptr<const std::vector<ObjectId>> listed_;
  std::shared_ptr<const std::vector<StepNumber>> steps_;
  LatestJob search_job_{this};
  LatestJob history_job_{this};
};

}  // namespace bufscope::ui
