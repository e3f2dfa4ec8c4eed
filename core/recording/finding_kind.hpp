// The kinds of finding, and their names.
#pragma once

#include <string_view>

namespace bufscope {

enum class FindingKind {
  padding_write,
  padding_read,
  out_of_bounds_write,
  out_of_bounds_read,
  outside_view_write,
  unwritten,
  poison_reaches_output,
  uninitialized_read,
  misaligned_access,
  race,
  barrier_divergence,
  leak,
  double_release,
  use_after_release,
  crash,
  timeout,
  uncoalesced,
  bank_conflict,
  index_overflow,
  invalid_copy,
  mismatch,
  failed_call,
  invalid_sub_buffer,
  invalid_launch,
  host_pointer,
  device_pointer_on_host,
  stream_race,
  pitch_mismatch,
  forbidden_access,
};

/// The name in reports and in `allow`, such as "padding-write".
[[nodiscard]] std::string_view name_of(FindingKind kind);
[[nodiscard]] FindingKind parse_finding_kind(std::string_view name);
/// Otherwise it is a warning.
[[nodiscard]] bool is_error(FindingKind kind);

}  // namespace bufscope
