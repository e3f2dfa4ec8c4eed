// A kernel's PTX, tidied for the window.
#pragma once

#include <string>
#include <string_view>

namespace bufscope {

/// One kernel of a PTX file, for reading: without register declarations and debug labels, and with a comment
/// wherever the source line changes.
[[nodiscard]] std::string ptx_listing(std::string_view ptx, std::string_view entry);

}  // namespace bufscope
