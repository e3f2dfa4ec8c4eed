// NVRTC, loaded at run time. It needs no driver and no GPU.
#pragma once

#include <memory>

#include "core/compilers/source.hpp"
#include "core/compilers/toolkit.hpp"

namespace bufscope::cuda {

enum class Code { ptx, cubin };

/// What to compile for.
struct Target {
  int capability = 80;  ///< As in 75 for 7.5.
  Code code = Code::ptx;

  [[nodiscard]] std::string option() const;
};

struct Compiled {
  std::string image;  ///< PTX or a CUBIN.
  std::string log;
  std::vector<std::string> lowered_names;  ///< Of the kernels that were asked for.
};

class Nvrtc {
 public:
  /// The one whose code a driver for CUDA `newest_major` runs. Throws DeviceError with the reason if there is none.
  [[nodiscard]] static const Nvrtc& find(int newest_major = any_major);

  [[nodiscard]] const Toolkit& toolkit() const { return toolkit_; }
  /// "13.0"
  [[nodiscard]] std::string version() const;
  /// The compute capabilities that it can compile for, ascending.
  [[nodiscard]] std::vector<int> capabilities() const;
  /// Each of `kernels` is an expression for a kernel's address, which instantiates it if it is a template.
  /// Throws InputError with the compiler's log when the source does not compile.
  [[nodiscard]] Compiled compile(const ProgramSource& source, Target target,
                                 const std::vector<std::string>& more_options = {},
                                 const std::vector<std::string>& kernels = {}) const;

 private:
  struct Api;
  explicit Nvrtc(Toolkit toolkit);

  Toolkit toolkit_;
  std::shared_ptr<const Api> api_;
};

}  // namespace bufscope::cuda
