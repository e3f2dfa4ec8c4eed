#include "core/sweep/sweep_report.hpp"

#include <algorithm>
#include <set>

#include "core/recording/row_json.hpp"
#include "core/support/csv.hpp"
#include "core/support/text.hpp"
#include "core/sweep/pitch_code.hpp"
#include "core/trace/trace_text.hpp"

namespace bufscope {
namespace {

bool has_counts(const Sweep& sweep) {
  return std::ranges::any_of(sweep.points, [](const SweepPoint& point) { return point.counts.has_value(); });
}

std::string format_speed(double speed) { return fmt::format("{:.{}f}", speed, speed < 10 ? 2 : 1); }

std::string verdict_text(const Sweep& sweep, const SweepPoint& point, const PointSummary& summary) {
  if (!point.refusal.empty()) return "cannot run";
  if (!point.fault.empty()) return "wrong";
  if (point.rounds_ms.empty() && !(sweep.by_counts() && point.counts)) return "";
  const auto [verdict, ratio] = summary.against_first;
  std::string text(name_of(verdict));
  if (verdict == Verdict::faster || verdict == Verdict::slower) {
    if (sweep.by_counts()) text = verdict == Verdict::faster ? "fewer" : "more";
    if (const double factor = std::max(ratio, 1 / ratio); factor < 1e9) text = format_factor(factor) + " " + text;
  }
  return summary.recommended ? text + ", recommended" : text;
}

std::string cache_note(const Sweep& sweep, Int64 device) {
  std::set<Int64> sizes;
  for (const SweepPoint& point : sweep.points) {
    if (point.has_run() && point.device == device) sizes.insert(point.memory_bytes - point.padding_bytes);
  }
  const Int64 cache = sweep.devices[device].info.cache_bytes;
  if (sizes.empty() || cache == 0) return "It reports no cache size.";
  const std::string data =
      format_size(*sizes.begin()) + (sizes.size() > 1 ? " to " + format_size(*sizes.rbegin()) : "");
  return fmt::format("The data, {}, {} its {} cache.", data,
                     *sizes.rbegin() <= cache ? "fits in"
                     : *sizes.begin() > cache ? "does not fit in"
                                              : "fits only at some settings in",
                     format_size(cache));
}

std::string method_note(const Sweep& sweep) {
  std::size_t rounds = 0;
  for (const SweepPoint& point : sweep.points) rounds = std::max(rounds, point.rounds_ms.size());
  if (rounds == 0) return "No round has been timed. Any times above are of single launches.";
  return fmt::format(
      "Timed by the device's events with {}, in {} of random order{}. Ratios are taken within each round, so they can "
      "differ from the ratios of the median times. Differences under {:.3g}% do not count.",
      sweep.cold ? "the cache emptied before each launch" : "warm caches", counted(static_cast<Int64>(rounds), "round"),
      sweep.state == Sweep::State::settled       ? ", until the intervals were tight"
      : sweep.state == Sweep::State::out_of_time ? ", until the budget ended"
      : sweep.state == Sweep::State::cancelled   ? ", until it was cancelled"
                                                 : " so far",
      100 * sweep.least_difference);
}

OrderedJson point_json(const Sweep& sweep, const SweepSummary& summary, std::size_t index) {
  const SweepPoint& point = sweep.points[index];
  const PointSummary& result = summary.points[index];
  OrderedJson json{{"setting", setting_of(sweep, index)}};
  if (point.has_run()) {
    json.update({{"device", sweep.devices[point.device].info.id},
                 {"kernel", point.kernels},
                 {"pitch", point.pitch_bytes},
                 {"padding_bytes", point.padding_bytes},
                 {"memory_bytes", point.memory_bytes}});
  }
  if (const auto& time = result.time_ms) {
    json["time_ms"] = {
        {"median", time->median}, {"low", time->low}, {"high", time->high}, {"samples", point.rounds_ms.size()}};
    json["gb_per_s"] = gb_per_s(point.moved_bytes, time->median);
  }
  if (point.counts)
    json.update({{"requests", point.counts->requests},
                 {"sectors", point.counts->cost},
                 {"sectors_per_request", sectors_per_request(*point.counts)}});
  json["verdict"] = name_of(point.fault.empty() ? result.against_first.verdict : Verdict::unclear);
  if (!point.rounds_ms.empty() || (sweep.by_counts() && point.counts)) json["ratio"] = result.against_first.ratio;
  json["recommended"] = result.recommended;
  if (!point.fault.empty()) json["wrong"] = point.fault;
  if (!point.refusal.empty()) json["error"] = point.refusal;
  return json;
}

std::vector<std::string> recommended_code(const Sweep& sweep, const SweepSummary& summary) {
  return summary.recommended() ? pitch_code(sweep, *summary.recommended()) : std::vector<std::string>();
}

}  // namespace

double copy_gb_per_s(const SweptDevice& device) {
  return device.copy_ms.empty() ? 0 : gb_per_s(2 * device.copied_bytes, median_interval(device.copy_ms).median);
}

double sectors_per_request(const Counts& counts) {
  return static_cast<double>(counts.cost) / static_cast<double>(std::max<Int64>(counts.requests, 1));
}

std::vector<std::string> sweep_notes(const Sweep& sweep) {
  std::vector<std::string> kernels;
  for (const SweepPoint& point : sweep.points) {
    if (point.has_run() && std::ranges::find(kernels, point.kernels) == kernels.end()) kernels.push_back(point.kernels);
  }
  if (kernels.empty()) return sweep.warnings;
  std::vector<std::string> notes{fmt::format("Kernel: {}.", join(kernels, "; "))};
  for (Int64 i = 0; i < std::ssize(sweep.devices); ++i) {
    const SweptDevice& device = sweep.devices[i];
    std::string& note = notes.emplace_back(fmt::format("Device: {} ({}).", device.info.id, device.info.name));
    if (sweep.by_counts()) continue;
    note += " " + cache_note(sweep, i);
    if (!device.copy_ms.empty())
      note += fmt::format(" Its own copy of {} reaches {} GB/s.", format_size(device.copied_bytes),
                          format_speed(copy_gb_per_s(device)));
    if (device.info.kind == "cpu") note += " A CPU's result does not predict a GPU's.";
  }
  if (!sweep.by_counts()) {
    notes.push_back(method_note(sweep));
    notes.emplace_back(
        "GB/s counts each byte that the active elements need read or written once, without padding. For a kernel from "
        "a file that is every element of each buffer passed.");
  }
  if (has_counts(sweep))
    notes.push_back(
        fmt::format("Sectors: {} The simulator models no caches, so fewer sectors need not be faster. Bank conflicts "
                    "are not compared.",
                    counts_notice));
  notes.insert(notes.end(), sweep.warnings.begin(), sweep.warnings.end());
  return notes;
}

std::vector<std::string> sweep_headings(const Sweep& sweep) {
  std::vector<std::string> headings{sweep.has_series() ? sweep.over.name + ", " + sweep.series.name : sweep.over.name,
                                    "against the first"};
  if (!sweep.by_counts()) headings.insert(headings.end(), {"time", "GB/s"});
  if (has_counts(sweep)) headings.insert(headings.end(), {"sectors", "a request"});
  headings.emplace_back("padding");
  if (!sweep.by_counts()) headings.emplace_back("95% interval");
  return headings;
}

std::vector<std::string> sweep_row(const Sweep& sweep, const SweepSummary& summary, std::size_t point) {
  const SweepPoint& measured = sweep.points[point];
  const auto& time = summary.points[point].time_ms;
  std::string setting = describe_setting(sweep, point);
  if (sweep.over.key() != "pitch" || sweep.has_series()) setting = sweep.over.values[sweep.over_index(point)];
  if (sweep.has_series()) setting += ", " + sweep.series.values[sweep.series_index(point)];
  std::vector<std::string> row{setting, verdict_text(sweep, measured, summary.points[point])};
  if (!sweep.by_counts()) {
    row.push_back(time ? format_duration(time->median) : "");
    row.push_back(time ? format_speed(gb_per_s(measured.moved_bytes, time->median)) : "");
  }
  if (has_counts(sweep)) {
    row.push_back(measured.counts ? std::to_string(measured.counts->cost) : "");
    row.push_back(measured.counts ? fmt::format("{:.2f}", sectors_per_request(*measured.counts)) : "");
  }
  row.push_back(measured.has_run() ? format_share(measured.padding_bytes, measured.memory_bytes) : "");
  if (!sweep.by_counts())
    row.push_back(std::ssize(measured.rounds_ms) >= min_samples_for_interval
                      ? format_duration(time->low) + " to " + format_duration(time->high)
                      : "");
  return row;
}

std::string describe_point(const Sweep& sweep, const SweepSummary& summary, std::size_t point) {
  const std::vector<std::string> headings = sweep_headings(sweep);
  const std::vector<std::string> cells = sweep_row(sweep, summary, point);
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (!cells[i].empty()) lines.push_back(headings[i] + ": " + cells[i]);
  }
  if (const std::string why = sweep.points[point].fault + sweep.points[point].refusal; !why.empty())
    lines.push_back(why);
  return join(lines, "\n");
}

std::vector<std::string> sweep_problems(const Sweep& sweep) {
  std::vector<std::string> problems;
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    const SweepPoint& point = sweep.points[i];
    if (!point.fault.empty() || !point.refusal.empty())
      problems.push_back(fmt::format("{} {}: {}{}", describe_setting(sweep, i),
                                     point.fault.empty() ? "cannot run" : "is wrong", point.fault, point.refusal));
  }
  return problems;
}

std::string sweep_text(const Sweep& sweep) {
  const SweepSummary summary = summarise(sweep);
  std::vector<std::vector<std::string>> rows{sweep_headings(sweep)};
  for (std::size_t i = 0; i < sweep.points.size(); ++i) rows.push_back(sweep_row(sweep, summary, i));
  const std::string problems = join(sweep_problems(sweep), "\n");
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size() + 2);
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("{:<{}}", row[i], widths[i]);
    text += fmt::format("{}\n", trimmed(line));
  }
  std::string code;
  for (const std::string& line : recommended_code(sweep, summary)) code += fmt::format("    {}\n", line);
  return fmt::format("{}\n{}{}\n\n{}\n{}", text, problems.empty() ? "" : problems + "\n\n",
                     join(sweep_notes(sweep), "\n"), summary.sentence, code);
}

std::string sweep_json(const Sweep& sweep) {
  const SweepSummary summary = summarise(sweep);
  OrderedJson json{{"format", 1},
                   {"over", sweep.over.name},
                   {"series", sweep.has_series() ? OrderedJson(sweep.series.name) : OrderedJson()},
                   {"devices", OrderedJson::array()}};
  for (const SweptDevice& device : sweep.devices) {
    json["devices"].push_back({{"id", device.info.id}, {"name", device.info.name}});
    if (!device.copy_ms.empty()) json["devices"].back()["copy_gb_per_s"] = copy_gb_per_s(device);
  }
  if (!sweep.by_counts()) json["cache"] = sweep.cold ? "cold" : "warm";
  for (std::size_t i = 0; i < sweep.points.size(); ++i) json["points"].push_back(point_json(sweep, summary, i));
  json["recommended"] = summary.recommended() ? OrderedJson(setting_of(sweep, *summary.recommended())) : OrderedJson();
  json["summary"] = summary.sentence;
  json["code"] = recommended_code(sweep, summary);
  json["notes"] = sweep_notes(sweep);
  return json_text(json, 2) + '\n';
}

std::string sweep_csv(const Sweep& sweep) {
  const SweepSummary summary = summarise(sweep);
  const std::vector<std::string> columns{"setting",     "pitch",        "padding_bytes", "time_ms", "gb_per_s",
                                         "verdict",     "time_low_ms",  "time_high_ms",  "samples", "ratio",
                                         "recommended", "memory_bytes", "requests",      "sectors", "device",
                                         "kernel",      "wrong",        "error"};
  std::vector<OrderedJson> rows;
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    OrderedJson point = point_json(sweep, summary, i);
    if (OrderedJson time = point["time_ms"]; !time.is_null())
      point.update({{"time_ms", time["median"]},
                    {"time_low_ms", time["low"]},
                    {"time_high_ms", time["high"]},
                    {"samples", time["samples"]}});
    rows.push_back(std::move(point));
  }
  return csv_text(columns, rows);
}

}  // namespace bufscope
