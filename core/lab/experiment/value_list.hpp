// Structs and arrays as text: "{1, 2}", or with the fields named, "{data = src, size = {src.width, 4}}".
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bufscope {

struct ListItem {
  std::string name;  ///< Empty for an item that goes by its place.
  std::string value;
};

/// Splits at the commas that are outside any brackets.
[[nodiscard]] std::vector<ListItem> split_list(std::string_view text);
/// Nothing unless the text stands in braces or square brackets. Throws InputError if it is nested too deep.
[[nodiscard]] std::optional<std::vector<ListItem>> items_of(std::string_view text);
/// In braces.
[[nodiscard]] std::string list_text(const std::vector<ListItem>& items);

}  // namespace bufscope
