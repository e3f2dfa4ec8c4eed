#include "core/geometry/element_type.hpp"

#include <algorithm>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

struct ScalarFacts {
  Scalar scalar;
  std::string_view name;
  int size_bytes;
  ScalarKind kind;
};

constexpr std::array<ScalarFacts, all_scalars.size()> facts{{
    {Scalar::u8, "u8", 1, ScalarKind::unsigned_integer},
    {Scalar::i8, "i8", 1, ScalarKind::signed_integer},
    {Scalar::u16, "u16", 2, ScalarKind::unsigned_integer},
    {Scalar::i16, "i16", 2, ScalarKind::signed_integer},
    {Scalar::u32, "u32", 4, ScalarKind::unsigned_integer},
    {Scalar::i32, "i32", 4, ScalarKind::signed_integer},
    {Scalar::u64, "u64", 8, ScalarKind::unsigned_integer},
    {Scalar::i64, "i64", 8, ScalarKind::signed_integer},
    {Scalar::f16, "f16", 2, ScalarKind::floating},
    {Scalar::bf16, "bf16", 2, ScalarKind::floating},
    {Scalar::f32, "f32", 4, ScalarKind::floating},
    {Scalar::f64, "f64", 8, ScalarKind::floating},
}};

static_assert(std::ranges::equal(facts, all_scalars, {}, &ScalarFacts::scalar), "a Scalar is an index into the facts");

}  // namespace

std::string_view name_of(Scalar scalar) { return facts[static_cast<int>(scalar)].name; }
int size_bytes(Scalar scalar) { return facts[static_cast<int>(scalar)].size_bytes; }
ScalarKind kind_of(Scalar scalar) { return facts[static_cast<int>(scalar)].kind; }

ElementType parse_element_type(std::string_view text) {
  const std::string lower = lower_case(trimmed(text));
  const auto cross = lower.find('x');
  const auto channels = cross == std::string::npos ? Number{1} : parse_number(lower.substr(cross + 1));
  std::vector<std::string> names;
  for (const Scalar scalar : all_scalars) {
    if (channels && trimmed(lower.substr(0, cross)) == name_of(scalar)) {
      if (!(*channels >= 1 && *channels <= max_channels)) {
        refuse("{} has {} channels; an element has 1 to {}", text, format_number(*channels), max_channels);
      }
      return {scalar, static_cast<int>(whole_number(*channels, 1, max_channels))};
    }
    names.emplace_back(name_of(scalar));
  }
  refuse("\"{}\" is not an element type. Use one of {}, with channels as in u8x3", text, join(names, " "));
}

std::string name_of(ElementType type) {
  if (type.channels == 1) return std::string(name_of(type.scalar));
  return fmt::format("{}x{}", name_of(type.scalar), type.channels);
}

}  // namespace bufscope
