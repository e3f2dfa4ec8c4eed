// A launch of a kernel from the user's own file, worked out as far as it can be without compiling that file.
#pragma once

#include "core/device/device.hpp"
#include "core/lab/experiment/arithmetic.hpp"
#include "core/lab/experiment/experiment.hpp"
#include "core/lab/experiment/kernel_file.hpp"
#include "core/lab/experiment/texture_options.hpp"

namespace bufscope {

struct OwnArgument {
  enum class Kind { pointer, base, pointer_struct, number, local, bytes, null, list, file, texture, sampler };

  std::string text;  ///< As the experiment writes it.
  Kind kind = Kind::null;
  std::string buffer;
  Bytes bytes;                   ///< All of `bytes`, or what follows the pointer in a struct.
  Number real = 0;               ///< For a floating-point parameter.
  Number whole = 0;              ///< For an integer, where division drops the remainder; and the size of local memory.
  std::optional<Scalar> scalar;  ///< If the number states its own type, as in "f32: 1.5".
  std::string name;              ///< Of the field or the variable that it is for, if it names one.
  std::vector<OwnArgument> items;  ///< Of a list.
  TextureOptions texture;          ///< Also of a sampler.
};

struct PlannedOwnLaunch {
  std::vector<OwnArgument> arguments;
  std::vector<OwnArgument> assignments;
  std::vector<std::string> buffers;  ///< Those that either names, in order, each once.
  LaunchShape shape;
  bool grid_covers_first = false;  ///< Whether the grid was chosen to give each of its elements a thread.
};

/// `is_buffer` says whether a name is that of an earlier buffer or view. Throws InputError naming the field.
[[nodiscard]] PlannedOwnLaunch plan_own_launch(const LaunchStep& step, const Inputs& inputs, const DeviceInfo& device,
                                               const std::function<bool(const std::string&)>& is_buffer,
                                               const LayoutLookup& layout_of);

}  // namespace bufscope
