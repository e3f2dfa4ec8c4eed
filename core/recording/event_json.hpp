// The JSON form of a recording's data, for the file and for the worker's channel. The header is heavy: include it
// from source files only. A member's name is its key, so renaming one changes the file format.
#pragma once

#include <nlohmann/json.hpp>

#include "core/recording/sink.hpp"

namespace bufscope {

using Json = nlohmann::json;
/// For what people read, which keeps its keys in the order that they were added.
using OrderedJson = nlohmann::ordered_json;

void to_json(Json&, const DeviceInfo&);
void from_json(const Json&, DeviceInfo&);
void to_json(Json&, const DeviceList&);
void from_json(const Json&, DeviceList&);
void to_json(Json&, const Contents&);
void from_json(const Json&, Contents&);

/// The object has the event's kind under "event".
[[nodiscard]] Json event_to_json(const Event& event);
/// Throws InputError or Json::exception for anything that event_to_json cannot have made.
[[nodiscard]] Event event_from_json(const Json& json);

/// Bytes that are not UTF-8, which a compiler's log or a path can hold, become U+FFFD.
template <class AnyJson>
[[nodiscard]] std::string json_text(const AnyJson& json, int indent = -1) {
  return json.dump(indent, ' ', false, AnyJson::error_handler_t::replace);
}

}  // namespace bufscope
