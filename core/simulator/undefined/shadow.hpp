// Which bits of registers and memory are undefined, and where those bits came from.
//
// A value from row padding counts as undefined here too. Its origin tells the two apart.
#pragma once

#include "core/simulator/executable.hpp"

namespace bufscope::sim {

/// A number in Origins; 0 for none.
using Origin = std::uint32_t;

struct Shadow {
  std::uint64_t bits = 0;
  Origin origin = 0;
};

/// A warp's. They are off, and cost nothing, until it holds an undefined value.
class ShadowRegisters {
 public:
  explicit ShadowRegisters(Slot register_bytes) : count_(register_bytes / narrow_bytes) {}

  [[nodiscard]] bool is_on() const { return is_on_; }
  void switch_off() { is_on_ = false; }

  /// Those in which the register has undefined bits.
  [[nodiscard]] Lanes lanes(Slot slot) const { return is_on_ && slot >= 0 ? lanes_[slot / narrow_bytes] : 0; }
  [[nodiscard]] Shadow get(Slot slot, int lane) const {
    return (lanes(slot) >> lane & 1) != 0 ? cells_[slot / narrow_bytes][lane] : Shadow();
  }

  void define(Slot slot, Lanes which) {
    if (is_on_) lanes_[slot / narrow_bytes] &= ~which;
  }
  void set(Slot slot, int lane, Shadow shadow) {
    if (shadow.bits == 0) return define(slot, 1U << lane);
    if (!std::exchange(is_on_, true)) {
      lanes_.assign(count_, 0);
      cells_.resize(count_);
    }
    lanes_[slot / narrow_bytes] |= 1U << lane;
    cells_[slot / narrow_bytes][lane] = shadow;
  }

 private:
  static constexpr Slot narrow_bytes = 4 * warp_lanes;

  Slot count_;
  bool is_on_ = false;
  std::vector<Lanes> lanes_;
  std::vector<std::array<Shadow, warp_lanes>> cells_;
};

/// The undefined values that were stored in shared memory or on a stack.
class ShadowMemory {
 public:
  struct Byte {
    std::uint8_t bits = 0;
    Origin origin = 0;
  };

  [[nodiscard]] bool empty() const { return bytes_.empty(); }
  [[nodiscard]] Byte get(Int64 offset) const { return offset < std::ssize(bytes_) ? bytes_[offset] : Byte(); }
  void set(Int64 offset, Byte byte) {
    if (offset >= std::ssize(bytes_)) {
      if (byte.bits == 0) return;
      bytes_.resize(offset + 1);
    }
    bytes_[offset] = byte;
  }
  void forget_from(Int64 offset) { bytes_.resize(std::min(offset, std::ssize(bytes_))); }

 private:
  std::vector<Byte> bytes_;
};

/// A thread's local memory.
struct Stack {
  Bytes bytes;
  std::vector<StackByte> states;
  ShadowMemory shadows;

  void push(const Routine& routine) {
    states.insert(states.end(), routine.frame_states.begin(), routine.frame_states.end());
    bytes.resize(states.size());
  }
  void grow_to(Int64 size, StackByte state) {
    states.resize(size, state);
    bytes.resize(size);
  }
  void pop_to(Int64 size) {
    bytes.resize(size);
    states.resize(size);
    shadows.forget_from(size);
  }
};

}  // namespace bufscope::sim
