#include "core/recording/contents.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#include <algorithm>

namespace bufscope {

ContentsWriter::ContentsWriter(RecordingSink& sink)
    : sink_(sink), packer_(ZSTD_createCCtx(), ZSTD_freeCCtx), packed_(ZSTD_compressBound(chunk_bytes)) {
  ZSTD_CCtx_setParameter(packer_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(packer_.get(), ZSTD_c_checksumFlag, 1);
}

ContentsId ContentsWriter::add(Int64 size_bytes, const ByteSource& source) {
  Contents none;
  return update(none, size_bytes, {}, source);
}

ContentsId ContentsWriter::update(Contents& last, Int64 size_bytes, const std::vector<Int64>& changed,
                                  const ByteSource& source) {
  last.size_bytes = size_bytes;
  last.chunks.resize(ceil_div(size_bytes, chunk_bytes));
  for (const Int64 index : changed) last.chunks[index] = {};
  Bytes chunk;
  for (Int64 index = 0; index < std::ssize(last.chunks); ++index) {
    if (last.chunks[index] != ChunkId{}) continue;
    chunk.resize(std::min(chunk_bytes, size_bytes - index * chunk_bytes));
    source(index * chunk_bytes, chunk);
    last.chunks[index] = add_chunk(chunk);
  }
  last.id = ContentsId{++contents_count_};
  sink_.add(last);
  return last.id;
}

StoredBytes ContentsWriter::add(const ByteMask& mask, const std::vector<StridedRuns>& likely) {
  const Int64 count = mask.count();
  if (count == 0) return {};
  const auto [first_word, end_word] = mask.used_words();
  const auto holder = std::ranges::find_if(likely, [&](const StridedRuns& runs) { return mask.lies_within(runs); });
  const StridedRuns runs =
      holder != likely.end() ? *holder : StridedRuns::between(64 * first_word, std::min(64 * end_word, mask.size()));
  if (count == runs.count * runs.run_bytes) return {runs};
  return {runs, add(mask.bits().first(ceil_div(std::min(64 * end_word, mask.size()), 8)).subspan(8 * first_word)),
          first_word};
}

ContentsId ContentsWriter::add(ByteView bytes) {
  return add(std::ssize(bytes),
             [&](Int64 offset, ByteSpan into) { std::memcpy(into.data(), &bytes[offset], into.size()); });
}

ChunkId ContentsWriter::add_chunk(ByteView chunk) {
  const XXH128_hash_t hash = XXH3_128bits(chunk.data(), chunk.size());
  const ChunkId next{std::ssize(chunk_with_hash_) + 1};
  const auto [entry, is_new] = chunk_with_hash_.try_emplace({hash.high64, hash.low64}, next);
  if (is_new) {
    const std::size_t size = ZSTD_compress2(packer_.get(), packed_.data(), packed_.size(), chunk.data(), chunk.size());
    if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
    sink_.add_chunk(next, ByteView(packed_).first(size));
  }
  return entry->second;
}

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
