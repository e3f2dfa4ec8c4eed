// A whole OpenCL program as PTX, for the simulator's OpenCL driver.
#pragma once

#include <map>

#include "core/compilers/signature.hpp"
#include "core/support/file.hpp"

namespace bufscope::sim {

/// One source, as clBuildProgram or clCompileProgram got it.
struct OpenclUnit {
  std::string name;  ///< What messages and lines call its file.
  std::string text;
  std::string options;
  Path folder;                                 ///< The working folder.
  std::map<std::string, std::string> headers;  ///< By the names that it includes them under.
  int first_line = 1;
};

/// What clGetKernelArgInfo says of a parameter.
struct ParameterWords {
  std::string type;
  std::string plain_type;  ///< With typedefs resolved.
  std::string space;       ///< "global", "constant", "local" or "private"
  std::string qualifiers;
};

struct OpenclKernel {
  Signature signature;
  std::vector<ParameterWords> words;
};

struct OpenclProgram {
  std::string ptx;
  std::string log;
  std::map<std::string, OpenclKernel> kernels;
};

/// Without `links` it only has the log. Throws InputError with the compiler's log.
[[nodiscard]] OpenclProgram build_opencl_program(const std::vector<OpenclUnit>& units, bool links);

/// `ir` is LLVM's form of the source, whose metadata describe the kernels' parameters.
[[nodiscard]] OpenclKernel kernel_in_ir(const std::string& ir, const Function& entry);

}  // namespace bufscope::sim
