// How a warp holds a matrix in its registers for the tensor cores.
#pragma once

#include <utility>

#include "core/geometry/launch_shape.hpp"

namespace bufscope::sim {

enum class MatrixType { f16, bf16, tf32, f32, f64, s32, s8, u8, s4, u4, b1 };

[[nodiscard]] constexpr int bits_of(MatrixType type) {
  using enum MatrixType;
  switch (type) {
    case f64: return 64;
    case f16:
    case bf16: return 16;
    case s8:
    case u8: return 8;
    case s4:
    case u4: return 4;
    case b1: return 1;
    default: return 32;
  }
}

/// The matrix is cut into tiles of 8 rows, taken down first. Four lanes share a tile's row, each with a run of
/// elements. That is the layout that the PTX ISA gives for `mma`. It leaves `wmma`'s open, and ours is the same.
/// B is held transposed, so that the columns of both factors run along k.
struct Fragment {
  MatrixType type = MatrixType::f16;
  int rows = 8;
  int columns = 8;
  int run = 2;
  int registers = 1;  ///< Of 32 bits. Where these have room for more, the elements repeat.

  [[nodiscard]] int bits() const { return bits_of(type); }
  [[nodiscard]] int elements_a_lane() const { return rows * columns / warp_lanes; }

  /// The row and the column.
  [[nodiscard]] std::pair<int, int> place_of(int lane, int element) const {
    const int tile = element % elements_a_lane() / run;
    return {8 * (tile % (rows / 8)) + lane / 4, (4 * (tile / (rows / 8)) + lane % 4) * run + element % run};
  }
};

/// D = A × B + C, or a move between `d` and its bytes in the order of memory.
struct MatrixOperation {
  enum class Product { plain, exclusive_or };

  Fragment a;
  Fragment b;
  Fragment c;
  Fragment d;
  Product product = Product::plain;
  bool saturates = false;
  bool by_columns = false;  ///< In memory, a column's elements lie side by side.
  char role =
      ' ';  ///< Of the fragment that is moved: 'A', 'B', 'C' or 'D', or a space if the instruction does not tell.
  bool is_opaque = false;  ///< It is one of `wmma`, so a GPU may give the lanes other elements.

  [[nodiscard]] int line_bytes() const { return (by_columns ? d.rows : d.columns) * d.bits() / 8; }
  /// Lanes take turns at pieces of this size, each with one access.
  [[nodiscard]] int piece_bytes() const { return line_bytes() < 16 ? line_bytes() : 16; }
  [[nodiscard]] int pieces() const { return d.rows * d.columns * d.bits() / 8 / piece_bytes(); }
};

}  // namespace bufscope::sim
