// A launch of a kernel from the user's own file, worked out as far as it can be without compiling that file.
#pragma once

#include "core/device/device.hpp"
#include "core/experiment/arithmetic.hpp"
#include "core/experiment/experiment.hpp"
#include "core/experiment/kernel_file.hpp"

namespace bufscope {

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

/// `is_buffer` says whether a name is that of an earlier buffer or view. Throws InputError naming the field.
[[nodiscard]] PlannedOwnLaunch plan_own_launch(const LaunchStep& step, const Inputs& inputs, const DeviceInfo& device,
                                               const std::function<bool(const std::string&)>& is_buffer,
                                               const LayoutLookup& layout_of);

}  // namespace bufscope
