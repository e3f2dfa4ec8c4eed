// What a kernel's text suggests about its launch.
#pragma once

#include "core/compilers/signature.hpp"
#include "core/lab/experiment/experiment.hpp"

namespace bufscope {

/// Neither side is a multiple of a usual block or vector, and their product is none either.
inline const Extent<2> awkward_picture(149, 333);

class SourceClues {
 public:
  SourceClues(const LaunchStep& launch, std::string_view source);

  /// With macros, constants and typedefs replaced by what they stand for.
  [[nodiscard]] std::string expanded(std::string text) const;
  /// Whether the body matches a regular expression.
  [[nodiscard]] bool says(const std::string& pattern) const;
  /// Whether it asks for a thread's y.
  [[nodiscard]] bool has_rows() const;
  /// Whether an `if` compares something with that parameter.
  [[nodiscard]] bool guards_with(const std::string& name) const;
  /// The sides of its first array in shared memory.
  [[nodiscard]] std::optional<Extent<2>> tile() const;

  std::string body;

 private:
  std::map<std::string, std::string> meanings_;
};

/// What the kernel's fetches tell of a texture, a surface or an image.
struct TexelGuess {
  ElementType type;
  std::string options;
  Extent<2> extent = awkward_picture;
  Int64 depth = 1;
};

[[nodiscard]] TexelGuess guess_texels(const Parameter& parameter, const std::string& text, bool opencl);

}  // namespace bufscope
