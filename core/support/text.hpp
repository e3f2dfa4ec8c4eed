// Reading and writing short texts. Nothing here depends on the locale.
#pragma once

#include <bufscope/portable.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bufscope {

/// A number from an experiment. It holds every i64, u64 and f64 exactly.
using Number = long double;

[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] std::string_view trimmed(std::string_view text);
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
[[nodiscard]] inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}
/// The trimmed, non-empty pieces between any of `separators`.
[[nodiscard]] std::vector<std::string> split(std::string_view text, std::string_view separators);
[[nodiscard]] std::string join(const std::vector<std::string>& pieces, std::string_view separator = ", ");

/// The whole text as a decimal or 0x number, `nan` or `inf`.
[[nodiscard]] std::optional<Number> parse_number(std::string_view text);
/// Throws InputError unless `number` is whole and within [least, most].
[[nodiscard]] Int64 whole_number(Number number, Int64 least, Int64 most);
/// The same for a text, which must be a number.
[[nodiscard]] Int64 parse_whole(std::string_view text, Int64 least, Int64 most);

/// Whole numbers in plain digits; others with as few digits as identify them.
[[nodiscard]] std::string format_number(Number number);
[[nodiscard]] std::string format_size(Int64 bytes);                     ///< "96 B", "2.93 MiB"
[[nodiscard]] std::string format_duration(double milliseconds);         ///< "41.0 µs", "1.25 ms"
[[nodiscard]] std::string format_share(Int64 part, Int64 whole);        ///< "2.3%"; 0% and 100% only when exact
[[nodiscard]] std::string counted(Int64 count, std::string_view noun);  ///< "1 row", "2 rows"

}  // namespace bufscope
