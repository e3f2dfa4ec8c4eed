// OpenCL C as PTX, by clang and libclc.
#pragma once

#include "core/device/device.hpp"
#include "core/simulator/ptx/syntax.hpp"

namespace bufscope::sim {

/// Whether clang and libclc are both there. Without them the rest throws DeviceError, saying what to install.
[[nodiscard]] bool has_clang();

/// Throws InputError with the compiler's log.
[[nodiscard]] std::string opencl_to_ptx(const std::string& text, const std::vector<std::string>& options = {});
/// LLVM's form of the same source, whose metadata describe the kernels' parameters.
[[nodiscard]] std::string opencl_to_ir(const std::string& text, const std::vector<std::string>& options);
/// Throws InputError, listing the kernels, when there is no such one.
[[nodiscard]] Signature signature_in_ir(const std::string& ir, const Module& ptx, const std::string& kernel);

/// The name of the text that is put before the source.
inline constexpr std::string_view prelude_name = "sim_prelude.h";

}  // namespace bufscope::sim
