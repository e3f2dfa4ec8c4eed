// Keeps what a compiler has made, in the user's cache folder. Losing any of it costs only time.
#pragma once

#include <optional>
#include <string>

namespace bufscope {

struct CompilerOutput {
  std::string text;
  std::string log;
};

/// `request` holds all that the output depends on.
[[nodiscard]] std::optional<CompilerOutput> find_compiled(const std::string& request);
/// The oldest make room. Nothing is kept if the folder cannot be written.
void keep_compiled(const std::string& request, const CompilerOutput& output);

}  // namespace bufscope
