// What the Trace panel shows.
#pragma once

#include <QObject>

#include "core/trace/accesses.hpp"
#include "ui/common/latest_job.hpp"

namespace bufscope::ui {

class Session;

/// The simulated launch at or before the selected step, and the requests of the picked thread's warp. Both are
/// replayed in the background.
class TraceModel : public QObject {
  Q_OBJECT

 public:
  TraceModel(Session& session, QObject* parent);

  /// Null unless that launch ran on the simulator.
  [[nodiscard]] const Trace* trace() const { return trace_; }
  /// Null until it is decoded.
  [[nodiscard]] const std::shared_ptr<const sim::Replay>& replay() const { return replay_; }
  /// The picked thread, if the launch has it.
  [[nodiscard]] std::optional<ThreadId> thread() const;
  /// Of that thread, or else of the first. Null until it is replayed.
  [[nodiscard]] const WarpTrace* warp() const { return warp_ ? &*warp_ : nullptr; }
  /// What the picked thread touched of the buffer on show.
  [[nodiscard]] std::vector<Footstep> footprint() const;

 signals:
  void launch_changed();
  /// The thread, or its warp's requests.
  void warp_changed();

 private:
  void follow_launch();
  void follow_thread();

  Session& session_;
  SharedRecording recording_;
  const Trace* trace_ = nullptr;
  std::shared_ptr<const sim::Replay> replay_;
  std::optional<ThreadId> first_of_warp_;
  std::optional<WarpTrace> warp_;
  LatestJob replay_job_{this};
  LatestJob warp_job_{this};
};

}  // namespace bufscope::ui
