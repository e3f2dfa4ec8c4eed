// The built-in kernels as plain loops on the host. Nothing here is shared with the kernels' source.
#pragma once

#include <functional>
#include <string>

#include "core/geometry/layout.hpp"
#include "core/support/text.hpp"

namespace bufscope {

/// A buffer's or view's elements in a copy of its allocation.
struct HostBuffer {
  std::byte* allocation;
  Layout layout;

  [[nodiscard]] std::byte* at(Int64 y, Int64 x, int channel) const {
    return allocation + layout.offset_of(Index<2>(y, x)) + channel * layout.type.scalar_bytes();
  }
};

using HostPredicate = std::function<bool(Int64 y, Int64 x)>;

void run_reference(const std::string& kernel, const HostBuffer& src, const HostBuffer& dst, Number value,
                   const HostPredicate& is_on);

}  // namespace bufscope
