// Which rule a refused copy or sub-buffer broke.
#pragma once

#include "core/geometry/copy_rules.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

// The rectangles of copies, fills, maps and sub-buffers, and the rules that they break.

/// The two sides of a transfer. The host is taken to be large enough.
struct TransferSides {
  CopySide from;
  CopySide to;
  bool is_a_texture = false;  ///< `from` is then what it lies over.
};

/// Nothing when one of its numbers is beyond any memory.
[[nodiscard]] std::optional<TransferSides> sides_of(const Recording& recording, const Transfer& transfer);

/// 0 for one without sides.
[[nodiscard]] Int64 bytes_moved(const Transfer& transfer);

/// Each rule that it breaks, with its numbers.
[[nodiscard]] std::vector<std::string> broken_rules(const Recording& recording, const Transfer& transfer);

}  // namespace bufscope
