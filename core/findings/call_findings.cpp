
#include "core/findings/call_findings.hpp"

#include <algorithm>
#include <csignal>
#include <set>

#include "core/findings/call_text.hpp"
#include "core/findings/cuda_findings.hpp"
#include "core/findings/hints.hpp"
#include "core/findings/kernel_findings.hpp"
#include "core/findings/transfer_rules.hpp"
#include "core/support/cl_status.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

/// Whether an object that the layer did not see may have got the handle of one of this kind.
bool may_share_handle(ObjectKind kind, const std::vector<std::string>& makers) {
  return std::ranges::any_of(makers, [&](const std::string& function) {
    const auto has = [&](const char* part) { return function.find(part) != std::string::npos; };
    if (function.starts_with("clEnqueue") || has("Event")) return kind == ObjectKind::event;
    return has("Queue")     ? kind == ObjectKind::queue
           : has("Program") ? kind == ObjectKind::program
                            : is_memory(kind) && !has("CommandBuffer");
  });
}

/// The last step before the misuse that released its object, or what that is a view of.
StepNumber freeing_step(const Recording& recording, const Misuse& misuse) {
  const std::vector<CountChanged>& counts = recording.object(misuse.object).counts;
  for (auto change = counts.rbegin(); change != counts.rend(); ++change) {
    const RecordedStep& step = *recording.step_at(change->step);
    if (step.step < misuse.step && step.object == misuse.object && count_change_of(step) < 0) return step.step;
  }
  return 0;
}

const char* misuse_hint(const Recording& recording, const RecordedStep& call, ObjectKind kind) {
  if (recording.is_check() && !recording.is_opencl_call(call.step))
    return call.action == Action::release
               ? "Two owners free it. A class that frees in its destructor must not be copied."
               : "Free it later. An owner that is a temporary or a copy frees it when that ends.";
  if (call.action == Action::release)
    return "Each release needs a reference of its own: the first, or one from a retain.";
  if (call.status == left_out) return "The step was skipped. Move it before the release, or retain the buffer first.";
  if (call.action == Action::launch && is_memory(kind))
    return "Setting an argument takes no reference. Keep the buffer until the launch is enqueued.";
  return "Release it later, or retain it first.";
}

Finding misuse_at(const Recording& recording, const Misuse& misuse, StepNumber freed) {
  const RecordedStep& call = *recording.step_at(misuse.step);
  const RecordedObject& object = recording.object(misuse.object);
  const bool again = call.action == Action::release;
  Finding finding{
      .kind = again ? FindingKind::double_release : FindingKind::use_after_release,
      .allocation = is_memory(object.kind) ? object.id : object.allocation,
      .object = object.id,
      .message = fmt::format(
          "{}: {} in {}, after {} in {}", object.called(),
          again ? "released again" : fmt::format("used by {}", recording.text(call.function)),
          site_of(recording, misuse.step),
          recording.is_check() && !recording.is_opencl_call(freed) ? "it was freed" : "its last reference was released",
          site_of(recording, freed)),
      .hint = misuse_hint(recording, call, object.kind),
      .minor = recording.program && may_share_handle(object.kind, recording.program->unseen_makers),
      .cited = {{again ? "Released again" : "Used", misuse.step}, {"Freed", freed}, {"Made", object.made}}};
  for (const Incident& incident : all_at(recording.incidents, misuse.step)) {
    if (incident.allocation != object.id || finding.thread) continue;
    finding.offset = incident.offset;
    name_the_thread(recording, incident, ", by", finding);
  }
  if (finding.minor)
    finding.hint = "It may be another object at the same handle, made through an extension that no layer sees.";
  return finding;
}

Finding refused_copy(const Recording& recording, const Transfer& copy) {
  return {.kind = FindingKind::invalid_copy,
          .allocation = recording.object(copy.to.object).allocation,
          .message = fmt::format("{} to {}: {}", recording.name(copy.from.object), recording.name(copy.to.object),
                                 join(broken_rules(recording, copy), "; ")),
          .hint = std::string(trimmed("The copy was left out. " + copy_hint(recording, copy)))};
}

Finding failure_at(const Recording& recording, StepNumber step) {
  const RecordedStep& call = *recording.step_at(step);
  if (recording.is_check()) return refusal_at(recording, step);
  const Transfer* transfer = recording.transfer_at(step);
  if (call.status == left_out && transfer != nullptr && transfer->from.object != ObjectId{} &&
      transfer->to.object != ObjectId{})
    return refused_copy(recording, *transfer);

  Finding finding{.kind = FindingKind::failed_call,
                  .object = call.object,
                  .message = fmt::format("{} in {} failed with {}", recording.text(call.function),
                                         site_of(recording, step), cl_status_name(call.status)),
                  .cited = {{"Called", step}}};
  if (const Launch* launch = recording.launch_at(step)) {
    finding.hint = fmt::format("{}: {}.", recording.kernel_of(*launch), describe_sizes(*launch));
    const std::span<const LaunchArgument> arguments = recording.arguments_of(*launch);
    if (const auto unset = std::ranges::find(arguments, LaunchArgument::Kind::unset, &LaunchArgument::kind);
        unset != arguments.end())
      finding.hint +=
          fmt::format(" The argument {} was not set.", argument_name(recording, *unset, unset - arguments.begin()));
  } else {
    finding.hint = trimmed(recording.text(call.note));
  }
  const std::vector<std::string> broken =
      transfer == nullptr ? std::vector<std::string>() : broken_rules(recording, *transfer);
  if (broken.empty()) return finding;
  finding.message += ": " + join(broken, "; ");
  finding.object = finding.allocation = transfer->to.object != ObjectId{} ? transfer->to.object : transfer->from.object;
  if (transfer->kind == Transfer::Kind::sub_buffer) finding.kind = FindingKind::invalid_sub_buffer;
  if (transfer->kind == Transfer::Kind::rectangle) finding.kind = FindingKind::invalid_copy;
  return finding;
}

/// A step without a stack has nothing to show beyond its number.
void cite_only_with_a_stack(const Recording& recording, Finding& finding) {
  if (has_a_caller(*recording.step_at(finding.step))) {
    finding.site = site_of(recording, finding.step);
  } else {
    finding.cited.clear();
  }
}

Finding crash_of(const Recording& recording) {
  const StepNumber last = recording.step_count();
  Finding finding{.step = last,
                  .kind = FindingKind::crash,
                  .message = fmt::format("The program ended with {}. Its last recorded call was {}",
                                         describe_signal(recording.program->signal), call_title(recording, last)),
                  .site = site_of(recording, last),
                  .cited = {{"Last call", last}}};
  const auto unfinished = std::ranges::find_if(recording.launches, [&](const Launch& launch) {
    return launch.device_ns < 0 && recording.step_at(launch.step)->status == 0;
  });
  if (unfinished == recording.launches.end() || recording.is_check()) return finding;
  finding.hint =
      fmt::format("The launch of {} in step {} had not ended.", recording.kernel_of(*unfinished), unfinished->step);
  finding.cited.push_back({"Launched", unfinished->step});
  return finding;
}

}  // namespace

std::vector<Finding> call_findings(const Recording& recording) {
  std::vector<Finding> findings;
  std::map<std::tuple<TextId, Int32, FrameId>, std::size_t> first_from;
  const auto add = [&](const RecordedStep& call, Int32 status, const std::function<Finding()>& make) {
    const auto [first, is_new] = first_from.try_emplace({call.function, status, call.stack}, findings.size());
    if (!is_new && call.stack != FrameId{}) {
      ++findings[first->second].count;
      return;
    }
    Finding& finding = findings.emplace_back(make());
    finding.step = call.step;
    finding.count = 1;
    cite_only_with_a_stack(recording, finding);
  };
  for (const RecordedStep& call : recording.steps) {
    bool is_explained = false;
    for (const Misuse& misuse :
         call.released == ObjectId{} ? std::span<const Misuse>() : all_at(recording.misuses, call.step)) {
      const StepNumber freed = freeing_step(recording, misuse);
      if (freed == 0) continue;
      add(call, 0, [&] { return misuse_at(recording, misuse, freed); });
      is_explained = true;
    }
    if (!is_explained && call.status != 0) add(call, call.status, [&] { return failure_at(recording, call.step); });
  }
  for (Finding& finding : findings) {
    if (finding.count > 1 && !recording.is_check()) finding.message += fmt::format(" ({} times)", finding.count);
  }
  constexpr std::array faults{SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP};
  const bool is_explained = !recording.trespasses.empty() && recording.trespasses.back().pending == 0 &&
                            recording.trespasses.back().rule == Trespass::Rule::order;
  if (recording.program && !recording.steps.empty() && !is_explained &&
      std::ranges::count(faults, recording.program->signal) > 0)
    findings.push_back(crash_of(recording));
  return findings;
}

}  // namespace bufscope
