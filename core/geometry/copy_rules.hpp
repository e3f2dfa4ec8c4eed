// The rectangles of a 2D copy, and the rules that drivers hold them to.
#pragma once

#include <string>
#include <vector>

#include "core/geometry/layout.hpp"

namespace bufscope {

/// One side of a copy. Its bytes are a Layout of u8 in the allocation, which need not pass check_layout: the pitch
/// is the copy's own, and the rows may overlap or leave the allocation.
struct CopySide {
  std::string name;
  Layout bytes;
  Int64 origin_x_bytes = 0;
  Int64 allocation_bytes = 0;
  bool pitch_is_zero = false;  ///< As it was given. `bytes` then has packed rows, which is what OpenCL makes of that.
  Int64 slices = 1;            ///< `bytes` are those of the first.
  Int64 slice_pitch_bytes = 0;

  [[nodiscard]] Layout slice(Int64 z) const {
    return {bytes.offset_bytes + z * slice_pitch_bytes, bytes.extent, bytes.type, bytes.pitch_bytes};
  }
  [[nodiscard]] Int64 end_bytes() const { return slice(slices - 1).end_bytes(); }
};

/// Whose rules a copy must keep: those of cudaMemcpy2D, of clEnqueueCopyBufferRect, or of both where it could be
/// either.
enum class CopyRules { cuda, opencl, both };

/// Each rule that the copy breaks, with its numbers.
[[nodiscard]] std::vector<std::string> broken_copy_rules(const CopySide& from, const CopySide& to, bool same_allocation,
                                                         CopyRules rules);

/// The stretches of `bytes` within one row of `layout`, as offsets from that row's start. More than a few hundred are
/// merged into one.
[[nodiscard]] std::vector<std::pair<Int64, Int64>> stretches_in_row(const Layout& bytes, const Layout& layout,
                                                                    Int64 row);

}  // namespace bufscope
