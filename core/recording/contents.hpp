// Turning bytes into a recording's chunks, and back.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "core/recording/recording_file.hpp"
#include "core/recording/rows.hpp"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace bufscope {

/// Contents that are not stored, but read from elsewhere when they are needed.
struct LiveContents {
  Int64 size_bytes = 0;
  std::function<ByteSource()> open;  ///< Each source is for one thread.
};

/// Adds contents to a recording. A chunk that the recording already has is not stored again.
class ContentsWriter {
 public:
  explicit ContentsWriter(RecordingSink& sink);

  /// Asks `source` for one chunk at a time, in order.
  ContentsId add(Int64 size_bytes, const ByteSource& source);
  ContentsId add(ByteView bytes);
  /// Makes `last` a new contents, in which only the `changed` chunks are read from `source` again. With no earlier
  /// contents in `last`, all are.
  ContentsId update(Contents& last, Int64 size_bytes, const std::vector<Int64>& changed, const ByteSource& source);
  /// The set is told in few numbers if it is one of the `likely` runs.
  [[nodiscard]] StoredBytes add(const ByteMask& mask, const std::vector<StridedRuns>& likely = {});

  /// This and the next take over what another writer has made.
  ChunkId add_packed(ByteView packed);
  ContentsId add_whole(Contents contents);

 private:
  ChunkId add_chunk(ByteView chunk);

  RecordingSink& sink_;
  std::shared_ptr<ZSTD_CCtx_s> packer_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, ChunkId> chunk_with_hash_;
  Bytes packed_;
  Int64 contents_count_ = 0;
};

/// Reads any range of one contents, unpacking only the chunks that it touches. For one thread.
class ContentsReader {
 public:
  ContentsReader(const RecordingFile& file, Contents contents);
  ContentsReader(const RecordingFile& file, const LiveContents& live)
      : file_(file), contents_{.size_bytes = live.size_bytes}, live_(live.open()) {}

  [[nodiscard]] Int64 size_bytes() const { return contents_.size_bytes; }
  void read(Int64 offset, ByteSpan into);
  void save(const Path& path);

 private:
  void unpack(Int64 index);

  const RecordingFile& file_;
  Contents contents_;

  ByteSource live_;
  std::shared_ptr<ZSTD_DCtx_s> unpacker_;
  ChunkId unpacked_id_{};
  Bytes unpacked_;
};

}  // namespace bufscope
