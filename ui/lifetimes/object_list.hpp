// The Lifetimes panel's list, for recordings with many objects.
#pragma once

#include "core/programs/call_search.hpp"
#include "core/recording/recording.hpp"
#include "ui/common/latest_job.hpp"
#include "ui/common/row_list.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {

class LivePlot;
class Session;

/// Whether there are references of which the recording cannot tell who holds them.
[[nodiscard]] bool has_unknown_holders(const SharedRecording& recording);

/// A recording's objects: a filtered list, how many of them were alive over time, and one's history.
class ObjectList : public QWidget {
 public:
  explicit ObjectList(Session& session);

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
