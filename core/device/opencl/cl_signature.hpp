// Finds an OpenCL kernel's parameters and their types.
#pragma once

#include <bufscope/cl_handle.hpp>
#include <functional>

#include "core/compilers/signature.hpp"

namespace bufscope {

/// Compiles the user's source followed by `probe`, runs its kernel `bufscope_probe(global long*)` once, and returns
/// the `count` numbers that it wrote.
using ProbeRunner = std::function<std::vector<Int64>(const std::string& probe, std::size_t count)>;

/// The program was built with -cl-kernel-arg-info.
[[nodiscard]] Signature read_cl_signature(cl_program program, const std::string& entry, const ProbeRunner& run_probe);

/// The program's name for a kernel, which a driver may have changed. Throws InputError, listing its kernels.
[[nodiscard]] std::string entry_in(cl_program program, const std::string& kernel_name);

}  // namespace bufscope
