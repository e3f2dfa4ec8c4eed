// What a script's arrays say of the memory under them: their shapes, strides and types.
#pragma once

#include "app/inject/gpu/running.hpp"

namespace bufscope::gpu {

/// As NumPy describes one.
struct ScriptArray {
  Address address = 0;
  std::optional<ElementType> type;  ///< Nothing for a record.
  Int64 item_bytes = 0;
  std::vector<Int64> shape;
  std::vector<Int64> strides;  ///< In bytes.
};

/// An array that spans its allocation states that one's layout. Returns what it is of the allocation, if it is in one.
std::optional<Given> describe_array(Call& call, const ScriptArray& array);

struct ScriptParameter {
  std::string name;  ///< Such as "#2.shape[0]", for a part of the function's parameter number 2.
  std::string type;
};

struct ScriptArguments {
  std::vector<ScriptParameter> parameters;  ///< One for each of the kernel's; none if it is not Numba's.
  std::vector<Given> given;
};

/// Numba passes an array as five words, its shape and its strides. Its symbols tell the types.
[[nodiscard]] ScriptArguments read_numba_arguments(Call& call, const sim::Job& job);

}  // namespace bufscope::gpu
