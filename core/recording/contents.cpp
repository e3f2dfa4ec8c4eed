#include "core/recording/contents.hpp"

#include <zstd.h>

#include <algorithm>

namespace bufscope {

ContentsReader::ContentsReader(const RecordingFile& file, Contents contents)
    : file_(file), contents_(std::move(contents)), unpacker_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (contents_.size_bytes < 0 || std::ssize(contents_.chunks) != ceil_div(contents_.size_bytes, chunk_bytes)) {
    file.damaged(fmt::format("contents {} have the wrong number of chunks", static_cast<Int64>(contents_.id)));
  }
}

void ContentsReader::read(Int64 offset, ByteSpan into) {
  if (offset < 0 || std::ssize(into) > size_bytes() - offset) {
    file_.damaged(
        fmt::format("contents {} end before byte {}", static_cast<Int64>(contents_.id), offset + std::ssize(into)));
  }
  if (live_) return live_(offset, into);

  while (!into.empty()) {
    unpack(offset / chunk_bytes);
    const Int64 within = offset % chunk_bytes;
    const Int64 count = std::min(std::ssize(into), chunk_bytes - within);
    std::memcpy(into.data(), &unpacked_[within], count);
    offset += count;
    into = into.subspan(count);
  }
}

void ContentsReader::save(const Path& path) {
  save_atomically(path, [&](const Path& temporary) {
    const File file = File::create(temporary);
    Bytes chunk;
    for (Int64 offset = 0; offset < size_bytes(); offset += chunk_bytes) {
      chunk.resize(std::min(chunk_bytes, size_bytes() - offset));
      read(offset, chunk);
      file.write_at(offset, chunk);
    }
  });
}

void ContentsReader::unpack(Int64 index) {
  const ChunkId id = contents_.chunks[index];
  const Int64 size = std::min(chunk_bytes, size_bytes() - index * chunk_bytes);
  if (id == unpacked_id_ && size == std::ssize(unpacked_)) return;
  const Bytes packed = file_.packed_chunk(id);
  unpacked_id_ = {};
  unpacked_.resize(size);
  if (ZSTD_decompressDCtx(unpacker_.get(), unpacked_.data(), size, packed.data(), packed.size()) != unpacked_.size()) {
    file_.damaged(fmt::format("chunk {} does not unpack", static_cast<Int64>(id)));
  }
  unpacked_id_ = id;
}

}  // namespace bufscope
