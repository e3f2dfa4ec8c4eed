#include "core/arrays/array_file.hpp"

#include "core/arrays/npy.hpp"
#include "core/arrays/picture.hpp"
#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {

std::string describe(const ArrayShape& shape) {
  return fmt::format("{} × {}{} {}", shape.extent[1], shape.slice_height(),
                     shape.depth > 1 ? fmt::format(" × {}", shape.depth) : "", name_of(shape.type));
}

bool is_array_file(const Path& path) {
  const std::string ending = lower_case(path.extension().string());
  return ending == ".npy" || ending == ".png" || ending == ".jpg" || ending == ".jpeg";
}

std::unique_ptr<ArrayFile> open_array(const Path& path) {
  return is_npy(path) ? open_npy(path, read_npy_header(path)) : open_picture(path);
}

}  // namespace bufscope
