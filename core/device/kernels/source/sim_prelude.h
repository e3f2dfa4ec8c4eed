// What the simulator puts before OpenCL C, for the built-in functions that libclc lacks or that crash clang.
// Without debug information of their own, these count for the line that calls them.

inline size_t __attribute__((nodebug, always_inline)) bufscope_global_offset(uint axis) {
  uint x, y, z;
  __asm__("mov.u32 %0, %%envreg3;" : "=r"(x));
  __asm__("mov.u32 %0, %%envreg4;" : "=r"(y));
  __asm__("mov.u32 %0, %%envreg5;" : "=r"(z));
  return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : 0;
}

inline uint __attribute__((nodebug, always_inline)) bufscope_work_dim(void) {
  uint dimensions;
  __asm__("mov.u32 %0, %%envreg6;" : "=r"(dimensions));
  return dimensions;
}

inline size_t __attribute__((nodebug, always_inline)) bufscope_global_id(uint axis) {
  return get_global_id(axis) + bufscope_global_offset(axis);
}

#define get_global_offset bufscope_global_offset
#define get_work_dim bufscope_work_dim
#define get_global_id bufscope_global_id
#define native_sin sin
#define native_cos cos
#define native_tan tan
#define native_exp exp
#define native_exp2 exp2
#define native_exp10 exp10
#define native_log log
#define native_log2 log2
#define native_log10 log10
#define native_powr powr
