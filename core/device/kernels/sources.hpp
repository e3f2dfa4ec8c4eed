// The source text of the built-in kernels and of predicates, put together for one element type.
#pragma once

#include "core/device/device.hpp"

namespace bufscope {

/// What a program is compiled for. The pitch is not part of it, beyond whether it aligns the scalars.
struct Specialisation {
  Language language = Language::opencl_c;
  bool has_f64 = true;
  ElementType in;
  Scalar out = Scalar::f32;
  bool aligned = true;
};

/// All built-in kernels, named as their variants' entries.
[[nodiscard]] ProgramSource builtin_source(const Specialisation& wanted);

inline constexpr const char* bitmap_entry = "make_bitmap";
inline constexpr std::size_t max_predicate_bytes = 4096;

/// Throws InputError for text that cannot be one C expression. The rest is left to the device's compiler.
void check_predicate(std::string_view expression);

/// The kernel bitmap_entry. Compile errors in the expression name the file "predicate".
[[nodiscard]] ProgramSource bitmap_source(const Specialisation& wanted, std::string_view expression);

}  // namespace bufscope
