// The fast paths are compiled for AVX2, and taken only on a processor that has it. Their results are the plain ones'.
#pragma once

/// Compiles a function, with all that it can inline, for the processors that has_fast_paths() accepts.
#ifdef __x86_64__
#define BUFSCOPE_FAST [[gnu::target("avx2,fma,bmi,bmi2,popcnt"), gnu::flatten]]
#else
#define BUFSCOPE_FAST [[gnu::flatten]]
#endif

/// Before a loop whose turns never touch each other's cells, though a result may be a source too. Knowing that, the
/// compiler vectorises it.
#ifdef __clang__
#define BUFSCOPE_LANES_APART _Pragma("clang loop vectorize(assume_safety)")
#else
#define BUFSCOPE_LANES_APART _Pragma("GCC ivdep")
#endif

namespace bufscope::sim {

[[nodiscard]] inline bool has_fast_paths() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
#else
  return true;
#endif
}

}  // namespace bufscope::sim
