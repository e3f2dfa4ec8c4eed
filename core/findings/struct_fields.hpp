// The structs in which libraries pass a pitched buffer by value: PtrStepSz, GlobPtrSz, cudaPitchedPtr and their kin.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/recording/recording.hpp"

namespace bufscope {

struct StructField {
  std::string_view name;
  std::string value;  ///< A number, or for the pointer its buffer's name.
};

/// Empty for an argument that is no such struct.
[[nodiscard]] std::vector<StructField> fields_of(const Recording& recording, const LaunchArgument& argument);

/// "float*" for "PtrStepSz<float>". Any other type stays as it is.
[[nodiscard]] std::string as_a_pointer(std::string_view type);

}  // namespace bufscope
