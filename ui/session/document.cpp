#include "ui/session/document.hpp"

#include "core/arrays/export.hpp"
#include "core/arrays/npy.hpp"
#include "core/findings/call_text.hpp"
#include "core/findings/judge.hpp"
#include "core/lab/experiment/edits.hpp"
#include "core/programs/lab_experiment.hpp"
#include "core/support/text.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

/// By its name, or by a start that is text and mentions steps.
bool looks_like_an_experiment(const Path& path) {
  const File file = File::open(path);
  std::string start(std::min<Int64>(file.size(), 1 << 16), ' ');
  file.read_at(0, std::as_writable_bytes(std::span(start)));
  return lower_case(path.extension().string()).starts_with(".json") ||
         (start.find('\0') == std::string::npos && lower_case(start).find("\"steps\"") != std::string::npos);
}

/// Copies of them, since the originals may have changed or be on another machine.
std::vector<Path> unpack_sources(const Recording& check, const Path& folder) {
  std::vector<Path> paths;
  for (const EmbeddedFile& file : check.embedded_files) {
    const Path own_folder = folder / std::to_string(paths.size());
    std::filesystem::create_directories(own_folder);
    save_text(paths.emplace_back(own_folder / Path(file.name).filename()), check.text(file.contents));
  }
  return paths;
}

}  // namespace

Document program_document(const Path& source) {
  Recording nothing_yet;
  nothing_yet.program.emplace();
  nothing_yet.device.backend = "sim";
  const Path path = std::filesystem::absolute(source).lexically_normal();
  return {.title = qstr(path.filename().string()),
          .recording = judge(std::move(nothing_yet)),
          .program = path,
          .sources = {path}};
}

Document open_document(const Path& path) {
  Document document{.title = qstr(path.filename().string())};
  if (RecordingFile::recognises(path) || lower_case(path.extension().string()) == ".bufscope") {
    document.recording = open_recording(path);
    document.recording_path = std::filesystem::absolute(path);
    document.loaded = unpack_experiment(*document.recording, document.make_folder());
    if (document.recording->is_check())
      document.sources = unpack_sources(*document.recording, document.unpacked->path());
  } else if (!looks_like_an_experiment(path)) {
    return dump_document(path);
  } else {
    document.loaded = load_experiment(path);
    if (!document.loaded.has_comments) document.save_path = std::filesystem::absolute(path);
  }
  return document;
}

Document dump_document(const Path& path) {
  const auto dump = std::make_shared<const Dump>(open_dump(std::filesystem::absolute(path)));
  return {.title = qstr(path.filename().string()), .recording = dump->recording(), .dump = dump};
}

Document experiment_on(const Dump& dump, std::size_t buffer) {
  const DumpBuffer& input = dump.buffers.at(buffer);
  const Layout& layout = input.layout;
  Document document{.title = qstr(dump.path.stem().string()), .trusted = true};
  document.loaded.inputs.folder = dump.path.parent_path();
  AllocateStep step{.width = layout.width(),
                    .height = layout.height(),
                    .type = layout.type,
                    .pitch = {PitchPolicy::Kind::bytes, layout.pitch_bytes},
                    .fill = {Fill::Kind::file, dump.path}};
  if (input.file_offset) {
    step.file_pitch = layout.pitch_bytes;
    step.file_offset = input.file_offset;
  } else if (dump.raw || is_npy(dump.path)) {
    // Its elements do not lie in the file as a fill would read them.
    step.fill.text = dump.path.stem().string() + ".npy";
    const Path copy = document.loaded.inputs.unpacked[step.fill.text] = document.make_folder() / step.fill.text;
    export_array(*input.elements(), copy, ExportFormat::npy);
  }
  document.loaded.experiment = with_filled_buffer(step).experiment;
  return document;
}

Document experiment_on(Document capture, StepNumber launch) {
  Document document{.trusted = capture.trusted};
  document.loaded = lab_experiment(*capture.recording, launch, document.make_folder());
  const Recording& calls = *capture.recording;
  const Launch& row = *calls.launch_at(launch);
  document.title = qstr(calls.kernel_of(row));
  if (calls.is_check()) document.device = "sim";
  const auto is_a_launch = [](const Step& step) { return std::holds_alternative<LaunchStep>(step); };
  const auto& made = std::get<LaunchStep>(*std::ranges::find_if(document.loaded.experiment.steps, is_a_launch));
  std::vector<std::string>& parameters = document.parameters[{made.source, made.kernel}];
  for (const LaunchArgument& argument : calls.arguments_of(row))
    parameters.push_back(argument_declaration(calls, argument, parameters.size()));
  document.origin = std::make_shared<const Document>(std::move(capture));
  return document;
}

}  // namespace bufscope::ui
