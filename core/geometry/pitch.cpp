#include "core/geometry/pitch.hpp"

#include "core/geometry/layout.hpp"
#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {

Int64 PitchPolicy::pitch_for(Int64 row_bytes, Int64 native_alignment_bytes) const {
  switch (kind) {
    case Kind::tight: return row_bytes;
    case Kind::bytes: return amount_bytes;
    case Kind::align: return round_up(row_bytes, amount_bytes);
    case Kind::pad: return row_bytes + amount_bytes;
    case Kind::native: break;
  }
  return round_up(row_bytes, native_alignment_bytes);
}

PitchPolicy parse_pitch_policy(std::string_view text) {
  using Kind = PitchPolicy::Kind;
  const std::vector<std::string> parts = split(lower_case(text), ":");
  if (parts.size() == 1 && parts[0] == "native") return {Kind::native};
  if (parts.size() == 1 && parts[0] == "tight") return {Kind::tight};
  if (const auto amount = parts.empty() ? std::nullopt : parse_number(parts.back())) {
    if (parts.size() == 1) return {Kind::bytes, whole_number(*amount, 1, max_allocation_bytes)};
    if (parts.size() == 2 && parts[0] == "align") return {Kind::align, whole_number(*amount, 1, max_allocation_bytes)};
    if (parts.size() == 2 && parts[0] == "pad") return {Kind::pad, whole_number(*amount, 0, max_allocation_bytes)};
  }
  refuse("\"{}\" is not a pitch. Use a number of bytes, tight, align:N, pad:N or native", text);
}

std::string name_of(PitchPolicy policy) {
  using Kind = PitchPolicy::Kind;
  switch (policy.kind) {
    case Kind::tight: return "tight";
    case Kind::bytes: return std::to_string(policy.amount_bytes);
    case Kind::align: return fmt::format("align:{}", policy.amount_bytes);
    case Kind::pad: return fmt::format("pad:{}", policy.amount_bytes);
    case Kind::native: break;
  }
  return "native";
}

}  // namespace bufscope
