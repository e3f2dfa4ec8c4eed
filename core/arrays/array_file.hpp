// Arrays in files: NumPy's .npy, PNG and JPEG. The contents decide which, not the name.
#pragma once

#include <bufscope/extent.hpp>
#include <memory>

#include "core/geometry/element_type.hpp"
#include "core/geometry/layout.hpp"
#include "core/support/file.hpp"

namespace bufscope {

struct ArrayShape {
  Extent<2> extent;
  ElementType type;
  Int64 depth = 1;  ///< Of a volume, whose `extent` has the rows of all slices.

  [[nodiscard]] static ArrayShape of(const Layout& layout) {
    return {layout.element_extent(), layout.type, layout.depth()};
  }
  [[nodiscard]] Int64 slice_height() const { return extent[0] / depth; }
};

/// "100 × 75 × 8 f32"
[[nodiscard]] std::string describe(const ArrayShape& shape);

class ArrayFile {
 public:
  explicit ArrayFile(ArrayShape shape) : shape_(shape) {}
  virtual ~ArrayFile() = default;

  [[nodiscard]] const ArrayShape& shape() const { return shape_; }

  /// Fills `into` with whole elements from number `first` on, counted row by row, little-endian.
  virtual void read(Int64 first, ByteSpan into) = 0;

 private:
  ArrayShape shape_;
};

/// Whether the name ends as such a file's does.
[[nodiscard]] bool is_array_file(const Path& path);

/// Reads only the header; the data is first touched by read(). Throws InputError naming the file.
[[nodiscard]] std::unique_ptr<ArrayFile> open_array(const Path& path);

}  // namespace bufscope
