#include "core/simulator/ptx/declarations.hpp"

#include <cxxabi.h>

#include <map>

#include "core/support/text.hpp"
#include "core/support/zeroed_array.hpp"

namespace bufscope::sim {
namespace {

int depth_change(char c) {
  if (std::string_view("(<[{").find(c) != std::string_view::npos) return 1;
  return std::string_view(")>]}").find(c) != std::string_view::npos ? -1 : 0;
}

/// Of the bracket that the text's last character closes.
std::size_t opening_of_last(std::string_view text) {
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    depth += depth_change(text[at]);
    if (depth == 0) return at;
  }
  return 0;
}

}  // namespace

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at <= text.size() && !trimmed(text).empty(); ++at) {
    if (at < text.size()) depth += depth_change(text[at]);
    if (at < text.size() && (text[at] != ',' || depth != 0)) continue;
    items.emplace_back(trimmed(text.substr(start, at - start)));
    start = at + 1;
  }
  return items;
}

Declaration declaration_of(const std::string& symbol) {
  constexpr std::size_t max_name = 60;
  const std::size_t start = symbol.starts_with("__nv_static_") ? symbol.rfind("__Z") + 1 : 0;
  const std::unique_ptr<char, FreeMemory> demangled(
      symbol.compare(start, 2, "_Z") == 0 ? abi::__cxa_demangle(&symbol[start], nullptr, nullptr, nullptr) : nullptr);
  if (!demangled || !std::string_view(demangled.get()).ends_with(')')) return {symbol};
  const std::string_view whole = demangled.get();
  const std::size_t open = opening_of_last(whole);
  std::string_view name = whole.substr(0, open);
  for (const std::string_view lead : {"void ", "(anonymous namespace)::"}) {
    if (name.starts_with(lead)) name.remove_prefix(lead.size());
  }
  if (name.size() > max_name && name.ends_with('>')) name = name.substr(0, opening_of_last(name));
  if (name.size() > max_name && !name.ends_with('>')) name.remove_prefix(name.rfind(':') + 1);
  return {std::string(name), split_list(whole.substr(open + 1, whole.size() - open - 2))};
}

std::optional<ElementType> element_type_named(std::string_view type) {
  using enum Scalar;
  static const std::map<std::string, Scalar, std::less<>> scalars{{"bool", u8},           {"char", i8},
                                                                  {"signed char", i8},    {"unsigned char", u8},
                                                                  {"uchar", u8},          {"uint8_t", u8},
                                                                  {"short", i16},         {"unsigned short", u16},
                                                                  {"ushort", u16},        {"int", i32},
                                                                  {"unsigned", u32},      {"unsigned int", u32},
                                                                  {"uint", u32},          {"long", i64},
                                                                  {"long long", i64},     {"longlong", i64},
                                                                  {"unsigned long", u64}, {"unsigned long long", u64},
                                                                  {"ulong", u64},         {"ulonglong", u64},
                                                                  {"size_t", u64},        {"float", f32},
                                                                  {"double", f64},        {"__half", f16},
                                                                  {"half", f16},          {"__nv_bfloat16", bf16}};
  std::vector<std::string> words = split(type, " \t\r\n");
  std::erase_if(words, [](const std::string& word) { return word == "const" || word == "volatile"; });
  const std::string name = join(words, " ");
  if (const auto found = scalars.find(name); found != scalars.end()) return ElementType{found->second};
  if (name.empty() || name.back() < '1' || name.back() > '4') return std::nullopt;
  const auto found = scalars.find(std::string_view(name).substr(0, name.size() - 1));
  if (found == scalars.end()) return std::nullopt;
  return ElementType{found->second, name.back() - '0'};
}

std::optional<ElementType> element_type_behind(std::string_view pointer) {
  const std::size_t star = pointer.rfind('*');
  return star == std::string_view::npos ? std::nullopt : element_type_named(pointer.substr(0, star));
}

}  // namespace bufscope::sim
