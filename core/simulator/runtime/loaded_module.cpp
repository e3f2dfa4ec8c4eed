#include "core/simulator/runtime/loaded_module.hpp"

#include <bit>

#include "core/simulator/ptx/parser.hpp"

namespace bufscope::sim {
namespace {

constexpr Int64 max_variable_bytes = Int64{4} << 30;

/// Those in global and constant memory. One that is declared inside a function is named after it.
std::map<std::string, const Variable*> lasting_variables(const Module& module) {
  std::map<std::string, const Variable*> found;
  const auto add_all = [&](const auto& variables, const std::string& prefix) {
    for (const auto& [name, variable] : variables) {
      if (variable.type && (variable.space == Space::global || variable.space == Space::constant))
        found[prefix + name] = &variable;
    }
  };
  add_all(module.variables, "");
  for (const auto& [name, function] : module.functions) {
    for (std::size_t i = 0; i < function.scopes.size(); ++i)
      add_all(function.scopes[i].variables, fmt::format("{}:{}:", name, i));
  }
  return found;
}

}  // namespace

LoadedModule::LoadedModule(AddressSpace& memory, Ptx source, VariableAddresses earlier)
    : memory_(memory),
      earlier_(std::move(earlier)),
      source_(std::make_shared<const Ptx>(std::move(source))),
      parsed_(parse_ptx(source_->text, source_->name)) {
  Address next_function = function_window;
  for (const auto& function : parsed_.functions) placements_[&function.second] = next_function++;

  const std::map<std::string, const Variable*> declared = lasting_variables(parsed_);
  Int64 total_bytes = 0;
  for (const auto& [symbol, variable] : declared) {
    total_bytes += variable->size_bytes();
    if (total_bytes > max_variable_bytes)
      refuse("{}: its variables pass the limit of {} B", source_->name, max_variable_bytes);
    placements_[variable] = add_variable(symbol, variable->size_bytes())->address;
  }
  // An initialiser may hold the address of any other.
  for (const auto& [symbol, variable] : declared) initialise(*variable, *variables_[symbol]);
}

const std::shared_ptr<Allocation>& LoadedModule::add_variable(const std::string& symbol, Int64 size_bytes) {
  const Footprint footprint{0, size_bytes, 0};
  const std::shared_ptr<Allocation> made =
      earlier_.contains(symbol) ? memory_.allocate_at(earlier_.at(symbol), footprint) : memory_.allocate(footprint);
  made->variable = symbol;
  return variables_[symbol] = made;
}

Address LoadedModule::heap() {
  const Int64 size = Heap::arena_bytes(heap_limit_bytes);
  if (!variables_.contains(heap_symbol)) add_variable(heap_symbol, size)->heap.emplace(size);
  return variables_.at(heap_symbol)->address;
}

const std::string& LoadedModule::entry_at(Address address) const {
  for (const auto& [name, function] : parsed_.functions) {
    if (placements_.at(&function) == address && has_kernel(name)) return name;
  }
  refuse("a kernel launched {:#x}, which is no kernel of {}", address, source_->name);
}

void LoadedModule::initialise(const Variable& variable, Allocation& allocation) const {
  if (std::ssize(variable.initialiser) > variable.count)
    refuse("{}: {} has too many initial values", source_->name, variable.name);
  Int64 offset = 0;
  for (const Operand& value : variable.initialiser) {
    const std::uint64_t bits = bits_of(value, *variable.type);
    std::memcpy(allocation.at(offset), &bits, variable.type->bytes());
    offset += variable.type->bytes();
  }
  allocation.defined.add(0, variable.size_bytes());
}

std::uint64_t LoadedModule::bits_of(const Operand& initialiser, Type type) const {
  if (initialiser.kind == Operand::Kind::name) {
    if (const auto found = parsed_.functions.find(initialiser.name); found != parsed_.functions.end())
      return found->second.has_body ? placements_.at(&found->second) : 0;
    const auto found = variables_.find(initialiser.name);
    if (found == variables_.end()) refuse("{} is not declared", initialiser.name);
    return found->second->address + initialiser.bits;
  }
  if (initialiser.parts.empty() || initialiser.bits == 0) return literal_bits(initialiser, type);
  return (bits_of(initialiser.parts[0], type) & initialiser.bits) >> std::countr_zero(initialiser.bits);
}

bool LoadedModule::has_kernel(const std::string& entry) const {
  const auto function = parsed_.functions.find(entry);
  return function != parsed_.functions.end() && function->second.is_entry && function->second.has_body;
}

std::shared_ptr<const Executable> LoadedModule::kernel(const std::string& entry) {
  if (kernels_.contains(entry)) return kernels_.at(entry);
  if (!has_kernel(entry)) refuse("{} has no kernel \"{}\"", source_->name, entry);
  auto decoded =
      std::make_shared<Executable>(Linker(parsed_, placements_, source_->name).link(parsed_.functions.at(entry)));
  decoded->source = source_;
  decoded->entry = entry;
  if (decoded->uses_the_heap) decoded->heap = heap();
  return kernels_[entry] = decoded;
}

VariableAddresses LoadedModule::variable_addresses() const {
  VariableAddresses addresses;
  for (const auto& [symbol, allocation] : variables_) addresses[symbol] = allocation->address;
  return addresses;
}

}  // namespace bufscope::sim
