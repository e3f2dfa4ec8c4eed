#include "core/report/markup.hpp"

#include <fmt/format.h>

namespace bufscope {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text)
    safe +=
        std::string_view("&<>\"'").find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("&#{};", int{c});
  return safe;
}

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, escaped(text));
}

std::string table_of(const std::vector<std::vector<std::string>>& rows) {
  std::string table = "<table>";
  for (const auto& row : rows) {
    table += "<tr>";
    for (const std::string& cell : row) table += element(&row == &rows.front() ? "th" : "td", cell);
  }
  return table + "</table>\n";
}

std::string css_colour(Rgb colour) { return fmt::format("#{:06x}", colour & 0xFFFFFFU); }

std::string swatch(std::string_view background, std::string_view name) {
  return fmt::format(R"(<span class="key"><i style="background:{}"></i>{}</span> )", background, escaped(name));
}

}  // namespace bufscope
