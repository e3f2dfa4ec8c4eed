#include "core/device/signature.hpp"

#include "core/support/text.hpp"

namespace bufscope {

std::vector<std::string> describe_parameters(const Signature& signature) {
  std::vector<std::string> parameters;
  for (const Parameter& parameter : signature.parameters)
    parameters.emplace_back(trimmed(parameter.type + " " + parameter.name));
  return parameters;
}

std::string describe(const Signature& signature) {
  return signature.name + "(" + join(describe_parameters(signature)) + ")";
}

}  // namespace bufscope
