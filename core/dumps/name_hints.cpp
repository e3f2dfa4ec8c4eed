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

/// Words that suggest a type, but are also used in other senses.
const std::map<std::string, std::string> loose_types{{"float", "f32"}, {"double", "f64"}, {"half", "f16"},
                                                     {"uchar", "u8"},  {"gray", "u8"},    {"grey", "u8"}};

/// Reads "f32", "u8x3", "uint16be", "gray16le" and the like.
void read_type(const std::string& word, DumpRequest& hints) {
  static const std::regex form(
      "(u|i|f|bf|uint|int|float|fp|bfloat|gr[ae]y|grayf)(8|16|32|64)(x[1-9]\\d{0,2})?(le|be)?");
  std::smatch match;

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

/// An exact type outranks a loose word, and a pixel format of other scalars: "rgb_f32" is f32x3.
void settle_type(DumpRequest& hints, std::optional<ElementType> loose) {
  if (hints.format == nullptr) {
    if (!hints.type) hints.type = loose;
    return;
  }
  const ElementType stored = hints.format->planes.front().type;
  if (!hints.type && !hints.format->yuv && loose && !is_integer(loose->scalar)) hints.type = loose;
  if (!hints.type || hints.type->scalar == stored.scalar || hints.format->yuv) return hints.type.reset();
  if (hints.type->channels == 1) hints.type->channels = stored.channels;
  hints.format = nullptr;
}

/// Of several, as in "blur_5x5_640x480", the largest is the picture's.
void read_largest_size(const std::string& text, DumpRequest& hints) {
  static const std::regex form(R"((?:^|\D)([1-9]\d{0,8})(?:x|×)([1-9]\d{0,8})(?!\d))");
  for (std::sregex_iterator size(text.begin(), text.end(), form), end; size != end; ++size) {
    const Int64 width = std::stoll(size->str(1));
    const Int64 height = std::stoll(size->str(2));
    if (hints.width && hints.height && width * height < *hints.width * *hints.height) continue;
    hints.width = width;
    hints.height = height;
  }
}

}  // namespace

DumpRequest hints_in(std::string_view name) {
  DumpRequest hints;
  std::string text;
  std::optional<ElementType> loose;
  for (const std::string& word : split(lower_case(name), "_-.,=()[] \t\n")) {
    if (hints.format == nullptr) hints.format = find_pixel_format(word);
    if (loose_types.contains(word) && (!loose || is_integer(loose->scalar)))
      loose = parse_element_type(loose_types.at(word));
    DumpRequest said;
    read_type(word, said);
    if (!said.type) text += word + ' ';
    // In "u8_to_f32" the last is what the file holds.
    if (said.type) hints.type = said.type;
    if (said.type) hints.big_endian = said.big_endian;
  }
  settle_type(hints, loose);
  // Unless the name has a format that we lack.
  if (!hints.type && hints.format == nullptr && text.ends_with(" yuv ") &&
      !std::regex_search(text, std::regex(R"(\b((yuv[aj]?|nv|yv|gr[ae]y)\d|i?4[124][124]p?\b|p[024]\d\d))")))
    hints.format = find_pixel_format("i420");
  hints.width = number_after(text, "w|width");
  hints.height = number_after(text, "h|height");
  read_largest_size(text, hints);
  // A lone "h264" is a codec.
  if (!hints.width) hints.height.reset();
  hints.pitch_bytes = number_after(text, "pitch|stride|step|linesize");
  hints.offset_bytes = number_after(text, "offset", 0);
  hints.rows = number_after(text, "rows");
  return hints;
}

}  // namespace bufscope
