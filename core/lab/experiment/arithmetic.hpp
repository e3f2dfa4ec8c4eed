// The arithmetic that an experiment's numbers may use.
#pragma once

#include <functional>

#include "core/geometry/layout.hpp"
#include "core/recording/device_info.hpp"
#include "core/support/text.hpp"

namespace bufscope {

/// The layout of a buffer or view. Throws InputError for an unknown name.
using LayoutLookup = std::function<const Layout&(const std::string& name)>;

/// A number, or arithmetic on NAME.width, .height, .pitch, .stride and .offset. Division of whole numbers drops the
/// remainder when `whole` is set, as C's does. Throws InputError.
[[nodiscard]] Number evaluate(const std::string& text, const LayoutLookup& layout_of, bool whole);

/// Up to three such terms as sizes along x, y and z, with `least` for those left out. Nothing for no terms.
[[nodiscard]] std::optional<Dim3> evaluate_sizes(const std::vector<std::string>& terms, const LayoutLookup& layout_of,
                                                 Int64 least = 1);

}  // namespace bufscope
