// How a program must be built for a check.
#pragma once

#include <string>

namespace bufscope {

/// Its PTX as plain text, source lines on both sides, and a runtime that ours can stand in for.
inline constexpr const char* code_flags =
    "-gencode=arch=compute_80,code=compute_80 -Xfatbin=-compress=false -lineinfo -g";
inline constexpr const char* runtime_flag = "-cudart=shared";

[[nodiscard]] inline std::string how_to_build() {
  return std::string("Add to nvcc: ") + code_flags + ' ' + runtime_flag +
         ". With CMake: -DCMAKE_CUDA_ARCHITECTURES=80-virtual -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared "
         "-DCMAKE_CUDA_FLAGS='-Xfatbin=-compress=false -lineinfo -g'";
}

}  // namespace bufscope
