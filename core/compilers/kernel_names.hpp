// Finding kernels in source text and among symbols.
#pragma once

#include <string>
#include <vector>

namespace bufscope {

/// Where a source text defines a kernel.
struct KernelDefinition {
  std::string name;           ///< As kernel_names_in() gives it.
  std::string scope;          ///< Its namespaces, as in "image::filters::".
  std::string template_head;  ///< Such as "template <class T>".
  std::vector<std::string> parameters;
  std::size_t parameters_end = 0;  ///< The offset of the closing parenthesis.
  std::size_t body_start = 0;      ///< The offset after the opening brace.
};

/// Those of the kernel that a launch names so, whatever its template's arguments. Macros are not expanded.
[[nodiscard]] std::vector<KernelDefinition> definitions_of(std::string_view text, std::string_view kernel);

/// The kernels that OpenCL C, CUDA C++ or PTX text defines, as a launch would name them: with their namespaces, and
/// with `float` for a template's type parameters and 16 for its others. Macros are not expanded.
[[nodiscard]] std::vector<std::string> kernel_names_in(std::string_view text);

/// Where the text first has the kernel's bare name before a parenthesis; 0 if nowhere.
[[nodiscard]] std::size_t definition_of(std::string_view text, std::string_view kernel);

/// Whether the first function body in the text plainly reads through that pointer: in `= … name[`, `name[…] +=` or an
/// atomic.
[[nodiscard]] bool reads_through(std::string_view text, std::string_view name);

/// The type in the first cast such as `(const float*)(name + offset)`; empty if there is none.
[[nodiscard]] std::string type_cast_to(std::string_view text, std::string_view name);

}  // namespace bufscope
