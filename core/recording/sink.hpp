#pragma once

#include <string>
#include <vector>

#include "core/recording/event.hpp"

namespace bufscope {

inline constexpr Int64 chunk_bytes = Int64{128} << 10;

/// A sequence of bytes: chunks of chunk_bytes each, the last one perhaps shorter.
struct Contents {
  ContentsId id{};
  Int64 size_bytes = 0;
  std::vector<ChunkId> chunks;
};

/// Where a recording goes while it is made: a file, or the channel out of a worker. Nothing refers to what has not
/// been added yet, so a recording that stops anywhere can still be read.
class RecordingSink {
 public:
  virtual ~RecordingSink() = default;
  /// `packed` is one zstd frame.
  virtual void add_chunk(ChunkId id, ByteView packed) = 0;
  virtual void add_contents(const Contents& contents) = 0;
  virtual void add_event(const Event& event) = 0;
};

}  // namespace bufscope
