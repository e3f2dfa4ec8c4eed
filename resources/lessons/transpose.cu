// Transposes a square through a tile. The result is right, but it wastes memory traffic.
#include <cstdio>

constexpr int side = 96;

__global__ void transpose(const float* from, float* to) {
  __shared__ float tile[32][32];
  int tx = threadIdx.x, ty = threadIdx.y;
  int left = blockIdx.x * 32, top = blockIdx.y * 32;
  tile[ty][tx] = from[(top + ty) * side + left + tx];
  __syncthreads();
  to[(left + tx) * side + top + ty] = tile[ty][tx];
}

int main() {
  float *from, *to;
  cudaMallocManaged(&from, side * side * sizeof(float));
  cudaMallocManaged(&to, side * side * sizeof(float));
  for (int i = 0; i < side * side; ++i) from[i] = i;

  transpose<<<dim3(side / 32, side / 32), dim3(32, 32)>>>(from, to);
  cudaDeviceSynchronize();

  bool is_right = true;
  for (int i = 0; i < side * side; ++i) is_right &= to[i % side * side + i / side] == i;
  puts(is_right ? "It is transposed." : "It is not transposed.");
  cudaFree(from);
  cudaFree(to);
  return !is_right;
}
