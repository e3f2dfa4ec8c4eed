#include "core/simulator/runtime/heap.hpp"

#include "core/support/error.hpp"

namespace bufscope::sim {
namespace {

Int64 taken_by(Int64 size_bytes) { return round_up(std::max<Int64>(size_bytes, 1), Heap::granule_bytes); }
Int64 end_with_gap(const Heap::Block& block) { return block.offset + taken_by(block.size_bytes) + Heap::granule_bytes; }

}  // namespace

// The next offset, and then three numbers for each block.
Heap::Heap(Int64 arena_bytes, ByteView saved) : arena_bytes_(arena_bytes) {
  std::vector<Int64> numbers(saved.size() / sizeof(Int64));
  std::copy_n(saved.begin(), numbers.size() * sizeof(Int64), std::as_writable_bytes(std::span(numbers)).begin());
  const auto fits = [&](Int64 number) { return number >= 0 && number <= arena_bytes; };
  if (numbers.size() % 3 != 1 || !std::ranges::all_of(numbers, fits))
    refuse("the record of the device's heap is damaged");
  next_ = numbers.front();
  for (std::size_t i = 1; i < numbers.size(); i += 3) {
    const Block& block = blocks_[numbers[i]] = {numbers[i], numbers[i + 1], numbers[i + 2] != 0};
    if (!block.is_freed) live_bytes_ += taken_by(block.size_bytes);
  }
}

Bytes Heap::saved() const {
  std::vector<Int64> numbers{next_};
  for (const auto& [offset, block] : blocks_)
    numbers.insert(numbers.end(), {offset, block.size_bytes, block.is_freed ? 1 : 0});
  const ByteView bytes = std::as_bytes(std::span(numbers));
  return {bytes.begin(), bytes.end()};
}

Int64 Heap::room_from(Int64 from, Int64 bytes) const {
  for (auto next = blocks_.lower_bound(from); next != blocks_.end() && next->first < from + bytes; ++next) {
    if (!next->second.is_freed) from = end_with_gap(next->second);
  }
  return from;
}

std::optional<Int64> Heap::allocate(std::uint64_t size_bytes) {
  const Int64 room = (arena_bytes_ - granule_bytes) / 2 - live_bytes_;
  if (room <= 0 || size_bytes > static_cast<std::uint64_t>(room)) return std::nullopt;
  const auto size = static_cast<Int64>(size_bytes);
  const Int64 needed = taken_by(size) + granule_bytes;
  Int64 offset = room_from(next_, needed);
  if (offset + needed > arena_bytes_) offset = room_from(granule_bytes, needed);
  if (offset + needed > arena_bytes_) return std::nullopt;
  next_ = offset + needed;
  blocks_.erase(blocks_.lower_bound(offset), blocks_.lower_bound(next_));
  blocks_[offset] = {offset, size};
  live_bytes_ += taken_by(size);
  return offset;
}

void Heap::release(Int64 offset) {
  Block& block = blocks_.at(offset);
  block.is_freed = true;
  live_bytes_ -= taken_by(block.size_bytes);
}

const Heap::Block* Heap::near(Int64 offset) const {
  if (blocks_.empty()) return nullptr;
  const auto after = blocks_.upper_bound(offset + granule_bytes / 2);
  return &(after == blocks_.begin() ? after : std::prev(after))->second;
}

}  // namespace bufscope::sim
