// The Picked cell panel's list of accesses.
#pragma once

#include <QLabel>

#include "ui/memory/memory_model.hpp"
#include "ui/trace/trace_model.hpp"

namespace bufscope::ui {

/// Who read and wrote the picked cell in the selected launch. Each thread is a link that picks it.
class CellHistoryLabel : public QLabel {
 public:
  CellHistoryLabel(Session& session, TraceModel& model, const MemoryModel& memory);

 private:
  void refresh();
  void display(CellHistory history);

  Session& session_;
  TraceModel& model_;
  const MemoryModel& memory_;
  std::vector<Touch> touches_;
  LatestJob job_{this};
};

}  // namespace bufscope::ui
