// A user's kernel file, with the options and headers that go with it.
#pragma once

#include "core/device/device.hpp"
#include "core/experiment/experiment.hpp"

namespace bufscope {

inline constexpr Int64 max_source_bytes = Int64{16} << 20;

[[nodiscard]] bool is_kernel_file(const Path& path);
/// The kernels in a file. Throws InputError if it seems to have none.
[[nodiscard]] std::vector<std::string> kernels_in_file(const Path& path);
/// The back end that a source file's name asks for: "opencl" or "cuda". Throws InputError for another ending.
[[nodiscard]] std::string backend_for(const std::string& source);

/// Besides -D and -I. Options go to a compiler's command line, where some name programs to run or files to write.
[[nodiscard]] bool is_harmless_option(const std::string& option);

/// The step's options, with each -D or -I and its value as one item. Throws InputError for one that is not allowed.
[[nodiscard]] std::vector<std::string> joined_options(const LaunchStep& step);
/// The same with absolute -I folders, which start from the experiment's. The file's own folder comes first.
[[nodiscard]] std::vector<std::string> compiler_options(const LaunchStep& step, const Inputs& inputs);
[[nodiscard]] OwnSource read_source(const LaunchStep& step, const Inputs& inputs);
/// The step's file, then each header that it names, directly or not, in its folder or an -I folder. Conditions are
/// not evaluated, and names made by macros are not followed.
[[nodiscard]] std::vector<Path> source_files(const LaunchStep& step, const Inputs& inputs);

}  // namespace bufscope
