#include "core/analysis/capture_json.hpp"
#include "core/analysis/lifetimes.hpp"
#include "core/analysis/report.hpp"
#include "core/analysis/sweep_report.hpp"
#include "core/analysis/timing.hpp"
#include "core/analysis/trace_text.hpp"
#include "core/recording/event_json.hpp"

namespace bufscope {
namespace {

constexpr int report_format = 1;

OrderedJson buffer_json(const Recording& recording, const RecordedObject& buffer) {
  const Layout& layout = *buffer.layout;
  OrderedJson json{{"name", buffer.name},
                   {"width", layout.width()},
                   {"height", layout.height()},
                   {"type", name_of(layout.type)},
                   {"pitch", layout.pitch_bytes}};
  if (buffer.allocation == buffer.object) {
    json["size"] = layout.size_bytes();
    json["padding_bytes"] = layout.padding_bytes();
  } else {
    json["of"] = recording.object(buffer.allocation).name;
    json["offset"] = layout.offset_bytes;
  }
  json["refcounts"] = OrderedJson::array();
  for (const CountChanged& change : buffer.counts) {
    json["refcounts"].push_back(change.count);
    if (change.driver_count) json["driver_refcounts"].push_back(*change.driver_count);
  }
  return json;
}

OrderedJson traffic_json(const Traffic& traffic, bool shared) {
  OrderedJson json;
  for (const AccessKind kind : all_access_kinds) {
    const Counts& counts = traffic[kind];
    json[std::string(name_of(kind))] = shared ? OrderedJson{{"requests", counts.requests},
                                                            {"wavefronts", counts.cost},
                                                            {"ideal_wavefronts", counts.ideal},
                                                            {"bank_conflicts", counts.cost - counts.ideal}}
                                              : OrderedJson{{"requests", counts.requests},
                                                            {"sectors", counts.cost},
                                                            {"ideal_sectors", counts.ideal},
                                                            {"cache_lines", counts.cache_lines},
                                                            {"bytes", counts.bytes}};
  }
  return json;
}

OrderedJson trace_json(const Recording& recording, const Trace& trace) {
  OrderedJson json{{"counts", counts_notice},
                   {"global", traffic_json(trace.global, false)},
                   {"shared", traffic_json(trace.shared, true)},
                   {"printed", trace.printed}};
  for (const char* list : {"buffers", "lines", "branches"}) json[list] = OrderedJson::array();
  for (const TracedBuffer& buffer : trace.buffers) {
    if (buffer.allocation == ObjectId{}) {
      json["bitmap"] = traffic_json(buffer.global, false);
    } else {
      json["buffers"].push_back(
          {{"name", recording.object(buffer.allocation).name}, {"global", traffic_json(buffer.global, false)}});
    }
  }
  for (const LineTraffic& line : trace.lines) {
    OrderedJson entry{
        {"file", line.at.file}, {"line", line.at.line}, {"instructions", line.instructions}, {"lanes", line.lanes}};
    if (line.global.total().requests > 0) entry["global"] = traffic_json(line.global, false);
    if (line.shared.total().requests > 0) entry["shared"] = traffic_json(line.shared, true);
    json["lines"].push_back(entry);
  }
  for (const Branch& branch : trace.branches) {
    json["branches"].push_back({{"file", branch.at.file},
                                {"line", branch.at.line},
                                {"visits", branch.visits},
                                {"divergent", branch.divergent},
                                {"lanes", branch.lanes},
                                {"lanes_on", branch.lanes_on}});
  }
  return json;
}

OrderedJson launch_json(const Recording& recording, const Launch& launch) {
  OrderedJson json{{"step", launch.step},    {"kernel", launch.kernel}, {"variant", launch.variant},
                   {"block", launch.block},  {"grid", launch.grid},     {"elements", launch.extent.size()},
                   {"active", launch.active}};
  if (!launch.compiler.empty()) json.update({{"compiler", launch.compiler}, {"compiler_log", launch.compiler_log}});
  if (const Trace* trace = recording.trace_at(launch.step)) json.update(trace_json(recording, *trace));
  if (launch.samples_ms.empty()) return json;
  const MedianInterval time = median_interval(launch.samples_ms);
  json["time_ms"] = {
      {"median", time.median}, {"low", time.low}, {"high", time.high}, {"samples", launch.samples_ms.size()}};
  json["gb_per_s"] = gb_per_s(launch.moved_bytes, time.median);
  json["compile_ms"] = launch.compile_ms;
  json["upload_ms"] = launch.upload_ms;
  json["download_ms"] = launch.download_ms;
  json["bitmap_ms"] = launch.bitmap_ms;
  return json;
}

OrderedJson finding_json(const Recording& recording, const Finding& finding) {
  OrderedJson json{{"kind", name_of(finding.kind)}, {"severity", finding.severity()}, {"step", finding.step}};
  if (finding.allocation != ObjectId{}) json["buffer"] = recording.object(finding.allocation).name;
  if (finding.first || finding.bytes > 0) json["bytes"] = finding.bytes;
  if (finding.first) json["first"] = {{"row", finding.first->row}, {"byte", finding.first->byte}};
  if (finding.at.line > 0) json.update({{"file", finding.at.file}, {"line", finding.at.line}});
  if (finding.block && finding.thread) json.update({{"block", *finding.block}, {"thread", *finding.thread}});
  if (finding.kind == FindingKind::leak && finding.allocation != ObjectId{}) {
    json["count"] = finding.count;
    json["object"] = recording.object(finding.allocation).type;
  }
  json["message"] = finding.message;
  json["hint"] = finding.hint;
  return json;
}

}  // namespace

std::string report_json(const Recording& recording) {
  OrderedJson json{
      {"format", report_format}, {"device", recording.device().id}, {"device_name", recording.device().name}};
  for (const char* list : {"buffers", "views", "launches", "comparisons", "findings"})
    json[list] = OrderedJson::array();
  for (const RecordedObject& object : recording.objects()) {
    if (object.layout)
      json[object.allocation == object.object ? "buffers" : "views"].push_back(buffer_json(recording, object));
  }
  for (const Launch& launch : recording.launches()) json["launches"].push_back(launch_json(recording, launch));
  for (const Finding& finding : recording.findings()) json["findings"].push_back(finding_json(recording, finding));
  for (const Comparison& comparison : recording.comparisons()) {
    json["comparisons"].push_back(
        {{"step", comparison.step},
         {"buffer", recording.object(comparison.object).name},
         {"with", comparison.reference},
         {"compared", comparison.compared},
         {"differing", comparison.differing},
         {"largest_error", comparison.largest_error ? OrderedJson(*comparison.largest_error) : OrderedJson()}});
  }
  json["allowed"] = recording.allowed_count();
  json["not_checked"] = not_checked(recording);
  if (recording.sweep()) json["sweep"] = OrderedJson::parse(sweep_json(*recording.sweep()));
  if (recording.capture() != nullptr) add_capture_json(recording, json);
  json["objects"] = OrderedJson::object();
  for (const auto& [type, tally] : tally_objects(recording))
    json["objects"][type] = {{"created", tally.created}, {"live", tally.live}};
  return json_text(json, 2) + '\n';
}

std::string devices_json(const DeviceList& list) { return json_text(Json(list), 2) + '\n'; }

}  // namespace bufscope
