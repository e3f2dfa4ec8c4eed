#include "core/report/report_page.hpp"

#include <set>

#include "core/report/calls_text.hpp"
#include "core/report/markup.hpp"
#include "core/report/pictures.hpp"
#include "core/report/plots.hpp"
#include "core/report/report.hpp"
#include "core/support/text.hpp"
#include "core/sweep/pitch_code.hpp"
#include "core/sweep/sweep_report.hpp"
#include "core/trace/trace_text.hpp"

namespace bufscope {
namespace {

constexpr std::size_t max_figures = 24;

constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1b1f24; background: #fff; max-width: 880px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h2 { border-bottom: 1px solid #ccc; margin-top: 1.6em } h3, p { margin: .5em 0 } figure { margin: 1em 0 } figcaption { font-weight: 600 }
img { image-rendering: pixelated; border: 1px solid #999; max-width: 100% } svg { max-width: 100%; height: auto; font-size: 12px }
pre { background: #f4f5f7; padding: .7em; white-space: pre-wrap; font-size: 13px } table { border-collapse: collapse; font-size: 14px }
td, th { text-align: left; padding: 1px 16px 1px 0 } .key { font-size: 13px; margin-right: 1em; white-space: nowrap }
.key i { display: inline-block; width: 22px; height: 10px; margin-right: 4px; border: 1px solid #999 }
.error, .warning { border-left: 4px solid #ff6e3a; padding-left: .8em } .warning { border-color: #999 }
</style>
)";

std::string findings_section(const SharedRecording& recording) {
  std::string html = element("h2", "Findings");
  std::set<std::pair<ObjectId, StepNumber>> pictured;
  for (const Finding& finding : recording->findings) {
    const char* severity = finding.severity();
    html += fmt::format(
        R"(<div class="{}">{}{}{}</div>)", severity,
        element("h3", fmt::format("{}: {}, step {}", severity, name_of(finding.kind), finding.step)),
        element("p", finding.question.empty() ? finding.message : finding.question + " If so: " + finding.message),
        (finding.hint.empty() ? "" : element("p", finding.hint)) +
            (finding.cited.empty() ? "" : element("pre", finding_details(*recording, finding))));
    if (finding.marks_bytes() && pictured.size() < max_figures &&
        pictured.emplace(finding.allocation, finding.step).second)
      html += buffer_figure(recording, recording->object(finding.allocation), finding.step);
  }
  return html + element("p", (recording->findings.empty() ? "None. " : "") + describe_limits(*recording));
}

std::string buffers_section(const SharedRecording& recording) {
  std::string html =
      !recording->program
          ? element("h2", "Buffers")
          : element("h2", "Program") +
                element("pre", program_summary(*recording, ProgramArguments::hidden) + call_tables(*recording));
  std::size_t figures = 0;
  for (const RecordedObject& object : recording->objects) {
    if (!object.layout) continue;
    if (!recording->program) html += element("pre", describe_buffer(*recording, object));
    if (!object.snapshots.empty() && ++figures <= max_figures)
      html += buffer_figure(recording, object, object.snapshots.back().step);
  }
  return html;
}

std::string lifetimes_section(const Recording& recording) {
  const std::string plot = lifetimes_plot(recording);
  return plot.empty() ? "" : element("h2", "Lifetimes") + plot;
}

std::string counts_figures(const Recording& recording, const Trace& trace) {
  std::vector<Bar> bars;
  for (const TracedBuffer& buffer : trace.buffers) {
    for (const AccessKind kind : all_access_kinds) {
      const Counts& counts = buffer.global[kind];
      if (counts.requests == 0 || buffer.allocation == ObjectId{}) continue;
      bars.push_back({fmt::format("{} {}s", recording.object(buffer.allocation).name, name_of(kind)),
                      sectors_per_request(counts),
                      fmt::format("{:.2f} sectors a request", sectors_per_request(counts))});
    }
  }
  std::vector<std::vector<std::string>> rows{{"Accesses", std::string(counts_notice)}};
  for (const CountsRow& row : counts_of(recording, trace))
    rows.push_back({row.subject, describe(row.counts, row.is_shared)});
  return bar_plot(bars) + table_of(rows) +
         (trace.printed.empty() ? "" : element("p", "It printed:") + element("pre", trace.printed));
}

std::string launches_section(const Recording& recording) {
  std::string html;
  std::size_t figures = 0;
  for (const Launch& launch : recording.launches) {
    if (has_a_caller(*recording.step_at(launch.step))) continue;  // The program's tables sum it up.
    html += (html.empty() ? element("h2", "Launches") : "") + element("pre", describe_launch(recording, launch));
    if (++figures > max_figures) continue;
    if (const Timing* timing = recording.timing_at(launch.step)) html += samples_plot(timing->samples_ms);
    if (const Trace* trace = recording.trace_at(launch.step)) html += counts_figures(recording, *trace);
    const Tiling* tiling = recording.tiling_at(launch.step);
    if (tiling != nullptr && !tiling->predicate.empty()) html += bitmap_figure(recording, *tiling);
  }
  for (const Comparison& comparison : recording.comparisons)
    html += element("p", fmt::format("Step {}: {}: {}", comparison.step, recording.object(comparison.object).name,
                                     describe(comparison)));
  return html;
}

std::string sweep_section(const Sweep& sweep) {
  const SweepSummary summary = summarise(sweep);
  std::vector<Bar> bars;
  std::vector<std::vector<std::string>> rows{sweep_headings(sweep)};
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    rows.push_back(sweep_row(sweep, summary, i));
    if (const auto& time = summary.points[i].time_ms) {
      bars.push_back({rows.back()[0], time->median, format_duration(time->median), time->low, time->high});
    } else if (const auto& counts = sweep.points[i].counts; counts && sweep.by_counts()) {
      bars.push_back({rows.back()[0], static_cast<double>(counts->cost), counted(counts->cost, "sector")});
    }
  }
  std::string html = element("h2", "Sweep") + element("h3", summary.sentence) + bar_plot(bars) + table_of(rows);
  if (const auto best = summary.recommended()) html += element("pre", join(pitch_code(sweep, *best), "\n"));
  for (const std::string& problem : sweep_problems(sweep)) html += element("p", problem);
  return html + element("p", join(sweep_notes(sweep), " "));
}

std::string sources_section(const Recording& recording) {
  std::string html;
  for (const EmbeddedFile& file : recording.embedded_files) {
    if (file.role != EmbeddedFile::Role::experiment && file.place.empty()) continue;
    const std::string text = recording.text(file.contents);
    std::string numbered;
    for (std::size_t at = 0, line = 1; at < text.size(); ++line) {
      const std::size_t end = std::min(text.find('\n', at), text.size()) + 1;
      numbered += fmt::format("{:4}  {}", line, text.substr(at, end - at));
      at = end;
    }
    html += file.role == EmbeddedFile::Role::experiment
                ? element("h2", "Experiment") + element("pre", text)
                : element("h2", Path(file.place).filename().string()) + element("pre", numbered);
  }
  return html;
}

}  // namespace

std::string report_page(const SharedRecording& recording, const std::string& title, const Sweep* sweep) {
  const DeviceInfo& device = recording->device;
  const std::string origin = device.id.empty() ? ""
                                               : fmt::format("Recorded on {} ({}{}). ", device.id, device.name,
                                                             device.driver.empty() ? "" : "; " + device.driver);
  return std::string(page_head) + element("title", title) + element("h1", title) +
         element("p", origin + "Page by bufscope " BUFSCOPE_VERSION ".") + findings_section(recording) +
         (sweep != nullptr ? sweep_section(*sweep) : "") + buffers_section(recording) + lifetimes_section(*recording) +
         launches_section(*recording) + sources_section(*recording) + "</html>\n";
}

}  // namespace bufscope
