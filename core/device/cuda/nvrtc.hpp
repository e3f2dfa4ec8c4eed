// NVRTC, loaded at run time. It needs no driver and no GPU. Without it these throw DeviceError with the reason.
#pragma once

#include "core/device/device.hpp"

namespace bufscope::cuda {

/// "13.0"
[[nodiscard]] std::string nvrtc_version();

/// The compute capabilities that it can compile for, ascending, as in 75 for 7.5.
[[nodiscard]] std::vector<int> nvrtc_targets();

enum class Code { ptx, cubin };

/// Throws InputError with the compiler's log when the source does not compile.
[[nodiscard]] std::string nvrtc_compile(const ProgramSource& source, int target, Code code,
                                        const std::vector<std::string>& more_options = {});

}  // namespace bufscope::cuda
