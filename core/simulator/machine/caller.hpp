// A thread in a call of a function that a driver would supply.
#pragma once

#include "core/simulator/machine/block.hpp"

namespace bufscope::sim {

struct Caller {
  Warp& warp;
  int lane;
  const Call& call;

  [[nodiscard]] ByteSpan bytes_of(const FramePart& part) const {
    return ByteSpan(warp.stack(lane).bytes)
        .subspan(warp.cells<Address>(call.frame)[lane] - stack_address + part.offset, part.size);
  }
  [[nodiscard]] std::uint64_t argument(std::size_t index) const { return bits_in(bytes_of(call.arguments[index])); }
  /// If the call takes a result.
  void give(std::uint64_t value) const {
    if (call.results.empty()) return;
    const ByteSpan result = bytes_of(call.results[0]);
    std::memcpy(result.data(), &value, std::min(result.size(), sizeof value));
  }
  [[nodiscard]] Witness witness() const { return warp.witness(1U << lane, call.line); }

  [[nodiscard]] static std::uint64_t bits_in(ByteView bytes) {
    std::uint64_t bits = 0;
    std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof bits), reinterpret_cast<std::byte*>(&bits));
    return bits;
  }
};

}  // namespace bufscope::sim
