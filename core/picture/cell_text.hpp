// What the Picked cell panel says.
#pragma once

#include "core/geometry/scalar_value.hpp"
#include "core/picture/buffer_scene.hpp"

namespace bufscope {

/// One cell in words, with its address worked out.
struct CellText {
  std::string heading;  ///< "x 1000, y 3 · padding"
  bool in_finding = false;
  std::vector<std::string> lines;
};

/// Reads the recording. `cell` lies within the scene's bounds.
[[nodiscard]] CellText describe_cell(const BufferScene& scene, Index<2> cell, Radix radix);

/// Reads "x, y", in a volume also "x, y, z", or one byte offset in decimal or hex. Throws InputError for a place
/// outside the footprint.
[[nodiscard]] Index<2> parse_place(std::string_view text, const Layout& layout, const Footprint& footprint);

}  // namespace bufscope
