#include "ui/session/run_queue.hpp"

#include "ui/common/widgets.hpp"

namespace bufscope::ui {

RunQueue::RunQueue(Path worker_program, QObject* parent)
    : QObject(parent), worker_program_(std::move(worker_program)), worker_(worker_program_) {
  delay_.setSingleShot(true);
  connect(&delay_, &QTimer::timeout, this, &RunQueue::start);
  connect(&run_job_, &LatestJob::failed, this,
          [this](const QString& message) { emit failed({.message = message, .from_device = true}); });
  connect(&devices_job_, &LatestJob::failed, this, [this](const QString& message) {
    emit devices_listed({{}, {{"worker", message.toStdString()}}});
  });
}

void RunQueue::list_devices() {
  devices_job_.start(
      [program = worker_program_](const std::stop_token& stop) { return WorkerClient(program).list_devices(stop); },
      [this](const DeviceList& list) { emit devices_listed(list); });
}

void RunQueue::run(RunRequest request, std::chrono::milliseconds delay) {
  run_job_.cancel();
  request_ = std::move(request);
  delay_.start(delay);
}

void RunQueue::cancel() {
  delay_.stop();
  run_job_.cancel();
}

void RunQueue::start() {
  using Outcome = std::variant<SharedRecording, Problem>;
  run_job_.start(
      [this, request = request_](const std::stop_token& stop) -> Outcome {
        const auto report = [&](const Progress& progress) {
          QMetaObject::invokeMethod(this, [this, stop, progress] {
            if (!stop.stop_requested()) emit progressed(progress.step, qstr(progress.activity));
          });
        };
        try {
          return worker_.run(request, stop, report);
        } catch (const InputError& error) {
          return Problem{error.what(), error.step, error.field};
        }
      },
      [this](const Outcome& outcome) {
        if (const auto* problem = std::get_if<Problem>(&outcome)) {
          emit failed(*problem);
        } else {
          emit finished(std::get<SharedRecording>(outcome));
        }
      });
}

}  // namespace bufscope::ui
