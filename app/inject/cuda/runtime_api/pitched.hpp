// The runtime's structs for volumes and copies.
#pragma once

#include "app/inject/gpu/copies.hpp"
#include "app/inject/gpu/memories.hpp"

namespace bufscope::gpu {

/// cudaPitchedPtr
struct PitchedPointer {
  Address address;
  std::size_t pitch_bytes;
  std::size_t width_bytes;
  std::size_t rows;
};

/// cudaExtent. Where an array takes part, its width counts that array's texels.
struct Volume {
  std::size_t width_bytes;
  std::size_t rows;
  std::size_t slices;
};

/// cudaMemcpyKind
enum class Direction { host_to_host, host_to_device, device_to_host, device_to_device, inferred };

/// cudaMemcpy3DParms
struct VolumeCopy {
  struct End {
    Handle array;
    std::array<std::size_t, 3> origin;
    PitchedPointer pointer;
  };
  End from;
  End to;
  Volume extent;
  Direction direction;
};

/// A copy whose ends say where its direction puts them.
struct DirectedCopy {
  /// Both throw Refusal.
  DirectedCopy(Direction direction, const CopyEnd& destination, const CopyEnd& source, const Box& sizes);
  [[nodiscard]] static DirectedCopy of(Call& call, const VolumeCopy* request);

  void run(Call& call, Queueing queueing) const { copy(call, to, from, box, queueing); }
  [[nodiscard]] Work later() const { return copying(to, from, box); }

  CopyEnd to;
  CopyEnd from;
  Box box;
};

}  // namespace bufscope::gpu
