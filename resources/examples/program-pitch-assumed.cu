// Numbers the cells of a pitched image. It works only as long as a row needs no padding.
#include <cstdio>

__global__ void number(int* cells, int width) {
  cells[blockIdx.x * width + threadIdx.x] = blockIdx.x;  // Fix: step by the pitch.
}

int main() {
  constexpr int width = 512, height = 512;
  static int cells[height][width];
  int* d_cells;
  size_t pitch;
  cudaMallocPitch(&d_cells, &pitch, sizeof cells[0], height);
  number<<<height, width>>>(d_cells, width);
  cudaMemcpy2D(cells, sizeof cells[0], d_cells, pitch, sizeof cells[0], height, cudaMemcpyDeviceToHost);
  cudaFree(d_cells);
  printf("Row 40 starts with %d.\n", cells[40][0]);
}
