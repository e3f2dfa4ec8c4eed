#include "core/device/signature.hpp"

#include "core/support/text.hpp"

namespace bufscope {

std::string describe(const Signature& signature) {
  std::vector<std::string> parameters;
  for (const Parameter& parameter : signature.parameters)
    parameters.emplace_back(trimmed(parameter.type + " " + parameter.name));
  return signature.name + "(" + join(parameters) + ")";
}

}  // namespace bufscope
