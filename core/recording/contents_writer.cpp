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
  if (count == runs.total_bytes()) return {runs};
  return {runs, add(mask.bits().first(ceil_div(std::min(64 * end_word, mask.size()), 8)).subspan(8 * first_word)),
          first_word};
}

ContentsId ContentsWriter::add(ByteView bytes) {
  return add(std::ssize(bytes),
             [&](Int64 offset, ByteSpan into) { std::memcpy(into.data(), &bytes[offset], into.size()); });
}

ChunkId ContentsWriter::add_packed(ByteView packed) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(packed.data(), packed.size(), 1);
  const auto [entry, is_new] =
      chunk_with_hash_.try_emplace({hash.high64, hash.low64}, ChunkId{std::ssize(chunk_with_hash_) + 1});
  if (is_new) sink_.add_chunk(entry->second, packed);
  return entry->second;
}

ContentsId ContentsWriter::add_whole(Contents contents) {
  contents.id = ContentsId{++contents_count_};
  sink_.add(contents);
  return contents.id;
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

}  // namespace bufscope
