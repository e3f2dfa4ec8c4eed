#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/geometry/element_type.hpp"

namespace bufscope {

struct Parameter {
  enum class Kind {
    pointer,
    local_pointer,
    number,
    aggregate,  ///< A struct or a vector, passed by value.
    image,      ///< Or a sampler, a texture or a surface.
    unknown,    ///< PTX gives only a size.
  };

  std::string name;
  std::string type;  ///< As the source spells it.
  Kind kind = Kind::unknown;
  std::optional<Scalar> scalar;  ///< Of a number.
  Int64 size_bytes = 0;
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;
};

/// Each as "int width".
[[nodiscard]] std::vector<std::string> describe_parameters(const Signature& signature);
/// "scale(global float* dst, int width)"
[[nodiscard]] std::string describe(const Signature& signature);

}  // namespace bufscope
