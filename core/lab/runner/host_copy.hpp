// Copies of allocations, kept in a scratch file so that they cost no memory and no kernel can reach them.
#pragma once

#include <functional>
#include <memory>

#include "core/device/device.hpp"
#include "core/geometry/byte_mask.hpp"
#include "core/support/file.hpp"

namespace bufscope {

inline constexpr Int64 segment_bytes = Int64{1} << 20;

/// A place in the scratch file, which is free again when the last copy that shares it is gone.
using StoredSegment = std::shared_ptr<const Int64>;

/// A whole footprint in segments of segment_bytes. Copies share the segments in which they are equal.
using HostCopy = std::vector<StoredSegment>;

/// Makes and compares HostCopies, and must outlive them.
class CopyStore {
 public:
  /// What the device holds now. Where that equals one of `similar`, the segment is shared.
  [[nodiscard]] HostCopy download(const DeviceMemory& memory, const Footprint& footprint,
                                  const std::vector<const HostCopy*>& similar);

  /// Makes the device hold `wanted`, sending only the segments in which `on_device` differs. A null segment in
  /// `on_device` is unknown.
  void upload(const DeviceMemory& memory, const Footprint& footprint, const HostCopy& wanted, HostCopy& on_device);

  /// `copy` with new bytes wherever `mask` is set. `fill` gets positions in the footprint.
  [[nodiscard]] HostCopy replaced(const HostCopy& copy, const ByteMask& mask,
                                  const std::function<void(Int64, ByteSpan)>& fill);

  /// Adds to `mask` the bytes in which two copies differ.
  void add_differences(const HostCopy& a, const HostCopy& b, ByteMask& mask);

  void read(const HostCopy& copy, Int64 position, ByteSpan into) const;

 private:
  [[nodiscard]] StoredSegment put(ByteView bytes);
  [[nodiscard]] ByteSpan get(const StoredSegment& segment, Int64 size, Bytes& buffer) const;

  File file_ = File::scratch();
  Int64 end_ = 0;
  std::vector<Int64> free_;
  Bytes first_ = Bytes(segment_bytes);
  Bytes second_ = Bytes(segment_bytes);
};

}  // namespace bufscope
