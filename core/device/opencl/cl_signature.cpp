#include "core/device/opencl/cl_signature.hpp"

#include <algorithm>
#include <map>

#include "core/device/opencl/cl_calls.hpp"
#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

template <class T>
T argument_figure(cl_kernel kernel, cl_uint index, cl_kernel_arg_info query) {
  T value = 0;
  check_cl(clGetKernelArgInfo(kernel, index, query, sizeof value, &value, nullptr), "clGetKernelArgInfo");
  return value;
}

Parameter read_parameter(cl_kernel kernel, cl_uint index) {
  Parameter parameter{as_in_the_source(cl_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME)),
                      cl_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME)};
  const auto space = argument_figure<cl_kernel_arg_address_qualifier>(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  const auto access = argument_figure<cl_kernel_arg_access_qualifier>(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
  if (parameter.type == "sampler_t") {
    parameter.kind = Parameter::Kind::sampler;
  } else if (access != CL_KERNEL_ARG_ACCESS_NONE) {
    parameter.kind = Parameter::Kind::image;
    parameter.is_writable = access != CL_KERNEL_ARG_ACCESS_READ_ONLY;
  } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    const bool is_const = (argument_figure<cl_kernel_arg_type_qualifier>(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER) &
                           CL_KERNEL_ARG_TYPE_CONST) != 0;
    point_into(space == CL_KERNEL_ARG_ADDRESS_LOCAL      ? "local"
               : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant"
                                                         : "global",
               is_const, parameter);
    parameter.size_bytes = sizeof(cl_mem);
  } else if (const auto known = opencl_scalars.find(parameter.type); known != opencl_scalars.end()) {
    parameter.kind = Parameter::Kind::number;
    parameter.scalar = known->second;
    parameter.size_bytes = size_bytes(known->second);
  }
  return parameter;
}

/// The driver reports a typedef, a struct or a vector only by its name, so the compiler is asked what it is.
void resolve_types(std::vector<Parameter>& parameters, const ProbeRunner& run_probe) {
  std::vector<Parameter*> open;
  std::string body;
  for (Parameter& parameter : parameters) {
    if (parameter.kind != Parameter::Kind::unknown) continue;
    body += fmt::format("out[{1}] = sizeof({0}); out[{1} + 1] = BUFSCOPE_SCALAR(*(private {0}*)0);\n", parameter.type,
                        2 * open.size());
    open.push_back(&parameter);
  }
  if (open.empty()) return;
  // A device without half or double cannot even name them, so a macro guards each.
  std::string probe = "#define BUFSCOPE_half(code)\n#define BUFSCOPE_double(code)\n";
  std::string cases;
  for (const auto& [type, scalar] : opencl_scalars) {
    const int code = static_cast<int>(scalar);
    if (scalar != Scalar::f16 && scalar != Scalar::f64) {
      cases += fmt::format("{}: {}, ", type, code);
      continue;
    }
    probe += fmt::format(
        "#ifdef cl_khr_fp{0}\n#pragma OPENCL EXTENSION cl_khr_fp{0} : enable\n#undef BUFSCOPE_{1}\n#define "
        "BUFSCOPE_{1}(code) {1}: code,\n#endif\n",
        8 * size_bytes(scalar), type);
    cases += fmt::format("BUFSCOPE_{}({}) ", type, code);
  }
  probe += fmt::format(
      "#define BUFSCOPE_SCALAR(value) _Generic(value, {}default: -1)\nkernel void bufscope_probe(global long* out) "
      "{{\n{}}}\n",
      cases, body);
  const std::vector<Int64> answers = run_probe(probe, 2 * open.size());
  for (std::size_t i = 0; i < open.size(); ++i) {
    const Int64 code = answers[2 * i + 1];
    open[i]->size_bytes = answers[2 * i];
    open[i]->kind = code < 0 ? Parameter::Kind::aggregate : Parameter::Kind::number;
    if (code >= 0) open[i]->scalar = all_scalars.at(code);
  }
}

}  // namespace

std::string entry_in(cl_program program, const std::string& kernel_name) {
  std::vector<std::string> names;
  for (const std::string& entry : split(cl_text(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), ";")) {
    if (names.emplace_back(as_in_the_source(entry)) == kernel_name) return entry;
  }
  check_kernel_name(names, kernel_name);
  return kernel_name;
}

Signature read_cl_signature(cl_program program, const std::string& entry, const ProbeRunner& run_probe) {
  const auto kernel = Handle<cl_kernel>::adopt(create_cl("clCreateKernel", clCreateKernel, program, entry.c_str()));
  cl_uint count = 0;
  check_cl(clGetKernelInfo(kernel.get(), CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr), "clGetKernelInfo");
  Signature signature{as_in_the_source(entry)};
  std::array<std::size_t, 3> required{};
  check_cl(clGetKernelWorkGroupInfo(kernel.get(), nullptr, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                                    required.data(), nullptr),
           "clGetKernelWorkGroupInfo");
  if (required[0] > 0) std::ranges::copy(required, signature.required_block.emplace().begin());
  for (cl_uint index = 0; index < count; ++index) signature.parameters.push_back(read_parameter(kernel.get(), index));
  resolve_types(signature.parameters, run_probe);
  return signature;
}

}  // namespace bufscope
