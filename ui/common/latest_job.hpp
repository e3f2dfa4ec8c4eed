// Background work for a panel.
#pragma once

#include <QObject>
#include <QThreadPool>
#include <functional>
#include <stop_token>

namespace bufscope::ui {

/// Runs one piece of work at a time off the window's thread. A new one stops the one before, whose result is dropped.
class LatestJob : public QObject {
  Q_OBJECT

 public:
  explicit LatestJob(QObject* parent);
  ~LatestJob() override;

  /// `work(stop_token)` runs in the background, and `deliver(result)` then on this object's thread.
  template <class Work, class Deliver>
  void start(Work work, Deliver deliver) {
    launch([work = std::move(work), deliver = std::move(deliver)](const std::stop_token& stop) -> Delivery {
      return [deliver, result = std::make_shared<decltype(work(stop))>(work(stop))] { deliver(std::move(*result)); };
    });
  }
  void cancel();

  [[nodiscard]] bool busy() const { return busy_; }
  /// Whether any job below `root` is.
  [[nodiscard]] static bool any_busy(const QObject& root);

 signals:
  /// The work threw, and nothing is delivered.
  void failed(const QString& message);

 private:
  using Delivery = std::function<void()>;
  void launch(std::function<Delivery(const std::stop_token&)> work);

  QThreadPool thread_;
  std::stop_source stop_;
  bool busy_ = false;
};

}  // namespace bufscope::ui
