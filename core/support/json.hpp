// The JSON library under short names. The header is heavy: include it from source files only.
#pragma once

#include <concepts>
#include <limits>
#include <nlohmann/json.hpp>

/// The library casts any number to the integer that is asked for, which is undefined for one such as 1e99.
template <class T>
requires std::integral<T> || std::is_enum_v<T>
struct nlohmann::adl_serializer<T> {
  static void to_json(auto& to, T value) { nlohmann::to_json(to, value); }

  static void from_json(const auto& from, T& value) {
    using Integer =
        typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>, std::type_identity<T>>::type;
    constexpr auto lowest = static_cast<double>(std::numeric_limits<Integer>::min());
    constexpr auto too_high = static_cast<double>(std::numeric_limits<Integer>::max()) + 1;
    if (from.is_number_float() && (from < lowest || from >= too_high))
      throw json::out_of_range::create(406, "the number " + from.dump() + " is out of range", &from);
    nlohmann::from_json(from, value);
  }
};

namespace bufscope {

using Json = nlohmann::json;
/// For what people read, which keeps its keys in the order that they were added.
using OrderedJson = nlohmann::ordered_json;

/// Bytes that are not UTF-8, which a compiler's log or a path can hold, become U+FFFD.
template <class AnyJson>
[[nodiscard]] std::string json_text(const AnyJson& json, int indent = -1) {
  return json.dump(indent, ' ', false, AnyJson::error_handler_t::replace);
}

}  // namespace bufscope
