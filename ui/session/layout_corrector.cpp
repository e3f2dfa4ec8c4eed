#include "ui/session/layout_corrector.hpp"

#include "core/findings/judge.hpp"

namespace bufscope::ui {
namespace {

SharedRecording with_layouts(SharedRecording recording, const std::map<ObjectId, LayoutSet>& layouts,
                             const std::stop_token& stop) {
  for (const auto& [id, set] : layouts) {
    if (!stop.stop_requested()) recording = with_layout(*recording, id, set.layout, set.basis);
  }
  return recording;
}

}  // namespace

LayoutCorrector::LayoutCorrector(QObject* parent) : QObject(parent) {
  connect(&job_, &LatestJob::failed, this, &LayoutCorrector::cancel);
}

void LayoutCorrector::correct(SharedRecording recording, const LayoutSet& layout) {
  recording_ = std::move(recording);
  waiting_[layout.object] = layout;
  job_.start([before = recording_,
              layouts = waiting_](const std::stop_token& stop) { return with_layouts(before, layouts, stop); },
             [this](const SharedRecording& after) { deliver(after); });
}

void LayoutCorrector::finish() {
  if (!waiting_.empty()) deliver(with_layouts(recording_, waiting_, {}));
}

void LayoutCorrector::cancel() {
  job_.cancel();
  waiting_.clear();
  recording_.reset();
}

LayoutSet LayoutCorrector::layout_of(const RecordedObject& buffer) const {
  const auto found = waiting_.find(buffer.id);
  return found != waiting_.end() ? found->second : LayoutSet{buffer.id, buffer.id, *buffer.layout, buffer.basis};
}

void LayoutCorrector::deliver(const SharedRecording& recording) {
  cancel();
  emit corrected(recording);
}

}  // namespace bufscope::ui
