#include "core/support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/support/error.hpp"

namespace bufscope {
namespace {

static_assert(std::numeric_limits<Number>::digits >= 64);

template <class T, class... Base>
std::optional<T> parse_all(std::string_view text, Base... base) {
  T value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, base...);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

std::string three_digits(double value, std::string_view unit) {
  const int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, unit);
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const auto end = std::min(text.find_first_of(separators), text.size());
    if (const auto piece = trimmed(text.substr(0, end)); !piece.empty()) pieces.emplace_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::optional<Number> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with("0x") || text.starts_with("0X")) return parse_all<std::uint64_t>(text.substr(2), 16);
  if (const auto whole = parse_all<std::uint64_t>(text)) return whole;
  if (const auto negative = parse_all<Int64>(text)) return negative;
  return parse_all<double>(text);
}

Int64 whole_number(Number number, Int64 least, Int64 most) {
  if (number != std::floor(number)) refuse("{} is not a whole number", format_number(number));
  if (number < static_cast<Number>(least)) refuse("{} is too small; the least is {}", format_number(number), least);
  if (number > static_cast<Number>(most)) refuse("{} is too large; the limit is {}", format_number(number), most);
  return static_cast<Int64>(number);
}

Int64 parse_whole(std::string_view text, Int64 least, Int64 most) {
  const std::optional<Number> number = parse_number(text);
  if (!number) refuse("\"{}\" is not a whole number", text);
  return whole_number(*number, least, most);
}

std::string format_number(Number number) {
  if (number == std::floor(number) && std::abs(number) < 1e30L) return fmt::format("{:.0f}", number);
  return fmt::format("{}", static_cast<double>(number));
}

std::string format_size(Int64 bytes) {
  if (bytes < 10'000) return fmt::format("{} B", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB"};
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; value >= 1000 && unit + 1 < units.size(); ++unit) value /= 1024;
  return three_digits(value, units[unit]);
}

std::string format_duration(double milliseconds) {
  if (milliseconds < 1) return three_digits(milliseconds * 1000, "µs");
  return milliseconds < 1000 ? three_digits(milliseconds, "ms") : three_digits(milliseconds / 1000, "s");
}

std::string format_share(Int64 part, Int64 whole) {
  if (part == 0) return "0%";
  if (part == whole) return "100%";
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  if (percent < 0.1) return "<0.1%";
  if (percent > 99.9) return ">99.9%";
  return fmt::format("{:.{}f}%", percent, percent < 10 || percent > 99 ? 1 : 0);
}

std::string counted(Int64 count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace bufscope
