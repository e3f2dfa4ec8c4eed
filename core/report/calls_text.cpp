#include "core/report/calls_text.hpp"

#include "core/arrays/median.hpp"
#include "core/findings/call_text.hpp"
#include "core/findings/references.hpp"
#include "core/findings/transfer_rules.hpp"
#include "core/report/report.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

constexpr std::size_t most_frames = 12;
constexpr Int64 most_buffers = 20;

std::string launch_lines(const Recording& recording) {
  std::map<std::string_view, std::vector<const Launch*>> by_kernel;
  for (const Launch& launch : recording.launches) by_kernel[recording.kernel_of(launch)].push_back(&launch);
  std::string text;
  for (const auto& [kernel, launches] : by_kernel) {
    const Launch& first = *launches.front();
    const std::vector<double> times = times_of_kernel(recording, first);
    std::vector<std::string> arguments;
    for (const LaunchArgument& argument : recording.arguments_of(first))
      arguments.push_back(argument_name(recording, argument, arguments.size()) + " = " +
                          argument_value(recording, argument));
    text += fmt::format("  {}: {}{}\n    first in step {}: {}\n    {}\n", kernel, counted(std::ssize(launches), "time"),
                        times.empty() ? "" : ", median " + format_duration(median_interval(times).median), first.step,
                        describe_sizes(first), join(arguments));
  }
  return text;
}

std::string transfer_lines(const Recording& recording) {
  std::map<std::string_view, std::pair<Int64, Int64>> by_function;
  for (const Transfer& transfer : recording.transfers) {
    const RecordedStep& call = *recording.step_at(transfer.step);
    if (call.status != 0 || !transfer.moves_bytes()) continue;
    auto& [count, bytes] = by_function[recording.text(call.function)];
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
  for (const RecordedObject& object : recording.objects) {
    if (!object.layout || ++count > most_buffers) continue;
    text += fmt::format(
        "  {}: {} · {}\n", describe_object(recording, object.id), describe(*object.layout),
        object.basis == LayoutBasis::none ? "no rows were found" : fmt::format("from the {}", name_of(object.basis)));
  }
  return count > most_buffers ? text + fmt::format("  and {} more, which --json lists\n", count - most_buffers) : text;
}

}  // namespace

std::vector<std::string> notes_on(const Recording& recording) {
  std::vector<std::string> notes = recording.program ? recording.program->notes : std::vector<std::string>();
  if (recording.unlisted_findings > 0)
    notes.push_back(fmt::format("Only the first {} of {} findings are listed.", recording.findings.size(),
                                std::ssize(recording.findings) + recording.unlisted_findings));
  return notes;
}

std::string program_summary(const Recording& recording, ProgramArguments arguments) {
  if (!recording.program) return {};
  const std::vector<std::string>& command = recording.program->command;
  const std::string program = arguments == ProgramArguments::shown || command.empty()
                                  ? join(command, " ")
                                  : Path(command.front()).filename().string();
  std::string text =
      fmt::format("{} {}: {}, {} and {} {}. {}\n", recording.is_check() ? "Checked" : "Captured", program,
                  counted(recording.step_count(), "call"), counted(std::ssize(recording.objects), "object"),
                  recording.launches.size(), recording.launches.size() == 1 ? "launch" : "launches",
                  describe_ending(*recording.program));
  for (const std::string& note : notes_on(recording)) text += note + "\n";
  return text;
}

std::string call_tables(const Recording& recording) {
  std::string objects;
  for (const auto& [type, tally] : tally_objects(recording))
    objects += fmt::format("  {}: {} made, {} alive in the end\n", type, tally.created, tally.live);
  return report_section("Objects", objects) + report_section("Buffers", buffer_lines(recording)) +
         report_section("Launches", launch_lines(recording)) + report_section("Transfers", transfer_lines(recording));
}

std::string finding_details(const Recording& recording, const Finding& finding) {
  std::string text;

  for (const ObjectId id : finding.kept)
    text += fmt::format("    Keeps alive: {}, made in {}\n", describe_object(recording, id),
                        site_of(recording, recording.object(id).made));
  for (const CitedCall& cited : finding.cited) {
    std::vector<std::string> frames = stack_of(recording, cited.step);
    if (frames.size() > most_frames) {
      frames.resize(most_frames);
      frames.back() = "…";
    }
    text += fmt::format("    {}: step {}, {}, thread {}\n", cited.role, cited.step,
                        recording.text(recording.step_at(cited.step)->function), recording.step_at(cited.step)->thread);
    for (const std::string& frame : frames) text += "      " + frame + "\n";
  }
  return text;
}

std::vector<double> times_of_kernel(const Recording& recording, const Launch& launch) {
  std::vector<double> times;
  for (const Launch& other : recording.launches) {
    if (other.device_ns >= 0 && recording.kernel_of(other) == recording.kernel_of(launch))
      times.push_back(static_cast<double>(other.device_ns) / 1e6);
  }
  return times;
}

}  // namespace bufscope
