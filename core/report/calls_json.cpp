#include "core/report/calls_json.hpp"

#include "core/findings/call_text.hpp"
#include "core/findings/struct_fields.hpp"
#include "core/findings/transfer_rules.hpp"

namespace bufscope {

namespace {

void add_time(OrderedJson& json, Int64 device_ns) {
  const double time = static_cast<double>(device_ns) / 1e6;
  if (device_ns >= 0) json["time_ms"] = {{"median", time}, {"low", time}, {"high", time}, {"samples", 1}};
}

OrderedJson transfer_json(const Recording& recording, const Transfer& transfer) {
  OrderedJson json = call_json(recording, transfer.step);
  for (const auto& [key, side] : {std::pair("from", transfer.from), {"to", transfer.to}})
    json[key] = {{"buffer", side.object == ObjectId{} ? OrderedJson() : OrderedJson(recording.name(side.object))},
                 {"origin", side.origin},
                 {"row_pitch", side.row_pitch},
                 {"slice_pitch", side.slice_pitch}};
  json.update({{"region", transfer.region}, {"bytes", bytes_moved(transfer)}});
  add_time(json, transfer.device_ns);
  return json;
}

}  // namespace

OrderedJson call_json(const Recording& recording, StepNumber step) {
  const RecordedStep& call = *recording.step_at(step);
  OrderedJson json{{"step", step}, {"function", recording.text(call.function)}};
  if (has_a_caller(call))
    json.update({{"site", site_of(recording, step)},
                 {"process", call.process},
                 {"thread", call.thread},
                 {"at_ms", static_cast<double>(call.time_ns) / 1e6}});
  if (call.status != 0) json.update({{"error", status_name(call.status)}, {"status", call.status % cuda_statuses}});
  return json;
}

void add_launch_call(const Recording& recording, const Launch& launch, OrderedJson& json) {
  json.update({{"global_size", launch.global},
               {"offset", launch.offset},
               {"block", launch.block == Dim3{} ? OrderedJson() : OrderedJson(launch.block)},
               {"args", OrderedJson::array()}});
  if (const ProgramCode* program = recording.program_of(launch.kernel)) {
    json["program"] = recording.name(recording.object(launch.kernel).parent);
    json["options"] = recording.text(program->options);
  }
  add_time(json, launch.device_ns);
  for (const LaunchArgument& argument : recording.arguments_of(launch)) {
    const std::string value = argument_value(recording, argument);
    const bool is_number = scalar_of(recording, argument) && OrderedJson::accept(value);
    json["args"].push_back({{"name", argument_name(recording, argument, json["args"].size())},
                            {"type", recording.text(argument.type)},
                            {"value", is_number ? OrderedJson::parse(value) : OrderedJson(value)}});
    for (const StructField& field : fields_of(recording, argument))
      json["args"].back()["fields"][std::string(field.name)] =
          OrderedJson::accept(field.value) ? OrderedJson::parse(field.value) : OrderedJson(field.value);
    if (object_of(argument) != ObjectId{} && recording.program && !recording.is_check())
      json["args"].back()["snapshots"] =
          (argument.before != ContentsId{} ? 1 : 0) + (argument.after != ContentsId{} ? 1 : 0);
  }
  if (const TextId note = recording.step_at(launch.step)->note; note != TextId{} && !recording.is_check())
    json["snapshot_skipped"] = recording.text(note);
}

void add_cited_calls(const Recording& recording, const Finding& finding, OrderedJson& json) {
  if (finding.cited.empty()) return;
  json.update({{"site", finding.site}, {"count", finding.count}});
  if (finding.object != ObjectId{}) json["object"] = recording.object(finding.object).type;
  if (const StackFrame* frame = site_frame(recording, finding.cited.front().step);
      frame != nullptr && frame->line > 0 && !recording.is_check())
    json.update({{"file", recording.text(frame->file)}, {"line", frame->line}});
  for (const CitedCall& cited : finding.cited) {
    json["calls"].push_back(call_json(recording, cited.step));
    json["calls"].back().update({{"role", cited.role}, {"stack", stack_of(recording, cited.step)}});
  }
  for (const ObjectId id : finding.kept)
    json["keeps_alive"].push_back({{"name", recording.name(id)},
                                   {"object", recording.object(id).type},
                                   {"site", site_of(recording, recording.object(id).made)}});
}

void add_call_lists(const Recording& recording, OrderedJson& report) {
  for (const char* list : {"transfers", "programs", "failed_calls"}) report[list] = OrderedJson::array();
  for (const Transfer& transfer : recording.transfers) {
    if (transfer.moves_bytes()) report["transfers"].push_back(transfer_json(recording, transfer));
  }
  for (const RecordedStep& step : recording.steps) {
    if (step.status != 0) report["failed_calls"].push_back(call_json(recording, step.step));
  }
  std::map<TextId, std::string> first_with;
  for (const RecordedObject& object : recording.objects) {
    if (object.kind != ObjectKind::program) continue;
    const auto [first, is_new] = first_with.try_emplace(object.code.source, object.name);
    report["programs"].push_back({{"name", object.name}, {"options", recording.text(object.code.options)}});
    if (object.code.source == TextId{}) continue;
    if (is_new) report["programs"].back()["source"] = recording.text(object.code.source);
    if (!is_new) report["programs"].back()["source_of"] = first->second;
  }
}

}  // namespace bufscope
