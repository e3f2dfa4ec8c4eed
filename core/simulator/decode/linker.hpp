// Joins a kernel and all that it calls into an Executable.
#pragma once

#include <tuple>

#include "core/simulator/executable.hpp"

namespace bufscope::sim {

/// Where a loaded module's functions and its global and constant variables are, by their Function or Variable.
using Placements = std::map<const void*, Address>;

/// Gives places to what the routines of one kernel share: registers, constants, shared variables and the routines
/// themselves. Only what the kernel uses gets one. Passing a limit throws InputError.
class Linker {
 public:
  Linker(const Module& module, const Placements& placements, std::string name);

  [[nodiscard]] const Module& module() const { return module_; }
  [[nodiscard]] Executable& executable() { return executable_; }

  [[nodiscard]] Register new_register(bool wide);
  [[nodiscard]] Register preset(Preset::Kind kind, std::uint64_t value, Type type);
  /// Of a variable in global, constant or shared memory.
  [[nodiscard]] Address address_of(const Variable& variable);
  /// Null for one without a body.
  [[nodiscard]] Address address_of(const Function& function);
  /// Of the shared memory that the driver reserves for cooperative groups.
  [[nodiscard]] Address scratch_address();
  /// Where each thread keeps what cudaGetLastError gives it.
  [[nodiscard]] Register last_error();
  /// The instruction's entry in Executable::lines.
  [[nodiscard]] int line_of(const Instruction& instruction);

  /// Decoding goes on after one, so that link() can refuse them all at once.
  void note_unsupported(const std::string& instruction, const std::string& place);
  [[nodiscard]] bool has_unsupported() const { return !unsupported_.empty(); }

  /// Decodes the kernel and all that it reaches.
  [[nodiscard]] Executable link(const Function& kernel) &&;

 private:
  [[nodiscard]] bool calls_through_a_pointer(const Function& function) const;
  void link_functions_named_in(const std::vector<Operand>& operands);
  void link_all_that_pointers_can_reach();

  const Module& module_;
  const Placements& placements_;
  std::string name_;
  Executable executable_;
  std::optional<Register> last_error_;
  std::vector<const Function*> functions_;
  std::vector<std::pair<std::string, std::string>> unsupported_;  ///< Each with its first place.
  std::map<const Variable*, Address> shared_addresses_;
  std::map<std::tuple<Preset::Kind, std::uint64_t, Type::Kind, int>, Register> presets_;
  std::map<std::pair<std::string, int>, int> lines_;
};

/// A number as an operand of that type holds it.
[[nodiscard]] std::uint64_t literal_bits(const Operand& number, Type type);

}  // namespace bufscope::sim
