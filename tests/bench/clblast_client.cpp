// Multiplies two square matrices with CLBlast, and checks the result. Its argument is their side.
#include <clblast_c.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const std::size_t side = std::strtoul(arguments[1], nullptr, 10);
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);

  std::vector<float> values(side * side, 1);
  const std::size_t bytes = values.size() * sizeof(float);
  std::array<cl_mem, 3> matrices{};
  for (cl_mem& matrix : matrices) matrix = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr);
  const auto [a, b, c] = matrices;
  const CLBlastStatusCode status = CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, side,
                                                side, side, 1, a, 0, side, b, 0, side, 0, c, 0, side, &queue, nullptr);
  clEnqueueReadBuffer(queue, c, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr);

  for (cl_mem matrix : matrices) clReleaseMemObject(matrix);
  CLBlastClearCache();
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  const bool is_right = std::ranges::all_of(values, [&](float value) { return value == static_cast<float>(side); });
  std::printf("status %d, %s\n", status, is_right ? "right" : "wrong");
  return status == CLBlastSuccess && is_right ? 0 : 1;
}
