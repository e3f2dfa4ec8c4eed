#include "core/device/signature.hpp"

#include <algorithm>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {

void point_into(std::string_view space, bool is_const, Parameter& parameter) {
  parameter.kind = space == "local" ? Parameter::Kind::local_pointer : Parameter::Kind::pointer;
  parameter.type = fmt::format("{} {}{}", space, space == "global" && is_const ? "const " : "", parameter.type);
}

void check_kernel_name(const std::vector<std::string>& kernels, const std::string& wanted) {
  if (std::ranges::count(kernels, wanted) == 0)
    refuse("it has no kernel \"{}\". It has {}", wanted, kernels.empty() ? "none" : join(kernels));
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
