// What the runner knows of the buffers that exist at a step.
#pragma once

#include "core/lab/runner/host_copy.hpp"
#include "core/lab/runner/journal.hpp"
#include "core/lab/runner/poison.hpp"

namespace bufscope {

struct LiveAllocation {
  ObjectId id{};
  std::string name;
  Layout layout;
  Footprint footprint;
  HostCopy contents;  ///< Between steps, what the device holds. The simulator leaves it empty until it is needed.
  ByteMask uninitialised;
  double upload_ms = 0;
  bool keeps_padding = false;     ///< The bytes between its rows are data, not poison.
  StepNumber unwatched_from = 0;  ///< The first launch since `contents` were checked, if that did not look at them.
  Contents recorded_bytes;        ///< This and the next are those of its last snapshot.
  Contents recorded_uninitialised;

  [[nodiscard]] Poison poison(Poison::Side side) const { return {layout, static_cast<Int64>(id), side}; }
  /// Guards, and padding unless that is kept.
  [[nodiscard]] ByteMask surroundings() const;
  /// Those and the uninitialised elements.
  [[nodiscard]] ByteMask poisoned_bytes() const;
};

/// A buffer, view or variable that may be used now.
struct LiveBuffer {
  ObjectId id{};
  Layout layout;
  const DeviceMemory* memory = nullptr;
  LiveAllocation* allocation = nullptr;

  [[nodiscard]] LiveBuffer whole() const { return {allocation->id, allocation->layout, memory, allocation}; }
  /// From a position in the allocation's footprint.
  void read(const CopyStore& store, Int64 position, ByteSpan into) const;
  /// Makes sure that the allocation has its `contents`.
  void keep_copy(CopyStore& store) const;
  /// After the host has written to it, tells the simulator which bytes count as defined.
  void update_defined_bytes() const;
  /// Those bytes are initialised now, and only the chunks that hold them are stored again.
  void record_snapshot(const ByteMask& written, const CopyStore& store, Journal& journal,
                       bool before_launch = false) const;
};

/// The buffers that one step works on.
struct StepBuffers {
  std::vector<LiveBuffer> passed;
  std::vector<LiveBuffer> must_write;
  /// Those that were passed as pointers to a known type, with which of its bytes are padding.
  std::vector<std::pair<LiveBuffer, std::vector<bool>>> typed;

  /// With what the step was given of the allocation, and nothing done yet.
  [[nodiscard]] Effects effects_on(const LiveAllocation& allocation) const;
  /// What the step's accesses to it most likely lie within.
  [[nodiscard]] std::vector<StridedRuns> likely_runs(const LiveAllocation& allocation) const;
};

/// Of those buffers that are in the allocation.
[[nodiscard]] std::vector<Layout> layouts_in(const LiveAllocation& allocation, const std::vector<LiveBuffer>& buffers);

/// Those of `candidates`, whole, whose addresses are stored in `holders`, or in turn in those.
[[nodiscard]] std::vector<LiveBuffer> pointed_to(std::vector<LiveBuffer> holders,
                                                 const std::vector<LiveBuffer>& candidates, const CopyStore& store);

}  // namespace bufscope
