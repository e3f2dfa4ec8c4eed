// OpenCL C as PTX, by clang and libclc.
#pragma once

#include "core/compilers/cache.hpp"
#include "core/compilers/source.hpp"

namespace bufscope::sim {

/// Whether clang and libclc are both there. Without them the rest throws DeviceError, saying what to install.
[[nodiscard]] bool has_clang();

/// Throws InputError with the compiler's log.
[[nodiscard]] std::string opencl_to_ptx(const std::string& text, const std::vector<std::string>& options = {});
/// The same for a part that is linked into another.
[[nodiscard]] std::string opencl_to_bitcode(const std::string& text, const std::vector<std::string>& options);
/// The same for LLVM's form with the parameters' names, and the compiler's warnings.
[[nodiscard]] CompilerOutput describe_opencl(const std::string& text, const std::vector<std::string>& options);

struct OwnPtx : CompiledKernel {
  std::string ptx;
};
/// Throws InputError also, listing the kernels, when the file has no such one.
[[nodiscard]] OwnPtx build_opencl_file(const OwnSource& source);

/// The name of the text that is put before the source.
inline constexpr std::string_view prelude_name = "sim_prelude.h";

}  // namespace bufscope::sim
