#pragma once

#include <bufscope/predicate_bitmap.hpp>
#include <memory>

#include "core/recording/contents.hpp"

namespace bufscope {

/// Everything that a recording says of one object.
struct RecordedObject : ObjectCreated {
  ObjectId allocation{};  ///< For an allocation or a view.
  std::optional<Layout> layout;
  LayoutBasis basis = LayoutBasis::none;  ///< In a capture.
  std::vector<CountChanged> counts;
  std::vector<Snapshot> snapshots;

  /// The snapshot that holds once `after` is done; null before the first.
  [[nodiscard]] const Snapshot* snapshot_after(StepNumber after) const;
  /// The last change at or before `last`, or null.
  [[nodiscard]] const CountChanged* change_up_to(StepNumber last) const;
  [[nodiscard]] Int64 count_after(StepNumber after) const;
};

/// A finished recording: its events, checked and sorted by what they concern. Contents stay on disk until read.
/// It never changes, so threads can share it.
class Recording {
 public:
  /// Throws InputError if the events contradict each other.
  explicit Recording(std::unique_ptr<const RecordingFile> file);
  /// Of a dump. Its contents, which are numbered from 1, stay in their own file, and file() has nothing to save.
  Recording(const std::vector<Event>& events, std::vector<LiveContents> contents);

  /// A capture with another layout for one of its buffers. Throws InputError unless that fits.
  [[nodiscard]] std::shared_ptr<const Recording> corrected(ObjectId buffer, const Layout& layout) const;
  /// Atomically, with `more` after its own events.
  void save(const Path& path, std::vector<Event> more = {}) const;

  [[nodiscard]] static std::shared_ptr<const Recording> open(const Path& path);

  [[nodiscard]] const RecordingFile& file() const { return *file_; }
  [[nodiscard]] bool is_live() const { return !live_.empty(); }
  [[nodiscard]] const DeviceInfo& device() const { return device_; }
  [[nodiscard]] const std::vector<EmbeddedFile>& embedded_files() const { return embedded_; }
  [[nodiscard]] const std::vector<RecordedObject>& objects() const { return objects_; }
  [[nodiscard]] const std::vector<Launch>& launches() const { return launches_; }
  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
  /// How many more there were, which their steps allow.
  [[nodiscard]] Int64 allowed_count() const { return allowed_count_; }
  [[nodiscard]] const std::vector<Comparison>& comparisons() const { return comparisons_; }
  /// Null unless it is of a program. Its launches and copies are then only here.
  [[nodiscard]] const Capture* capture() const { return capture_.get(); }
  /// The last one that was saved with it.
  [[nodiscard]] const std::optional<Sweep>& sweep() const { return sweep_; }

  [[nodiscard]] const RecordedObject& object(ObjectId id) const;
  /// The allocation or view of that name, or null.
  [[nodiscard]] const RecordedObject* find_buffer(std::string_view name) const;
  /// The last launch at or before `step`, or null.
  [[nodiscard]] const Launch* launch_up_to(StepNumber step) const;
  /// Of the launch that `step` is; null unless the simulator ran it.
  [[nodiscard]] const Trace* trace_at(StepNumber step) const;
  /// The copy that `step` is, or null.
  [[nodiscard]] const Copy* copy_at(StepNumber step) const;
  [[nodiscard]] bool has_errors() const;

  [[nodiscard]] ContentsReader reader(ContentsId id) const {
    return is_live() ? ContentsReader(*file_, live_.at(static_cast<Int64>(id) - 1)) : ContentsReader(*file_, id);
  }
  /// A source, or PTX. Throws InputError past 256 MiB.
  [[nodiscard]] std::string text(ContentsId id) const;
  /// All true for a launch without a predicate.
  [[nodiscard]] PredicateBitmap bitmap(const Launch& launch) const;

 private:
  void take(const Event& event);
  void take_object(const ObjectCreated& created);
  void take_layout(const LayoutSet& set);
  void take_launch(const Launch& launch);
  void take_copy(const Copy& copy);
  void take_trace(const Trace& trace);
  void take_sweep(const Sweep& sweep);
  void take_capture(const Captured& captured);
  void take_finding(const Finding& finding);
  RecordedObject& known(ObjectId id);

  std::shared_ptr<const RecordingFile> file_;
  std::shared_ptr<const Capture> capture_;
  std::vector<Event> corrections_;  ///< Those that the file lacks.
  std::vector<LiveContents> live_;
  DeviceInfo device_;
  std::vector<EmbeddedFile> embedded_;
  std::vector<RecordedObject> objects_;
  std::vector<Launch> launches_;
  std::vector<Finding> findings_;
  Int64 allowed_count_ = 0;
  std::vector<Copy> copies_;
  std::vector<Trace> traces_;
  std::vector<Comparison> comparisons_;
  std::optional<Sweep> sweep_;
};

using SharedRecording = std::shared_ptr<const Recording>;

}  // namespace bufscope
