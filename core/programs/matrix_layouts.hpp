// The extent of a matrix inside its padding, from the way that libraries of linear algebra name their parameters.
#pragma once

#include <map>

#include "core/recording/recording.hpp"

namespace bufscope {

/// For the buffers without rows that a launch describes as ViennaCL or BLAS does. The contiguous side is drawn as x.
[[nodiscard]] std::map<ObjectId, Layout> matrix_layouts(const Recording& recording);

}  // namespace bufscope
