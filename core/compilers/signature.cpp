#include "core/compilers/signature.hpp"

#include <algorithm>

#include "core/simulator/ptx/syntax.hpp"
#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

/// A vector of three takes the room of four. Integers may stand for any type.
std::vector<bool> padding_of_opencl_type(const std::string& pointer) {
  for (const auto& [name, scalar] : opencl_scalars) {
    for (const int count : {1, 2, 3, 4, 8, 16}) {
      const Int64 size = count * size_bytes(scalar);
      if ((count == 1 && is_integer(scalar)) || pointer != (count == 1 ? name : name + std::to_string(count)) + '*')
        continue;
      std::vector<bool> padding(size, false);
      padding.resize(count == 3 ? size / 3 * 4 : size, true);
      return padding;
    }
  }
  return {};
}

}  // namespace

void point_into(std::string_view space, bool is_const, Parameter& parameter) {
  parameter.pointee_padding = padding_of_opencl_type(parameter.type);
  parameter.kind = space == "local" ? Parameter::Kind::local_pointer : Parameter::Kind::pointer;
  parameter.type = fmt::format("{} {}{}", space, space == "global" && is_const ? "const " : "", parameter.type);
}

void check_kernel_name(const std::vector<std::string>& kernels, const std::string& wanted) {
  if (std::ranges::count(kernels, wanted) == 0)
    refuse("it has no kernel \"{}\". It has {}", wanted, kernels.empty() ? "none" : join(kernels));
}

std::vector<std::string> kernel_names_in(const sim::Module& module) {
  std::vector<std::string> names;
  for (const auto& [name, function] : module.functions) {
    if (function.is_entry && function.has_body) names.push_back(name);
  }
  return names;
}

Signature signature_in_ptx(const sim::Function& entry) {
  Signature signature{.name = entry.name, .required_block = entry.required_block};
  for (const std::string& name : entry.parameters) {
    const sim::Variable& variable = entry.scopes[0].variables.at(name);
    Parameter& parameter = signature.parameters.emplace_back(Parameter{.size_bytes = variable.size_bytes()});
    if (!variable.type) {
      parameter.kind = Parameter::Kind::image;
      continue;
    }
    const sim::Type type = *variable.type;
    const bool is_real = type.kind == sim::Type::Kind::floating;
    parameter.type = fmt::format(".{}{}", is_real ? 'f' : 'b', type.bits);
    if (variable.count != 1) {
      parameter.kind = Parameter::Kind::aggregate;
      parameter.type += fmt::format("[{}]", variable.count);
    } else if (is_real) {
      parameter.kind = Parameter::Kind::number;
      parameter.scalar = type.bits == 32 ? Scalar::f32 : Scalar::f64;
    }
  }
  return signature;
}

std::string describe(const Parameter& parameter) { return std::string(trimmed(parameter.type + " " + parameter.name)); }

std::vector<std::string> describe_parameters(const Signature& signature) {
  std::vector<std::string> parameters;
  for (const Parameter& parameter : signature.parameters) parameters.push_back(describe(parameter));
  return parameters;
}

std::string describe(const Signature& signature) {
  return signature.name + "(" + join(describe_parameters(signature)) + ")";
}

}  // namespace bufscope
