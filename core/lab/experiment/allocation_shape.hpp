// The size, the type and the slices that an allocate step comes to.
#pragma once

#include <optional>

#include "core/arrays/array_file.hpp"
#include "core/lab/experiment/experiment.hpp"

namespace bufscope {

/// What the step states comes first, then the fill's file, then the buffer that it is `like`. Both throw InputError
/// naming the field.
[[nodiscard]] ArrayShape shape_of(const AllocateStep& step, const std::optional<Layout>& like, const Inputs& inputs);
[[nodiscard]] Layout layout_at(Int64 pitch_bytes, const ArrayShape& shape, SlicePitch slice_pitch);

}  // namespace bufscope
