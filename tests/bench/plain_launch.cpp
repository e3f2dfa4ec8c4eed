// plain_launch FILE KERNEL WIDTH HEIGHT BLOCK_X BLOCK_Y BUFFERS SIZES RUNS: launches on the first OpenCL device and
// does nothing else, for a peer to run. The kernel takes that many f32 ramps, then the first SIZES of width and height.
// It prints the device's shortest time in milliseconds.
#include <iostream>
#include <numeric>

#include "core/device/opencl/opencl.hpp"

int main(int /*argc*/, char** argv) {
  using namespace bufscope;
  const auto number = [&](int index) { return std::stoi(argv[index]); };
  const int width = number(3);
  const int height = number(4);
  const LaunchShape shape{{width / number(5), height / number(6), 1}, {number(5), number(6), 1}};
  std::vector<float> ramp(Int64{width} * height);
  std::iota(ramp.begin(), ramp.end(), 0.0F);
  const ByteView contents = std::as_bytes(std::span(ramp));

  const std::unique_ptr<Device> device = open_opencl_device(0);
  std::vector<std::unique_ptr<DeviceMemory>> buffers(number(7));
  std::vector<KernelArgument> arguments;
  for (std::unique_ptr<DeviceMemory>& buffer : buffers) {
    buffer = device->allocate({0, std::ssize(contents), 0}, {}, nullptr);
    buffer->write(0, contents);
    arguments.emplace_back(Pointer{buffer.get()});
  }
  arguments.emplace_back(bytes_of(width));
  if (number(8) > 1) arguments.emplace_back(bytes_of(height));
  const std::unique_ptr<Kernel> kernel =
      device->compile({{argv[1], read_text(argv[1], 1 << 20)}})->kernel(argv[2], {}, nullptr);
  double shortest_ms = kernel->launch(shape, arguments);
  for (int run = 1; run < number(9); ++run) shortest_ms = std::min(shortest_ms, kernel->launch(shape, arguments));
  std::cout << shortest_ms;
}
