// A recording's rows as JSON, for the worker's channel and for unsaved work.
#pragma once

#include "core/recording/rows.hpp"
#include "core/support/json.hpp"

namespace bufscope {

[[nodiscard]] Json row_to_json(const Row& row);
/// Throws InputError or Json::exception for anything that row_to_json cannot have made.
[[nodiscard]] Row row_from_json(const Json& json);

[[nodiscard]] Json devices_to_json(const DeviceList& list);
[[nodiscard]] DeviceList devices_from_json(const Json& json);

}  // namespace bufscope
