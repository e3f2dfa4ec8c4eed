// Scalar types and arithmetic, in the part of C that OpenCL and CUDA share.
// The host defines IN and OUT (stored types), VALUE (what IN is computed in), DECODE and ENCODE (between those),
// INTEGER, SIGNED, ALIGNED and CHANNELS.

typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned int u32;
typedef int i32;
typedef unsigned long u64;
typedef long i64;
typedef u16 f16;
typedef u16 bf16;
typedef float f32;
#if HAS_F64
typedef double f64;
#endif

#ifdef __OPENCL_VERSION__
#if HAS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define FUNCTION static inline
FUNCTION f32 f32_with_bits(u32 bits) { return as_float(bits); }
FUNCTION u32 bits_of_f32(f32 value) { return as_uint(value); }
FUNCTION f32 decode_f16(f16 bits) { return vload_half(0, (const half*)&bits); }
FUNCTION f16 encode_f16(f32 value) {
  f16 bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}
#else
#define FUNCTION static __device__ inline
FUNCTION f32 f32_with_bits(u32 bits) { return __uint_as_float(bits); }
FUNCTION u32 bits_of_f32(f32 value) { return __float_as_uint(value); }
#ifdef __CUDACC__
FUNCTION f32 decode_f16(f16 bits) {
  f32 value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
FUNCTION f16 encode_f16(f32 value) {
  f16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
#endif
#endif

FUNCTION f32 decode_bf16(bf16 bits) { return f32_with_bits((u32)bits << 16); }
FUNCTION bf16 encode_bf16(f32 value) {
  const u32 bits = bits_of_f32(value);
  return value != value ? 0x7FC0 : (bf16)((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16);
}
