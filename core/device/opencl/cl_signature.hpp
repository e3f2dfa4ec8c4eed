#pragma once

#include <bufscope/cl_handle.hpp>
#include <functional>

#include "core/device/signature.hpp"

namespace bufscope {

/// Compiles the user's source followed by `probe`, runs its kernel `bufscope_probe(global long*)` once, and returns
/// the `count` numbers that it wrote.
using ProbeRunner = std::function<std::vector<Int64>(const std::string& probe, std::size_t count)>;

/// The program was built with -cl-kernel-arg-info. Throws InputError, listing its kernels, when it has no such one.
[[nodiscard]] Signature read_cl_signature(cl_program program, const std::string& kernel_name,
                                          const ProbeRunner& run_probe);

}  // namespace bufscope
