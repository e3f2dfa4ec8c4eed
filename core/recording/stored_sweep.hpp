// A sweep as it is written to a file, and what one that was read must satisfy.
#pragma once

#include <string_view>

#include "core/recording/sweep.hpp"

namespace bufscope {

/// Throws InputError for what no run can have measured.
void check_sweep(const Sweep& sweep);

/// As JSON, for keeping it without a recording.
[[nodiscard]] std::string encode_sweep(const Sweep& sweep);
/// Throws InputError.
[[nodiscard]] Sweep decode_sweep(std::string_view text);

}  // namespace bufscope
