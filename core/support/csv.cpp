#include "core/support/csv.hpp"

#include <regex>

#include "core/support/text.hpp"

namespace bufscope {
namespace {

std::string csv_cell(const OrderedJson& value, bool is_a_name) {
  if (!value.is_string()) return value.is_null() ? "" : value.dump();
  const std::string text = value;
  // Quotes alone do not keep a spreadsheet from taking a name such as 007, mar-1 or true for a value.
  static const std::regex value_like(
      R"((jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)?[-0-9/.:e ,%]*\d[-0-9/.:e ,%]*|true|false)",
      std::regex::icase);
  const bool looks_like_a_number = is_a_name && text.size() < 100 && std::regex_match(text, value_like);
  const bool starts_a_formula = trimmed(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r\n") == 0;
  std::string cell = starts_a_formula || looks_like_a_number ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace

std::string csv_text(const std::vector<std::string>& columns, const std::vector<OrderedJson>& rows) {
  std::string text = join(columns, ",") + "\r\n";
  for (const OrderedJson& row : rows) {
    for (const std::string& column : columns)
      text += csv_cell(row.value(column, OrderedJson()), column == "name" || column == "student") +
              (column == columns.back() ? "\r\n" : ",");
  }
  return text;
}

}  // namespace bufscope
