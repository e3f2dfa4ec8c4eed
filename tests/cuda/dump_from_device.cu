// dump_from_device PATH PATH: <bufscope/dump.hpp> under nvcc. Host memory stands in for the device's.
#include <bufscope/dev_ptr.hpp>
#include <cstring>

#define cudaDeviceSynchronize() cudaSuccess
#define cudaMemcpy(to, from, size, kind) (std::memcpy(to, from, size), cudaSuccess)
#include <bufscope/dump.hpp>

struct GpuMat {
  unsigned char* data;
  size_t step;
  int rows, cols;
  int depth() const { return 5; }
  int channels() const { return 4; }
};

int main(int, char** argv) {
  float4 values[6] = {};
  values[4].w = 7;
  bufscope::dump_cuda(argv[1], bufscope::PtrStepSz<float4>(2, 2, values, 48));
  bufscope::dump_cuda(argv[2], GpuMat{reinterpret_cast<unsigned char*>(values), 48, 2, 2});
}
