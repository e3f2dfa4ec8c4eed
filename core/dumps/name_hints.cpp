#include "core/dumps/name_hints.hpp"

#include <regex>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

std::optional<Int64> number_after(const std::string& text, const std::string& words, Int64 least = 1) {
  std::smatch match;
  if (!std::regex_search(text, match, std::regex("(?:^|[^a-z])(?:" + words + ")[ _=-]?(\\d{1,10})(?![\\dx])")))
    return std::nullopt;
  const Int64 value = std::stoll(match[1]);
  return value >= least && value <= max_side ? std::optional(value) : std::nullopt;
}

/// Reads "f32", "u8x3", "uint16be", "float", "gray16le" and the like.
void read_type(const std::string& word, DumpRequest& hints) {
  static const std::map<std::string, std::string> others{{"float", "f32"}, {"double", "f64"}, {"half", "f16"},
                                                         {"uchar", "u8"},  {"gray", "u8"},    {"grey", "u8"}};
  static const std::regex form(
      "(u|i|f|bf|uint|int|float|fp|bfloat|gr[ae]y|grayf)(8|16|32|64)(x[1-9]\\d{0,2})?(le|be)?");
  std::smatch match;
  if (others.contains(word)) hints.type = parse_element_type(others.at(word));
  if (!std::regex_match(word, match, form)) return;
  const std::string kind = match[1];
  const std::string letter = kind == "grayf" ? "f" : kind[0] == 'g' ? "u" : kind.substr(0, kind[0] == 'b' ? 2 : 1);
  try {
    hints.type = parse_element_type(letter + match.str(2) + match.str(3));
    if (match[4].matched) hints.big_endian = match[4] == "be";
  } catch (const InputError&) {
    // A word such as "f8" is no type, and so no hint.
  }
}

}  // namespace

DumpRequest hints_in(std::string_view name) {
  DumpRequest hints;
  std::string text;
  for (const std::string& word : split(lower_case(name), "_-.,=()[] \t\n")) {
    DumpRequest said{.format = find_pixel_format(word)};
    read_type(word, said);
    hints.add(said);
    if (!said.type) text += word + ' ';
  }
  // Unless the name has a format that we lack.
  if (!hints.type && hints.format == nullptr && text.ends_with(" yuv ") &&
      !std::regex_search(text, std::regex(R"(\b((yuv[aj]?|nv|yv|gr[ae]y)\d|i?4[124][124]p?\b|p[024]\d\d))")))
    hints.format = find_pixel_format("i420");
  hints.width = number_after(text, "w|width");
  hints.height = number_after(text, "h|height");
  if (std::smatch size;
      std::regex_search(text, size, std::regex(R"((?:^|\D)([1-9]\d{0,8})(?:x|×)([1-9]\d{0,8})(?!\d))"))) {
    hints.width = std::stoll(size[1]);
    hints.height = std::stoll(size[2]);
  }
  // A lone "h264" is a codec.
  if (!hints.width) hints.height.reset();
  hints.pitch_bytes = number_after(text, "pitch|stride|step|linesize");
  hints.offset_bytes = number_after(text, "offset", 0);
  hints.rows = number_after(text, "rows");
  return hints;
}

}  // namespace bufscope
