// The rules that choose a pitch, such as align:512.
#pragma once

#include <bufscope/portable.hpp>
#include <string>
#include <string_view>

namespace bufscope {

/// How a buffer's pitch follows from the bytes in its row.
struct PitchPolicy {
  enum class Kind { native, tight, bytes, align, pad };
  Kind kind = Kind::native;
  Int64 amount_bytes = 0;

  /// The pitch for a row. `native` rounds up to `native_alignment_bytes`. It may be less than the row.
  [[nodiscard]] Int64 pitch_for(Int64 row_bytes, Int64 native_alignment_bytes) const;
  bool operator==(const PitchPolicy&) const = default;
};

/// Reads a number of bytes, "tight", "align:N", "pad:N" or "native".
[[nodiscard]] PitchPolicy parse_pitch_policy(std::string_view text);
[[nodiscard]] std::string name_of(PitchPolicy policy);

}  // namespace bufscope
