#include "core/arrays/median.hpp"
#include "core/report/calls_text.hpp"
#include "core/report/check_text.hpp"
#include "core/report/report.hpp"
#include "core/support/text.hpp"
#include "core/sweep/sweep_report.hpp"
#include "core/trace/trace_text.hpp"
#include "core/trace/warps.hpp"

namespace bufscope {

std::string describe_buffer(const Recording& recording, const RecordedObject& buffer) {
  std::vector<std::string> counts;
  for (const CountChanged& change : buffer.counts) counts.push_back(std::to_string(change.count));
  const Layout& layout = *buffer.layout;
  std::string place = fmt::format("{}; padding: {}", format_size(layout.size_bytes()), describe_padding(layout));
  if (buffer.kind == ObjectKind::variable)
    return fmt::format("  {}: {} {}, a variable\n", buffer.name, describe(layout.extent), name_of(layout.type));
  if (!buffer.is_allocation()) {
    const RecordedObject& parent = recording.object(buffer.allocation);
    const Region region = parent.layout->region_of(layout);
    place = fmt::format("a view of {} at {}", parent.name, describe_place(region.origin, *parent.layout));
  }
  return fmt::format("  {}: {}\n    {}\n{}", buffer.name, describe(layout), place,
                     counts.empty() ? "" : fmt::format("    references: {}\n", join(counts, " → ")));
}

std::string describe_time(const Recording& recording, const Timing& timing) {
  const MedianInterval time = median_interval(timing.samples_ms);
  const Tiling* tiling = recording.tiling_at(timing.step);
  const double speed = gb_per_s(tiling == nullptr ? 0 : tiling->moved_bytes, time.median);
  return fmt::format("{} · {:.{}f} GB/s · 95% interval {} to {} · {}", format_duration(time.median), speed,
                     speed < 10 ? 2 : 1, format_duration(time.low), format_duration(time.high),
                     counted(std::ssize(timing.samples_ms), "sample"));
}

std::string describe_overheads(const Timing& timing) {
  std::string text = fmt::format("compile {} · upload {} · download {}", format_duration(timing.compile_ms),
                                 format_duration(timing.upload_ms), format_duration(timing.download_ms));
  if (timing.bitmap_ms > 0) text += " · bitmap " + format_duration(timing.bitmap_ms);
  return text;
}

std::string describe_launch(const Recording& recording, const Launch& launch) {
  std::string text = fmt::format("  step {}: {}", launch.step, recording.kernel_of(launch));
  const Tiling* tiling = recording.tiling_at(launch.step);
  if (tiling != nullptr && tiling->built_in()) {
    text += fmt::format(" ({}){}{}\n    {} of {} elements active ({})", tiling->variant,
                        tiling->predicate.empty() ? "" : " where ", tiling->predicate, tiling->active,
                        tiling->extent.size(), format_share(tiling->active, tiling->extent.size()));
  }
  text += '\n';
  if (const Compilation* compiled = row_at(recording.compilations, launch.step);
      compiled != nullptr && !compiled->log.empty())
    text += fmt::format("    From {}:\n      {}\n", compiled->compiler, join(split(compiled->log, "\n"), "\n      "));
  if (const std::string note = tiling == nullptr ? "" : describe_short_grid(*tiling); !note.empty())
    text += "    " + note + "\n";
  if (const Timing* timing = recording.timing_at(launch.step))
    text += fmt::format("    {}\n    {}\n", describe_time(recording, *timing), describe_overheads(*timing));
  return text;
}

std::string describe(const Comparison& comparison) {
  if (comparison.compared == 0) return "not compared: there is no run before with this buffer at this size";
  return fmt::format("{} of {} differ from {}; largest error {}", comparison.differing,
                     counted(comparison.compared, "element"), comparison.reference,
                     comparison.largest_error ? fmt::format("{:.4g}", *comparison.largest_error) : "not finite");
}

std::vector<std::string> not_checked(const Recording& recording) {
  if (recording.steps.empty()) return {"anything, since nothing ran"};
  if (recording.is_check())
    return {"whether values are right", "speed", "what other inputs would do", "the host's own memory",
            "whether managed and pinned memory was written before it is read"};
  if (recording.program && recording.effects.empty())
    return {"what the kernels read and write (for that, open a launch in the lab)"};
  const bool compared =
      std::ranges::any_of(recording.comparisons, [](const Comparison& one) { return one.compared > 0; });
  std::vector<std::string> items{compared ? "values that no step compares" : "whether values are right"};
  if (recording.device.is_simulator()) {
    items.insert(items.end(), {"speed", "what other inputs would do"});
  } else {
    items.insert(items.end(), {"stray reads that change no output", "writes beyond the guards", "races"});
  }
  items.emplace_back("whether outputs are written in full, unless must_write lists them");
  for (const NotChecked& item : recording.not_checked) {
    if (std::ranges::count(items, item.what) == 0) items.push_back(item.what);
  }
  return items;
}

std::string describe_limits(const Recording& recording) {
  const Int64 allowed = std::ssize(recording.allowed_findings);
  return fmt::format("{}Not checked: {}.",
                     allowed > 0 ? fmt::format("Allowed, and not listed: {}. ", counted(allowed, "finding")) : "",
                     join(not_checked(recording), "; "));
}

std::string report_section(std::string_view title, const std::string& lines) {
  return fmt::format("\n{}{}{}", title, lines.empty() ? ": none\n" : "\n", lines);
}

std::string findings_text(const Recording& recording) {
  std::string lines;
  for (const Finding& finding : recording.findings) {
    if (finding.question.empty()) {
      lines += fmt::format("  {} {}, step {}: {}\n", finding.severity(), name_of(finding.kind), finding.step,
                           finding.message);
    } else {
      lines += fmt::format("  question, step {}: {}\n    If so, this is an error ({}): {}\n", finding.step,
                           finding.question, name_of(finding.kind), finding.message);
    }
    if (!finding.hint.empty()) lines += fmt::format("    {}\n", finding.hint);
    lines += finding_details(recording, finding);
  }
  return report_section("Findings", lines) + describe_limits(recording) + "\n";
}

std::string report_text(const Recording& recording) {
  if (recording.is_check()) return check_text(recording);
  const std::string device =
      recording.device.id.empty() ? "" : fmt::format("Device {}: {}\n", recording.device.id, recording.device.name);
  // A program makes too many calls to list each.
  if (recording.program)
    return program_summary(recording, ProgramArguments::shown) + device + call_tables(recording) +
           findings_text(recording);

  std::string buffers;
  for (const RecordedObject& object : recording.objects) {
    if (object.layout) buffers += describe_buffer(recording, object);
  }
  std::string launches;
  for (const Launch& launch : recording.launches) {
    launches += describe_launch(recording, launch);
    const Trace* trace = recording.trace_at(launch.step);
    if (trace == nullptr) continue;
    launches += fmt::format("    {}\n", counts_notice);
    for (const CountsRow& row : counts_of(recording, *trace))
      launches += fmt::format("    {}: {}\n", row.subject, describe(row.counts, row.is_shared));
    if (!trace->printed.empty())
      launches += fmt::format("    It printed:\n{}{}", trace->printed, trace->printed.ends_with('\n') ? "" : "\n");
  }
  std::string comparisons;
  for (const Comparison& comparison : recording.comparisons)
    comparisons += fmt::format("  step {}: {}: {}\n", comparison.step, recording.object(comparison.object).name,
                               describe(comparison));
  return device + report_section("Buffers", buffers) + report_section("Launches", launches) +
         (comparisons.empty() ? "" : report_section("Comparisons", comparisons)) + findings_text(recording) +
         (recording.sweep ? report_section("Sweep", sweep_text(*recording.sweep)) : "");
}

std::vector<std::pair<std::string, std::string>> device_facts(const DeviceInfo& device) {
  const auto size = [](Int64 bytes) { return bytes == 0 ? "not reported" : format_size(bytes); };
  return {
      {"driver", device.driver},
      {"compute units", fmt::format("{} ({})", device.compute_units, device.kind)},
      {"memory", size(device.memory_bytes)},
      {"largest allocation", size(device.max_allocation_bytes)},
      {"base alignment", size(device.base_alignment_bytes)},
      {"native pitch", "a multiple of " + size(device.pitch_alignment_bytes)},
      {"pitch limit", size(device.max_pitch_bytes)},
      {"warp size", device.warp_size == 0 ? "not reported" : counted(device.warp_size, "thread")},
      {"cache line", size(device.cache_line_bytes)},
      {"cache", size(device.cache_bytes)},
      {"local memory", size(device.local_memory_bytes)},
      {"work-group limit", fmt::format("{} threads, within {} × {} × {}", device.max_block_threads, device.max_block[0],
                                       device.max_block[1], device.max_block[2])},
      {"f64", device.has_f64 ? "yes" : "no"},
  };
}

std::string devices_text(const DeviceList& list) {
  std::string text;
  for (const DeviceInfo& device : list.devices) {
    text += fmt::format("{}  {}\n", device.id, device.name);
    for (const auto& [label, value] : device_facts(device)) text += fmt::format("  {:<20}{}\n", label, value);
  }
  for (const UnavailableBackend& missing : list.unavailable) {
    text += fmt::format("{} is unavailable: {}\n", missing.backend, missing.reason);
  }
  return text;
}

}  // namespace bufscope
