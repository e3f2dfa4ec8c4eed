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

template <class Work, class Deliver>
void RunQueue::attempt(StepNumber blamed, Work work, Deliver deliver) {
  using Outcome = std::variant<decltype(work({})), Problem>;
  run_job_.start(
      [blamed, work](const std::stop_token& stop) -> Outcome {
        try {
          return work(stop);
        } catch (const InputError& error) {
          return Problem{error.what(), error.step == 0 ? blamed : error.step, error.field};
        }
      },
      [this, deliver](const Outcome& outcome) {
        if (outcome.index() == 0) return deliver(std::get<0>(outcome));
        emit failed(std::get<Problem>(outcome));
      });
}

void RunQueue::propose(const RunRequest& request, StepNumber number) {
  cancel();
  attempt(
      number,
      [this, request, number](const std::stop_token& stop) {
        return worker_.propose(std::get<LaunchStep>(request.experiment.steps.at(number - 1)), request.inputs,
                               request.device, stop);
      },
      [this, number](const WorkerClient::Proposal& proposal) { emit proposed(number, proposal); });
}

void RunQueue::start() {
  attempt(
      0,
      [this, request = request_](const std::stop_token& stop) {
        return worker_.run(request, stop, [&](const Progress& progress) {
          QMetaObject::invokeMethod(this, [this, stop, progress] {
            if (!stop.stop_requested()) emit progressed(progress.step, qstr(progress.activity));
          });
        });
      },
      [this](const SharedRecording& recording) { emit finished(recording); });
}

}  // namespace bufscope::ui
