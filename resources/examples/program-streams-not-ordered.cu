// One stream fills a buffer and another doubles it. Nothing makes the second wait for the first.
#include <cstdio>

__global__ void number(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = blockIdx.x + threadIdx.x; }

__global__ void twice(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

int main() {
  const int blocks = 8, threads = 64;
  int* d_values;
  cudaMalloc(&d_values, blocks * threads * sizeof(int));
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);

  number<<<blocks, threads, 0, first>>>(d_values);
  twice<<<blocks, threads, 0, second>>>(d_values);  // Fix: use first, or wait for an event of it.

  int last;
  cudaMemcpy(&last, d_values + blocks * threads - 1, sizeof last, cudaMemcpyDeviceToHost);
  printf("The last value is %d. On a GPU it may be right only by luck.\n", last);
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
  cudaFree(d_values);
}
