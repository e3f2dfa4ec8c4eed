// The one place where facts and layouts become findings.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// Finishes a recording and gives it its findings: errors first, then by step. Throws InputError if its rows are
/// impossible.
[[nodiscard]] SharedRecording judge(Recording recording);

/// Throws InputError.
[[nodiscard]] SharedRecording open_recording(const Path& path);

/// A copy in which an allocation has another layout, and its findings are judged again. Nothing runs on a device.
/// Throws InputError unless the layout fits.
[[nodiscard]] SharedRecording with_layout(const Recording& recording, ObjectId allocation, const Layout& layout,
                                          LayoutBasis basis = LayoutBasis::user);

/// The bytes of a finding that marks some, over its allocation's footprint.
[[nodiscard]] ByteMask marked_bytes(const Recording& recording, const Finding& finding);

}  // namespace bufscope
