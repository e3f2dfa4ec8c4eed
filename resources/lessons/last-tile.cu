// Brightens a picture whose sides are no multiples of the block's.
#include <cstdio>
#include <vector>

__global__ void brighten(const float* in, float* out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width) return;
  out[y * width + x] = in[y * width + x] + 10;
}

int main() {
  const int width = 40, height = 21;
  const size_t bytes = width * height * sizeof(float);
  std::vector<float> picture(width * height);
  for (int i = 0; i < width * height; ++i) picture[i] = i;
  float *in, *out;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, picture.data(), bytes, cudaMemcpyHostToDevice);

  dim3 block(16, 8), grid(width / 16, (height + 7) / 8);
  brighten<<<grid, block>>>(in, out, width, height);

  cudaMemcpy(picture.data(), out, bytes, cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(out);
  int wrong = 0;
  for (int i = 0; i < width * height; ++i) wrong += picture[i] != i + 10;
  printf("%d pixels are wrong.\n", wrong);
  return wrong > 0;
}
