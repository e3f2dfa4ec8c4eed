#pragma once

#include "core/geometry/copy_rules.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

// A captured program's copies, fills, maps and sub-buffers.

/// The two sides of a transfer's first slice. The host is taken to be large enough.
struct TransferSides {
  CopySide from;
  CopySide to;
};

/// Nothing when one of its numbers is beyond any memory.
[[nodiscard]] std::optional<TransferSides> sides_of(const Capture& capture, const TransferRow& transfer);

/// 0 for one without sides.
[[nodiscard]] Int64 bytes_moved(const TransferRow& transfer);

/// Each of OpenCL's rules that it breaks, with its numbers.
[[nodiscard]] std::vector<std::string> broken_rules(const Capture& capture, const TransferRow& transfer,
                                                    const DeviceInfo& device);

/// The first call after the step `after`, up to `last`, that may have changed the buffer's bytes, also through its
/// parent or a sub-buffer. 0 if there is none.
[[nodiscard]] StepNumber first_write_between(const Capture& capture, ObjectId buffer, StepNumber after,
                                             StepNumber last);

}  // namespace bufscope
