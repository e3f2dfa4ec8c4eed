#include "core/lab/worker/proposal_trials.hpp"

#include <fmt/format.h>

#include "core/findings/headlines.hpp"
#include "core/support/stopwatch.hpp"

namespace bufscope {
namespace {

constexpr double budget_ms = 6000;
constexpr double seconds_for_a_launch = 2;

/// How badly a candidate fits. Less is better.
struct Misfit {
  /// Each fault adds the share of its buffer that it touches. A kernel's own slip is small, and a wrong guess large.
  double faults = std::numeric_limits<double>::max();
  bool writes_nothing = true;
  bool leaves_outputs_unwritten = true;
  std::string first_fault;

  [[nodiscard]] auto rank() const { return std::tuple(faults, writes_nothing, leaves_outputs_unwritten); }
};

double weight_of(const Recording& recording, const Finding& finding) {
  if (finding.kind == FindingKind::crash || finding.kind == FindingKind::timeout) return 100;
  if (!finding.marks_bytes() || finding.bytes == 0) return 1;
  const Int64 whole = recording.object(finding.allocation).footprint.size_bytes;
  return static_cast<double>(finding.bytes) / static_cast<double>(std::max<Int64>(whole, 1));
}

Misfit misfit_of(const Recording& recording) {
  double unwritten = 0;
  Misfit misfit{0, std::ranges::all_of(recording.effects, [](const Effects& one) { return one.written.empty(); }),
                false};
  for (Finding finding : recording.findings) {
    finding.question.clear();
    if (!finding.is_error()) continue;
    if (finding.kind == FindingKind::unwritten) {
      misfit.leaves_outputs_unwritten = true;
      unwritten += weight_of(recording, finding);
    } else {
      misfit.faults += weight_of(recording, finding);
    }
    if (misfit.first_fault.empty()) misfit.first_fault = headline_of(recording, finding);
  }
  // Alone, unwritten elements are no fault: the buffer may be larger than the kernel's output.
  if (misfit.faults > 0) misfit.faults += unwritten;
  return misfit;
}

const std::vector<std::string>& outputs_of(const Experiment& experiment) {
  return std::get<LaunchStep>(experiment.steps.back()).must_write;
}

/// Zeros for the constants that a program would have copied to the device.
std::vector<Assignment> values_lacking_in(const Recording& recording) {
  std::vector<Assignment> values;
  for (const Finding& finding : recording.findings) {
    if (finding.kind != FindingKind::uninitialized_read || finding.allocation == ObjectId{}) continue;
    const RecordedObject& read = recording.object(finding.allocation);
    if (read.kind == ObjectKind::variable && std::ranges::count(values, read.name, &Assignment::variable) == 0)
      values.push_back({read.name, "0"});
  }
  return values;
}

/// For a kernel that writes only a part of what was taken for its output, as a reduction does.
void drop_must_write(Experiment& experiment) {
  const std::vector<std::string> outputs = std::exchange(std::get<LaunchStep>(experiment.steps.back()).must_write, {});
  for (Step& step : experiment.steps) {
    auto* buffer = std::get_if<AllocateStep>(&step);
    if (buffer != nullptr && std::ranges::count(outputs, buffer->name) > 0) buffer->fill = {Fill::Kind::number, "0"};
  }
}

}  // namespace

void choose_by_trial(WorkerClient& worker, const std::vector<Experiment>& candidates, const Inputs& inputs,
                     const std::stop_token& stop, WorkerClient::Proposal& proposal) {
  proposal.experiment = candidates.front();
  Misfit best;
  std::string first_fault;
  std::string refusal;
  std::optional<Stopwatch> watch;  // From after the first run, which compiles.
  std::vector<Assignment> constants;
  const auto run = [&](Experiment& candidate) {
    std::get<LaunchStep>(candidate.steps.back()).set = constants;
    const RunOptions options{.samples = 0, .same_sources = watch.has_value(), .keeps_snapshots = false};
    return worker.run({candidate, inputs, "sim", seconds_for_a_launch, nullptr, options}, stop);
  };
  for (Experiment candidate : candidates) {
    if (best.rank() == std::tuple(0.0, false, false) || (watch && watch->elapsed_ms() > budget_ms)) break;
    try {
      SharedRecording tried = run(candidate);
      if (constants.empty()) {
        constants = values_lacking_in(*tried);
        if (!constants.empty()) tried = run(candidate);
      }
      Misfit misfit = misfit_of(*tried);
      // It fits no better for not asking that its outputs be written.
      if (outputs_of(candidate).size() < outputs_of(candidates.front()).size()) misfit.leaves_outputs_unwritten = true;
      if (!watch) first_fault = misfit.first_fault;
      if (misfit.rank() < best.rank()) std::tie(best, proposal.experiment) = std::tie(misfit, candidate);
    } catch (const InputError& error) {
      refusal = error.what();
    } catch (const DeviceError& error) {
      proposal.trial = fmt::format("It could not be tried on sim: {}", error.what());
      return;
    }
    if (!watch) watch.emplace();
  }
  if (best.faults == Misfit().faults) {
    proposal.trial = "It could not be tried on sim: " + refusal;
  } else if (best.faults > 0) {
    proposal.trial = "No launch that was tried runs clean on sim. This one comes closest.";
  } else {
    proposal.trial = "This launch runs clean on sim.";
    if (best.leaves_outputs_unwritten) drop_must_write(proposal.experiment);
    if (first_fault.empty()) return;
    const auto& first = std::get<AllocateStep>(candidates.front().steps.front());
    proposal.trial += fmt::format(" With the first guess, in which {} is {} × {}, {}", first.name,
                                  first.width.value_or(0), first.height.value_or(0), first_fault);
  }
}

}  // namespace bufscope
