// What is given to a compiler, and what is learnt from it.
#pragma once

#include <string>
#include <vector>

#include "core/compilers/signature.hpp"
#include "core/support/file.hpp"

namespace bufscope {

struct SourceFile {
  std::string name;
  std::string text;
};

struct ProgramSource {
  SourceFile main;
  std::vector<SourceFile> headers;  ///< CUDA only: what `#include <name>` finds.
};

/// One kernel in a user's file.
struct OwnSource {
  Path path;
  std::string text;
  std::vector<std::string> options;  ///< As from usable_options(), with absolute -I folders.
  std::string kernel;
  std::string included_text;       ///< Of the user's headers, in which the kernel may be declared.
  std::size_t argument_count = 0;  ///< It chooses among kernels of one name. 0 for the first of them.

  /// Those that are launched from the same file. If it has variables they are compiled in, since they share them.
  std::vector<std::string> other_kernels;
  bool operator==(const OwnSource&) const = default;
  /// The text, after lines that stand for its -D and -U options and that make the compiler's messages name the file.
  [[nodiscard]] std::string prepared_text() const;
};

/// What compiling a user's kernel tells of it.
struct CompiledKernel {
  std::string entry;  ///< The kernel's name in the compiled code.
  Signature signature;
  std::string compiler;                              ///< Such as "NVRTC 13.0".
  std::string log;                                   ///< Its warnings, and why the usual compiler was not used.
  bool has_variables = false;                        ///< Also those that the compiler or a library made.
  std::vector<FileVariable> variables;               ///< The user's own.
  std::map<std::string, std::string> other_entries;  ///< By the names in OwnSource::other_kernels.
};

/// A source's options for a compiler that passes them through a shell, or that takes them as one text: without -D and
/// -U, and with folders under aliases.
class PlainOptions {
 public:
  explicit PlainOptions(const OwnSource& source);

  [[nodiscard]] const std::vector<std::string>& words() const { return words_; }
  /// A compiler's log without the aliases, and without the names of its own copies of the source.
  [[nodiscard]] static std::string readable(const std::string& log);

 private:
  std::vector<File> folders_;
  std::vector<std::string> words_;
};

/// The text in a file that has no folder, so that a relative `#include` is looked for only in the -I folders.
[[nodiscard]] File nameless_source(std::string_view text);

}  // namespace bufscope
