#include "core/analysis/capture_json.hpp"

#include "core/analysis/call_text.hpp"
#include "core/analysis/transfers.hpp"
#include "core/support/cl_status.hpp"

namespace bufscope {

namespace {

OrderedJson call_entry(const Capture& capture, StepNumber step) {
  const CallRow& call = *capture.call_at(step);
  OrderedJson json{{"step", step},
                   {"function", capture.text(call.function)},
                   {"site", site_of(capture, step)},
                   {"process", call.process},
                   {"thread", call.thread},
                   {"at_ms", static_cast<double>(call.time_ns) / 1e6}};
  if (call.status != 0) json.update({{"error", cl_status_name(call.status)}, {"status", call.status}});
  return json;
}

void add_time(OrderedJson& json, Int64 device_ns) {
  const double time = static_cast<double>(device_ns) / 1e6;
  if (device_ns >= 0) json["time_ms"] = {{"median", time}, {"low", time}, {"high", time}, {"samples", 1}};
}

OrderedJson launch_entry(const Capture& capture, const LaunchRow& launch) {
  OrderedJson json = call_entry(capture, launch.step);
  json.update({{"kernel", capture.kernel_of(launch)},
               {"global_size", launch.global},
               {"offset", launch.offset},
               {"block", launch.block == Dim3{} ? OrderedJson() : OrderedJson(launch.block)},
               {"args", OrderedJson::array()}});
  if (capture.program_of(launch.kernel) != nullptr)
    json["program"] = capture.name(capture.object(launch.kernel).parent);
  add_time(json, launch.device_ns);
  for (const ArgumentRow& argument : capture.arguments_of(launch)) {
    const std::string value = argument_value(capture, argument);
    const bool is_number = scalar_of(capture, argument) && OrderedJson::accept(value);
    json["args"].push_back({{"name", argument_name(capture, argument, json["args"].size())},
                            {"type", capture.text(argument.type)},
                            {"value", is_number ? OrderedJson::parse(value) : OrderedJson(value)}});
    if (object_of(argument) != ObjectId{})
      json["args"].back()["snapshots"] =
          (argument.before != ContentsId{} ? 1 : 0) + (argument.after != ContentsId{} ? 1 : 0);
  }
  if (const TextId note = capture.call_at(launch.step)->note; note != TextId{})
    json["snapshot_skipped"] = capture.text(note);
  return json;
}

OrderedJson transfer_entry(const Capture& capture, const TransferRow& transfer) {
  OrderedJson json = call_entry(capture, transfer.step);
  for (const auto& [key, side] : {std::pair("from", transfer.from), {"to", transfer.to}})
    json[key] = {{"buffer", side.object == ObjectId{} ? OrderedJson() : OrderedJson(capture.name(side.object))},
                 {"origin", side.origin},
                 {"row_pitch", side.row_pitch},
                 {"slice_pitch", side.slice_pitch}};
  json.update({{"region", transfer.region}, {"bytes", bytes_moved(transfer)}});
  add_time(json, transfer.device_ns);
  return json;
}

void add_stacks(const Capture& capture, const Finding& finding, OrderedJson& json) {
  json.update({{"site", finding.site}, {"count", finding.count}});
  if (finding.object != ObjectId{}) json["object"] = handle_type_of(capture.object(finding.object).kind);
  if (const FrameRow* frame = finding.cited.empty() ? nullptr : site_frame(capture, finding.cited.front().step);
      frame != nullptr && frame->line > 0)
    json.update({{"file", capture.text(frame->file)}, {"line", frame->line}});
  for (const CitedCall& cited : finding.cited) {
    json["calls"].push_back(call_entry(capture, cited.step));
    json["calls"].back().update({{"role", cited.role}, {"stack", stack_of(capture, cited.step)}});
  }
  for (const ObjectId id : finding.kept)
    json["keeps_alive"].push_back({{"name", capture.name(id)},
                                   {"object", handle_type_of(capture.object(id).kind)},
                                   {"site", site_of(capture, capture.object(id).made)}});
}

}  // namespace

void add_capture_json(const Recording& recording, OrderedJson& report) {
  const Capture& capture = *recording.capture();
  report["capture"] = {{"command", capture.command},
                       {"status", capture.status},
                       {"signal", capture.signal},
                       {"calls", capture.step_count()},
                       {"notes", capture.notes}};
  for (const char* list : {"transfers", "programs", "failed_calls"}) report[list] = OrderedJson::array();
  for (const LaunchRow& launch : capture.launches) report["launches"].push_back(launch_entry(capture, launch));
  for (const TransferRow& transfer : capture.transfers) {
    if (transfer.kind != TransferRow::Kind::sub_buffer)
      report["transfers"].push_back(transfer_entry(capture, transfer));
  }
  for (StepNumber step = 1; step <= capture.step_count(); ++step) {
    if (capture.call_at(step)->status != 0) report["failed_calls"].push_back(call_entry(capture, step));
  }
  std::size_t buffer = 0;
  std::map<TextId, std::string> first_with;
  for (const RecordedObject& object : recording.objects()) {
    const ObjectRow& row = capture.object(object.object);
    if (object.layout) {
      OrderedJson& json = report["buffers"][buffer++];
      json.update({{"kind", name_of(row.kind)},
                   {"bytes", row.size_bytes},
                   {"layout_from", name_of(object.basis)},
                   {"site", site_of(capture, row.made)}});
      if (row.kind == ObjectKind::sub_buffer && row.parent != ObjectId{})
        json.update({{"of", capture.name(row.parent)}, {"offset", row.origin_bytes}});
    }
    if (row.kind != ObjectKind::program) continue;
    const auto [first, is_new] = first_with.try_emplace(row.source, object.name);
    report["programs"].push_back({{"name", object.name}, {"options", capture.text(row.options)}});
    if (row.source != TextId{})
      report["programs"].back()[is_new ? "source" : "source_of"] = is_new ? capture.text(row.source) : first->second;
  }
  for (std::size_t i = 0; i < recording.findings().size(); ++i)
    add_stacks(capture, recording.findings()[i], report["findings"][i]);
}

}  // namespace bufscope
