// Reads a geometry out of a file's name.
#pragma once

#include "core/dumps/geometry.hpp"

namespace bufscope {

/// What a text such as "cam_1920x1080_nv12_pitch2304.raw" says of a file's geometry.
[[nodiscard]] DumpRequest hints_in(std::string_view name);

}  // namespace bufscope
