// plain_launch FILE KERNEL WIDTH HEIGHT: one launch on the first OpenCL device and nothing else, for a peer to run.
#include "core/device/opencl/opencl.hpp"

int main(int /*argc*/, char** argv) {
  using namespace bufscope;
  const int width = std::stoi(argv[3]);
  const int height = std::stoi(argv[4]);
  const std::unique_ptr<Device> device = open_opencl_device(0);
  const Footprint footprint{0, Int64{4} * width * height, 0};
  const std::unique_ptr<DeviceMemory> src = device->allocate(footprint, {}, nullptr);
  const std::unique_ptr<DeviceMemory> dst = device->allocate(footprint, {}, nullptr);
  device->compile({{argv[1], read_text(argv[1], 1 << 20)}})
      ->kernel(argv[2], {}, nullptr)
      ->launch({{width / 32, height / 8, 1}, {32, 8, 1}},
               {Pointer{src.get()}, Pointer{dst.get()}, bytes_of(width), bytes_of(height)});
}
