// The types of buffers' elements.
#pragma once

#include <array>
#include <bufscope/portable.hpp>
#include <string>
#include <string_view>

namespace bufscope {

enum class Scalar { u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32, f64 };

inline constexpr std::array all_scalars{Scalar::u8,  Scalar::i8,  Scalar::u16, Scalar::i16,  Scalar::u32, Scalar::i32,
                                        Scalar::u64, Scalar::i64, Scalar::f16, Scalar::bf16, Scalar::f32, Scalar::f64};

enum class ScalarKind { unsigned_integer, signed_integer, floating };

[[nodiscard]] std::string_view name_of(Scalar scalar);
[[nodiscard]] int size_bytes(Scalar scalar);
[[nodiscard]] ScalarKind kind_of(Scalar scalar);
[[nodiscard]] inline bool is_integer(Scalar scalar) { return kind_of(scalar) != ScalarKind::floating; }

inline constexpr int max_channels = 512;

/// What one element of a buffer holds: `channels` scalars, side by side.
struct ElementType {
  Scalar scalar = Scalar::f32;
  int channels = 1;

  [[nodiscard]] Int64 scalar_bytes() const { return bufscope::size_bytes(scalar); }
  [[nodiscard]] Int64 size_bytes() const { return scalar_bytes() * channels; }
  bool operator==(const ElementType&) const = default;
};

/// Reads names such as "f32" and "u8x3", in either letter case.
[[nodiscard]] ElementType parse_element_type(std::string_view text);
[[nodiscard]] std::string name_of(ElementType type);

}  // namespace bufscope
