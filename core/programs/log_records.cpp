#include "core/programs/log_records.hpp"

#include <atomic>

namespace bufscope {

void LogRecords::look_again(const Path& path) {
  if (std::filesystem::file_size(path) > bytes().size()) file_.emplace(path);
}

std::optional<LogRecords::Record> LogRecords::next() const {
  constexpr Int64 head_bytes = sizeof(logged::Head);
  if (std::ssize(bytes()) - offset_ < head_bytes) return std::nullopt;
  const ByteView rest = bytes().subspan(offset_);
  auto& head = *reinterpret_cast<logged::Head*>(const_cast<std::byte*>(rest.data()));
  const Int64 size = std::atomic_ref(head.size_bytes).load(std::memory_order_acquire);
  if (size < head_bytes || round_up(size, 8) > std::ssize(rest)) return std::nullopt;
  return Record{head.record, rest.subspan(head_bytes, size - head_bytes)};
}

}  // namespace bufscope
