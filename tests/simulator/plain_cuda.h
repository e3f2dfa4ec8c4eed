// The few names of CUDA that the tests' kernels and CUB's block algorithms use, for compiling them with clang alone.
#pragma once

#include <__clang_cuda_builtin_vars.h>
#include <stdint.h>
#include <stdlib.h>

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ extern "C" __attribute__((global))
#define __shared__ __attribute__((shared))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

extern "C" __device__ void* malloc(size_t);
extern "C" __device__ void free(void*);

#define CUB_USE_COOPERATIVE_GROUPS
enum cudaSharedMemConfig { cudaSharedMemBankSizeFourByte, cudaSharedMemBankSizeEightByte };
enum cudaError_t { cudaSuccess };
cudaError_t cudaGetLastError();
const char* cudaGetErrorString(cudaError_t);

#define VECTORS(name, T) \
  struct name##1 {       \
    T x;                 \
  };                     \
  struct name##2 {       \
    T x, y;              \
  };                     \
  struct name##3 {       \
    T x, y, z;           \
  };                     \
  struct name##4 {       \
    T x, y, z, w;        \
  };
VECTORS(char, signed char)
VECTORS(uchar, unsigned char)
VECTORS(short, short)
VECTORS(ushort, unsigned short)
VECTORS(int, int)
VECTORS(uint, unsigned)
VECTORS(long, long)
VECTORS(ulong, unsigned long)
VECTORS(longlong, long long)
VECTORS(ulonglong, unsigned long long)
VECTORS(float, float)
VECTORS(double, double)

#define INTRINSIC __device__ __forceinline__
INTRINSIC void __syncwarp(unsigned mask = ~0U) { __nvvm_bar_warp_sync(mask); }
INTRINSIC int __syncthreads_and(int flag) { return __nvvm_bar0_and(flag); }
INTRINSIC int __syncthreads_or(int flag) { return __nvvm_bar0_or(flag); }
INTRINSIC void __threadfence() { __nvvm_membar_gl(); }
INTRINSIC void __threadfence_block() { __nvvm_membar_cta(); }
INTRINSIC int __any_sync(unsigned mask, int flag) { return __nvvm_vote_any_sync(mask, flag); }
INTRINSIC int __all_sync(unsigned mask, int flag) { return __nvvm_vote_all_sync(mask, flag); }
INTRINSIC unsigned __ballot_sync(unsigned mask, int flag) { return __nvvm_vote_ballot_sync(mask, flag); }
INTRINSIC int __shfl_sync(unsigned mask, int value, int lane) {
  return __nvvm_shfl_sync_idx_i32(mask, value, lane, 31);
}
INTRINSIC int __shfl_down_sync(unsigned mask, int value, int by) {
  return __nvvm_shfl_sync_down_i32(mask, value, by, 31);
}
INTRINSIC int __shfl_up_sync(unsigned mask, int value, int by) { return __nvvm_shfl_sync_up_i32(mask, value, by, 0); }
INTRINSIC int __popc(unsigned bits) { return __builtin_popcount(bits); }
INTRINSIC int __clz(int bits) { return bits == 0 ? 32 : __builtin_clz(bits); }
INTRINSIC unsigned __brev(unsigned bits) { return __builtin_bitreverse32(bits); }
INTRINSIC int atomicAdd(int* at, int value) { return __nvvm_atom_add_gen_i(at, value); }
INTRINSIC int atomicAdd_block(int* at, int value) { return __nvvm_atom_cta_add_gen_i(at, value); }
INTRINSIC int atomicMax(int* at, int value) { return __nvvm_atom_max_gen_i(at, value); }
INTRINSIC int atomicCAS(int* at, int expected, int value) { return __nvvm_atom_cas_gen_i(at, expected, value); }
INTRINSIC int atomicExch(int* at, int value) { return __nvvm_atom_xchg_gen_i(at, value); }
INTRINSIC unsigned atomicInc(unsigned* at, unsigned limit) { return __nvvm_atom_inc_gen_ui(at, limit); }
INTRINSIC int atomicOr(int* at, int bits) { return __nvvm_atom_or_gen_i(at, bits); }
