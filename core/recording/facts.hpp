// What steps did to memory. None of it depends on a layout, so findings can be judged from it for any layout.
#pragma once

#include "core/geometry/byte_mask.hpp"
#include "core/recording/finding_kind.hpp"
#include "core/recording/ids.hpp"
#include "core/simulator/counts.hpp"
#include "core/support/error.hpp"

namespace bufscope {

/// A set of an allocation's bytes. It lies within `runs`, and without `bits` it is all of them.
struct StoredBytes {
  StridedRuns runs;
  ContentsId bits{};  ///< A ByteMask's words from `first_word` on.
  Int64 first_word = 0;

  [[nodiscard]] bool empty() const { return runs.count == 0; }
};

/// What one step did to one allocation. A real device shows only `written` and `poisoned`.
struct Effects {
  StepNumber step = 0;
  ObjectId allocation{};
  std::vector<ObjectId> given;     ///< The allocation or its views, as the step got them.
  std::vector<ObjectId> outputs;   ///< Those that it was to write in full.
  std::vector<StridedRuns> parts;  ///< If it got only these of the allocation: sub-buffers, or a script's slices.
  StoredBytes written;
  StoredBytes poisoned;  ///< Written with values that followed the poison.
  StoredBytes read;
  StoredBytes undefined;  ///< Read before anything had written them, for a value that mattered.
  StoredBytes dropped;    ///< Read for values that were followed, and never mattered.
  StoredBytes raced;
  StoredBytes raced_harmlessly;
  StoredBytes misaligned;
  StepNumber unwatched_from = 0;  ///< If any launch from that step on may have made the writes.
};

/// The earlier access of a race.
struct OtherAccess {
  RaceKind kind = RaceKind::conflict;
  AccessKind access = AccessKind::load;
  SourceLine at;
  ThreadId by;
};

/// Where a value that was read came to matter.
struct UseOfValue {
  ValueUse how = ValueUse::branch;
  SourceLine at;
};

/// A launch that a kernel made, in a step of an experiment.
struct ChildLaunch {
  std::string kernel;
  LaunchShape shape;
};

/// Something that a thread was seen doing, or the end of a kernel.
struct Incident {
  StepNumber step = 0;
  FaultKind kind = FaultKind::crash;
  ObjectId allocation{};
  Int64 offset = 0;     ///< Of the byte that it touched, in the allocation; in shared or private memory, its address.
  Int64 far_bytes = 0;  ///< How many such bytes the launch had that are in no Effects.
  bool far_bytes_cut_short = false;
  std::string text;  ///< Without an allocation: which memory it was, or what happened.
  SourceLine at;
  std::optional<ThreadId> by;
  AccessKind access = AccessKind::load;
  std::optional<OtherAccess> other;
  std::optional<UseOfValue> use;
  std::optional<ChildLaunch> child;  ///< If the threads are not those of the step's own launch.
};

/// A step touched bytes that it had no right to just then.
struct Trespass {
  StepNumber step = 0;
  ObjectId allocation{};
  Int64 offset = 0;
  Int64 bytes = 0;
  bool writes = false;
  StepNumber pending =
      0;  ///< Another stream's work on them that nothing has waited for; 0 for the host in device memory.
  bool pending_writes = false;

  /// What it broke: the order of work, that of a map and its unmap, or the flags that the buffer was made with.
  /// The last two are the host's, and show at an unmap.
  enum class Rule { order, mapped, flags, map_for_reading, end_of_map };
  Rule rule = Rule::order;
};

struct Comparison {
  StepNumber step = 0;
  ObjectId object{};
  std::string reference;  ///< As a person would read it.
  Int64 compared = 0;     ///< Elements; 0 when there was no run before to compare with.
  Int64 differing = 0;
  std::optional<double> largest_error;  ///< Nothing when it is not finite.
  std::string detail;                   ///< The differences in words, with the first one's values.
  StoredBytes bytes;
  bool some_unwritten = false;
};

/// Something about a launch that was proposed, and that nobody has confirmed.
struct Guess {
  enum class Topic { block, argument, size, pitch, output };

  StepNumber step = 0;
  Topic topic = Topic::block;
  std::string buffer;  ///< If it is about one allocation.
  std::string question;
};

/// A kind of finding that is intended.
struct Allowance {
  StepNumber step = 0;  ///< 0 for every step.
  FindingKind kind = FindingKind::unwritten;
  std::string kernel;  ///< If it names one, only in its launches.
};

}  // namespace bufscope
