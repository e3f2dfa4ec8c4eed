// Going to a finding.
#include "core/picture/buffer_scene.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

const Finding* Session::chosen_finding() const {
  const int index = selection_.finding();
  return recording() && index >= 0 && index < std::ssize(recording()->findings) ? &recording()->findings[index]
                                                                                : nullptr;
}

void Session::show_finding(int index) {
  const SharedRecording shown = recording();
  const Finding& finding = shown->findings.at(index);
  const StepNumber step = std::min(finding.step, last_step());
  if (!finding.cited.empty()) {
    select_step(finding.cited.front().step);
    show_object(finding.object);
  } else if (finding.allocation == ObjectId{}) {
    select_step(step);
  } else {
    const RecordedObject& allocation = shown->object(finding.allocation);
    selection_.look_at(step, allocation.name);
    if (finding.first && allocation.layout) {
      // The simulator also finds what lies beyond the guards.
      const Index<2> cell(finding.first->row, finding.first->byte / allocation.layout->type.size_bytes());
      if (cell_bounds(*allocation.layout, allocation.footprint).contains(cell)) selection_.pick(cell);
    }
  }
  if (const Trace* trace = shown->trace_at(finding.step); trace != nullptr && finding.block && finding.thread)
    selection_.pick_thread(ThreadId{flatten(*finding.block, trace->shape.grid),
                                    static_cast<int>(flatten(*finding.thread, trace->shape.block))});
  if (finding.inner_address != 0) selection_.look_inside(finding.inner_address);
  selection_.choose_finding(index);
}

void Session::show_next_finding(int direction) {
  const int count = recording() ? static_cast<int>(recording()->findings.size()) : 0;
  if (count == 0) return;
  show_finding(chosen_finding() == nullptr ? 0 : (selection_.finding() + direction + count) % count);
}

void Session::show_first_error() {
  if (!recording() || recording()->findings.empty()) return;
  const Finding& first = recording()->findings.front();
  if (first.is_error() || !first.question.empty()) show_finding(0);
}

}  // namespace bufscope::ui
