#include "core/lab/experiment/masks.hpp"

#include "core/arrays/array_file.hpp"
#include "core/arrays/picture.hpp"
#include "core/device/kernels/sources.hpp"
#include "core/geometry/scalar_value.hpp"

namespace bufscope {
namespace {

std::vector<std::string> rows_of(const std::string& text) {
  std::vector<std::string> rows = split(text, " \t\r\n,/");
  if (rows.empty()) refuse("type rows of 0 and 1 with spaces between them, such as 1100 0011");
  for (const std::string& row : rows) {
    if (row.find_first_not_of("01") != std::string::npos)
      refuse("the row \"{}\" has something other than 0 and 1", row);
    if (row.size() != rows.front().size())
      refuse("the row {} has {} bits, but the first has {}", row, row.size(), rows.front().size());
  }
  return rows;
}

std::unique_ptr<ArrayFile> open_mask(const std::string& name, const Inputs& inputs, Extent<2> extent) {
  std::unique_ptr<ArrayFile> file = open_array(inputs.resolve(name));
  if (file->shape().extent != extent) {
    refuse("the mask {} is {}, but the launch runs over {}", name, describe(file->shape().extent), describe(extent));
  }
  return file;
}

/// A pixel is on unless it is black or transparent.
bool is_lit(ElementType type, const std::byte* pixel) {
  const bool has_alpha = type.channels % 2 == 0;
  const std::byte* alpha = pixel + (type.channels - (has_alpha ? 1 : 0)) * type.scalar_bytes();
  const bool has_colour = std::any_of(pixel, alpha, [](std::byte part) { return part != std::byte{}; });
  return has_colour && (!has_alpha || read_scalar(type.scalar, alpha) != 0);
}

void read_mask(ArrayFile& file, bool of_pixels, PredicateBitmap& bitmap) {
  const ElementType type = file.shape().type;
  const Int64 count = bitmap.extent().size();
  const Int64 batch = (Int64{1} << 20) / type.size_bytes();
  Bytes elements;
  auto bit = bitmap.begin();
  for (Int64 first = 0; first < count; first += batch) {
    elements.resize(std::min(batch, count - first) * type.size_bytes());
    file.read(first, elements);
    for (Int64 at = 0; at < std::ssize(elements); at += type.size_bytes())
      (bit++).set(of_pixels ? is_lit(type, &elements[at]) : read_scalar(type.scalar, &elements[at]) != 0);
  }
}

}  // namespace

void check_mask(const Predicate& predicate, const Inputs& inputs, Extent<2> extent) {
  if (predicate.kind == Predicate::Kind::expression) check_predicate(predicate.text);
  if (predicate.kind == Predicate::Kind::bits) rows_of(predicate.text);
  if (predicate.kind == Predicate::Kind::file) open_mask(predicate.text, inputs, extent);
}

PredicateBitmap load_mask(const Predicate& predicate, const Inputs& inputs, Extent<2> extent) {
  PredicateBitmap bitmap(extent, false);
  if (predicate.kind == Predicate::Kind::file) {
    read_mask(*open_mask(predicate.text, inputs, extent), is_picture(inputs.resolve(predicate.text)), bitmap);
    return bitmap;
  }
  const std::vector<std::string> rows = rows_of(predicate.text);
  for (Int64 y = 0; y < extent[0]; ++y) {
    const std::string& row = rows[y % rows.size()];
    for (Int64 x = 0; x < extent[1]; ++x) bitmap.set(Index<2>(y, x), row[x % row.size()] == '1');
  }
  return bitmap;
}

}  // namespace bufscope
