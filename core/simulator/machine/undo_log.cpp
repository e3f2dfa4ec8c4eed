#include "core/simulator/machine/undo_log.hpp"

namespace bufscope::sim {
namespace {

constexpr Int64 memory_budget_bytes = Int64{32} << 20;
constexpr std::size_t pattern_bytes = 64;

bool repeats(ByteView chunk) {
  return chunk.size() > pattern_bytes &&
         std::memcmp(chunk.data(), chunk.data() + pattern_bytes, chunk.size() - pattern_bytes) == 0;
}

}  // namespace

void UndoLog::keep(ByteSpan chunk) {
  const ByteView kept = repeats(chunk) ? chunk.first(pattern_bytes) : chunk;
  if (kept.size() == pattern_bytes || memory_bytes_ < memory_budget_bytes) {
    entries_.push_back({chunk, Bytes(kept.begin(), kept.end())});
    memory_bytes_ += std::ssize(kept);
    return;
  }
  if (!file_) file_ = File::scratch();
  file_->write_at(file_bytes_, chunk);
  entries_.push_back({chunk, {}, file_bytes_});
  file_bytes_ += std::ssize(chunk);
}

UndoLog UndoLog::keep_again() const {
  UndoLog now;
  for (const Entry& entry : entries_) now.keep(entry.place);
  return now;
}

void UndoLog::undo() {
  for (const Entry& entry : entries_) {
    if (entry.pattern.empty()) {
      file_->read_at(entry.file_offset, entry.place);
      continue;
    }
    for (std::size_t at = 0; at < entry.place.size(); at += entry.pattern.size())
      std::memcpy(&entry.place[at], entry.pattern.data(), std::min(entry.pattern.size(), entry.place.size() - at));
  }
}

}  // namespace bufscope::sim
