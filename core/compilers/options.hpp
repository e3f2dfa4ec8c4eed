// The compilers' options that an experiment may give. Only known ones pass, since some name programs to run or files
// to write.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bufscope {

/// The items in clBuildProgram's text. Spaces part them, except between double quotes.
[[nodiscard]] std::vector<std::string> opencl_option_words(std::string_view options);

enum class UnknownOptions { refuse, leave_out };

/// Each option with its value as one item, in the spelling that the compilers share. Those that cannot change a
/// kernel here, such as the host compiler's, are left out. Throws InputError.
[[nodiscard]] std::vector<std::string> usable_options(const std::vector<std::string>& items,
                                                      UnknownOptions unknown = UnknownOptions::refuse);

/// NVRTC has no such option, and always behaves as if it were given.
[[nodiscard]] bool is_only_for_nvcc(const std::string& option);

}  // namespace bufscope
