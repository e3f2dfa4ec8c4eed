// Asking an OpenCL driver for text.
#pragma once

#include <string>

namespace bufscope {

/// The text that a `clGet…Info` function gives for `args`; empty if it fails.
template <class Function, class... Args>
[[nodiscard]] std::string cl_text(Function function, Args... args) {
  std::size_t size = 0;
  if (function(args..., 0, nullptr, &size) != 0) return {};
  std::string text(size + 1, '\0');
  function(args..., size, text.data(), nullptr);
  text.resize(text.find('\0'));
  return text;
}

/// PoCL renames a parameter that is called as a built-in function is, such as step.
[[nodiscard]] inline std::string as_in_the_source(const std::string& name) {
  return name.substr(name.starts_with("_cl_") ? 4 : 0);
}

}  // namespace bufscope
