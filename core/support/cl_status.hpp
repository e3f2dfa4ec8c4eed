// The names of OpenCL's status codes.
#pragma once

#include <string>

namespace bufscope {

/// "CL_INVALID_VALUE"
[[nodiscard]] std::string cl_status_name(int status);

}  // namespace bufscope
