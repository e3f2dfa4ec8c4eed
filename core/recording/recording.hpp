// Everything that is known of one run, whoever made it: the lab, a program under capture, or a dump's file.
#pragma once

#include <bufscope/predicate_bitmap.hpp>
#include <limits>

#include "core/recording/contents.hpp"

namespace bufscope {

inline constexpr StepNumber last_step = std::numeric_limits<StepNumber>::max();

/// The last of `rows`, which are in order of step, that is not after `step`; null if there is none.
template <class T>
[[nodiscard]] const T* last_up_to(const std::vector<T>& rows, StepNumber step) {
  const auto after = std::ranges::upper_bound(rows, step, {}, &T::step);
  return after == rows.begin() ? nullptr : &*(after - 1);
}

/// Those of `rows`, which are in order of step, that belong to `step`.
template <class T>
[[nodiscard]] std::span<const T> all_at(const std::vector<T>& rows, StepNumber step) {
  return {std::ranges::lower_bound(rows, step, {}, &T::step), std::ranges::upper_bound(rows, step, {}, &T::step)};
}

template <class T>
[[nodiscard]] const T* row_at(const std::vector<T>& rows, StepNumber step) {
  const T* row = last_up_to(rows, step);
  return row != nullptr && row->step == step ? row : nullptr;
}

/// An object with the rows that concern it alone.
struct RecordedObject : ObjectRow {
  ObjectId allocation{};  ///< For anything with a layout: itself, or what it is a view of.
  std::optional<Layout> layout;
  LayoutBasis basis = LayoutBasis::none;
  std::vector<CountChanged> counts;
  std::vector<Snapshot> snapshots;

  [[nodiscard]] bool is_allocation() const { return allocation == id; }
  /// The snapshot that holds once `step` is done; null before the first.
  [[nodiscard]] const Snapshot* snapshot_after(StepNumber step) const { return last_up_to(snapshots, step); }
  /// The one that the step's work starts from.
  [[nodiscard]] const Snapshot* snapshot_before(StepNumber step) const;
  [[nodiscard]] const CountChanged* change_up_to(StepNumber step) const { return last_up_to(counts, step); }
  [[nodiscard]] Int64 count_after(StepNumber step) const;
};

/// It is filled through add(), and finished by the judge. From then on it is shared and never changes. An id counts its
/// table's rows from 1, and tables with steps are in their order. Contents stay on disk until they are read.
class Recording : public RecordingSink {
 public:
  explicit Recording(std::shared_ptr<RecordingFile> chunks = std::make_shared<RecordingFile>())
      : file(std::move(chunks)) {}
  /// Without its findings; open_recording() adds them. Throws InputError.
  [[nodiscard]] static Recording read(const Path& path);
  /// Atomically, and with `other_sweep` in place of its own.
  void save(const Path& path, const Sweep* other_sweep = nullptr) const;

  void add_chunk(ChunkId id, ByteView packed) override { file->add_chunk(id, packed); }
  /// Throws InputError for a row that contradicts those before it.
  void add(Row row) override;
  /// Puts the rows in order. Throws InputError unless every id and size in them is possible.
  void finish();

  [[nodiscard]] StepNumber step_count() const { return static_cast<StepNumber>(steps.size()); }
  /// These are null for a step that has none.
  [[nodiscard]] const RecordedStep* step_at(StepNumber step) const;
  [[nodiscard]] const Launch* launch_at(StepNumber step) const { return row_at(launches, step); }
  [[nodiscard]] const Transfer* transfer_at(StepNumber step) const { return row_at(transfers, step); }
  [[nodiscard]] const Tiling* tiling_at(StepNumber step) const { return row_at(tilings, step); }
  [[nodiscard]] const Timing* timing_at(StepNumber step) const { return row_at(timings, step); }
  [[nodiscard]] const Trace* trace_at(StepNumber step) const { return row_at(traces, step); }
  [[nodiscard]] const Launch* launch_up_to(StepNumber step) const { return last_up_to(launches, step); }
  /// Whether its last step was reached, so that what is still held then was never released.
  [[nodiscard]] bool ran_to_its_end() const;
  /// Whether it is of a program that ran on the simulator.
  [[nodiscard]] bool is_check() const { return program && device.is_simulator(); }
  /// Whether a program made the step's call through OpenCL.
  [[nodiscard]] bool is_opencl_call(StepNumber step) const {
    return program && step_at(step) != nullptr && text(step_at(step)->function).starts_with("cl");
  }
  /// Every object that the step was given or made, each once.
  [[nodiscard]] std::vector<ObjectId> objects_in(StepNumber step) const;

  [[nodiscard]] const RecordedObject& object(ObjectId id) const { return objects.at(static_cast<Int64>(id) - 1); }
  [[nodiscard]] RecordedObject& object(ObjectId id) { return objects.at(static_cast<Int64>(id) - 1); }
  [[nodiscard]] const std::string& name(ObjectId id) const { return object(id).name; }
  /// The allocation, view or variable of that name, or null.
  [[nodiscard]] const RecordedObject* find_buffer(std::string_view wanted) const;
  /// Of a kernel, or the object itself if it is a program. Otherwise null.
  [[nodiscard]] const ProgramCode* program_of(ObjectId id) const;

  [[nodiscard]] std::span<const LaunchArgument> arguments_of(const Launch& launch) const {
    return std::span(arguments).subspan(launch.first_argument, launch.arguments);
  }
  [[nodiscard]] std::string_view kernel_of(const Launch& launch) const {
    return launch.name == TextId{} ? "an unknown kernel" : text(launch.name);
  }
  [[nodiscard]] std::string_view text(TextId id) const;
  [[nodiscard]] const StackFrame& frame(FrameId id) const { return frames[static_cast<int>(id) - 1]; }
  [[nodiscard]] bool has_errors() const { return std::ranges::any_of(findings, &Finding::is_error); }

  [[nodiscard]] ContentsReader reader(ContentsId id) const;
  /// A source, or PTX. Throws InputError past 256 MiB.
  [[nodiscard]] std::string text(ContentsId id) const;
  [[nodiscard]] ByteMask mask(const StoredBytes& bytes, const Footprint& footprint) const;
  /// All true for a launch without a predicate.
  [[nodiscard]] PredicateBitmap bitmap(const Tiling& tiling) const;

  std::shared_ptr<RecordingFile> file;
  DeviceInfo device;  ///< Its id is empty if no device took part.
  std::optional<ProgramRun> program;
  std::vector<std::string> texts;
  std::vector<Contents> contents;
  std::vector<LiveContents> live_contents;  ///< In place of `contents`, while they are read from a dump's file.
  std::vector<EmbeddedFile> embedded_files;
  std::vector<StackFrame> frames;
  std::vector<RecordedStep> steps;
  std::vector<RecordedObject> objects;
  std::vector<Misuse> misuses;
  std::vector<Launch> launches;
  std::vector<LaunchArgument> arguments;
  std::vector<Transfer> transfers;
  std::vector<Tiling> tilings;
  std::vector<Timing> timings;
  std::vector<Compilation> compilations;
  std::vector<Trace> traces;
  std::vector<Effects> effects;
  std::vector<Incident> incidents;
  std::vector<Trespass> trespasses;
  std::vector<Comparison> comparisons;
  std::vector<Allowance> allowances;
  std::vector<Guess> guesses;
  std::vector<NotChecked> not_checked;
  std::optional<Sweep> sweep;

  bool is_only_for_findings = false;  ///< It was made without snapshots, and is never saved.
  bool findings_are_saved = false;    ///< Otherwise they are judged from the rows above, and never stored.
  std::vector<Finding> findings;
  std::vector<Finding> allowed_findings;  ///< Their steps say that they are intended, so they are only counted.
  Int64 unlisted_findings = 0;            ///< Those of calls beyond the limit.

 private:
  RecordedObject& known(ObjectId id);
  void add_layout(const LayoutSet& set);
  void add_misuse(const Misuse& misuse);
};

using SharedRecording = std::shared_ptr<const Recording>;

/// Throws InputError unless the layout is possible, and lies within the allocation.
void check_layout_in(const RecordedObject& allocation, const Layout& layout);

/// "sub-buffer"
[[nodiscard]] std::string_view name_of(ObjectKind kind);

}  // namespace bufscope
