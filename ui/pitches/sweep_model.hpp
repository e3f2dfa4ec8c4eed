// The state of the window's sweep.
#pragma once

#include <QObject>
#include <memory>
#include <optional>

#include "core/sweep/sweep_summary.hpp"
#include "core/sweep/sweeper.hpp"
#include "ui/common/latest_job.hpp"

namespace bufscope::ui {

class Session;

struct JudgedSweep : Sweep {
  explicit JudgedSweep(const Sweep& sweep) : Sweep(sweep), summary(summarise(sweep)) {}
  SweepSummary summary;
};

using SharedSweep = std::shared_ptr<const JudgedSweep>;

/// The open document's sweep, running or finished, and which of its settings are picked.
/// An edit cancels it, because the run that follows would disturb its times.
class SweepModel : public QObject {
  Q_OBJECT

 public:
  static constexpr std::size_t max_picked = 4;

  SweepModel(Session& session, Path worker_program, QObject* parent);

  /// Null before the first.
  [[nodiscard]] const SharedSweep& sweep() const { return sweep_; }
  /// A saved one that is laid over it, or null.
  [[nodiscard]] const SharedSweep& saved() const { return saved_; }
  [[nodiscard]] bool running() const { return waiting_ || job_.busy(); }
  /// Whether it has measured anything that is in no file.
  [[nodiscard]] bool unsaved() const;
  [[nodiscard]] const QString& activity() const { return activity_; }
  /// The oldest first.
  [[nodiscard]] const std::vector<std::size_t>& picked() const { return picked_; }
  /// "A" to "D", or empty for a point that is not picked.
  [[nodiscard]] QString letter_of(std::size_t point) const;

  void start(const SweepChoice& choice, const SweepOptions& options);
  /// What has been measured stays. If no timing has begun, the sweep before it comes back instead.
  void cancel();
  void toggle(std::size_t point);
  void mark_written(const SharedSweep& sweep);
  /// Null removes it. Throws InputError if it was swept over something else.
  void lay_over(SharedSweep saved);
  /// Edits the experiment to be as it was at that setting.
  void use(std::size_t point);

 signals:
  void changed();
  void written();

 private:
  void take_document();
  void start_when_idle();
  void finish(SharedSweep sweep);

  Session& session_;
  Path worker_program_;
  SharedSweep sweep_;
  SharedSweep saved_;
  SharedSweep replaced_;                      ///< By the one that is running.
  std::weak_ptr<const JudgedSweep> written_;  ///< The last that was read from a file or written to one.
  std::vector<std::size_t> picked_;
  QString activity_;
  std::optional<SweepRequest> waiting_;  ///< For the experiment's own run to end.
  LatestJob job_{this};
};

}  // namespace bufscope::ui
