// Saves a recording, and can start while that is still growing.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// The rows that were changed after they were added, each by its index in its table. Repeats do no harm.
struct ChangedRows {
  std::vector<std::size_t> steps;
  std::vector<std::size_t> objects;  ///< Their own rows or their counts.
  std::vector<std::size_t> layouts;  ///< Objects too.
  std::vector<std::size_t> launches;
  std::vector<std::size_t> arguments;
  std::vector<std::size_t> transfers;
};

[[nodiscard]] inline std::size_t index_of(ObjectId id) { return static_cast<std::size_t>(id) - 1; }

/// Failures throw InputError, and end the writer's use.
class RecordingWriter {
 public:
  /// Into `file`, which is empty and must outlive it. `path` is for messages.
  RecordingWriter(const File& file, Path path);
  ~RecordingWriter();

  /// Writes the rows that are new since the last time, and `changed`.
  void catch_up(const Recording& recording, const ChangedRows& changed);
  /// A table may have been sorted since, if it got no more rows.
  void finish(const Recording& recording, const Sweep* other_sweep = nullptr);

 private:
  class Tables;

  void write(const std::function<void(Tables&)>& work);

  const File& file_;
  Path path_;
  std::unique_ptr<Tables> tables_;
};

}  // namespace bufscope
