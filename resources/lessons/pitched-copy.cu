// Sends a table to a pitched allocation, doubles it there, and fetches it.
#include <cstdio>
#include <vector>

__global__ void twice(int* table, size_t pitch) {
  int* row = (int*)((char*)table + blockIdx.x * pitch);
  row[threadIdx.x] *= 2;
}

int main() {
  const int columns = 100, rows = 24;
  const size_t row_bytes = columns * sizeof(int);
  std::vector<int> sent(columns * rows), fetched(columns * rows);
  for (int i = 0; i < columns * rows; ++i) sent[i] = i;
  int* table;
  size_t pitch;
  cudaMallocPitch(&table, &pitch, row_bytes, rows);

  cudaMemcpy(table, sent.data(), row_bytes * rows, cudaMemcpyHostToDevice);
  twice<<<rows, columns>>>(table, pitch);
  cudaMemcpy2D(fetched.data(), row_bytes, table, pitch, columns, rows, cudaMemcpyDeviceToHost);

  cudaFree(table);
  int mistakes = 0;
  for (int i = 0; i < columns * rows; ++i) mistakes += fetched[i] != 2 * i;
  printf("%d of %d values came back wrong.\n", mistakes, columns * rows);
  return mistakes > 0;
}
