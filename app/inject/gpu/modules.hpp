// A checked program's modules, kernels and variables.
#pragma once

#include <list>

#include "app/inject/gpu/memories.hpp"
#include "core/simulator/ptx/declarations.hpp"
#include "core/simulator/runtime/loaded_module.hpp"

namespace bufscope::gpu {

class Module;

/// Loads it, and notes the source files that it names.
[[nodiscard]] std::unique_ptr<sim::LoadedModule> load_ptx(Call& call, const std::string& ptx);

/// Its address is the handle that the program gets.
struct Function {
  Module& module;
  std::string entry;
  sim::Declaration declaration;
  std::optional<Int64> max_dynamic_shared_bytes;  ///< If the program has set it.

  /// Throws InputError for one that the simulator cannot run.
  [[nodiscard]] std::shared_ptr<const sim::Executable> code(Call& call) const;
  [[nodiscard]] Int64 dynamic_shared_limit(Call& call) const;
  /// By its number in cudaFuncAttribute and CUfunction_attribute.
  [[nodiscard]] int attribute(Call& call, int number) const;
  void set_attribute(Call& call, int number, int value);
};

/// Its PTX is read when it is first needed.
class Module {
 public:
  explicit Module(std::function<std::string()> ptx) : ptx_(std::move(ptx)) {}

  [[nodiscard]] sim::LoadedModule& loaded(Call& call);
  [[nodiscard]] Function& function(const std::string& entry);
  /// Lets the host reach those in `managed_variables`.
  void manage_variables(Call& call);
  /// Throws Refusal if it has none of that name.
  [[nodiscard]] const std::shared_ptr<sim::Allocation>& variable(Call& call, const std::string& symbol);
  void unload() { loaded_.reset(); }

  std::vector<std::pair<void**, std::string>> managed_variables;  ///< Where the host keeps each one's address.

 private:
  std::function<std::string()> ptx_;
  std::unique_ptr<sim::LoadedModule> loaded_;
  std::map<std::string, Function> functions_;
};

class Modules {
 public:
  [[nodiscard]] Module& add(std::function<std::string()> ptx) { return all_.emplace_back(std::move(ptx)); }
  /// Throws Refusal for a handle that is none.
  [[nodiscard]] Module& module(const void* handle);
  /// From then on it is found by its own address, and by `host` if that is not null.
  Function& publish(Function& function, const void* host = nullptr);
  [[nodiscard]] Function& function(const void* handle) const;
  void add_symbol(const void* host, Module& module, const std::string& name) { symbols_[host] = {&module, name}; }
  [[nodiscard]] Memory& symbol(Call& call, const void* host) const;
  /// Their variables start afresh.
  void unload_all();

 private:
  std::list<Module> all_;
  std::unordered_map<const void*, Function*> functions_;
  std::unordered_map<const void*, std::pair<Module*, std::string>> symbols_;
};

}  // namespace bufscope::gpu
