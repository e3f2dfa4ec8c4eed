// A PTX module on the simulated device.
#pragma once

#include "core/simulator/decode/linker.hpp"
#include "core/simulator/runtime/address_space.hpp"

namespace bufscope::sim {

using VariableAddresses = std::map<std::string, Address>;

/// It owns its variables, which keep their values from launch to launch, and gives each function one address for all
/// of its kernels. Variables start as their initialisers say, or as zeros.
class LoadedModule {
 public:
  /// `earlier` puts variables where they were in a recorded launch. Throws InputError, naming the line.
  LoadedModule(AddressSpace& memory, Ptx source, VariableAddresses earlier = {});
  LoadedModule(const LoadedModule&) = delete;
  LoadedModule& operator=(const LoadedModule&) = delete;

  [[nodiscard]] const Ptx& source() const { return *source_; }
  [[nodiscard]] bool has_kernel(const std::string& entry) const;
  /// Decoded when it is first asked for. Throws InputError, naming the instruction and its source line, for anything
  /// that the simulator cannot run.
  [[nodiscard]] std::shared_ptr<const Executable> kernel(const std::string& entry);
  /// Those in global and constant memory, by symbol.
  [[nodiscard]] const std::map<std::string, std::shared_ptr<Allocation>>& variables() const { return variables_; }
  [[nodiscard]] VariableAddresses variable_addresses() const;
  /// The kernel that has this address in the module's code. Throws InputError if none has.
  [[nodiscard]] const std::string& entry_at(Address address) const;

  /// The heap becomes a variable here, or when the first kernel that calls `malloc` is decoded.
  Address heap();
  Int64 heap_limit_bytes = usual_heap_limit_bytes;

 private:
  const std::shared_ptr<Allocation>& add_variable(const std::string& symbol, Int64 size_bytes);

  void initialise(const Variable& variable, Allocation& allocation) const;
  [[nodiscard]] std::uint64_t bits_of(const Operand& initialiser, Type type) const;

  AddressSpace& memory_;
  VariableAddresses earlier_;
  std::shared_ptr<const Ptx> source_;
  Module parsed_;
  Placements placements_;
  std::map<std::string, std::shared_ptr<Allocation>> variables_;
  std::map<std::string, std::shared_ptr<const Executable>> kernels_;
};

}  // namespace bufscope::sim
