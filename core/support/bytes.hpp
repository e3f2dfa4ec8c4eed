// Names for runs of bytes.
#pragma once

#include <algorithm>
#include <bufscope/portable.hpp>
#include <cstddef>
#include <cstring>
#include <functional>
#include <span>
#include <vector>

namespace bufscope {

using Bytes = std::vector<std::byte>;
using ByteSpan = std::span<std::byte>;
using ByteView = std::span<const std::byte>;

/// Fills `into` with the bytes from `offset` on.
using ByteSource = std::function<void(Int64 offset, ByteSpan into)>;

/// Large buffers are stored, compared and undone in chunks of this size.
inline constexpr Int64 chunk_bytes = Int64{128} << 10;

/// The T at an address of any alignment.
template <class T>
[[nodiscard]] T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);  // NOLINT(bugprone-sizeof-expression): T may be a pointer
  return value;
}

template <class T>
void store(std::byte* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

template <class T>
[[nodiscard]] Bytes bytes_of(T value) {
  Bytes bytes(sizeof value);
  store(bytes.data(), value);
  return bytes;
}

/// Turns scalars of `size` bytes to the other byte order.
inline void reverse_each(ByteSpan bytes, Int64 size) {
  for (auto at = bytes.begin(); bytes.end() - at >= size; at += size) std::reverse(at, at + size);
}

// Division for a positive divisor and a dividend of either sign: offsets are negative in the front guard.
[[nodiscard]] constexpr Int64 floor_div(Int64 a, Int64 b) { return a / b - (a % b < 0 ? 1 : 0); }
[[nodiscard]] constexpr Int64 ceil_div(Int64 a, Int64 b) { return a / b + (a % b > 0 ? 1 : 0); }
[[nodiscard]] constexpr Int64 round_up(Int64 a, Int64 b) { return ceil_div(a, b) * b; }

/// SplitMix64's finaliser: every bit of the result depends on every bit of `x`.
[[nodiscard]] constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9U;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EBU;
  return x ^ (x >> 31U);
}

}  // namespace bufscope
