// Reading compilers' logs.
#pragma once

#include <string>
#include <vector>

namespace bufscope {

/// A compiler's complaint about one line.
struct Diagnostic {
  std::string file;  ///< Without its folder.
  int line = 0;
  std::string message;

  bool operator==(const Diagnostic&) const = default;
};

/// The errors in a log from clang, an OpenCL driver, NVRTC, nvcc or the simulator. `files` are the names to look for.
[[nodiscard]] std::vector<Diagnostic> diagnostics_in(std::string_view log, const std::vector<std::string>& files);

}  // namespace bufscope
