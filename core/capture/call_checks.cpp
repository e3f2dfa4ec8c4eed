#include "core/capture/call_checks.hpp"

#include <algorithm>
#include <csignal>
#include <set>

#include "core/analysis/call_text.hpp"
#include "core/analysis/transfers.hpp"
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

Finding misuse_at(const Capture& capture, StepNumber step, StepNumber freed, const std::vector<std::string>& makers) {
  const CallRow& call = *capture.call_at(step);
  const ObjectRow& object = capture.object(call.released);
  const bool again = call.action == Action::release;
  Finding finding{
      .kind = again ? FindingKind::double_release : FindingKind::use_after_release,
      .allocation = is_memory(object.kind) ? call.released : ObjectId{},
      .object = call.released,
      .message = fmt::format("{}: {} in {}, after its last reference was released in {}", capture.name(call.released),
                             again ? "released again" : fmt::format("used by {}", capture.text(call.function)),
                             site_of(capture, step), site_of(capture, freed)),
      .hint = again ? "Each release needs a reference of its own: the first, or one from a retain."
              : call.action == Action::launch && is_memory(object.kind)
                  ? "Setting an argument takes no reference. Keep the buffer until the launch is enqueued."
                  : "Release it later, or retain it first.",
      .minor = may_share_handle(object.kind, makers),
      .cited = {{again ? "Released again" : "Used", step}, {"Freed", freed}, {"Made", object.made}}};
  if (finding.minor)
    finding.hint = "It may be another object at the same handle, made through an extension that no layer sees.";
  return finding;
}

Finding failure_at(const Capture& capture, StepNumber step, const DeviceInfo& device) {
  const CallRow& call = *capture.call_at(step);
  Finding finding{.kind = FindingKind::failed_call,
                  .object = call.object,
                  .message = fmt::format("{} in {} failed with {}", capture.text(call.function), site_of(capture, step),
                                         cl_status_name(call.status)),
                  .cited = {{"Called", step}}};
  if (const LaunchRow* launch = capture.launch_at(step)) {
    finding.hint = fmt::format("{}: {}.", capture.kernel_of(*launch), describe_sizes(*launch));
    const std::span<const ArgumentRow> arguments = capture.arguments_of(*launch);
    if (const auto unset = std::ranges::find(arguments, ArgumentRow::Kind::unset, &ArgumentRow::kind);
        unset != arguments.end())
      finding.hint +=
          fmt::format(" The argument {} was not set.", argument_name(capture, *unset, unset - arguments.begin()));
  } else {
    finding.hint = trimmed(capture.text(call.note));
  }
  const TransferRow* transfer = capture.transfer_at(step);
  const std::vector<std::string> broken =
      transfer == nullptr ? std::vector<std::string>() : broken_rules(capture, *transfer, device);
  if (broken.empty()) return finding;
  finding.message += ": " + join(broken, "; ");
  finding.object = finding.allocation = transfer->to.object != ObjectId{} ? transfer->to.object : transfer->from.object;
  if (transfer->kind == TransferRow::Kind::sub_buffer) finding.kind = FindingKind::invalid_sub_buffer;
  if (transfer->kind == TransferRow::Kind::rectangle) finding.kind = FindingKind::invalid_copy;
  return finding;
}

Finding crash_of(const Capture& capture) {
  const StepNumber last = capture.step_count();
  Finding finding{.step = last,
                  .kind = FindingKind::crash,
                  .message = fmt::format("The program ended with {}. Its last recorded call was {}",
                                         describe_signal(capture.signal), call_title(capture, last)),
                  .site = site_of(capture, last),
                  .cited = {{"Last call", last}}};
  const auto unfinished = std::ranges::find_if(capture.launches, [&](const LaunchRow& launch) {
    return launch.device_ns < 0 && capture.call_at(launch.step)->status == 0;
  });
  if (unfinished == capture.launches.end()) return finding;
  finding.hint =
      fmt::format("The launch of {} in step {} had not ended.", capture.kernel_of(*unfinished), unfinished->step);
  finding.cited.push_back({"Launched", unfinished->step});
  return finding;
}

}  // namespace

std::vector<std::string> unseen_makers(const ReadLogs& logs) {
  std::set<std::string> makers;
  for (const std::string& function : logs.extensions) {
    if (function.starts_with("clCreate") || function.starts_with("clEnqueue") || function.starts_with("clImport"))
      makers.insert(function);
  }
  return {makers.begin(), makers.end()};
}

std::vector<Finding> check_calls(const ReadLogs& logs) {
  const Capture& capture = logs.capture;
  const std::vector<std::string> makers = unseen_makers(logs);
  std::vector<StepNumber> last_release(capture.objects.size() + 1);
  std::map<std::tuple<TextId, Int32, FrameId>, std::size_t> repeats;
  std::vector<Finding> findings;
  for (StepNumber step = 1; step <= capture.step_count(); ++step) {
    const CallRow& call = *capture.call_at(step);
    if (count_change_of(call) < 0) last_release[static_cast<Int64>(call.object)] = step;
    const StepNumber freed = last_release[static_cast<Int64>(call.released)];
    if (freed == 0 && call.status == 0) continue;
    const auto [entry, is_new] =
        repeats.try_emplace({call.function, freed != 0 ? 0 : call.status, call.stack}, findings.size());
    if (is_new) {
      findings.push_back(freed != 0 ? misuse_at(capture, step, freed, makers) : failure_at(capture, step, logs.device));
      findings.back().step = step;
      findings.back().site = site_of(capture, step);
    }
    ++findings[entry->second].count;
  }
  for (Finding& finding : findings) {
    if (finding.count > 1) finding.message += fmt::format(" ({} times)", finding.count);
  }
  if (std::ranges::count(std::array{SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP}, capture.signal) > 0)
    findings.push_back(crash_of(capture));
  return findings;
}

}  // namespace bufscope
