// A launch of a kernel from the user's own file, worked out as far as it can be without compiling that file.
#pragma once

#include "core/device/device.hpp"
#include "core/experiment/arithmetic.hpp"
#include "core/experiment/experiment.hpp"

namespace bufscope {

inline constexpr Int64 max_source_bytes = Int64{16} << 20;

struct OwnArgument {
  enum class Kind { pointer, base, pointer_struct, number, local, bytes, null };

  std::string text;  ///< As the experiment writes it.
  Kind kind = Kind::null;
  std::string buffer;
  Bytes bytes;       ///< All of `bytes`, or what follows the pointer in a struct.
  Number real = 0;   ///< For a floating-point parameter.
  Number whole = 0;  ///< For an integer, where division drops the remainder; and the size of local memory.
};

struct PlannedOwnLaunch {
  std::vector<OwnArgument> arguments;
  std::vector<std::string> buffers;  ///< Those that are passed, in order, each once. There is at least one.
  LaunchShape shape;
  bool grid_covers_first = false;  ///< Whether the grid was chosen to give each of its elements a thread.
};

[[nodiscard]] bool is_kernel_file(const Path& path);
/// The kernels in a file. Throws InputError if it seems to have none.
[[nodiscard]] std::vector<std::string> kernels_in_file(const Path& path);

/// The back end that a source file's name asks for: "opencl" or "cuda". Throws InputError for another ending.
[[nodiscard]] std::string backend_for(const std::string& source);

/// Reads the file. Its own folder is searched for includes, and -I folders start from the experiment's.
[[nodiscard]] OwnSource read_source(const LaunchStep& step, const Inputs& inputs);

/// `is_buffer` says whether a name is that of an earlier buffer or view. Throws InputError naming the field.
[[nodiscard]] PlannedOwnLaunch plan_own_launch(const LaunchStep& step, const Inputs& inputs, const DeviceInfo& device,
                                               const std::function<bool(const std::string&)>& is_buffer,
                                               const LayoutLookup& layout_of);

}  // namespace bufscope
