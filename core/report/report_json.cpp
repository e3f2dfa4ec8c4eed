#include "core/arrays/median.hpp"
#include "core/findings/call_text.hpp"
#include "core/findings/references.hpp"
#include "core/recording/row_json.hpp"
#include "core/report/calls_json.hpp"
#include "core/report/calls_text.hpp"
#include "core/report/report.hpp"
#include "core/sweep/sweep_report.hpp"
#include "core/trace/trace_text.hpp"

namespace bufscope {
namespace {

constexpr int report_format = 1;

OrderedJson buffer_json(const Recording& recording, const RecordedObject& buffer) {
  const Layout& layout = *buffer.layout;
  OrderedJson json{{"name", buffer.name},
                   {"width", layout.width()},
                   {"height", layout.slice_height()},
                   {"type", name_of(layout.type)},
                   {"pitch", layout.pitch_bytes}};
  if (layout.is_volume()) json.update({{"depth", layout.depth()}, {"slice_pitch", layout.slice_pitch_bytes()}});
  if (!buffer.label.empty()) json["label"] = buffer.label;
  if (buffer.is_allocation()) {
    json["size"] = layout.size_bytes();
    json["padding_bytes"] = layout.padding_bytes();
  } else {
    json["of"] = recording.object(buffer.allocation).name;
    json["offset"] = layout.offset_bytes;
  }
  if (buffer.is_allocation())
    json.update({{"kind", name_of(buffer.kind)},
                 {"bytes", buffer.footprint.size_bytes},
                 {"layout_from", name_of(buffer.basis)}});
  if (const RecordedStep* maker = recording.step_at(buffer.made); maker != nullptr && has_a_caller(*maker))
    json["site"] = site_of(recording, buffer.made);
  if (buffer.kind == ObjectKind::sub_buffer && buffer.parent != ObjectId{})
    json.update({{"of", recording.name(buffer.parent)}, {"offset", buffer.origin_bytes}});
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
                   {"texture", traffic_json(trace.texture, false)},
                   {"printed", trace.printed}};
  for (const char* list : {"buffers", "lines", "branches", "guards"}) json[list] = OrderedJson::array();
  for (const TracedBuffer& buffer : trace.buffers) {
    if (buffer.allocation == ObjectId{}) {
      json["bitmap"] = traffic_json(buffer.global, false);
    } else {
      json["buffers"].push_back(
          {{"name", recording.object(buffer.allocation).name}, {"global", traffic_json(buffer.global, false)}});
      if (buffer.texture.total().requests > 0) json["buffers"].back()["texture"] = traffic_json(buffer.texture, false);
    }
  }
  for (const LineTraffic& line : trace.lines) {
    OrderedJson entry{
        {"file", line.at.file}, {"line", line.at.line}, {"instructions", line.instructions}, {"lanes", line.lanes}};
    if (line.global.total().requests > 0) entry["global"] = traffic_json(line.global, false);
    if (line.shared.total().requests > 0) entry["shared"] = traffic_json(line.shared, true);
    if (line.texture.total().requests > 0) entry["texture"] = traffic_json(line.texture, false);
    json["lines"].push_back(entry);
  }
  for (const Branch& branch : trace.branches) {
    OrderedJson entry{{"file", branch.at.file},        {"line", branch.at.line}, {"visits", branch.visits},
                      {"divergent", branch.divergent}, {"lanes", branch.lanes},  {"lanes_on", branch.lanes_on}};
    if (branch.guards) entry["access"] = name_of(*branch.guards);
    json[branch.guards ? "guards" : "branches"].push_back(entry);
  }
  return json;
}

OrderedJson launch_json(const Recording& recording, const Launch& launch) {
  OrderedJson json = call_json(recording, launch.step);
  json["kernel"] = recording.kernel_of(launch);
  add_launch_call(recording, launch, json);
  if (launch.block != Dim3{}) json["grid"] = launch.shape().grid;
  const Tiling* tiling = recording.tiling_at(launch.step);
  if (tiling != nullptr)
    json.update({{"variant", tiling->variant},
                 {"block", launch.shape().block},
                 {"grid", launch.shape().grid},
                 {"elements", tiling->extent.size()},
                 {"active", tiling->active}});
  if (const Compilation* compiled = row_at(recording.compilations, launch.step))
    json.update({{"compiler", compiled->compiler}, {"compiler_log", compiled->log}});
  if (const Trace* trace = recording.trace_at(launch.step)) json.update(trace_json(recording, *trace));
  const Timing* timing = recording.timing_at(launch.step);
  if (timing == nullptr) return json;

  const MedianInterval time = median_interval(timing->samples_ms);
  json["time_ms"] = {
      {"median", time.median}, {"low", time.low}, {"high", time.high}, {"samples", timing->samples_ms.size()}};
  json["gb_per_s"] = gb_per_s(tiling == nullptr ? 0 : tiling->moved_bytes, time.median);
  json["compile_ms"] = timing->compile_ms;
  json["upload_ms"] = timing->upload_ms;
  json["download_ms"] = timing->download_ms;
  json["bitmap_ms"] = timing->bitmap_ms;
  return json;
}

OrderedJson finding_json(const Recording& recording, const Finding& finding) {
  OrderedJson json{{"kind", name_of(finding.kind)}, {"severity", finding.severity()}, {"step", finding.step}};
  if (finding.allocation != ObjectId{}) json["buffer"] = recording.object(finding.allocation).name;
  if (finding.first || finding.bytes > 0) json["bytes"] = finding.bytes;
  if (finding.first) json["first"] = {{"row", finding.first->row}, {"byte", finding.first->byte}};
  if (finding.first && finding.first->row >= 0 && finding.allocation != ObjectId{}) {
    if (const Int64 rows = recording.object(finding.allocation).layout->slice_rows; rows > 0)
      json["first"].update({{"slice", finding.first->row / rows}, {"row_in_slice", finding.first->row % rows}});
  }
  if (finding.offset) json["offset"] = *finding.offset;
  if (finding.is_consequence) json["consequence"] = true;
  if (recording.is_check()) {
    const SourceLine host = host_line_of(recording, finding.step);
    if (host.line > 0) json.update({{"host_file", host.file}, {"host_line", host.line}});
    json["count"] = finding.count;
  }
  if (finding.at.line > 0) json.update({{"file", finding.at.file}, {"line", finding.at.line}});
  if (finding.block && finding.thread) json.update({{"block", *finding.block}, {"thread", *finding.thread}});
  if (const std::optional<OtherAccess>& other = finding.other) {
    const LaunchShape& shape = recording.trace_at(finding.step)->shape;
    json["access"] = name_of(finding.access);
    json["other"] = {{"file", other->at.file},
                     {"line", other->at.line},
                     {"block", unflatten(other->by.block, shape.grid)},
                     {"thread", unflatten(other->by.thread, shape.block)},
                     {"access", name_of(other->access)}};
  }
  if (finding.use) json["used"] = {{"file", finding.use->at.file}, {"line", finding.use->at.line}};
  if (finding.kind == FindingKind::leak && finding.allocation != ObjectId{}) {
    json["count"] = finding.count;
    json["object"] = recording.object(finding.allocation).type;
  }
  json["message"] = finding.message;
  json["hint"] = finding.hint;
  if (!finding.question.empty()) json["question"] = finding.question;
  add_cited_calls(recording, finding, json);
  return json;
}

}  // namespace

std::string report_json(const Recording& recording) {
  OrderedJson json{{"format", report_format}, {"device", recording.device.id}, {"device_name", recording.device.name}};
  for (const char* list : {"buffers", "views", "variables", "launches", "comparisons", "findings"})
    json[list] = OrderedJson::array();
  for (const RecordedObject& object : recording.objects) {
    if (!object.layout) continue;
    const char* list = object.is_allocation() ? "buffers" : "views";
    json[object.kind == ObjectKind::variable ? "variables" : list].push_back(buffer_json(recording, object));
  }
  for (const Launch& launch : recording.launches) json["launches"].push_back(launch_json(recording, launch));
  for (const Finding& finding : recording.findings) json["findings"].push_back(finding_json(recording, finding));
  for (const Comparison& comparison : recording.comparisons) {
    json["comparisons"].push_back(
        {{"step", comparison.step},
         {"buffer", recording.object(comparison.object).name},
         {"with", comparison.reference},
         {"compared", comparison.compared},
         {"differing", comparison.differing},
         {"largest_error", comparison.largest_error ? OrderedJson(*comparison.largest_error) : OrderedJson()}});
  }
  json["allowed"] = recording.allowed_findings.size();
  json["not_checked"] = not_checked(recording);
  if (recording.sweep) json["sweep"] = OrderedJson::parse(sweep_json(*recording.sweep));
  if (const std::optional<ProgramRun>& program = recording.program)
    json[recording.is_check() ? "program" : "capture"] = {{"command", program->command},
                                                          {"status", program->status},
                                                          {"signal", program->signal},
                                                          {"calls", recording.step_count()},
                                                          {"notes", notes_on(recording)}};
  add_call_lists(recording, json);
  json["objects"] = OrderedJson::object();
  for (const auto& [type, tally] : tally_objects(recording))
    json["objects"][type] = {{"created", tally.created}, {"live", tally.live}};
  return json_text(json, 2) + '\n';
}

std::string devices_json(const DeviceList& list) { return json_text(devices_to_json(list), 2) + '\n'; }

}  // namespace bufscope
