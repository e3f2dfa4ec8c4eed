#include "core/compilers/file_variables.hpp"

#include "core/simulator/ptx/syntax.hpp"
#include "core/simulator/runtime/heap.hpp"

namespace bufscope::cuda {
namespace {

bool is_part_of_a_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// What follows each use of the name as a whole word.
std::vector<std::string_view> texts_after(std::string_view text, const std::string& name) {
  std::vector<std::string_view> rests;
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const std::string_view rest = text.substr(at + name.size());
    if ((at == 0 || !is_part_of_a_name(text[at - 1])) && (rest.empty() || !is_part_of_a_name(rest.front())))
      rests.push_back(rest);
  }
  return rests;
}

/// PTX leaves out an initialiser of zeros, so the source has to tell. `rest` follows a constant's name, and nothing but
/// its declaration can assign to one.
bool starts_an_initialiser(std::string_view rest) {
  int depth = 0;
  for (; !rest.empty(); rest.remove_prefix(1)) {
    const char c = rest.front();
    if (c == '[') ++depth;
    if (depth == 0 && std::isspace(static_cast<unsigned char>(c)) == 0) break;
    if (c == ']') --depth;
  }
  return rest.starts_with('{') || (rest.starts_with('=') && !rest.starts_with("=="));
}

ValueType type_in_ptx(const sim::Variable& variable) {
  const sim::Type type = *variable.type;
  ValueType element{.size_bytes = type.bytes()};
  if (type.kind == sim::Type::Kind::floating) element.scalar = type.bits == 32 ? Scalar::f32 : Scalar::f64;
  if (type.is_integer() && type.kind != sim::Type::Kind::untyped && type.bits <= 64)
    element.scalar = parse_element_type(fmt::format("{}{}", type.is_signed() ? 'i' : 'u', type.bits)).scalar;
  if (!element.scalar) return {.size_bytes = variable.size_bytes()};
  if (variable.count == 1) return element;
  return {.size_bytes = variable.size_bytes(), .count = variable.count, .members = {element}};
}

}  // namespace

void find_variables(const sim::Module& module, const std::string& cuda_text, CompiledKernel& kernel) {
  // Only the simulator has a variable of this name.
  if (module.functions.contains("malloc") || module.functions.contains("__cudaCDP2Malloc")) {
    kernel.has_variables = true;
    kernel.variables.push_back({sim::heap_symbol,
                                sim::heap_symbol,
                                {.size_bytes = sim::Heap::arena_bytes(sim::usual_heap_limit_bytes)},
                                true});
  }
  for (const auto& [symbol, variable] : module.variables) {
    const bool is_constant = variable.space == sim::Space::constant;
    if ((!is_constant && variable.space != sim::Space::global) || variable.size_bytes() == 0 ||
        symbol.starts_with(kernel_marker))
      continue;
    kernel.has_variables = true;
    const std::string name = sim::plain_name(symbol);
    const std::vector<std::string_view> uses = texts_after(cuda_text, name);
    if (name.starts_with("__") || name.starts_with('$') || (uses.empty() && !cuda_text.empty())) continue;
    kernel.variables.push_back(
        {symbol, name, type_in_ptx(variable),
         is_constant && variable.initialiser.empty() && std::ranges::none_of(uses, starts_an_initialiser)});
  }
}

}  // namespace bufscope::cuda
