// Runs experiments for the window.
#pragma once

#include <QTimer>

#include "core/lab/worker/client.hpp"
#include "ui/common/latest_job.hpp"

namespace bufscope::ui {

/// Why the last action or run did not work.
struct Problem {
  QString message;
  StepNumber step = 0;
  std::string field;
  bool from_device = false;  ///< Otherwise it is bad input.
  bool is_notice = false;    ///< Nothing went wrong.
};

/// The window's one queue to the worker. A new run replaces one that is waiting or running.
class RunQueue : public QObject {
  Q_OBJECT

 public:
  RunQueue(Path worker_program, QObject* parent);

  void list_devices();
  /// Waits `delay` first, so that a burst of edits runs once.
  void run(RunRequest request, std::chrono::milliseconds delay);
  /// Takes the place of a run. Only the request's step `number`, a launch from a file, is looked at.
  void propose(const RunRequest& request, StepNumber number);
  void cancel();

  [[nodiscard]] bool busy() const { return delay_.isActive() || run_job_.busy(); }

 signals:
  void devices_listed(const bufscope::DeviceList& list);
  void progressed(int step, const QString& activity);
  void finished(const bufscope::SharedRecording& recording);
  void proposed(int step, const bufscope::WorkerClient::Proposal& proposal);
  void failed(const bufscope::ui::Problem& problem);

 private:
  void start();
  /// Delivers what `work` returns, or the problem that it throws.
  template <class Work, class Deliver>
  void attempt(StepNumber blamed, Work work, Deliver deliver);

  Path worker_program_;
  WorkerClient worker_;  ///< Used by run_job_'s thread alone.
  RunRequest request_;
  QTimer delay_;
  LatestJob devices_job_{this};
  LatestJob run_job_{this};
};

}  // namespace bufscope::ui
