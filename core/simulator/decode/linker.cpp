#include "core/simulator/decode/linker.hpp"

#include <bit>

#include "core/simulator/decode/decoder.hpp"
#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace bufscope::sim {
namespace {

constexpr Slot max_register_bytes = 8 << 20;
constexpr Int64 max_variable_bytes = Int64{256} << 20;

}  // namespace

std::uint64_t literal_bits(const Operand& number, Type type) {
  using Kind = Operand::Kind;
  const bool as_written = number.kind == Kind::integer ? type.kind != Type::Kind::floating
                                                       : type.bits == (number.kind == Kind::single ? 32 : 64);
  if (as_written) return type.kind == Type::Kind::predicate ? std::uint64_t{number.bits != 0} : number.bits;
  if (type.bits < 32) refuse("a floating-point number cannot stand for {} bits", type.bits);
  const double value = number.kind == Kind::integer  ? static_cast<double>(static_cast<Int64>(number.bits))
                       : number.kind == Kind::single ? std::bit_cast<float>(static_cast<std::uint32_t>(number.bits))
                                                     : std::bit_cast<double>(number.bits);
  return type.bits == 64 ? std::bit_cast<std::uint64_t>(value)
                         : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

Linker::Linker(const Module& module, std::string name) : module_(module), name_(std::move(name)) {
  executable_.shared.push_back({"dynamic shared memory"});
  executable_.lines.push_back({name_});
  executable_.cleared = {fixed::carry};
}

Register Linker::new_register(bool wide) {
  const Register made{executable_.register_bytes, wide};
  executable_.register_bytes += made.bytes();
  if (executable_.register_bytes > max_register_bytes)
    refuse("the kernel has more than {} B of registers a warp", max_register_bytes);
  return made;
}

Register Linker::preset(Preset::Kind kind, std::uint64_t value, Type type) {
  const auto [entry, is_new] = presets_.try_emplace({kind, value, type.kind, type.bits}, Register{0, type.bits == 64});
  if (!is_new) return entry->second;
  executable_.preset_bytes += entry->second.bytes();
  if (executable_.preset_bytes > max_register_bytes)
    refuse("the kernel has more than {} B of constants a warp", max_register_bytes);
  entry->second.slot = -executable_.preset_bytes;
  executable_.presets.push_back({entry->second, kind, value, type});
  return entry->second;
}

Address Linker::address_of(const Variable& variable) {
  if (const auto known = addresses_.find(&variable); known != addresses_.end()) return known->second;
  if (!variable.type) refuse("{} is a texture, a surface or of a type that the simulator lacks", variable.name);
  if (variable.space != Space::shared) {
    variable_bytes_ += variable.size_bytes();
    if (variable_bytes_ > max_variable_bytes)
      refuse("the kernel's variables pass the limit of {} B", max_variable_bytes);
    variables_.push_back(&variable);
    return addresses_[&variable] = base_of_region(first_variable_region + std::ssize(variables_) - 1);
  }
  if (variable.count == 0) return shared_address(0, 0);
  const Int64 offset = round_up(executable_.shared_bytes, variable.alignment);
  executable_.shared_bytes = offset + variable.size_bytes();
  executable_.shared.push_back({variable.name, offset, variable.size_bytes()});
  if (executable_.shared_bytes > max_shared_bytes || std::ssize(executable_.shared) > max_shared_variables / 2)
    refuse("shared memory passes the limit of {} B in {} variables", max_shared_bytes, max_shared_variables / 2);
  return addresses_[&variable] = shared_address(std::ssize(executable_.shared) - 1, offset);
}

Address Linker::address_of(const Function& function) {
  if (!function.has_body) return 0;
  const auto [entry, is_new] = addresses_.try_emplace(&function, function_window + functions_.size());
  if (is_new) functions_.push_back(&function);
  return entry->second;
}

int Linker::line_of(const Instruction& instruction) {
  std::pair place(name_, instruction.ptx_line);
  if (!module_.files.empty()) place.second = 0;
  for (int at = instruction.location; at >= 0; at = module_.locations[at].inlined_at) {
    const auto file = module_.files.find(module_.locations[at].file);
    if (file == module_.files.end()) break;
    place = {Path(file->second).filename(), module_.locations[at].line};
    if (!file->second.starts_with(library_mark)) break;
  }
  const auto [entry, is_new] = lines_.try_emplace(place, executable_.lines.size());
  if (is_new) executable_.lines.push_back({place.first, place.second});
  return entry->second;
}

std::uint64_t Linker::bits_of(const Operand& initialiser, Type type) {
  if (initialiser.kind == Operand::Kind::name) {
    if (const auto found = module_.functions.find(initialiser.name); found != module_.functions.end())
      return address_of(found->second);
    const auto found = module_.variables.find(initialiser.name);
    if (found == module_.variables.end()) refuse("{} is not declared", initialiser.name);
    return address_of(found->second) + initialiser.bits;
  }
  if (initialiser.parts.empty() || initialiser.bits == 0) return literal_bits(initialiser, type);
  return (bits_of(initialiser.parts[0], type) & initialiser.bits) >> std::countr_zero(initialiser.bits);
}

Bytes Linker::contents_of(const Variable& variable) {
  if (std::ssize(variable.initialiser) > variable.count)
    refuse("{}: {} has too many initial values", name_, variable.name);
  Bytes contents(variable.size_bytes());
  const std::size_t size = variable.type->bytes();
  for (std::size_t i = 0; i < variable.initialiser.size() && size > 0; ++i) {
    const std::uint64_t bits = bits_of(variable.initialiser[i], *variable.type);
    std::memcpy(&contents[i * size], &bits, size);
  }
  return contents;
}

Executable Linker::link(const Function& kernel) && {
  static_cast<void>(address_of(kernel));
  // Each can name more of the other.
  while (executable_.routines.size() < functions_.size() || executable_.variables.size() < variables_.size()) {
    if (executable_.routines.size() < functions_.size()) {
      executable_.routines.push_back(
          Decoder(*this, *functions_[executable_.routines.size()], executable_.routines.empty()).decode());
    } else {
      const Variable& variable = *variables_[executable_.variables.size()];
      executable_.variables.push_back({variable.name, contents_of(variable)});
    }
  }
  if (kernel.max_threads > 0) executable_.max_block_threads = std::min(kernel.max_threads, max_threads);
  return std::move(executable_);
}

std::shared_ptr<const Executable> decode_kernel(std::shared_ptr<const Ptx> source, const Module& module,
                                                const std::string& entry) {
  const auto kernel = module.functions.find(entry);
  if (kernel == module.functions.end() || !kernel->second.is_entry || !kernel->second.has_body)
    refuse("{} has no kernel \"{}\"", source->name, entry);
  auto executable = std::make_shared<Executable>(Linker(module, source->name).link(kernel->second));
  executable->source = std::move(source);
  executable->entry = entry;
  return executable;
}

}  // namespace bufscope::sim
