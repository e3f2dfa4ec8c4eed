#include "core/simulator/decode/decoder.hpp"

#include <algorithm>
#include <set>

#include "core/simulator/decode/flow.hpp"
#include "core/simulator/instructions/instructions.hpp"
#include "core/support/text.hpp"

namespace bufscope::sim {

using End = BasicBlock::End;

Decoder::Decoder(Linker& linker, const Function& function, bool is_kernel)
    : linker_(linker), function_(function), is_kernel_(is_kernel) {
  routine_.frame = routine_.registers.emplace_back(linker.new_register(true));
  const auto declared = [&](const std::string& name) -> const Variable& {
    const Variable& variable = function.scopes[0].variables.at(name);
    if (variable.space != Space::parameter)
      refuse("{} passes {} in a register; the simulator needs .param", function.name, name);
    return variable;
  };
  for (const std::string& name : function.results) routine_.results.push_back(part_for(declared(name)));
  for (const std::string& name : function.parameters) {
    const Variable& parameter = declared(name);
    if (!is_kernel) {
      routine_.parameters.push_back(part_for(parameter));
      continue;
    }
    constexpr Int64 max_parameter_bytes = 32764;
    Int64& end = linker.executable().parameter_bytes;
    routine_.parameters.push_back(
        {kernel_parameters_[&parameter] = round_up(end, parameter.alignment), parameter.size_bytes()});
    end = routine_.parameters.back().offset + parameter.size_bytes();
    if (end > max_parameter_bytes)
      refuse("the parameters of {} pass the limit of {} B", function.name, max_parameter_bytes);
  }
}

Routine Decoder::decode() && {
  routine_.first_block = block_ = new_block();
  // The debugger's labels start no block.
  std::set<std::string> named;
  for (const Instruction& instruction : function_.instructions) {
    if (instruction.text.starts_with("bra") && !instruction.operands.empty())
      named.insert(instruction.operands[0].name);
  }
  for (const Scope& scope : function_.scopes) {
    for (const auto& list : scope.branch_targets) {
      for (const Operand& target : list.second) named.insert(target.name);
    }
  }
  for (const Scope& scope : function_.scopes) {
    for (const auto& label : scope.labels) {
      if (named.contains(label.first) && !labelled_blocks_.contains(label.second))
        labelled_blocks_[label.second] = new_block();
    }
  }
  for (int index = 0; index <= std::ssize(function_.instructions); ++index) {
    if (labelled_blocks_.contains(index)) continue_in(labelled_blocks_[index]);
    if (index < std::ssize(function_.instructions)) decode_instruction(function_.instructions[index]);
  }
  block().end = is_kernel_ ? End::exit : End::leave;
  if (linker_.has_unsupported()) return std::move(routine_);

  std::vector<BasicBlock>& blocks = linker_.executable().blocks;
  // Otherwise lanes that fall through would not be seen to be at the label that follows.
  for (int index = routine_.first_block; index < std::ssize(blocks); ++index) {
    for (int* target : {&blocks[index].next, &blocks[index].taken}) {
      if (*target >= 0 && blocks[*target].end == End::jump && blocks[*target].ops.empty() &&
          blocks[*target].instruction_lines.empty())
        *target = blocks[*target].next;
    }
  }
  find_rejoins(blocks, routine_.first_block);
  for (const auto& entry : registers_) {
    if (!entry.second.set_before_read) linker_.executable().cleared.push_back(entry.second.place);
  }
  routine_.frame_states.resize(round_up(std::ssize(routine_.frame_states), 64), StackByte::written);
  return std::move(routine_);
}

void Decoder::decode_instruction(const Instruction& instruction) {
  instruction_ = &instruction;
  modifiers_ = split(instruction.text, ".");
  opcode_ = modifiers_.front();
  modifiers_.erase(modifiers_.begin());
  operands_taken_.assign(instruction.operands.size(), false);
  temporaries_taken_ = {};
  last_temporary_.reset();
  guarded_ = false;
  after_guard_ = -1;
  line_ = linker_.line_of(instruction);
  block().instruction_lines.push_back(line_);
  const auto place = [&] {
    const SourceLine& at = linker_.executable().lines[line_];
    return fmt::format("{}:{}", at.file, at.line);
  };
  try {
    if (instruction.guard) copy(fixed::guard, read(*instruction.guard, pred));
    guarded_ = instruction.guard.has_value();
    describer_of(opcode_)(*this);
    if (!modifiers_.empty() || std::ranges::count(operands_taken_, false) > 0) throw Unsupported();
    if (after_guard_ >= 0) continue_in(after_guard_);
  } catch (const Unsupported&) {
    linker_.note_unsupported(instruction.text.substr(0, 100), place());
  } catch (const InputError& error) {
    if (linker_.has_unsupported()) return;  // It may follow from one of those, and they are reported.
    refuse("{}: {}: {}", place(), instruction.text.substr(0, 100), error.what());
  }
}

bool Decoder::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

int Decoder::take_any(std::initializer_list<std::string_view> modifiers) {
  const auto* found = std::ranges::find_if(modifiers, [&](std::string_view modifier) { return take(modifier); });
  return found == modifiers.end() ? -1 : static_cast<int>(found - modifiers.begin());
}

int Decoder::take_one(std::initializer_list<std::string_view> modifiers) {
  const int index = take_any(modifiers);
  if (index < 0) throw Unsupported();
  return index;
}

void Decoder::take_all_starting(std::string_view prefix) {
  std::erase_if(modifiers_, [&](const std::string& modifier) { return modifier.starts_with(prefix); });
}

Type Decoder::take_type() {
  for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
    const std::optional<Type> type = type_named(*modifier);
    if (!type) continue;
    modifiers_.erase(modifier);
    return *type;
  }
  throw Unsupported();
}

Register Decoder::temporary(bool wide) {
  std::vector<Register>& pool = temporaries_[wide ? 1 : 0];
  std::size_t& taken = temporaries_taken_[wide ? 1 : 0];
  if (taken == pool.size()) pool.push_back(linker_.new_register(wide));
  return pool[taken++];
}

void Decoder::emit(Op op) {
  op.guarded = guarded_;
  if (op.run_fast == nullptr) op.run_fast = op.run;
  block().ops.push_back(op);
  const auto is_result = [&](const Register& temporary) { return temporary.slot == op.result; };
  const bool to_temporary =
      std::ranges::any_of(temporaries_[0], is_result) || std::ranges::any_of(temporaries_[1], is_result);
  last_temporary_ = to_temporary ? std::optional(op.result) : std::nullopt;
}

Register Decoder::apply(const Lanewise& function, std::span<const Register> sources) {
  if (function.run == nullptr || std::ssize(sources) != function.source_count) throw Unsupported();
  const Register result = temporary(function.result.bits == 64);
  Op op{.run = function.run,
        .run_fast = function.run_fast,
        .result = result.slot,
        .flow = function.flow,
        .result_bits = static_cast<std::uint8_t>(function.result.bits)};
  for (std::size_t i = 0; i < sources.size(); ++i) {
    // This keeps every handler within its registers, whatever the PTX says.
    if (sources[i].wide != (function.sources[i].bits == 64)) throw Unsupported();
    op.sources[i] = sources[i].slot;
    op.source_bits[i] = static_cast<std::uint8_t>(function.sources[i].bits);
  }
  emit(op);
  return result;
}

std::vector<Register> Decoder::sources_for(const Lanewise& function) {
  std::vector<Register> sources(function.source_count);
  for (int i = 0; i < function.source_count; ++i) sources[i] = read(i + 1, function.sources[i]);
  return sources;
}

int Decoder::new_block() {
  std::vector<BasicBlock>& blocks = linker_.executable().blocks;
  blocks.emplace_back();
  return static_cast<int>(blocks.size()) - 1;
}

void Decoder::continue_in(int next) {
  block().next = next;
  block_ = next;
  last_temporary_.reset();
}

void Decoder::end_with_branch(Register condition, int taken, int next) {
  block().end = End::branch;
  block().condition = condition.slot;
  block().taken = taken;
  block().line = line_;
  continue_in(next);
}

void Decoder::branch(const Operand& label, std::optional<Register> condition) {
  int target = -1;
  for (int scope = instruction_->scope; scope >= 0 && target < 0; scope = function_.scopes[scope].parent) {
    const std::map<std::string, int>& labels = function_.scopes[scope].labels;
    if (labels.contains(label.name)) target = labelled_blocks_.at(labels.at(label.name));
  }
  if (target < 0) refuse("there is no label {}", label.name);
  if (condition || guarded_) return end_with_branch(condition.value_or(fixed::guard), target, new_block());
  block().next = target;
  block_ = new_block();
}

const std::vector<Operand>& Decoder::branch_targets(const Operand& name) const {
  for (int scope = instruction_->scope; scope >= 0; scope = function_.scopes[scope].parent) {
    if (function_.scopes[scope].branch_targets.contains(name.name))
      return function_.scopes[scope].branch_targets.at(name.name);
  }
  refuse("there are no branch targets {}", name.name);
}

void Decoder::branch_on_guard(bool stands_for_a_guard) {
  if (!std::exchange(guarded_, false)) return;
  block().stands_for_a_guard = stands_for_a_guard;
  const int body = new_block();
  after_guard_ = new_block();
  end_with_branch(fixed::guard, body, after_guard_);
  block_ = body;
}

void Decoder::end_block(End end, Op action) {
  const int next = new_block();
  block().end = end;
  block().action = action;
  block().line = line_;
  if (end == End::call || end == End::barrier || end == End::collective) block().next = next;
  block_ = next;
  last_temporary_.reset();
}

}  // namespace bufscope::sim
