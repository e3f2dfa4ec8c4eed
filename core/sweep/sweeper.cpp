#include "core/sweep/sweeper.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "core/lab/experiment/experiment_file.hpp"
#include "core/support/json.hpp"
#include "core/support/stopwatch.hpp"
#include "core/support/text.hpp"
#include "core/sweep/same_outputs.hpp"
#include "core/sweep/setting_timer.hpp"
#include "core/sweep/sweep_summary.hpp"

namespace bufscope {
namespace {

constexpr std::size_t max_rounds = 1000;
constexpr std::size_t reference_repeats = 5;
constexpr Int64 max_copied_bytes = Int64{256} << 20;

/// The first error that makes a result untrustworthy. A reference that is leaked or released twice does not.
const Finding* fault_in(const Recording& recording) {
  const auto found = std::ranges::find_if(recording.findings, [](const Finding& finding) {
    return finding.is_error() && finding.kind != FindingKind::leak && finding.kind != FindingKind::double_release;
  });
  return found == recording.findings.end() ? nullptr : &*found;
}

bool ran_every_step(const Recording& recording) {
  return std::ranges::none_of(recording.findings, [](const Finding& finding) {
    return finding.kind == FindingKind::crash || finding.kind == FindingKind::timeout ||
           finding.kind == FindingKind::use_after_release;
  });
}

class Sweeper {
 public:
  Sweeper(const Path& program, const SweepRequest& request, const std::stop_token& stop, const SweepListener& listener)
      : program_(program),
        request_(request),
        stop_(stop),
        listener_(listener),
        settings_(request.run.experiment, request.run.inputs, request.choice),
        sweep_{.over = settings_.over(),
               .series = settings_.series(),
               .cold = request.options.cold,
               .least_difference = request.options.least_difference,
               .points = std::vector<SweepPoint>(settings_.count()),
               .warnings = settings_.warnings(),
               .buffers = request.choice.buffers,
               .launches = settings_.launches()} {}

  Sweep run() {
    try {
      check_settings();
      sweep_.state = sweep_.by_counts() ? Sweep::State::settled : time_settings();
    } catch (const Cancelled&) {
      sweep_.state = Sweep::State::cancelled;
    }
    return std::move(sweep_);
  }

 private:
  /// A device's worker, and what it is to time.
  struct Bench {
    explicit Bench(const Path& program) : worker(program) {}
    WorkerClient worker;
    RunRequest request;
    TimerSetup setup;
    std::vector<std::size_t> points;  ///< One for each of the setup's settings.
    std::optional<Int64> device;      ///< Among the sweep's.

    /// Makes the worker hold a SettingTimer, until it fails or gets a request of another kind.
    void prepare(const std::stop_token& stop) {
      Json body{{"timed", setup.timed},
                {"outputs", setup.outputs},
                {"cold", setup.cold},
                {"copied_bytes", setup.copied_bytes}};
      for (const Experiment& setting : setup.settings) body["settings"].push_back(experiment_text(setting));
      worker.ask("prepare timing", std::move(body), &request, std::nullopt, stop);
    }

    /// Milliseconds for one of its settings, or without one for the driver's copy.
    double time(std::optional<std::size_t> setting, double timeout_s, const std::stop_token& stop) {
      return worker.ask("time", setting ? Json{{"setting", *setting}} : Json::object(), nullptr, timeout_s, stop)
          .at("ms");
    }
  };
  struct Turn {
    Bench* bench;
    std::optional<std::size_t> setting;  ///< Nothing for the driver's copy.
  };

  void report(const std::string& activity) const {
    if (listener_) listener_(sweep_, activity);
  }

  /// Along one axis a setting that cannot run is a mistake in the list. Of two axes, some pairs may well not fit.
  template <class Work>
  void unless_refused(std::size_t index, Work work) {
    try {
      if (sweep_.points[index].refusal.empty()) work();
    } catch (const InputError& error) {
      if (error.field == "source") throw;
      if (!sweep_.has_series()) refuse("at {} {}: {}", sweep_.over.name, setting_of(sweep_, index), error.what());
      sweep_.points[index] = {.refusal = error.what()};
    }
  }

  void check_settings() {
    // Those that must agree follow each other, so that one reference is kept at a time.
    std::map<std::string, std::size_t> first_with_key;
    std::vector<std::pair<std::size_t, std::size_t>> order;
    for (std::size_t i = 0; i < settings_.count(); ++i) {
      unless_refused(i, [&] { make_plan(settings_.at(i).experiment, request_.run.inputs, any_device()).check(); });
      order.emplace_back(first_with_key.try_emplace(settings_.output_key(i), i).first->second, i);
    }
    std::ranges::sort(order);
    for (std::size_t done = 0; done < order.size(); ++done) {
      const std::size_t index = order[done].second;
      if (order[done].first == index) reference_.reset();
      report(fmt::format("Checking setting {} of {}", done + 1, order.size()));
      unless_refused(index, [&] { check(index); });
    }
    reference_.reset();
    if (std::ranges::none_of(sweep_.points, [](const SweepPoint& point) { return point.refusal.empty(); }))
      refuse("no setting can run. At {}: {}", setting_of(sweep_, 0), sweep_.points.front().refusal);
  }

  SharedRecording run_on(Bench& bench, const std::string& device, const Experiment& experiment) {
    const bool again = !bench.request.experiment.steps.empty();
    bench.request = {experiment, request_.run.inputs,
                     device,     request_.run.timeout_s,
                     nullptr,    {.samples = 1, .same_sources = again}};
    return bench.worker.run(bench.request, stop_);
  }

  void check(std::size_t index) {
    const SweepSettings::Setting setting = settings_.at(index);
    const std::string& device = setting.device.empty() ? request_.run.device : setting.device;
    Bench& bench = benches_.try_emplace(device, program_).first->second;
    const SharedRecording recording = run_on(bench, device, setting.experiment);
    if (!bench.device) {
      bench.device = std::ssize(sweep_.devices);
      sweep_.devices.push_back({recording->device});
    }
    SweepPoint& point = sweep_.points[index];
    point.fault = fault_of(recording, index);
    if (!ran_every_step(*recording)) return;
    point.device = *bench.device;
    describe_point(*recording, point);
    warn_of_misalignment(*recording);
    if (request_.options.counts && !sweep_.by_counts()) count_on_simulator(setting.experiment, point);
    bench.setup.settings.push_back(setting.experiment);
    bench.points.push_back(index);
    for (const std::string& name : outputs_of(*recording)) bench.setup.outputs.insert(name);
  }

  std::string fault_of(const SharedRecording& recording, std::size_t index) {
    if (const Finding* finding = fault_in(*recording))
      return fmt::format("{}: {}", name_of(finding->kind), finding->message);
    if (!reference_) {
      reference_ = {recording, index};
      repeats_.clear();
      return {};
    }
    const Recording& reference = *reference_->first;
    std::set<std::string> names;
    for (const Recording* run : {recording.get(), &reference})
      std::ranges::copy(outputs_of(*run), std::inserter(names, names.end()));
    for (const std::string& name : names) {
      const std::string difference = difference_in(*recording, name);
      if (!difference.empty() && !varies_by_itself(*recording, name))
        return fmt::format("its output is not that of {}: {}", describe_setting(sweep_, reference_->second),
                           difference);
    }
    return {};
  }

  [[nodiscard]] std::string difference_in(const Recording& run, const std::string& name) const {
    return output_difference(run, *reference_->first, name, {.relative = request_.options.tolerance}, stop_);
  }

  /// Whether the kernel, and not the setting, explains that an output differs from the reference's. A list that threads
  /// append to, for one, has another order each time.
  bool varies_by_itself(const Recording& run, const std::string& name) {
    const Recording& reference = *reference_->first;
    const bool only_reordered = same_in_any_order(run, reference, name);
    bool explained = only_reordered && mentions_atomics(run);
    for (std::size_t i = 0; !explained && i < reference_repeats; ++i) {
      const Recording& again = repeat_of_reference(i);
      explained = ran_every_step(again) && !difference_in(again, name).empty() &&
                  (only_reordered || !same_in_any_order(again, reference, name));
    }
    const std::string note =
        only_reordered
            ? fmt::format(
                  "The order of the elements of {} depends on the order of threads, so they are compared in any order.",
                  name)
            : fmt::format("{} varies from run to run at one setting, so the settings' results in it are not compared.",
                          name);
    if (explained && std::ranges::count(sweep_.warnings, note) == 0) sweep_.warnings.push_back(note);
    return explained;
  }

  const Recording& repeat_of_reference(std::size_t number) {
    if (number == repeats_.size()) {
      const SweepSettings::Setting setting = settings_.at(reference_->second);
      const std::string& device = setting.device.empty() ? request_.run.device : setting.device;
      repeats_.push_back(run_on(benches_.at(device), device, setting.experiment));
    }
    return *repeats_[number];
  }

  [[nodiscard]] bool is_timed(StepNumber step) const { return std::ranges::binary_search(settings_.launches(), step); }

  /// Once. The built-in kernels take any pitch, and the simulator finds the accesses themselves.
  void warn_of_misalignment(const Recording& recording) {
    for (const Tiling& tiling : recording.tilings) {
      if (tiling.built_in() || sweep_.by_counts()) continue;
      for (const Operand& operand : tiling.operands) {
        const Layout& layout = *recording.object(operand.object).layout;
        if (layout.height() == 1 || layout.pitch_bytes % layout.type.scalar_bytes() == 0 ||
            std::exchange(has_warned_of_misalignment_, true))
          continue;
        sweep_.warnings.push_back(fmt::format(
            "A pitch such as {} B misaligns rows of {}. {} may run here and fault on another device; sim "
            "checks its accesses.",
            layout.pitch_bytes, name_of(layout.type), recording.kernel_of(*recording.launch_at(tiling.step))));
      }
    }
  }

  void describe_point(const Recording& recording, SweepPoint& point) const {
    point.pitch_bytes = recording.find_buffer(settings_.leading_buffer())->layout->pitch_bytes;
    for (const RecordedObject& object : recording.objects) {
      if (object.kind != ObjectKind::buffer) continue;
      point.memory_bytes += object.layout->size_bytes();
      point.padding_bytes += object.layout->padding_bytes();
    }
    std::vector<std::string> kernels;
    for (const Launch& launch : recording.launches) {
      if (!is_timed(launch.step)) continue;
      const Tiling* tiling = recording.tiling_at(launch.step);
      const Timing* timing = recording.timing_at(launch.step);
      kernels.emplace_back(recording.kernel_of(launch));
      point.elements += tiling == nullptr ? volume(launch.global) : tiling->extent.size();
      if (timing != nullptr && !sweep_.cold) point.first_ms += timing->samples_ms.front();
      if (tiling == nullptr) continue;
      if (tiling->built_in()) kernels.back() += fmt::format(" ({})", tiling->variant);
      point.moved_bytes += tiling->moved_bytes;
      for (const Operand& operand : tiling->operands) {
        const RecordedObject& buffer = recording.object(operand.object);
        if (std::ranges::count(point.buffers, buffer.name, &SweptBuffer::name) == 0)
          point.buffers.push_back({buffer.name, *buffer.layout});
      }
    }
    point.kernels = join(kernels, " + ");
    point.counts = counts_in(recording);
  }

  [[nodiscard]] std::optional<Counts> counts_in(const Recording& recording) const {
    Counts sum;
    for (const StepNumber step : settings_.launches()) {
      const Trace* trace = recording.trace_at(step);
      if (trace == nullptr) return std::nullopt;
      sum += trace->global.total();
    }
    return sum;
  }

  void count_on_simulator(const Experiment& experiment, SweepPoint& point) {
    if (!simulator_) return;
    try {
      const SharedRecording recording = run_on(*simulator_, "sim", experiment);
      if (ran_every_step(*recording)) point.counts = counts_in(*recording);
    } catch (const InputError& error) {
      sweep_.warnings.push_back(fmt::format("The simulator gave no more sectors after this: {}", error.what()));
      simulator_.reset();
    }
  }

  Sweep::State time_settings() {
    simulator_.reset();
    std::vector<Turn> turns;
    for (auto& [id, bench] : benches_) {
      if (bench.points.empty()) continue;
      bench.setup.timed = settings_.launches();
      bench.setup.cold = sweep_.cold;
      // As much as the first setting's data, so that both fit in the cache or neither does.
      const SweepPoint& first = sweep_.points[bench.points.front()];
      bench.setup.copied_bytes = sweep_.devices[*bench.device].copied_bytes =
          std::clamp<Int64>((first.memory_bytes - first.padding_bytes) / 2, 1, max_copied_bytes);
      bench.prepare(stop_);
      turns.push_back({&bench});
      for (std::size_t i = 0; i < bench.points.size(); ++i) turns.push_back({&bench, i});
    }
    const std::size_t least_rounds = rounds_for_a_verdict(standard_of(sweep_));
    std::mt19937_64 random(std::random_device{}());
    const Stopwatch watch;
    for (std::size_t round = 1; round <= max_rounds && !turns.empty(); ++round) {
      std::ranges::shuffle(turns, random);
      for (auto turn = turns.begin(); turn != turns.end();) {
        report(fmt::format("Timing round {}", round));
        turn = take(*turn) ? turn + 1 : turns.erase(turn);
      }
      if (round < least_rounds) continue;
      if (summarise(sweep_).decided) return Sweep::State::settled;
      if (watch.elapsed_ms() > 1000 * request_.options.budget_s) break;
    }
    return Sweep::State::out_of_time;
  }

  /// False if the setting crashed or hung, and so takes no more turns.
  bool take(const Turn& turn) {
    Bench& bench = *turn.bench;
    // A visit fills the buffers, and then runs each step at least twice.
    const double timeout_s =
        default_timeout_s + 2 * request_.run.timeout_s * static_cast<double>(bench.setup.timed.size());
    if (!turn.setting) {
      sweep_.devices[*bench.device].copy_ms.push_back(bench.time(std::nullopt, timeout_s, stop_));
      return true;
    }
    SweepPoint& point = sweep_.points[bench.points[*turn.setting]];
    try {
      point.rounds_ms.push_back(bench.time(turn.setting, timeout_s, stop_));
      return true;
    } catch (const DeviceError& error) {
      point.fault = fmt::format("it failed while it was timed: {}", error.what());
      point.rounds_ms.clear();
      bench.prepare(stop_);
      return false;
    }
  }

  const Path& program_;
  const SweepRequest& request_;
  std::stop_token stop_;
  const SweepListener& listener_;
  SweepSettings settings_;
  Sweep sweep_;
  bool has_warned_of_misalignment_ = false;
  std::map<std::string, Bench> benches_;
  std::optional<Bench> simulator_{program_};
  std::optional<std::pair<SharedRecording, std::size_t>>
      reference_;                         ///< The first sound run with the current output key.
  std::vector<SharedRecording> repeats_;  ///< Further runs of that setting, made when an output differs.
};

}  // namespace

Sweep run_sweep(const Path& worker_program, const SweepRequest& request, const std::stop_token& stop,
                const SweepListener& listener) {
  return Sweeper(worker_program, request, stop, listener).run();
}

}  // namespace bufscope
