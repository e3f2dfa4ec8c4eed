#include "core/programs/capture_program.hpp"

#include <algorithm>
#include <set>

#include "core/findings/judge.hpp"
#include "core/programs/headers.hpp"
#include "core/programs/layouts.hpp"
#include "core/programs/logs.hpp"
#include "core/support/json.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

constexpr const char* request_file = "request.json";
constexpr const char* ending_file = "ending";

std::map<std::string, std::string> variables_for(const CaptureRequest& request, const Path& folder) {
  const std::string layer = (this_program().parent_path() / "../lib/bufscope/libbufscope-layer.so").lexically_normal();
  if (!std::filesystem::exists(layer))
    throw DeviceError(fmt::format("the capture layer {} is missing. Install bufscope again", layer));
  if (layer.find(':') != std::string::npos)
    throw DeviceError(fmt::format("OPENCL_LAYERS cannot name {}, which has a colon. Move bufscope", layer));
  // The last layer is the nearest to the program, so the others' own calls are not taken for the program's.
  std::vector<std::string> layers = split(environment("OPENCL_LAYERS"), ":");
  std::erase(layers, layer);
  layers.push_back(layer);
  std::map<std::string, std::string> variables{{"OPENCL_LAYERS", join(layers, ":")},
                                               {logged::folder_variable, std::filesystem::absolute(folder)},
                                               {logged::snapshots_variable, join(request.snapshots, ",")}};
  turn_off_kernel_caches(variables);
  return variables;
}

bool links_cuda(const std::string& program) {
  try {
    const MappedFile file(program.find('/') == std::string::npos ? find_program(program) : Path(program));
    const std::string_view bytes(reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size());
    return bytes.find("libcuda") != std::string_view::npos && bytes.find("libOpenCL") == std::string_view::npos;
  } catch (const InputError&) {
    return false;  // It may be run, but not read.
  }
}

std::string why_nothing(const std::string& program, bool layer_loaded) {
  const std::string cause =
      layer_loaded ? fmt::format(
                         "{} loaded OpenCL, but made no context. It may have found no device that it accepts, or "
                         "worked with CUDA",
                         program)
      : links_cuda(program)
          ? fmt::format("{} uses CUDA and no OpenCL, so the capture layer never loaded. Only OpenCL can be captured",
                        program)
          : fmt::format(
                "the capture layer never loaded. Either {} made no OpenCL call, as when it uses only CUDA or leaves "
                "the work to a child that it does not wait for, or its OpenCL loader ignores layers, as one that comes "
                "with a vendor's toolkit may; LD_PRELOAD can name the system's libOpenCL.so.1",
                program);
  return cause +
         ". For a CUDA program, use `bufscope-cli check`, or write its buffers with <bufscope/dump.hpp> and open the "
         "files.";
}

void add_snapshot_notes(Recording& recording, const CaptureRequest& request) {
  std::map<TextId, Int64> skipped;
  std::set<std::string> launched;
  for (const Launch& launch : recording.launches) {
    if (const TextId note = recording.step_at(launch.step)->note; note != TextId{}) ++skipped[note];
    if (!request.snapshots.empty()) launched.emplace(recording.kernel_of(launch));
  }
  for (const auto& [reason, count] : skipped) {
    const bool by_budget = recording.text(reason) == logged::over_budget;
    recording.program->notes.push_back(fmt::format(
        "A snapshot was skipped in {} {}: {}{}.", count, count == 1 ? "launch" : "launches", recording.text(reason),
        by_budget ? fmt::format(" (--budget is {})", format_size(request.budget_bytes)) : ""));
  }
  for (const std::string& wanted : request.snapshots) {
    if (wanted != "all" && !launched.contains(wanted))
      recording.program->notes.push_back(
          fmt::format("No kernel {} was launched, so it has no snapshots. The program launched {}.", wanted,
                      launched.empty() ? "none" : join({launched.begin(), launched.end()})));
  }
}

}  // namespace

void turn_off_kernel_caches(std::map<std::string, std::string>& variables) {
  for (const auto& [name, value] : {std::pair("OPENCV_OPENCL_CACHE_ENABLE", "0"), {"PYOPENCL_NO_CACHE", "1"}}) {
    if (environment(name).empty()) variables[name] = value;
  }
}

bool note_missing_calls(ProgramRun& program, const logged::Shared& shared) {
  std::vector<std::string>& notes = program.notes;
  if (shared.calls > logged::max_calls)
    notes.push_back(fmt::format("Only the first {} calls were recorded, which is the limit.", logged::max_calls));
  if (shared.error != 0)
    notes.push_back(fmt::format(
        "Later calls are missing, because the log in the temporary folder (TMPDIR) could not be written: {}.",
        std::generic_category().message(static_cast<int>(shared.error))));
  const bool whole = shared.calls <= logged::max_calls && shared.error == 0;
  if (const std::vector<std::string>& makers = program.unseen_makers; !makers.empty())
    notes.push_back(fmt::format(
        "Calls of extensions pass no layer. Objects from these are missing, if it called them: {}.", join(makers)));
  return whole;
}

int capture_program(const CaptureRequest& request, const Path& folder) {
  File::create(folder / logged::shared_file).write_at(0, bytes_of(logged::Shared{request.budget_bytes}));
  save_text(folder / request_file, json_text(Json{{"command", request.command}, {"snapshots", request.snapshots}}));
  // Its room is taken now, since the disk may be full by the end.
  const File ending_place = File::create(folder / ending_file);
  ending_place.write_at(0, bytes_of(Ending{}));
  const Ending ending = run_attached(request.command, variables_for(request, folder), request.output_to_errors);
  ending_place.write_at(0, bytes_of(ending));
  return ending.status;
}

CaptureResult read_capture(const Path& folder) {
  logged::Shared shared;
  File::open(folder / logged::shared_file).read_at(0, std::as_writable_bytes(std::span(&shared, 1)));
  Ending ending;
  File::open(folder / ending_file).read_at(0, std::as_writable_bytes(std::span(&ending, 1)));
  const Json asked = Json::parse(read_text(folder / request_file, Int64{64} << 20));
  const CaptureRequest request{asked.at("command"), asked.at("snapshots"), shared.budget_bytes};

  Recording recording;
  ProgramRun& program = recording.program.emplace(ProgramRun{request.command, ending.status, ending.signal});
  // Growing these row by row would take a good part of the time. No call makes more than one of each.
  const Int64 rows = std::clamp<Int64>(shared.calls, 0, 1 << 18);
  recording.steps.reserve(rows);
  recording.objects.reserve(rows);
  recording.transfers.reserve(rows);
  ContentsWriter contents(recording);
  const Int64 processes = read_logs(folder, recording, contents);
  const bool whole = note_missing_calls(program, shared);
  if (recording.objects.empty())
    return {nullptr, whole ? why_nothing(request.command.front(), processes > 0) : program.notes.front()};

  add_snapshot_notes(recording, request);
  program.finished = whole && ending.signal == 0;
  if (!program.finished)
    program.notes.emplace_back(
        "The recording stops before a normal end, so objects that were merely still held are not listed as leaks.");
  find_layouts(recording);
  recording.embedded_files = embed_headers(recording, contents);
  return {judge(std::move(recording))};
}

}  // namespace bufscope
