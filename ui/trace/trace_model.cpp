#include "ui/trace/trace_model.hpp"

#include "ui/session/session.hpp"

namespace bufscope::ui {

TraceModel::TraceModel(Session& session, QObject* parent) : QObject(parent), session_(session) {
  connect(&session, &Session::recording_changed, this, &TraceModel::follow_launch);
  connect(&session.selection(), &Selection::changed, this, &TraceModel::follow_launch);
  connect(&session.selection(), &Selection::thread_changed, this, &TraceModel::follow_thread);
}

std::optional<ThreadId> TraceModel::thread() const {
  const std::optional<ThreadId>& picked = session_.selection().thread();
  const bool exists = picked && trace_ != nullptr && picked->block >= 0 && picked->block < volume(trace_->shape.grid) &&
                      picked->thread >= 0 && picked->thread < volume(trace_->shape.block);
  return exists ? picked : std::nullopt;
}

std::vector<Footstep> TraceModel::footprint() const {
  const RecordedObject* shown = warp_ && thread() ? recording_->find_buffer(session_.selection().buffer()) : nullptr;
  const TracedBuffer* buffer = shown == nullptr ? nullptr : replay_->buffer_of(shown->allocation);
  return buffer == nullptr ? std::vector<Footstep>() : footprint_of(*warp_, thread()->thread % warp_lanes, *buffer);
}

void TraceModel::follow_launch() {
  const SharedRecording& recording = session_.recording();
  const Launch* launch = recording ? recording->launch_up_to(session_.selection().step()) : nullptr;
  const Trace* trace = launch == nullptr ? nullptr : recording->trace_at(launch->step);
  if (recording == recording_ && trace == trace_) return follow_thread();
  recording_ = recording;
  trace_ = trace;
  replay_.reset();
  first_of_warp_.reset();
  warp_.reset();
  warp_job_.cancel();
  replay_job_.cancel();
  if (trace != nullptr) {
    replay_job_.start([recording, step = trace->step](
                          const std::stop_token&) { return std::make_shared<const sim::Replay>(recording, step); },
                      [this](std::shared_ptr<const sim::Replay> replay) {
                        replay_ = std::move(replay);
                        emit launch_changed();
                        follow_thread();
                      });
  }
  emit launch_changed();
  emit warp_changed();
}

void TraceModel::follow_thread() {
  ThreadId first = thread().value_or(ThreadId{});
  first.thread -= first.thread % warp_lanes;
  if (replay_ && std::exchange(first_of_warp_, first) != first) {
    warp_.reset();
    warp_job_.start(
        [replay = replay_, first](const std::stop_token& stop) {
          return trace_warp(*replay, first.block, first.thread / warp_lanes, stop);
        },
        [this](WarpTrace warp) {
          warp_ = std::move(warp);
          emit warp_changed();
        });
  }
  emit warp_changed();
}

}  // namespace bufscope::ui
