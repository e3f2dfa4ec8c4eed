// The part of a file that guesses look at.
#pragma once

#include <functional>
#include <vector>

#include "core/geometry/element_type.hpp"
#include "core/support/bytes.hpp"
#include "core/support/file.hpp"

namespace bufscope {

/// A few long excerpts of a file's data, or all of it, so that a guess costs the same for any size.
struct DumpSample {
  struct Excerpt {
    Int64 start = 0;  ///< From the data's start.
    Bytes bytes;
  };

  /// The data is `size` bytes from `offset` on.
  DumpSample(const File& source, Int64 offset, Int64 size);

  /// Calls `visit(address)` for `count` evenly spread places that have `room` bytes after them.
  void spread(Int64 count, Int64 room, const std::function<void(const std::byte*)>& visit) const;
  /// From 0 to 56: about the bits that it takes to say each byte from the one `lag` before it, times 7.
  [[nodiscard]] double difference_at(Int64 lag) const;
  /// The same, more roughly, for every lag up to `most`.
  [[nodiscard]] std::vector<float> differences_up_to(Int64 most) const;

  const File& file;
  Int64 offset_bytes;
  Int64 size_bytes;
  std::vector<Excerpt> excerpts;
};

}  // namespace bufscope
