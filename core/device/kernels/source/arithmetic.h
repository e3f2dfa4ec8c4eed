// What the built-in kernels compute for one channel, in the part of C that OpenCL and CUDA share.
// Integers wrap. f16 and bf16 are computed in f32 and rounded to nearest.

#if INTEGER

// Unsigned 64-bit arithmetic wraps for every integer type, where signed overflow would be undefined.
typedef u64 Sum;
#if SIGNED
#define SIGN_BIT ((u64)1 << (8 * sizeof(IN) - 1))
FUNCTION OUT total_of(Sum sum) { return ENCODE((i64)sum); }
#else
#define SIGN_BIT ((u64)0)
FUNCTION OUT total_of(Sum sum) { return ENCODE(sum); }
#endif

FUNCTION OUT axpy_of(IN a, IN x, IN y) { return (OUT)((u64)a * (u64)x + (u64)y); }
FUNCTION OUT threshold_of(IN value, IN level) { return value > level ? (OUT)(SIGN_BIT - 1) : (OUT)0; }

// The mean of nine, rounded to nearest. Quotients and remainders are summed apart, so that 64 bits suffice.
FUNCTION OUT mean_of(const IN* nine) {
  u64 quotients = 0;
  u32 remainders = 4;
  for (int i = 0; i < 9; ++i) {
    const u64 shifted = (u64)nine[i] + SIGN_BIT;
    if (sizeof(IN) <= 2) {
      remainders += (u32)shifted;
    } else {
      quotients += shifted / 9;
      remainders += (u32)(shifted % 9);
    }
  }
  return (OUT)(quotients + remainders / 9 - SIGN_BIT);
}

#else

typedef SUM Sum;
FUNCTION OUT total_of(Sum sum) { return ENCODE(sum); }

FUNCTION OUT axpy_of(IN a, IN x, IN y) { return ENCODE(fma(DECODE(a), DECODE(x), DECODE(y))); }
FUNCTION OUT threshold_of(IN value, IN level) { return ENCODE(DECODE(value) > DECODE(level) ? (VALUE)1 : (VALUE)0); }

FUNCTION OUT mean_of(const IN* nine) {
  VALUE sum = 0;
  for (int i = 0; i < 9; ++i) sum += DECODE(nine[i]);
  return ENCODE(sum / 9);
}

#endif
