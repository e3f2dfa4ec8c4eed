#include "ui/common/latest_job.hpp"

#include <algorithm>

namespace bufscope::ui {

LatestJob::LatestJob(QObject* parent) : QObject(parent) { thread_.setMaxThreadCount(1); }

LatestJob::~LatestJob() {
  cancel();
  thread_.waitForDone();
}

void LatestJob::cancel() {
  stop_.request_stop();
  thread_.clear();
  busy_ = false;
}

bool LatestJob::any_busy(const QObject& root) {
  return std::ranges::any_of(root.findChildren<LatestJob*>(), &LatestJob::busy);
}

void LatestJob::launch(std::function<Delivery(const std::stop_token&)> work) {
  cancel();
  stop_ = {};
  busy_ = true;
  thread_.start([this, work = std::move(work), stop = stop_.get_token()] {
    Delivery delivery;
    try {
      delivery = work(stop);
    } catch (const std::exception& error) {
      delivery = [this, message = QString(error.what())] { emit failed(message); };
    }
    QMetaObject::invokeMethod(this, [this, stop, delivery = std::move(delivery)] {
      if (stop.stop_requested()) return;
      busy_ = false;
      delivery();
    });
  });
}

}  // namespace bufscope::ui
