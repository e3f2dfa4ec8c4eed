// Draws a gradient into a pitched image. The kernel is told the width of a row where it needs the pitch.
#include <cstdio>
#include <vector>

__global__ void gradient(float* image, size_t pitch, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) {
    float* row = (float*)((char*)image + y * pitch);
    row[x] = x + 2 * y;
  }
}

int main() {
  const int width = 90, height = 60;
  const size_t row_bytes = width * sizeof(float);
  float* d_image;
  size_t pitch;
  cudaMallocPitch(&d_image, &pitch, row_bytes, height);

  dim3 block(32, 8), grid((width + 31) / 32, (height + 7) / 8);
  gradient<<<grid, block>>>(d_image, row_bytes, width, height);  // Fix: pass pitch.

  std::vector<float> image(width * height);
  cudaMemcpy2D(image.data(), row_bytes, d_image, pitch, row_bytes, height, cudaMemcpyDeviceToHost);
  cudaFree(d_image);
  printf("The last pixel is %g, and should be %d.\n", image.back(), width - 1 + 2 * (height - 1));
}
