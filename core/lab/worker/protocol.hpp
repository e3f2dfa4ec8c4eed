// What crosses between a worker and its parent. Both come from one build, so none of this is a public format.
//
// Each message is one line of JSON with its kind under "is". The parent sends "devices", "propose", "run", "prepare
// timing" or "time". The worker answers with any number of "progress", "chunk" and "row", and then one of "done", "bad
// input", "device error" or "kernel fault". A chunk's bytes cross through the shared file; its message says where they
// are.
#pragma once

#include "core/recording/row_json.hpp"
#include "core/support/process.hpp"

namespace bufscope {

inline void send_message(const Channel& channel, std::string_view kind, Json body = Json::object()) {
  body["is"] = kind;
  channel.send(json_text(body));
}

}  // namespace bufscope
