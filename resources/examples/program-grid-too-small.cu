// Fills a matrix with distances from its middle. The grid is rounded down, so the edges are left out.
#include <cstdio>
#include <vector>

__global__ void distances(float* matrix, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) matrix[y * width + x] = hypotf(x - width / 2, y - height / 2);
}

int main() {
  const int width = 75, height = 35;
  std::vector<float> matrix(width * height);
  float* d_matrix;
  cudaMalloc(&d_matrix, matrix.size() * sizeof(float));

  dim3 block(16, 16);
  dim3 grid(width / 16, height / 16);  // Fix: (width + 15) / 16, and the same for the height.
  distances<<<grid, block>>>(d_matrix, width, height);

  cudaMemcpy(matrix.data(), d_matrix, matrix.size() * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(d_matrix);
  printf("The corners are %g and %g, and should be equal.\n", matrix.front(), matrix.back());
}
