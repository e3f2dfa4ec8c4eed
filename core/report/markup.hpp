// Writing HTML safely.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/picture/value_map.hpp"

namespace bufscope {

/// Text that stays text, in an element or a quoted attribute.
[[nodiscard]] std::string escaped(std::string_view text);
/// `text`, escaped, between `<tag>` and `</tag>`.
[[nodiscard]] std::string element(std::string_view tag, std::string_view text);
/// The first row is the heading.
[[nodiscard]] std::string table_of(const std::vector<std::vector<std::string>>& rows);
[[nodiscard]] std::string css_colour(Rgb colour);
/// An entry of a legend. `background` is CSS.
[[nodiscard]] std::string swatch(std::string_view background, std::string_view name);

}  // namespace bufscope
