// Multiplies two matrices, a tile at a time.
#include <cstdio>

constexpr int n = 48, tile = 16;

__global__ void product(const float* a, const float* b, float* c) {
  __shared__ float a_tile[tile][tile], b_tile[tile][tile];
  int tx = threadIdx.x, ty = threadIdx.y;
  int column = blockIdx.x * tile + tx, row = blockIdx.y * tile + ty;
  float sum = 0;
  for (int start = 0; start < n; start += tile) {
    a_tile[ty][tx] = a[row * n + start + tx];
    b_tile[ty][tx] = b[(start + ty) * n + column];
    // The tiles are loaded.
    for (int k = 0; k < tile; ++k) sum += a_tile[ty][k] * b_tile[k][tx];
    // The tiles are used.
  }
  c[row * n + column] = sum;
}

int main() {
  float *a, *b, *c;
  cudaMallocManaged(&a, n * n * sizeof(float));
  cudaMallocManaged(&b, n * n * sizeof(float));
  cudaMallocManaged(&c, n * n * sizeof(float));
  for (int i = 0; i < n * n; ++i) a[i] = i % 5, b[i] = i % 7;

  product<<<dim3(n / tile, n / tile), dim3(tile, tile)>>>(a, b, c);
  cudaDeviceSynchronize();

  int differing = 0;
  for (int i = 0; i < n * n; ++i) {
    float expected = 0;
    for (int k = 0; k < n; ++k) expected += a[i / n * n + k] * b[k * n + i % n];
    differing += c[i] != expected;
  }
  printf("%d elements differ from the host's product.\n", differing);
  for (float* matrix : {a, b, c}) cudaFree(matrix);
  return differing > 0;
}
