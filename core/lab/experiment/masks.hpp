// Predicates that are given as data: typed bits and mask files.
#pragma once

#include <bufscope/predicate_bitmap.hpp>

#include "core/lab/experiment/experiment.hpp"

namespace bufscope {

/// Throws InputError for what can be told of any predicate without a compiler and without reading a file's data.
void check_mask(const Predicate& predicate, const Inputs& inputs, Extent<2> extent);

/// Typed rows of bits repeat over the extent. An array is on where its first channel is not zero, and a picture where
/// it is neither black nor transparent.
[[nodiscard]] PredicateBitmap load_mask(const Predicate& predicate, const Inputs& inputs, Extent<2> extent);

}  // namespace bufscope
