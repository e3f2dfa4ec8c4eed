// The JSON library under short names. The header is heavy: include it from source files only.
#pragma once

#include <nlohmann/json.hpp>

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
