#include "core/programs/capture_program.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <set>
#include <thread>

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

/// Growing a long table row by row and page by page would take a good part of the time.
template <class T>
void make_room(std::vector<T>& rows) {
  constexpr std::uintptr_t huge_page = 2 << 20;
  rows.reserve(1 << 18);
  const auto start = reinterpret_cast<std::uintptr_t>(rows.data());
  // A short table stays in small pages.
  const std::uintptr_t skipped = 2 * huge_page - start % huge_page;
  ::madvise(reinterpret_cast<std::byte*>(rows.data()) + skipped, rows.capacity() * sizeof(T) - skipped, MADV_HUGEPAGE);
}

template <class T>
T value_in(const Path& path) {
  T value;
  File::open(path).read_at(0, std::as_writable_bytes(std::span(&value, 1)));
  return value;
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

/// The recording as far as the logs have been read, and the file as far as that has been written.
struct Capture::Progress {
  explicit Progress(const Path& folder) : logs(folder, recording, contents) {
    recording.program.emplace();
    make_room(recording.steps);
    make_room(recording.objects);
    make_room(recording.transfers);
    make_room(recording.arguments);
  }

  void write_draft(const std::set<ObjectId>& laid_out) {
    ChangedRows changed = logs.take_changes();
    for (const ObjectId id : laid_out) changed.layouts.push_back(index_of(id));
    in_draft([&] {
      writer->catch_up(recording, changed);
      draft.start_writing_back();
    });
  }

  /// A draft only saves time. Without one the recording is saved whole, which fails in turn if the cause lasts.
  bool in_draft(const std::function<void()>& work) {
    try {
      if (writer) work();
    } catch (const InputError&) {
      writer.reset();
      draft = {};
    }
    return writer.has_value();
  }

  Recording recording;
  ContentsWriter contents{recording};
  Logs logs;
  LayoutFinder layouts{recording};
  File draft;  ///< It has no name, so the program cannot see it.
  std::optional<RecordingWriter> writer;
};

Capture::Capture(Path folder, Path output)
    : folder_(std::move(folder)), output_(std::move(output)), progress_(std::make_unique<Progress>(folder_)) {
  progress_->writer.emplace(progress_->draft, output_);
  progress_->in_draft([&] { progress_->draft = File::draft_of(output_); });
}

Capture::~Capture() = default;

int Capture::run(const CaptureRequest& request) {
  File::create(folder_ / logged::shared_file).write_at(0, bytes_of(logged::Shared{request.budget_bytes}));
  const std::string asked = json_text(Json{{"command", request.command}, {"snapshots", request.snapshots}});
  File::create(folder_ / request_file).write_at(0, std::as_bytes(std::span(asked)));
  // Its room is taken now, since the disk may be full by the end.
  const File ending_place = File::create(folder_ / ending_file);
  ending_place.write_at(0, bytes_of(Ending{}));
  const Ending ending = run_attached(request.command, variables_for(request, folder_), request.output_to_errors,
                                     nullptr, [&] { return follow(); });
  ending_place.write_at(0, bytes_of(ending));
  return ending.status;
}

std::chrono::milliseconds Capture::follow() {
  using namespace std::chrono_literals;
  // Signals are passed on only between turns.
  constexpr Int64 calls_in_a_turn = 1000;
  // A program that calls busily takes a second core for the driver's threads. Without a third, we wait for its pauses.
  static const bool has_a_spare_core = std::thread::hardware_concurrency() > 2;
  if (!progress_) return 1min;
  try {
    const Int64 made = value_in<logged::Shared>(folder_ / logged::shared_file).calls;
    if (std::exchange(calls_seen_, made) != made && !has_a_spare_core) return 2ms;
    const Int64 calls = progress_->logs.follow(calls_in_a_turn);
    if (calls > 0) progress_->write_draft(progress_->layouts.read_calls(LayoutFinder::Calls::ended));
    return calls == calls_in_a_turn ? 0ms : 5ms;
  } catch (const std::exception&) {
    progress_.reset();  // The program goes on. save() starts over, and reports the failure if it comes again.
    return 0ms;
  }
}

CaptureResult Capture::save() {
  const auto shared = value_in<logged::Shared>(folder_ / logged::shared_file);
  const auto ending = value_in<Ending>(folder_ / ending_file);
  const Json asked = Json::parse(read_text(folder_ / request_file, Int64{64} << 20));
  const CaptureRequest request{asked.at("command"), asked.at("snapshots"), shared.budget_bytes};

  if (!progress_) progress_ = std::make_unique<Progress>(folder_);
  Progress& made = *progress_;
  Recording& recording = made.recording;
  made.logs.finish();
  ProgramRun& program = *recording.program;
  program.command = request.command;
  program.status = ending.status;
  program.signal = ending.signal;
  const bool whole = note_missing_calls(program, shared);
  if (recording.objects.empty())
    return {nullptr, whole ? why_nothing(request.command.front(), made.logs.processes() > 0) : program.notes.front()};

  add_snapshot_notes(recording, request);
  program.finished = whole && ending.signal == 0;
  if (!program.finished)
    program.notes.emplace_back(
        "The recording stops before a normal end, so objects that were merely still held are not listed as leaks.");
  recording.embedded_files = embed_headers(recording, made.contents);
  std::set<ObjectId> laid_out = made.layouts.read_calls(LayoutFinder::Calls::all);
  laid_out.merge(made.layouts.read_contents());
  made.write_draft(laid_out);

  const SharedRecording judged = judge(std::move(recording));
  const bool is_saved = made.in_draft([&] {
    made.writer->finish(*judged);
    made.draft.save_as(output_);
  });
  if (!is_saved) judged->save(output_);
  return {judged};
}

}  // namespace bufscope
