#include "core/files/array_file.hpp"

#include "core/files/npy.hpp"
#include "core/files/picture.hpp"

namespace bufscope {

std::unique_ptr<ArrayFile> open_array(const Path& path) { return is_npy(path) ? open_npy(path) : open_picture(path); }

}  // namespace bufscope
