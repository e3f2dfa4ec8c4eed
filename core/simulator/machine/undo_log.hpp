// What a launch has overwritten, so that it can start again.
#pragma once

#include <optional>

#include "core/support/file.hpp"

namespace bufscope::sim {

/// Keeps little in memory: a chunk of one repeated value takes a few bytes, and past a budget the rest go to a file.
class UndoLog {
 public:
  void keep(ByteSpan chunk);
  /// Puts back what each chunk held.
  void undo();
  /// A log of what the same chunks hold now.
  [[nodiscard]] UndoLog keep_again() const;

 private:
  struct Entry {
    ByteSpan place;
    Bytes pattern;  ///< What it repeats, which may be all of it. Empty if it is in the file.
    Int64 file_offset = 0;
  };

  std::vector<Entry> entries_;
  Int64 memory_bytes_ = 0;
  std::optional<File> file_;
  Int64 file_bytes_ = 0;
};

}  // namespace bufscope::sim
