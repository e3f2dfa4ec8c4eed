#include "core/support/demangle.hpp"

#include <cxxabi.h>

#include <charconv>
#include <memory>

#include "core/support/text.hpp"
#include "core/support/zeroed_array.hpp"

namespace bufscope {
namespace {

/// Takes "6Kernel" from the start of `rest`, and returns "Kernel". Empty if no name stands there.
std::string_view take_name(std::string_view& rest) {
  std::size_t length = 0;
  rest.remove_prefix(std::from_chars(rest.data(), rest.data() + rest.size(), length).ptr - rest.data());
  if (length > rest.size()) return {};
  const std::string_view name = rest.substr(0, length);
  rest.remove_prefix(length);
  return name;
}

/// A variable of a function is "_ZZ", the function, "E" and its own name.
std::string_view local_name_in(std::string_view symbol) {
  for (std::size_t at = symbol.find('E'); at != std::string_view::npos; at = symbol.find('E', at + 1)) {
    std::string_view rest = symbol.substr(at + 1);
    if (const std::string_view name = take_name(rest); !name.empty() && rest.empty()) return name;
  }
  return {};
}

std::string name_alone(std::string_view symbol) {
  std::string_view rest = symbol.substr(std::min(symbol.find_first_not_of("_ZNKL"), symbol.size()));
  const bool is_nested = symbol.starts_with("_ZN") || symbol.starts_with("_ZZN");
  std::vector<std::string> names;
  for (std::string_view name = take_name(rest); !name.empty(); name = is_nested ? take_name(rest) : "")
    names.emplace_back(name);
  if (symbol.starts_with("_ZZ")) names.emplace_back(local_name_in(symbol));
  return names.empty() || names.back().empty() ? std::string(symbol) : join(names, "::");
}

}  // namespace

std::string demangled(const std::string& symbol) {
  constexpr std::size_t longest_for_the_runtime = 1024;
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, FreeMemory> text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr));
  if (text) return text.get();
  return symbol.size() > longest_for_the_runtime ? name_alone(symbol) : symbol;
}

}  // namespace bufscope
