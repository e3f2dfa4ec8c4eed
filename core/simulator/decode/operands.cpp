// The decoder's reading and writing of operands.
#include <charconv>

#include "core/geometry/layout.hpp"
#include "core/simulator/decode/decoder.hpp"
#include "core/simulator/instructions/lanewise.hpp"

namespace bufscope::sim {

const Operand& Decoder::operand(int index) {
  if (index < 0 || index >= operand_count()) refuse("it has too few operands");
  operands_taken_[index] = true;
  return instruction_->operands[index];
}

std::span<const Operand> Decoder::elements(int index) {
  const Operand& whole = operand(index);
  return whole.kind == Operand::Kind::list ? std::span(whole.parts) : std::span(&whole, 1);
}

const Variable* Decoder::find_variable(std::string_view name) const {
  for (int scope = instruction_->scope; scope >= 0; scope = function_.scopes[scope].parent) {
    const auto& variables = function_.scopes[scope].variables;
    if (const auto found = variables.find(name); found != variables.end()) return &found->second;
    // %r<5> declares %r0 to %r4.
    for (auto stem = name.find_last_not_of("0123456789") + 1; stem < name.size(); ++stem) {
      const auto found = variables.find(std::string(name.substr(0, stem)) + "<>");
      Int64 number = max_allocation_bytes;
      std::from_chars(name.data() + stem, name.data() + name.size(), number);
      if (found != variables.end() && number < found->second.family) return &found->second;
    }
  }
  const auto found = linker_.module().variables.find(name);
  return found == linker_.module().variables.end() ? nullptr : &found->second;
}

Register Decoder::use(const Variable& variable, const std::string& name, bool written) {
  if (!variable.type || variable.count != 1) throw Unsupported();
  const auto [entry, is_new] = registers_.try_emplace({&variable, name});
  Use& use = entry->second;
  if (is_new)
    use = {routine_.registers.emplace_back(linker_.new_register(variable.type->bits == 64)), block_,
           written && !guarded_};
  if (use.first_block != block_ && use.first_block != routine_.first_block) use.set_before_read = false;
  return use.place;
}

// A private array has a gap on either side, so that an index just past its end reaches nothing else.
FramePart Decoder::part_for(const Variable& variable) {
  if (const auto known = frame_parts_.find(&variable); known != frame_parts_.end()) return known->second;
  std::vector<StackByte>& frame = routine_.frame_states;
  const bool is_private = variable.space == Space::local;
  const Int64 gap = is_private ? max_access_bytes : 0;
  const FramePart part{round_up(std::ssize(frame) + gap, variable.alignment), variable.size_bytes()};
  if (part.offset + part.size > max_stack_bytes)
    refuse("{} needs more local memory than the limit of {} B a thread", function_.name, max_stack_bytes);
  frame.resize(part.offset, is_private ? StackByte::no_variable : StackByte::written);
  frame.resize(part.offset + part.size, is_private ? StackByte::unwritten : StackByte::written);
  frame.resize(frame.size() + gap, StackByte::no_variable);
  return frame_parts_[&variable] = part;
}

FramePart Decoder::frame_part(const Operand& parameter) {
  const Variable* variable = find_variable(parameter.name);
  if (variable == nullptr || variable->space != Space::parameter || kernel_parameters_.contains(variable))
    throw Unsupported();
  return part_for(*variable);
}

Register Decoder::resized(Register value, Type type, bool wide) {
  if (value.wide == wide) return value;
  if (!wide) return apply(lanewise<u32, u64>(Identity()), {value});
  return apply(type.is_signed() ? lanewise<s64, s32>(Identity()) : lanewise<u64, u32>(Identity()), {value});
}

Decoder::Place Decoder::place_of(const Operand& base) {
  if (base.kind == Operand::Kind::integer) return {constant(0, b64), base.bits};
  if (base.kind != Operand::Kind::name) throw Unsupported();
  const Variable* variable = find_variable(base.name);
  if (variable == nullptr) {
    const auto function = linker_.module().functions.find(base.name);
    if (function == linker_.module().functions.end())
      refuse("{} is not declared, or is a special register that the simulator lacks", base.name);
    return {constant(0, b64), linker_.address_of(function->second)};
  }
  if (variable->space == Space::reg) return {resized(use(*variable, base.name, false), b32, true), base.bits};
  if (const auto found = kernel_parameters_.find(variable); found != kernel_parameters_.end())
    return {constant(0, b64), parameter_window + found->second + base.bits,
            static_cast<Int64>(found->second + base.bits)};
  if (variable->space == Space::local || variable->space == Space::parameter)
    return {routine_.frame, part_for(*variable).offset + base.bits};
  return {constant(0, b64), linker_.address_of(*variable) + base.bits};
}

Decoder::Place Decoder::place(int index) {
  const Operand& address = operand(index);
  if (address.kind != Operand::Kind::address || address.parts.size() != 1) throw Unsupported();
  return place_of(address.parts[0]);
}

bool Decoder::is_predicate(const Operand& source) const {
  const Variable* variable = source.kind == Operand::Kind::name ? find_variable(source.name) : nullptr;
  return variable != nullptr && variable->type == pred;
}

Register Decoder::read(const Operand& source, Type type) {
  if (source.kind == Operand::Kind::address || source.kind == Operand::Kind::list) throw Unsupported();
  if (source.kind != Operand::Kind::name) return constant(literal_bits(source, type), type);
  const bool wide = type.bits == 64;
  const Variable* variable = find_variable(source.name);
  if (variable != nullptr && variable->space == Space::reg && source.bits == 0) {
    const Register value = use(*variable, source.name, false);
    if (variable->type->bits < type.bits || (variable->type == pred) != (type == pred))
      refuse("{} has another type", source.name);
    return source.negated ? apply(lanewise<bool, bool>(std::logical_not()), {value}) : resized(value, type, wide);
  }
  if (const auto special = variable == nullptr ? special_register(*this, source.name) : std::nullopt)
    return resized(*special, b32, wide);
  const Place address = place_of(source);
  if (address.base.slot < 0) return constant(address.offset, type);
  return resized(apply(lanewise<u64, u64, u64>(std::plus()), {address.base, constant(address.offset, b64)}), type,
                 wide);
}

void Decoder::copy(Register to, Register from) {
  from = resized(from, b32, to.wide);
  if (last_temporary_ != from.slot)
    apply(to.wide ? lanewise<u64, u64>(Identity()) : lanewise<u32, u32>(Identity()), {from});
  last_op().result = to.slot;
  last_temporary_.reset();
}

bool Decoder::is_never_read(const Operand& destination) {
  std::vector<const Operand*> open;
  if (mentions_.empty()) {
    for (const Instruction& instruction : function_.instructions) {
      for (const Operand& one : instruction.operands) open.push_back(&one);
    }
  }
  while (!open.empty()) {
    const Operand& next = *open.back();
    open.pop_back();
    ++mentions_[next.name];
    for (const Operand& part : next.parts) open.push_back(&part);
  }
  return destination.name == "_" || mentions_[destination.name] == 1;
}

void Decoder::assign(const Operand& destination, Type type, Register value) {
  if (destination.name == "_") return;
  const Variable* variable = find_variable(destination.name);
  if (variable == nullptr || variable->space != Space::reg) refuse("its result needs a declared register");
  const Register target = use(*variable, destination.name, true);
  if (variable->type->bits < type.bits || (variable->type == pred) != (type == pred))
    refuse("{} has another type", destination.name);
  copy(target, resized(value, type, target.wide));
}

}  // namespace bufscope::sim
