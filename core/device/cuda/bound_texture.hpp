// A texture or surface object for one launch.
#pragma once

#include <memory>

#include "core/device/cuda/driver.hpp"
#include "core/device/device.hpp"

namespace bufscope::cuda {

/// It lies over the buffer's own rows, or over an array that is a copy of them.
class BoundTexture {
 public:
  explicit BoundTexture(const TextureArgument& argument);
  BoundTexture(const BoundTexture&) = delete;
  BoundTexture& operator=(const BoundTexture&) = delete;
  ~BoundTexture();

  [[nodiscard]] Address handle() const { return handle_; }
  /// Once the launch is done.
  void copy_back() const;

 private:
  [[nodiscard]] Copy3D upload_of(Bytes& texels) const;

  const TextureArgument& argument_;
  std::shared_ptr<void> array_;
  Address handle_ = 0;
};

}  // namespace bufscope::cuda
