#include "core/lab/experiment/value_list.hpp"

#include <algorithm>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

constexpr int max_nesting = 16;

ListItem item_in(std::string_view text) {
  const std::size_t equals = text.find('=');
  std::string_view name = trimmed(text.substr(0, equals));
  if (name.starts_with('.')) name.remove_prefix(1);
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == ':'; };
  if (equals == std::string_view::npos || name.empty() || !std::ranges::all_of(name, is_plain))
    return {{}, std::string(trimmed(text))};
  return {std::string(name), std::string(trimmed(text.substr(equals + 1)))};
}

}  // namespace

std::vector<ListItem> split_list(std::string_view text) {
  std::vector<ListItem> items;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    const char c = at < text.size() ? text[at] : ',';
    if (c == '(' || c == '{' || c == '[') ++depth;
    if (c == ')' || c == '}' || c == ']') --depth;
    if (depth > max_nesting) refuse("it is nested more than {} deep", max_nesting);
    if (c != ',' || (depth > 0 && at < text.size())) continue;
    if (!trimmed(text.substr(start, at - start)).empty()) items.push_back(item_in(text.substr(start, at - start)));
    start = at + 1;
  }
  return items;
}

std::optional<std::vector<ListItem>> items_of(std::string_view text) {
  if (!(text.starts_with('{') && text.ends_with('}')) && !(text.starts_with('[') && text.ends_with(']')))
    return std::nullopt;
  return split_list(text.substr(1, text.size() - 2));
}

std::string list_text(const std::vector<ListItem>& items) {
  std::vector<std::string> parts;
  parts.reserve(items.size());
  for (const ListItem& item : items) parts.push_back(item.name.empty() ? item.value : item.name + " = " + item.value);
  return '{' + join(parts) + '}';
}

}  // namespace bufscope
