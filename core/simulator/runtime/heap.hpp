// Which bytes of the device's heap kernels have taken with `malloc`.
#pragma once

#include <map>
#include <optional>

#include "core/support/bytes.hpp"

namespace bufscope::sim {

/// The variable that a module's heap is.
inline constexpr const char* heap_symbol = "device heap";
inline constexpr Int64 usual_heap_limit_bytes = Int64{8} << 20;
inline constexpr Int64 max_heap_limit_bytes = Int64{4} << 30;

/// Blocks have a gap between them, and freed bytes are the last to be given out again. So a stray access shows.
class Heap {
 public:
  struct Block {
    Int64 offset = 0;
    Int64 size_bytes = 0;
    bool is_freed = false;
  };

  /// Blocks start at multiples of this, and take whole ones.
  static constexpr Int64 granule_bytes = 64;

  /// The size of the allocation that holds blocks of up to `limit_bytes` in all.
  [[nodiscard]] static Int64 arena_bytes(Int64 limit_bytes) {
    return 2 * round_up(limit_bytes, granule_bytes) + granule_bytes;
  }
  explicit Heap(Int64 arena_bytes) : arena_bytes_(arena_bytes) {}
  /// From saved(). Throws InputError if that is damaged.
  Heap(Int64 arena_bytes, ByteView saved);
  [[nodiscard]] Bytes saved() const;

  /// Its offset; nothing if there is no room.
  [[nodiscard]] std::optional<Int64> allocate(std::uint64_t size_bytes);
  /// For a block that is live.
  void release(Int64 offset);
  /// The one that holds the offset, or that it lies nearest to; null if there is none.
  [[nodiscard]] const Block* near(Int64 offset) const;

 private:
  /// The first offset from `from` on where so many bytes touch no live block.
  [[nodiscard]] Int64 room_from(Int64 from, Int64 bytes) const;

  Int64 arena_bytes_;
  Int64 live_bytes_ = 0;
  Int64 next_ = granule_bytes;
  std::map<Int64, Block> blocks_;  ///< By offset. A freed one stays until its bytes are given out again.
};

}  // namespace bufscope::sim
