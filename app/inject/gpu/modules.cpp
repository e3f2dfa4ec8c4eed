#include "app/inject/gpu/modules.hpp"

#include "app/inject/gpu/gpu.hpp"
#include "app/inject/gpu/operations.hpp"
#include "app/inject/gpu/properties.hpp"
#include "core/programs/nvcc_flags.hpp"
#include "core/simulator/ptx/files.hpp"

namespace bufscope::gpu {
namespace {

enum FunctionAttribute {
  max_threads = 0,
  static_shared = 1,
  local = 3,
  registers = 4,
  ptx_version = 5,
  binary_version = 6,
  dynamic_shared = 8,
  carveout = 9
};

}  // namespace

std::shared_ptr<const sim::Executable> Function::code(Call& call) const {
  constexpr int heap_limit = 2;
  sim::LoadedModule& loaded = module.loaded(call);
  loaded.heap_limit_bytes =
      static_cast<Int64>(std::min<std::size_t>(limit(call, heap_limit), sim::max_heap_limit_bytes));
  return loaded.kernel(entry);
}

Int64 Function::dynamic_shared_limit(Call& call) const {
  return max_dynamic_shared_bytes.value_or(usual_shared_bytes - code(call)->shared_bytes);
}

int Function::attribute(Call& call, int number) const {
  // Libraries ask for these of kernels that they never launch.
  if (number == ptx_version || number == binary_version) return capability;
  switch (number) {
    case max_threads: return static_cast<int>(code(call)->max_block_threads);
    case static_shared: return static_cast<int>(code(call)->shared_bytes);
    case local:
      return static_cast<int>(std::ranges::count(code(call)->routines[0].frame_states, sim::StackByte::unwritten));
    case registers: return 32;  // PTX does not tell. With this many, they never limit the occupancy.
    case dynamic_shared: return static_cast<int>(dynamic_shared_limit(call));
    case carveout: return -1;
    default: return 0;
  }
}

void Function::set_attribute(Call& call, int number, int value) {
  if (number == carveout) return;  // It only tunes the cache.
  if (number != dynamic_shared) lack(fmt::format("the simulator does not have the kernel attribute {}", number));
  if (const Int64 room = sim::max_shared_bytes - code(call)->shared_bytes; value < 0 || value > room)
    refuse_call(CudaStatus::invalid_value, "{} has room for {} B of dynamic shared memory, not {} B", declaration.name,
                room, value);
  max_dynamic_shared_bytes = value;
}

sim::LoadedModule& Module::loaded(Call& call) {
  if (loaded_) return *loaded_;
  const std::string ptx = ptx_();
  if (ptx.empty())
    lack_for_nvidias_code(
        fmt::format("the program's kernels have no PTX as plain text, and the simulator reads no machine code. {}",
                    how_to_build()));
  return *(loaded_ = load_ptx(call, ptx));
}

std::unique_ptr<sim::LoadedModule> load_ptx(Call& call, const std::string& ptx) {
  layer::Log& log = call.gpu.recorder.log;
  bool has_lines = false;
  const std::string text = sim::with_plain_file_names(ptx, [&](const Path& path) {
    has_lines = true;
    if (sim::is_library_file(path.string())) return true;
    log.write(logged::Source{log.text(std::filesystem::absolute(path).string())});
    return false;
  });
  if (!has_lines) call.gpu.recorder.remark("Some kernels have no source lines. Build them with -lineinfo.");
  return std::make_unique<sim::LoadedModule>(call.gpu.memories.space, sim::Ptx{"kernels.ptx", text});
}

void Module::manage_variables(Call& call) {
  for (const auto& [host, symbol] : managed_variables)
    *host = pointer_to(call.gpu.memories.manage_variable(call, variable(call, symbol)));
}

Function& Module::function(const std::string& entry) {
  return functions_.try_emplace(entry, Function{*this, entry}).first->second;
}

const std::shared_ptr<sim::Allocation>& Module::variable(Call& call, const std::string& symbol) {
  const auto& variables = loaded(call).variables();
  if (!variables.contains(symbol)) refuse_call(CudaStatus::not_found, "the module has no variable {}", symbol);
  return variables.at(symbol);
}

Module& Modules::module(const void* handle) {
  const auto found =
      std::ranges::find(all_.rbegin(), all_.rend(), handle, [](const Module& one) -> const void* { return &one; });
  if (found == all_.rend()) refuse_call(CudaStatus::invalid_handle, "it was given no module that was ever loaded");
  return *found;
}

Function& Modules::publish(Function& function, const void* host) {
  if (host != nullptr) functions_[host] = &function;
  return *(functions_[&function] = &function);
}

Function& Modules::function(const void* handle) const {
  const auto found = functions_.find(handle);
  if (found == functions_.end()) refuse_call(CudaStatus::invalid_function, "it was given a function that is no kernel");
  Function& function = *found->second;
  if (function.declaration.name.empty()) function.declaration = sim::declaration_of(function.entry);
  return function;
}

Memory& Modules::symbol(Call& call, const void* host) const {
  const auto found = symbols_.find(host);
  if (found != symbols_.end())
    return call.gpu.memories.adopt_variable(call, found->second.first->variable(call, found->second.second));
  Memory* managed = call.gpu.memories.find(address_of(host)).memory;
  if (managed == nullptr || managed->kind != MemoryKind::variable || !managed->host_reaches())
    refuse_call(
        CudaStatus::invalid_symbol,
        "it was given no __device__ or __constant__ variable. Pass the variable itself, not its name or its address");
  return *managed;
}

void Modules::unload_all() {
  for (Module& module : all_) {
    if (module.managed_variables.empty()) module.unload();
  }
}

}  // namespace bufscope::gpu
