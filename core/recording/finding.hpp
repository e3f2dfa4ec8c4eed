#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/geometry/layout.hpp"
#include "core/recording/ids.hpp"
#include "core/recording/trace.hpp"
#include "core/support/error.hpp"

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
};

/// The name in reports and in `allow`, such as "padding-write".
[[nodiscard]] std::string_view name_of(FindingKind kind);
[[nodiscard]] FindingKind parse_finding_kind(std::string_view name);
/// Otherwise it is a warning.
[[nodiscard]] bool is_error(FindingKind kind);

/// A captured call whose stack belongs to a finding.
struct CitedCall {
  std::string role;  ///< Such as "Released".
  StepNumber step = 0;
};

/// Something that went wrong in a step.
struct Finding {
  StepNumber step = 0;
  FindingKind kind = FindingKind::crash;
  ObjectId allocation{};  ///< The allocation, also when a view was used; none for a crash or a timeout.
  ObjectId object{};      ///< For lifetimes: the allocation or view that the step named.
  std::string message;
  std::string hint;
  Int64 bytes = 0;               ///< Distinct bytes affected.
  std::optional<RowByte> first;  ///< The lowest of them.
  ContentsId mask{};             ///< Those bytes, as a ByteMask over the allocation's footprint.
  Int64 count = 0;  ///< For a leak: references left, or in a capture objects. For a captured call: repeats.
  SourceLine at;    ///< This and the rest come from the simulator.
  std::optional<Dim3> block;
  std::optional<Dim3> thread;  ///< The one that touched the first byte.
  bool minor = false;          ///< A warning, whatever its kind.
  std::string site;
  std::vector<CitedCall> cited;
  std::vector<ObjectId> kept;  ///< The first few that only this leak keeps alive.

  bool allowed = false;  ///< Its step says that this is intended, so it is only counted.

  [[nodiscard]] bool is_error() const { return !minor && bufscope::is_error(kind); }
  [[nodiscard]] const char* severity() const { return is_error() ? "error" : "warning"; }
};

}  // namespace bufscope
