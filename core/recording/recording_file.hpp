#pragma once

#include <memory>
#include <mutex>

#include "core/recording/sink.hpp"
#include "core/support/file.hpp"

namespace SQLite {
class Database;
}

namespace bufscope {

inline constexpr int recording_format = 1;

/// The SQLite database behind a recording. Any thread may use it. Failures throw InputError.
class RecordingFile : public RecordingSink {
 public:
  /// An empty recording on disk, which has no name and goes with this object.
  RecordingFile();
  /// A saved recording, read-only.
  explicit RecordingFile(const Path& path);
  ~RecordingFile() override;

  /// Whether the file starts as a recording does.
  [[nodiscard]] static bool recognises(const Path& path);

  void add_chunk(ChunkId id, ByteView packed) override;
  void add_contents(const Contents& contents) override;
  void add_event(const Event& event) override;

  /// Up to `count` events from number `first` on, counted from 0.
  [[nodiscard]] std::vector<Event> events(Int64 first, Int64 count) const;
  [[nodiscard]] Contents contents(ContentsId id) const;
  [[nodiscard]] Bytes packed_chunk(ChunkId id) const;

  /// Writes a copy, atomically, with `more` after its own events.
  void save(const Path& path, const std::vector<Event>& more = {}) const;

  [[noreturn]] void damaged(std::string_view how) const;

 private:
  template <class Work>
  auto use(Work work) const;

  std::string name_;
  bool saved_ = false;
  mutable std::mutex mutex_;
  std::unique_ptr<SQLite::Database> database_;
};

}  // namespace bufscope
