// Programs and kernels.
#pragma once

#include "app/inject/opencl_driver/buffers.hpp"
#include "core/compilers/opencl_program.hpp"
#include "core/simulator/runtime/loaded_module.hpp"

namespace bufscope::cl {

struct Program : Object {
  using Handle = cl_program;
  static constexpr cl_int invalid = CL_INVALID_PROGRAM;
  static constexpr const char* noun = "program";

  std::string name;    ///< Of its source, where that is in no file.
  std::string source;  ///< Empty for one from a binary or a link.
  std::vector<sim::OpenclUnit> units;
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  std::map<std::string, sim::OpenclKernel> kernels;
  std::shared_ptr<sim::LoadedModule> module;
};

struct Argument {
  bool is_set = false;
  Bytes value;
  Buffer* buffer = nullptr;
  Sampler* sampler = nullptr;
  size_t local_bytes = 0;
};

struct Kernel : Object {
  using Handle = cl_kernel;
  static constexpr cl_int invalid = CL_INVALID_KERNEL;
  static constexpr const char* noun = "kernel";

  Program* program = nullptr;
  const sim::OpenclKernel* declared = nullptr;
  std::vector<Argument> arguments;

  [[nodiscard]] const Signature& signature() const { return declared->signature; }
  /// Throws InputError for one that the simulator cannot run.
  [[nodiscard]] std::shared_ptr<const sim::Executable> code() const {
    return program->module->kernel(signature().name);
  }
  [[nodiscard]] size_t local_bytes() const;
};

}  // namespace bufscope::cl
