#include "core/analysis/capture_report.hpp"

#include "core/analysis/call_text.hpp"
#include "core/analysis/lifetimes.hpp"
#include "core/analysis/report.hpp"
#include "core/analysis/timing.hpp"
#include "core/analysis/transfers.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

constexpr std::size_t most_frames = 12;
constexpr Int64 most_buffers = 20;

std::string launch_lines(const Capture& capture) {
  std::map<std::string_view, std::vector<const LaunchRow*>> by_kernel;
  for (const LaunchRow& launch : capture.launches) by_kernel[capture.kernel_of(launch)].push_back(&launch);
  std::string text;
  for (const auto& [kernel, launches] : by_kernel) {
    const LaunchRow& first = *launches.front();
    const std::vector<double> times = times_of_kernel(capture, first);
    std::vector<std::string> arguments;
    for (const ArgumentRow& argument : capture.arguments_of(first))
      arguments.push_back(argument_name(capture, argument, arguments.size()) + " = " +
                          argument_value(capture, argument));
    text += fmt::format("  {}: {}{}\n    first in step {}: {}\n    {}\n", kernel, counted(std::ssize(launches), "time"),
                        times.empty() ? "" : ", median " + format_duration(median_interval(times).median), first.step,
                        describe_sizes(first), join(arguments));
  }
  return text;
}

std::string transfer_lines(const Capture& capture) {
  std::map<std::string_view, std::pair<Int64, Int64>> by_function;
  for (const TransferRow& transfer : capture.transfers) {
    const CallRow& call = *capture.call_at(transfer.step);
    if (call.status != 0 || transfer.kind == TransferRow::Kind::sub_buffer) continue;
    auto& [count, bytes] = by_function[capture.text(call.function)];
    ++count;
    bytes += bytes_moved(transfer);
  }
  std::string text;
  for (const auto& [function, total] : by_function)
    text += fmt::format("  {}: {}{}\n", function, counted(total.first, "time"),
                        total.second > 0 ? ", " + format_size(total.second) : "");
  return text;
}

std::string buffer_lines(const Recording& recording) {
  std::string text;
  Int64 count = 0;
  for (const RecordedObject& object : recording.objects()) {
    if (!object.layout || ++count > most_buffers) continue;
    text += fmt::format(
        "  {}: {} · {}\n", describe_object(*recording.capture(), object.object), describe(*object.layout),
        object.basis == LayoutBasis::none ? "no rows were found" : fmt::format("from the {}", name_of(object.basis)));
  }
  return count > most_buffers ? text + fmt::format("  and {} more, which --json lists\n", count - most_buffers) : text;
}

}  // namespace

std::string capture_summary(const Recording& recording, ProgramArguments arguments) {
  const Capture& capture = *recording.capture();
  const std::string program = arguments == ProgramArguments::shown || capture.command.empty()
                                  ? join(capture.command, " ")
                                  : Path(capture.command.front()).filename().string();
  std::string text = fmt::format("Captured {}: {}, {} and {} {}. {}\n", program, counted(capture.step_count(), "call"),
                                 counted(std::ssize(capture.objects), "object"), capture.launches.size(),
                                 capture.launches.size() == 1 ? "launch" : "launches", describe_ending(capture));
  for (const std::string& note : capture.notes) text += note + "\n";
  return text;
}

std::string capture_tables(const Recording& recording) {
  std::string objects;
  for (const auto& [type, tally] : tally_objects(recording))
    objects += fmt::format("  {}: {} made, {} alive in the end\n", type, tally.created, tally.live);
  return report_section("Objects", objects) + report_section("Buffers", buffer_lines(recording)) +
         report_section("Launches", launch_lines(*recording.capture())) +
         report_section("Transfers", transfer_lines(*recording.capture()));
}

std::string finding_details(const Recording& recording, const Finding& finding) {
  std::string text;
  if (recording.capture() == nullptr) return text;
  const Capture& capture = *recording.capture();
  for (const ObjectId id : finding.kept)
    text += fmt::format("    Keeps alive: {}, made in {}\n", describe_object(capture, id),
                        site_of(capture, capture.object(id).made));
  for (const CitedCall& cited : finding.cited) {
    std::vector<std::string> frames = stack_of(capture, cited.step);
    if (frames.size() > most_frames) {
      frames.resize(most_frames);
      frames.back() = "…";
    }
    text += fmt::format("    {}: step {}, {}, thread {}\n", cited.role, cited.step,
                        capture.text(capture.call_at(cited.step)->function), capture.call_at(cited.step)->thread);
    for (const std::string& frame : frames) text += "      " + frame + "\n";
  }
  return text;
}

std::vector<double> times_of_kernel(const Capture& capture, const LaunchRow& launch) {
  std::vector<double> times;
  for (const LaunchRow& other : capture.launches) {
    if (other.device_ns >= 0 && capture.kernel_of(other) == capture.kernel_of(launch))
      times.push_back(static_cast<double>(other.device_ns) / 1e6);
  }
  return times;
}

}  // namespace bufscope
