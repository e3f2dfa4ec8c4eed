#include "ui/pitches/sweep_model.hpp"

#include <algorithm>

#include "core/support/stopwatch.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

/// Drawing takes a core that a CPU device would use.
constexpr double redraw_every_ms = 300;

}  // namespace

SweepModel::SweepModel(Session& session, Path worker_program, QObject* parent)
    : QObject(parent), session_(session), worker_program_(std::move(worker_program)) {
  connect(&session, &Session::opened, this, &SweepModel::take_document);
  connect(&session, &Session::state_changed, this, &SweepModel::start_when_idle);
  connect(&job_, &LatestJob::failed, this, &SweepModel::cancel);
}

QString SweepModel::letter_of(std::size_t point) const {
  const auto found = std::ranges::find(picked_, point);
  return found == picked_.end() ? QString() : QString(QChar('A' + static_cast<int>(found - picked_.begin())));
}

bool SweepModel::unsaved() const {
  return sweep_ && sweep_ != written_.lock() && std::ranges::any_of(sweep_->points, &SweepPoint::has_run);
}

void SweepModel::mark_written(const SharedSweep& sweep) {
  written_ = sweep;
  emit written();
}

void SweepModel::take_document() {
  job_.cancel();
  waiting_.reset();
  picked_.clear();
  if (const auto& restored = session_.restored_sweep()) return finish(std::make_shared<JudgedSweep>(*restored));
  const SharedRecording& recording = session_.recording();
  finish(recording && recording->sweep ? std::make_shared<JudgedSweep>(*recording->sweep) : nullptr);
  mark_written(sweep_);
}

// A sweep is saved in a recording, so there has to be one.
void SweepModel::start(const SweepChoice& choice, const SweepOptions& options) {
  cancel();
  replaced_ = sweep_;
  session_.run();
  waiting_ = {{session_.experiment(), session_.inputs(), session_.device()}, choice, options};
  activity_ = "Running the experiment";
  start_when_idle();
  emit changed();
}

void SweepModel::start_when_idle() {
  if (session_.runs().busy() && job_.busy()) cancel();
  if (!waiting_ || session_.runs().busy()) return;
  if (session_.problem() || session_.experiment() != waiting_->run.experiment) return cancel();
  const auto work = [this, request = *std::exchange(waiting_, std::nullopt)](const std::stop_token& stop) {
    Stopwatch since_drawn;
    bool first = true;
    const auto show = [&](const Sweep& so_far, const std::string& activity) {
      if (!first && since_drawn.elapsed_ms() < redraw_every_ms) return;
      QMetaObject::invokeMethod(this, [this, stop, first, sweep = std::make_shared<JudgedSweep>(so_far), activity] {
        if (stop.stop_requested()) return;
        if (first) picked_.clear();
        sweep_ = sweep;
        activity_ = qstr(activity);
        emit changed();
      });
      first = false;
      since_drawn = {};
    };
    return std::make_shared<JudgedSweep>(run_sweep(worker_program_, request, stop, show));
  };
  job_.start(work, [this](SharedSweep sweep) { finish(std::move(sweep)); });
}

void SweepModel::cancel() {
  job_.cancel();
  waiting_.reset();
  if (sweep_ && sweep_->state == Sweep::State::running) {
    const auto is_timed = [](const SweepPoint& point) { return !point.rounds_ms.empty(); };
    if (replaced_ && !sweep_->by_counts() && std::ranges::none_of(sweep_->points, is_timed)) {
      picked_.clear();
      return finish(replaced_);
    }
    auto ended = std::make_shared<JudgedSweep>(*sweep_);
    ended->state = Sweep::State::cancelled;
    return finish(std::move(ended));
  }
  emit changed();
}

void SweepModel::finish(SharedSweep sweep) {
  sweep_ = std::move(sweep);
  replaced_.reset();
  if (saved_ && sweep_ && saved_->over.name != sweep_->over.name) saved_.reset();
  if (sweep_ && picked_.empty()) {
    const SweepGroup& group = sweep_->summary.groups.front();
    const std::size_t best = group.recommended.value_or(group.points.front());
    const std::size_t slowest = std::ranges::max(
        group.points, {}, [&](std::size_t point) { return sweep_->summary.points[point].against_first.ratio; });
    const std::size_t other = best != group.points.front() ? group.points.front()
                              : slowest != best            ? slowest
                                                           : group.points.back();
    if (other != best) picked_.push_back(other);
    picked_.push_back(best);
    std::erase_if(picked_, [&](std::size_t point) { return !sweep_->points[point].has_run(); });
  }
  emit changed();
}

void SweepModel::toggle(std::size_t point) {
  if (!sweep_ || point >= sweep_->points.size() || !sweep_->points[point].has_run()) return;
  if (std::erase(picked_, point) == 0) picked_.push_back(point);
  if (picked_.size() > max_picked) picked_.erase(picked_.begin());
  emit changed();
}

void SweepModel::lay_over(SharedSweep saved) {
  if (saved && sweep_ && saved->over.name != sweep_->over.name)
    refuse("that sweep is over {}, and this one over {}", saved->over.name, sweep_->over.name);
  saved_ = std::move(saved);
  emit changed();
}

void SweepModel::use(std::size_t point) {
  std::string device;
  session_.edit("use of " + qstr(describe_setting(*sweep_, point)), [&] {
    SweepSettings::Setting setting =
        SweepSettings(session_.experiment(), session_.inputs(), choice_of(*sweep_, point)).at(0);
    device = setting.device;
    return Edit{std::move(setting.experiment), session_.selection().step()};
  });
  if (!device.empty()) session_.use_device(device);
}

}  // namespace bufscope::ui
