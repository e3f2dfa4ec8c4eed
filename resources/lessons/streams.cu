// One stream uploads, and another computes and downloads.
#include <cstdio>

__global__ void square(int* numbers) {
  numbers[blockIdx.x * 256 + threadIdx.x] *= numbers[blockIdx.x * 256 + threadIdx.x];
}

int main() {
  const int count = 4096, bytes = count * sizeof(int);
  int *pinned, *numbers;
  cudaMallocHost(&pinned, bytes);
  cudaMalloc(&numbers, bytes);
  for (int i = 0; i < count; ++i) pinned[i] = i;
  cudaStream_t upload, compute;
  cudaStreamCreate(&upload);
  cudaStreamCreate(&compute);
  cudaEvent_t uploaded;
  cudaEventCreate(&uploaded);

  cudaMemcpyAsync(numbers, pinned, bytes, cudaMemcpyHostToDevice, upload);
  cudaEventRecord(uploaded, upload);
  // The upload has only been started.
  square<<<count / 256, 256, 0, compute>>>(numbers);
  cudaMemcpyAsync(pinned, numbers, bytes, cudaMemcpyDeviceToHost, compute);
  // So has the download.
  const int last = pinned[count - 1];

  cudaDeviceSynchronize();
  printf("%d squared is %d.\n", count - 1, last);
  cudaEventDestroy(uploaded);
  cudaStreamDestroy(upload);
  cudaStreamDestroy(compute);
  cudaFree(numbers);
  cudaFreeHost(pinned);
  return last != (count - 1) * (count - 1);
}
