#include "core/geometry/element_type.hpp"

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

struct ScalarFacts {
  std::string_view name;
  int size_bytes;
  ScalarKind kind;
};

constexpr std::array<ScalarFacts, all_scalars.size()> facts{{
    {"u8", 1, ScalarKind::unsigned_integer},
    {"i8", 1, ScalarKind::signed_integer},
    {"u16", 2, ScalarKind::unsigned_integer},
    {"i16", 2, ScalarKind::signed_integer},
    {"u32", 4, ScalarKind::unsigned_integer},
    {"i32", 4, ScalarKind::signed_integer},
    {"u64", 8, ScalarKind::unsigned_integer},
    {"i64", 8, ScalarKind::signed_integer},
    {"f16", 2, ScalarKind::floating},
    {"bf16", 2, ScalarKind::floating},
    {"f32", 4, ScalarKind::floating},
    {"f64", 8, ScalarKind::floating},
}};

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
