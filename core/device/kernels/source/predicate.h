// The user's expression becomes the body of `predicate`. These make its functions take any number, as in C,
// where OpenCL's and CUDA's overloads would be ambiguous for integers.

#if HAS_F64
typedef f64 Real;
#else
typedef f32 Real;
#endif

// A number in [0, 1) that looks random, and is the same on every device.
FUNCTION f32 noise(i64 x, i64 y) {
  u64 bits = ((u64)y << 32 ^ (u64)x) * 0x9E3779B97F4A7C15UL;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9UL;
  return (f32)((bits ^ bits >> 27) * 0x94D049BB133111EBUL >> 40) * (1.0f / 16777216);
}

#define BUFSCOPE_REAL(name) \
  FUNCTION Real real_##name(Real a) { return name(a); }
#define BUFSCOPE_REAL_2(name) \
  FUNCTION Real real_##name(Real a, Real b) { return name(a, b); }
BUFSCOPE_REAL(sqrt)
BUFSCOPE_REAL(sin)
BUFSCOPE_REAL(cos)
BUFSCOPE_REAL(exp)
BUFSCOPE_REAL(log)
BUFSCOPE_REAL(floor)
BUFSCOPE_REAL(ceil)
BUFSCOPE_REAL(fabs)
BUFSCOPE_REAL_2(pow)
BUFSCOPE_REAL_2(fmod)
BUFSCOPE_REAL_2(hypot)
BUFSCOPE_REAL_2(atan2)
FUNCTION bool real_isnan(Real a) { return isnan(a); }
FUNCTION bool real_isinf(Real a) { return isinf(a); }
FUNCTION bool real_isfinite(Real a) { return isfinite(a); }

#undef sqrt
#define sqrt real_sqrt
#undef sin
#define sin real_sin
#undef cos
#define cos real_cos
#undef exp
#define exp real_exp
#undef log
#define log real_log
#undef floor
#define floor real_floor
#undef ceil
#define ceil real_ceil
#undef fabs
#define fabs real_fabs
#undef pow
#define pow real_pow
#undef fmod
#define fmod real_fmod
#undef hypot
#define hypot real_hypot
#undef atan2
#define atan2 real_atan2
#undef isnan
#define isnan real_isnan
#undef isinf
#define isinf real_isinf
#undef isfinite
#define isfinite real_isfinite
#ifdef __OPENCL_VERSION__
#define and &&
#define or ||
#define not !
#endif
#undef abs
#define abs(a) ((a) < 0 ? -(a) : (a))
#undef min
#define min(a, b) ((b) < (a) ? (b) : (a))
#undef max
#define max(a, b) ((a) < (b) ? (b) : (a))
