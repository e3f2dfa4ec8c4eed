// Something that went wrong, as the user is told of it.
#pragma once

#include "core/recording/facts.hpp"

namespace bufscope {

/// A step whose stack belongs to a finding.
struct CitedCall {
  std::string role;  ///< Such as "Released".
  StepNumber step = 0;
};

struct Finding {
  StepNumber step = 0;
  FindingKind kind = FindingKind::crash;
  ObjectId allocation{};  ///< The allocation, also when a view was used; none for a crash or a timeout.
  ObjectId object{};      ///< For lifetimes: the object that the step named.
  std::string message;
  std::string hint;
  Int64 bytes = 0;               ///< Distinct bytes affected.
  std::optional<RowByte> first;  ///< The lowest of them.
  std::optional<Int64> offset;   ///< The same, from the allocation's start.
  bool is_consequence = false;   ///< Of the last finding before it that is none.
  StoredBytes marked;            ///< Those bytes, unless they are worked out from the step's Effects.
  Int64 count = 0;               ///< For a leak: the references or objects that are left. For a call: its repeats.
  SourceLine at;                 ///< In the kernel.
  std::optional<Dim3> block;
  std::optional<Dim3> thread;            ///< The one that touched the first byte.
  AccessKind access = AccessKind::load;  ///< That thread's, in a race.
  std::optional<OtherAccess> other;
  std::optional<UseOfValue> use;
  std::string memory;               ///< Without an allocation: such as "the shared variable tile".
  std::uint64_t inner_address = 0;  ///< Of the first byte, if that is in shared or private memory.
  std::string question;             ///< If it rests on a guess. It is then no error.
  bool minor = false;               ///< A warning, whatever its kind.
  std::string site;                 ///< In the host program.
  std::vector<CitedCall> cited;
  std::vector<ObjectId> kept;  ///< The first few that only this leak keeps alive.

  [[nodiscard]] bool is_error() const { return !minor && question.empty() && bufscope::is_error(kind); }
  [[nodiscard]] const char* severity() const { return is_error() ? "error" : "warning"; }
  [[nodiscard]] bool marks_bytes() const {
    return first && allocation != ObjectId{} && kind != FindingKind::index_overflow;
  }
};

}  // namespace bufscope
