// Turns one function's instructions into basic blocks of handlers.
#pragma once

#include <initializer_list>
#include <span>
#include <utility>

#include "core/simulator/decode/linker.hpp"

namespace bufscope::sim {

inline constexpr Type b16{Type::Kind::untyped, 16};
inline constexpr Type b32{Type::Kind::untyped, 32};
inline constexpr Type b64{Type::Kind::untyped, 64};
inline constexpr Type f32{Type::Kind::floating, 32};
inline constexpr Type f64{Type::Kind::floating, 64};
inline constexpr Type pred{Type::Kind::predicate, 1};

/// A handler that computes each lane's result from that lane's sources. Without `run`, the types do not allow it.
struct Lanewise {
  Handler run = nullptr;
  Type result;
  std::array<Type, 4> sources{};
  int source_count = 0;
  Flow flow = Flow::whole;
  Handler run_fast = nullptr;

  [[nodiscard]] Lanewise with(Flow other) const {
    Lanewise changed = *this;
    changed.flow = other;
    return changed;
  }
};

/// Thrown for an instruction, or a form of one, that the simulator does not have.
struct Unsupported {};

/// Turns one function into basic blocks. The files of instructions/ describe each instruction through it, as a few
/// ops on temporary registers. An instruction with a modifier or an operand that they did not take is refused.
class Decoder {
 public:
  Decoder(Linker& linker, const Function& function, bool is_kernel);
  [[nodiscard]] Routine decode() &&;

  [[nodiscard]] Linker& linker() { return linker_; }
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] bool in_kernel() const { return is_kernel_; }

  [[nodiscard]] const std::string& opcode() const { return opcode_; }
  /// Those that are left, in their order.
  [[nodiscard]] const std::vector<std::string>& modifiers() const { return modifiers_; }
  bool take(std::string_view modifier);
  /// The place of the one that the instruction has, or -1.
  int take_any(std::initializer_list<std::string_view> modifiers);
  /// The same, where it must have one.
  int take_one(std::initializer_list<std::string_view> modifiers);
  void take_all_starting(std::string_view prefix);
  /// The first type that is left.
  Type take_type();

  [[nodiscard]] int operand_count() const { return static_cast<int>(instruction_->operands.size()); }
  [[nodiscard]] const Operand& operand(int index);
  /// The elements of a vector, or else the operand alone.
  [[nodiscard]] std::span<const Operand> elements(int index);
  [[nodiscard]] bool is_predicate(const Operand& source) const;
  [[nodiscard]] Register read(const Operand& source, Type type);
  [[nodiscard]] Register read(int index, Type type) { return read(operand(index), type); }
  /// A temporary that the last op made is no longer valid afterwards.
  void assign(const Operand& destination, Type type, Register value);
  void assign(int index, Type type, Register value) { assign(operand(index), type, value); }
  void copy(Register to, Register from);
  /// Whether the function names this destination nowhere else.
  [[nodiscard]] bool is_never_read(const Operand& destination);

  struct Place {
    Register base;
    Address offset = 0;
    std::optional<Int64> kernel_parameter;  ///< The offset among them, if it names one.
  };
  [[nodiscard]] Place place(int index);
  [[nodiscard]] FramePart frame_part(const Operand& parameter);
  [[nodiscard]] Register frame() const { return routine_.frame; }

  [[nodiscard]] Register constant(std::uint64_t bits, Type type = b32) {
    return linker_.preset(Preset::Kind::constant, bits, type.bits == 64 ? b64 : b32);
  }
  [[nodiscard]] Register temporary(bool wide);
  void emit(Op op);
  /// Emits it, with a new temporary for its result.
  Register apply(const Lanewise& function, std::span<const Register> sources);
  Register apply(const Lanewise& function, std::initializer_list<Register> sources) {
    return apply(function, std::span(sources.begin(), sources.size()));
  }
  /// Operands 1 and up, as many as it takes.
  [[nodiscard]] std::vector<Register> sources_for(const Lanewise& function);
  /// The whole of a plain instruction.
  void compute(const Lanewise& function) { assign(0, function.result, apply(function, sources_for(function))); }
  [[nodiscard]] Op& last_op() { return block().ops.back(); }

  /// To a label, in the lanes where `condition` and the instruction's guard hold.
  void branch(const Operand& label, std::optional<Register> condition = {});
  [[nodiscard]] const std::vector<Operand>& branch_targets(const Operand& name) const;
  /// For an instruction that ends a block. It must come before any op, and makes the guard a branch around them.
  void branch_on_guard(bool stands_for_a_guard = false);
  /// Whether what is emitted from now on runs under the instruction's guard. Returns whether it did so far.
  bool set_guarded(bool guarded) { return std::exchange(guarded_, guarded); }
  /// What is emitted afterwards runs when the lanes go on.
  void end_block(BasicBlock::End end, Op action = {});

 private:
  struct Use {
    Register place;
    int first_block = 0;
    bool set_before_read = false;
  };

  void decode_instruction(const Instruction& instruction);
  [[nodiscard]] BasicBlock& block() { return linker_.executable().blocks[block_]; }
  [[nodiscard]] int new_block();

  void continue_in(int next);
  void end_with_branch(Register condition, int taken, int next);
  [[nodiscard]] const Variable* find_variable(std::string_view name) const;
  [[nodiscard]] Register use(const Variable& variable, const std::string& name, bool written);
  [[nodiscard]] FramePart part_for(const Variable& variable);
  [[nodiscard]] Place place_of(const Operand& base);
  [[nodiscard]] Register resized(Register value, Type type, bool wide);

  Linker& linker_;
  const Function& function_;
  bool is_kernel_;
  Routine routine_;
  std::map<std::pair<const Variable*, std::string>, Use> registers_;
  std::map<const Variable*, FramePart> frame_parts_;
  std::map<const Variable*, Int64> kernel_parameters_;
  std::map<int, int> labelled_blocks_;
  std::map<std::string, int> mentions_;  ///< Of each name, once they are needed.
  std::array<std::vector<Register>, 2> temporaries_;
  int block_ = 0;

  // Of the instruction at hand.
  const Instruction* instruction_ = nullptr;
  std::string opcode_;
  std::vector<std::string> modifiers_;
  std::vector<bool> operands_taken_;
  std::array<std::size_t, 2> temporaries_taken_{};
  std::optional<Slot> last_temporary_;  ///< What the last op wrote, while that may still be redirected.
  bool guarded_ = false;
  int after_guard_ = -1;
  int line_ = 0;
};

/// Nothing for a name that is none.
[[nodiscard]] std::optional<Register> special_register(Decoder& decoder, const std::string& name);

}  // namespace bufscope::sim
