// Appending records to a file that another process may read at the same time.
#pragma once

#include <atomic>
#include <cstring>
#include <span>
#include <string>

#include "core/programs/log_format.hpp"
#include "core/support/bytes.hpp"

namespace bufscope::layer {

/// Maps the folder's Shared for good. Null if it has none.
[[nodiscard]] logged::Shared* map_shared(const std::string& folder);

/// It is a shared mapping, so what was written outlives a crash, and it holds no descriptor that the program could
/// close. After a failure it drops everything. For one thread at a time.
class LogFile {
 public:
  /// The file is made with its first record.
  LogFile(std::string path, logged::Shared& shared) : shared_(shared), path_(std::move(path)) {}

  template <class Record>
  void write(const Record& record, std::span<const std::byte> tail = {}) {
    constexpr Int64 body_bytes = std::is_empty_v<Record> ? 0 : sizeof record;
    const Int64 size = Int64{sizeof(logged::Head)} + body_bytes + std::ssize(tail);
    if (size > end_ - next_ && !make_room(size)) return;
    auto* head = new (next_) logged::Head{0, Record::record};
    std::memcpy(next_ + sizeof *head, &record, body_bytes);
    if (!tail.empty()) std::memcpy(next_ + sizeof *head + body_bytes, tail.data(), tail.size());
    std::atomic_ref(head->size_bytes).store(static_cast<Int32>(size), std::memory_order_release);
    next_ += round_up(size, 8);
    // The next lock would otherwise wait for the next record's memory.
    for (const Int64 ahead : {128, 192, 256}) __builtin_prefetch(next_ + ahead, 1);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 protected:
  /// Drops all later records.
  void stop();

  bool stopped_ = false;
  logged::Shared& shared_;

 private:
  /// False if the record has to be dropped.
  bool make_room(Int64 size_bytes);
  /// Returns an errno, or 0.
  int map_window(Int64 length);

  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;  ///< Of the window, which is the mapped part of the file.
  std::byte* window_ = nullptr;
  Int64 window_offset_ = 0;
  std::string path_;
};

}  // namespace bufscope::layer
