#include <iostream>

#include "app/commands.hpp"
#include "core/programs/outdated_snapshots.hpp"
#include "core/recording/recorded_elements.hpp"
#include "core/recording/row_json.hpp"
#include "core/report/report.hpp"
#include "core/report/report_page.hpp"
#include "core/trace/trace_text.hpp"

namespace bufscope {

namespace {

/// The last step that ran. After a crash or a time-out, that is the one in which it happened.
StepNumber last_step_of(const Recording& recording) {
  const bool has_an_end = !recording.steps.empty() && recording.steps.back().action == Action::end;
  return recording.step_count() - (has_an_end ? 1 : 0);
}

}  // namespace

ExitStatus conclude(const std::vector<TestCase>& cases, const Options& options) {
  ExitStatus status = nothing_wrong;
  for (const TestCase& one : cases) {
    if (!passes(one.objections)) status = found_errors;
    for (const Objection& objection : one.objections) {
      if (objection.rule.starts_with("max-"))
        std::cerr << fmt::format("{}: error: {} [{}]\n", describe(objection.at), objection.message, objection.rule);
    }
  }
  save_ci_outputs(options, cases);
  return status;
}

ExitStatus print_report(const Recording& recording, const Options& options, const PassRules& rules) {
  const TestCase verdict = test_case_of(options.file, recording, rules, Path(options.file).parent_path());
  std::cout << (options.json ? report_json(recording) : report_text(recording)) << std::flush;
  return conclude({verdict}, options);
}

ExitStatus report_command(const Options& options) {
  const SharedRecording recording = open_recording(options);
  if (!options.html) return print_report(*recording, options, rules_of(options));
  if (options.output.empty() && options.json)
    refuse("--html and --json cannot both be printed. Name a file for the page");
  if (!options.output.empty()) check_output(options.output, {options.file}, "--html");
  const std::string page =
      report_page(recording, Path(options.file).filename(), recording->sweep ? &*recording->sweep : nullptr);
  if (options.output.empty()) {
    std::cout << page;
  } else {
    save_text(options.output, page);
    std::cout << (options.json ? report_json(*recording) : fmt::format("Wrote {}\n", options.output));
  }
  return recording->has_errors() ? found_errors : nothing_wrong;
}

ExitStatus export_command(const Options& options) {
  const SharedRecording recording = open_recording(options);
  check_output(options.output, {options.file});
  const auto step = static_cast<StepNumber>(options.step.empty() ? last_step : in_field("--step", [&] {
    return parse_whole(options.step, 0, last_step_of(*recording));
  }));
  check_current(*recording, options.buffer, step);
  RecordedElements elements(*recording, options.buffer, step);
  const ExportFormat named = export_format_of(options.output);
  const bool npy_anyway = named == ExportFormat::raw && options.export_pitch.empty();
  if (npy_anyway) std::cerr << "bufscope-cli: note: this is a .npy file. For a raw one, add --pitch tight.\n";
  export_with_note(elements, npy_anyway ? ExportFormat::npy : named, options);
  const RecordedObject& buffer = *recording->find_buffer(options.buffer);
  const RecordedObject& allocation = recording->object(buffer.allocation);
  if (allocation.snapshot_after(step)->uninitialised != ContentsId{}) {
    std::cerr << fmt::format("bufscope-cli: note: {} has elements that nothing wrote. They hold poison.\n",
                             allocation.name);
  }
  const Layout& layout = *buffer.layout;
  const Json written{{"buffer", options.buffer},        {"file", options.output},  {"width", layout.width()},
                     {"height", layout.slice_height()}, {"depth", layout.depth()}, {"type", name_of(layout.type)}};
  std::cout << (options.json ? json_text(written, 2)
                             : fmt::format("Wrote {} ({} {}) to {}", options.buffer, describe_size(layout),
                                           name_of(layout.type), options.output))
            << '\n';
  return nothing_wrong;
}

}  // namespace bufscope
