// The images and samplers of one launch.
#pragma once

#include <memory>
#include <vector>

#include "core/device/device.hpp"
#include "core/device/opencl/cl_calls.hpp"

namespace bufscope {

/// Each image is a copy of its buffer's texels.
class LaunchImages {
 public:
  /// Throws InputError for an image that the device cannot have.
  LaunchImages(cl_command_queue queue, const std::vector<KernelArgument>& arguments);

  /// The cl_mem or the cl_sampler; null for an argument that is neither.
  [[nodiscard]] void* handle_at(std::size_t place) const { return objects_[place].get(); }
  /// Once the launch is done.
  void copy_back() const;

 private:
  cl_command_queue queue_;
  const std::vector<KernelArgument>& arguments_;
  std::vector<std::shared_ptr<void>> objects_;
};

}  // namespace bufscope
