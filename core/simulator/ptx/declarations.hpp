// What a kernel's symbol tells of its declaration.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/geometry/element_type.hpp"

namespace bufscope::sim {

struct Declaration {
  std::string name;                ///< With its namespaces, and with its template arguments if they are short.
  std::vector<std::string> types;  ///< Of its parameters. An `extern "C"` kernel tells none.
};

[[nodiscard]] Declaration declaration_of(const std::string& symbol);

struct NumbaArgument {
  std::string type;               ///< As C names it or an array's elements; empty for a record.
  std::optional<int> dimensions;  ///< Of an array.
};

struct NumbaKernel {
  std::string name;
  std::vector<NumbaArgument> arguments;  ///< Up to the first that is neither a number nor an array.
};

/// Nothing for a symbol that is not Numba's.
[[nodiscard]] std::optional<NumbaKernel> numba_kernel_of(std::string_view symbol);

/// Splits at the commas that lie in no brackets.
[[nodiscard]] std::vector<std::string> split_list(std::string_view text);

/// For C's numbers and CUDA's vectors, such as "unsigned long" or "const float4".
[[nodiscard]] std::optional<ElementType> element_type_named(std::string_view type);
/// The same for what a pointer points to.
[[nodiscard]] std::optional<ElementType> element_type_behind(std::string_view pointer);

}  // namespace bufscope::sim
