// The user's kernel files during one run.
#pragma once

#include "core/device/program_cache.hpp"
#include "core/lab/runner/values.hpp"

namespace bufscope {

/// Reads and compiles the step's source. Errors name the file as the step does.
[[nodiscard]] const OwnProgram& compile_step(const LaunchStep& step, const Inputs& inputs, ProgramCache& programs,
                                             const std::vector<std::string>& other_kernels = {});

/// The launches of one CUDA file with the same options share its variables, which start afresh with each of these.
class KernelFiles {
 public:
  KernelFiles(const Experiment& experiment, const Inputs& inputs, ProgramCache& programs)
      : experiment_(experiment), inputs_(inputs), programs_(programs) {}

  /// Valid until the next call.
  struct Loaded {
    const OwnProgram& compiled;
    const Program& program;
    std::string entry;
    const std::vector<FileVariable>& variables;
  };
  [[nodiscard]] Loaded load(const LaunchStep& step);

 private:
  struct SharedFile {
    std::unique_ptr<Program> program;
    CompiledKernel first;
  };

  [[nodiscard]] std::string key_of(const LaunchStep& step) const;

  const Experiment& experiment_;
  const Inputs& inputs_;
  ProgramCache& programs_;
  std::map<std::string, SharedFile> files_;
};

/// The variable that one of a launch's `set` names. Throws InputError, listing the variables.
[[nodiscard]] const FileVariable& variable_named(const std::vector<FileVariable>& variables, const std::string& name);

/// Writes the value to the variable's memory, and returns which bytes it gave. Throws InputError.
ByteMask assign(const OwnArgument& value, const FileVariable& variable, const DeviceMemory* memory,
                const BuffersByName& buffers, const Inputs& inputs);

}  // namespace bufscope
