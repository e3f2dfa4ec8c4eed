#include "core/simulator/decode/linker.hpp"

#include <algorithm>
#include <bit>

#include "core/simulator/decode/decoder.hpp"
#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace bufscope::sim {
namespace {

constexpr Slot max_register_bytes = 8 << 20;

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

Linker::Linker(const Module& module, const Placements& placements, std::string name)
    : module_(module), placements_(placements), name_(std::move(name)) {
  executable_.routine_at.resize(module.functions.size());
  executable_.shared.push_back({"dynamic shared memory"});
  executable_.lines.push_back({name_});
  executable_.cleared = {fixed::carry};
  executable_.is_opencl = module.is_opencl;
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
  if (const auto known = shared_addresses_.find(&variable); known != shared_addresses_.end()) return known->second;
  if (!variable.type) refuse("{} is a texture, a surface or of a type that the simulator lacks", variable.name);
  if (variable.space != Space::shared) {
    if (!placements_.contains(&variable)) refuse("{} is in no memory that a kernel can address", variable.name);
    return placements_.at(&variable);
  }
  if (variable.count == 0) return shared_address(0, 0);
  const Int64 offset = round_up(executable_.shared_bytes, variable.alignment);
  executable_.shared_bytes = offset + variable.size_bytes();
  executable_.shared.push_back({variable.name, offset, variable.size_bytes()});
  if (executable_.shared_bytes > max_shared_bytes || std::ssize(executable_.shared) > max_shared_variables / 2)
    refuse("shared memory passes the limit of {} B in {} variables", max_shared_bytes, max_shared_variables / 2);
  return shared_addresses_[&variable] = shared_address(std::ssize(executable_.shared) - 1, offset);
}

Address Linker::address_of(const Function& function) {
  if (!function.has_body) return 0;
  const Address address = placements_.at(&function);
  int& routine = executable_.routine_at[address - function_window];
  if (routine == 0 && !function.is_entry) {
    routine = static_cast<int>(functions_.size());
    functions_.push_back(&function);
  }
  return address;
}

Address Linker::scratch_address() {
  constexpr Int64 scratch_bytes = 320;
  if (executable_.scratch_slot == 0) {
    executable_.scratch_slot = static_cast<int>(executable_.shared.size());
    executable_.shared.push_back({"of cooperative groups", 0, scratch_bytes});
  }
  return shared_address(executable_.scratch_slot, 0);
}

Register Linker::last_error() {
  if (!last_error_) last_error_ = executable_.cleared.emplace_back(new_register(false));
  return *last_error_;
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

bool Linker::calls_through_a_pointer(const Function& function) const {
  const auto names_a_function = [&](const Operand& operand) { return module_.functions.contains(operand.name); };
  return std::ranges::any_of(function.instructions, [&](const Instruction& instruction) {
    return instruction.text.starts_with("call") && std::ranges::none_of(instruction.operands, names_a_function);
  });
}

void Linker::link_functions_named_in(const std::vector<Operand>& operands) {
  for (const Operand& operand : operands) {
    if (const auto found = module_.functions.find(operand.name); found != module_.functions.end())
      static_cast<void>(address_of(found->second));
    link_functions_named_in(operand.parts);
  }
}

// Another kernel of the module may have left the pointer in memory.
void Linker::link_all_that_pointers_can_reach() {
  for (const auto& variable : module_.variables) link_functions_named_in(variable.second.initialiser);
  for (const auto& function : module_.functions) {
    for (const Instruction& instruction : function.second.instructions) {
      if (!instruction.text.starts_with("call")) link_functions_named_in(instruction.operands);
    }
  }
}

void Linker::note_unsupported(const std::string& instruction, const std::string& place) {
  constexpr std::size_t most = 40;
  const auto is_it = [&](const auto& earlier) { return earlier.first == instruction; };
  if (unsupported_.size() < most && std::ranges::none_of(unsupported_, is_it))
    unsupported_.emplace_back(instruction, place);
}

Executable Linker::link(const Function& kernel) && {
  functions_.push_back(&kernel);
  bool has_all_targets = false;
  // Decoding one function can name more.
  while (executable_.routines.size() < functions_.size()) {
    const Function& next = *functions_[executable_.routines.size()];
    executable_.routines.push_back(Decoder(*this, next, &next == &kernel).decode());
    if (has_all_targets || !calls_through_a_pointer(next)) continue;
    link_all_that_pointers_can_reach();
    has_all_targets = true;
  }
  std::vector<std::string> complaints;
  complaints.reserve(unsupported_.size());
  for (const auto& [instruction, place] : unsupported_)
    complaints.push_back(fmt::format("{}: the simulator cannot run the instruction {}", place, instruction));
  if (has_unsupported()) refuse("{}", join(complaints, "\n"));
  if (kernel.max_threads > 0) executable_.max_block_threads = std::min(kernel.max_threads, max_threads);
  return std::move(executable_);
}

}  // namespace bufscope::sim
