// For `selftest`: each block counts one row in shared memory, and then adds its counts to the whole's.
__global__ void histogram(const unsigned char* src, int pitch, int width, unsigned* counts) {
  __shared__ unsigned bins[256];
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) bins[bin] = 0;
  __syncthreads();
  for (int x = threadIdx.x; x < width; x += blockDim.x) atomicAdd(&bins[src[blockIdx.x * pitch + x]], 1U);
  __syncthreads();
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) atomicAdd(&counts[bin], bins[bin]);
}
