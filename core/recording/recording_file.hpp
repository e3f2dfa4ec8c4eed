// The SQLite database behind a recording.
#pragma once

#include <memory>
#include <mutex>

#include "core/recording/ids.hpp"
#include "core/support/error.hpp"
#include "core/support/file.hpp"

namespace SQLite {
class Database;
}

namespace bufscope {

inline constexpr int recording_format = 2;

/// Its message names the file.
struct DamagedRecording : InputError {
  using InputError::InputError;
};

/// It holds the recording's chunks, and in a saved one the tables too. Any thread may use it. Failures throw
/// InputError.
class RecordingFile {
 public:
  /// An empty one on disk, which has no name and goes with this object.
  RecordingFile();
  /// A saved recording, read-only.
  explicit RecordingFile(const Path& path);
  ~RecordingFile();

  /// Whether the file starts as a recording does.
  [[nodiscard]] static bool recognises(const Path& path);
  /// Makes an empty database a recording with no chunks and no other tables.
  static void prepare(SQLite::Database& database);

  [[nodiscard]] Int64 format() const { return format_; }
  void add_chunk(ChunkId id, ByteView packed);
  [[nodiscard]] Bytes packed_chunk(ChunkId id) const;
  /// Lends the database to one caller at a time, and turns its library's errors into ours.
  void use(const std::function<void(SQLite::Database&)>& work) const;

  [[noreturn]] void damaged(std::string_view how) const;

 private:
  std::string name_;
  bool saved_ = false;
  Int64 format_ = recording_format;
  mutable std::mutex mutex_;
  std::unique_ptr<SQLite::Database> database_;
};

}  // namespace bufscope
