// Writing spreadsheets safely.
#pragma once

#include "core/support/json.hpp"

namespace bufscope {

/// A line of headings, and one for each object. A text is quoted, and never starts as a formula would.
[[nodiscard]] std::string csv_text(const std::vector<std::string>& columns, const std::vector<OrderedJson>& rows);

}  // namespace bufscope
