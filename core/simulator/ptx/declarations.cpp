#include "core/simulator/ptx/declarations.hpp"

#include <charconv>
#include <map>

#include "core/support/demangle.hpp"
#include "core/support/text.hpp"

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

/// Reads a mangled name from left to right.
class Mangled {
 public:
  explicit Mangled(std::string_view text) : rest_(text) {}

  bool skip(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  /// 0 if none comes next.
  std::size_t number() {
    std::size_t value = 0;
    rest_.remove_prefix(std::from_chars(rest_.data(), rest_.data() + rest_.size(), value).ptr - rest_.data());
    return value;
  }

  /// One that has its length in front; empty if none comes next.
  std::string_view word() {
    const std::size_t length = number();
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// Nothing if no number's type comes next.
  std::optional<std::string> scalar() {
    static const std::map<std::string, std::string> codes{{"b", "bool"},
                                                          {"a", "char"},
                                                          {"h", "uchar"},
                                                          {"s", "short"},
                                                          {"t", "ushort"},
                                                          {"i", "int"},
                                                          {"j", "uint"},
                                                          {"x", "long"},
                                                          {"y", "ulong"},
                                                          {"f", "float"},
                                                          {"d", "double"},
                                                          {"Dh", "half"},
                                                          {"9complex64", "float2"},
                                                          {"10complex128", "double2"}};
    for (const auto& [code, name] : codes) {
      if (skip(code)) return name;
    }
    return std::nullopt;
  }

 private:
  std::string_view rest_;
};

}  // namespace

// Such as _ZN8__main__5scaleB2v1B8cw51cXTLE5ArrayIfLi2E1C7mutable7alignedEx, where each B starts a tag.
std::optional<NumbaKernel> numba_kernel_of(std::string_view symbol) {
  Mangled text(symbol);
  if (!text.skip("_ZN")) return std::nullopt;
  NumbaKernel kernel;
  for (std::string_view word = text.word(); !word.empty(); word = text.word()) kernel.name = word;
  if (!text.skip("B") || !text.word().starts_with('v') || !text.skip("B") || text.word().empty() || !text.skip("E"))
    return std::nullopt;
  while (true) {
    const bool is_array = text.skip("5ArrayI");
    const std::optional<std::string> type = text.scalar();
    if (!type && (!is_array || text.word().empty())) return kernel;
    NumbaArgument& argument = kernel.arguments.emplace_back(NumbaArgument{type.value_or("")});
    if (!is_array) continue;
    text.skip("Li");
    argument.dimensions = static_cast<int>(std::min<std::size_t>(text.number(), 64));
    text.skip("E");
    for (int trait = 0; trait < 3; ++trait) text.word();
    text.skip("E");
  }
}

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
  if (const std::optional<NumbaKernel> kernel = numba_kernel_of(symbol)) return {kernel->name};
  const std::size_t start = symbol.starts_with("__nv_static_") ? symbol.rfind("__Z") + 1 : 0;
  const std::string text = demangled(symbol.substr(start));
  if (!text.ends_with(')')) return {text};
  const std::string_view whole = text;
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
