#include "core/simulator/ptx/syntax.hpp"

#include "core/support/demangle.hpp"

namespace bufscope::sim {

std::optional<Type> type_named(std::string_view name) {
  using Kind = Type::Kind;
  static const auto types = [] {
    std::map<std::string, Type, std::less<>> all{{"pred", {Kind::predicate, 1}},        {"f32", {Kind::floating, 32}},
                                                 {"f64", {Kind::floating, 64}},         {"f16", {Kind::half, 16}},
                                                 {"f16x2", {Kind::half, 32, true}},     {"bf16", {Kind::bfloat16, 16}},
                                                 {"bf16x2", {Kind::bfloat16, 32, true}}};
    for (const int bits : {8, 16, 32, 64}) {
      all["b" + std::to_string(bits)] = {Kind::untyped, bits};
      all["u" + std::to_string(bits)] = {Kind::unsigned_integer, bits};
      all["s" + std::to_string(bits)] = {Kind::signed_integer, bits};
    }
    return all;
  }();
  const auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

std::string plain_name(const std::string& symbol) {
  const std::string full = demangled(symbol);
  const auto clangs_mark = full.rfind("_$_");
  return clangs_mark != std::string::npos ? full.substr(clangs_mark + 3) : full.substr(full.rfind(':') + 1);
}

}  // namespace bufscope::sim
