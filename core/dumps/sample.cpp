#include "core/dumps/sample.hpp"

#include <algorithm>
#include <utility>

namespace bufscope {
namespace {

constexpr Int64 excerpt_bytes = Int64{3} << 19;
constexpr Int64 excerpt_count = 4;

/// It grows as a logarithm does, so that noise and edges do not drown the small differences.
std::uint8_t byte_difference(std::byte a, std::byte b) {
  const auto up = static_cast<std::uint8_t>(static_cast<int>(a) - static_cast<int>(b));
  const std::uint8_t apart = std::min(up, static_cast<std::uint8_t>(-up));
  return static_cast<std::uint8_t>(std::min<std::uint8_t>(apart, 32) + 2 * std::min<std::uint8_t>(apart, 8) +
                                   4 * std::min<std::uint8_t>(apart, 2));
}

void add_differences(std::byte value, const std::byte* __restrict from, std::uint16_t* __restrict sums, Int64 count) {
  for (Int64 i = 0; i < count; ++i) sums[i] = static_cast<std::uint16_t>(sums[i] + byte_difference(from[i], value));
}

}  // namespace

DumpSample::DumpSample(const File& source, Int64 offset, Int64 size)
    : file(source), offset_bytes(offset), size_bytes(size) {
  const bool whole = size <= excerpt_count * excerpt_bytes;
  for (Int64 i = 0; i < (whole ? 1 : excerpt_count); ++i) {
    // Any element's size divides 48, or is a multiple of a scalar that does.
    Excerpt& excerpt =
        excerpts.emplace_back(Excerpt{size / excerpt_count * i / 48 * 48, Bytes(whole ? size : excerpt_bytes)});
    file.read_at(offset + excerpt.start, excerpt.bytes);
  }
}

void DumpSample::spread(Int64 count, Int64 room, const std::function<void(const std::byte*)>& visit) const {
  for (Int64 i = 0; i < count; ++i) {
    const Bytes& bytes = excerpts[i % std::ssize(excerpts)].bytes;
    if (std::ssize(bytes) >= room) visit(&bytes[scramble(i + 1) % (bytes.size() - room + 1)]);
  }
}

double DumpSample::difference_at(Int64 lag) const {
  const Int64 length = std::clamp<Int64>(size_bytes - lag, 0, 96);
  Int64 sum = 0;
  Int64 count = 0;
  spread(512, lag + std::max<Int64>(length, 1), [&](const std::byte* at) {
    unsigned part = 0;
    for (Int64 i = 0; i < length; ++i) part += byte_difference(at[i], at[i + lag]);
    sum += part;
    count += length;
  });
  return count == 0 ? 0 : static_cast<double>(sum) / static_cast<double>(count);
}

std::vector<float> DumpSample::differences_up_to(Int64 most) const {
  // Long rows are rare, and get one round of the four. A round's sums fit 16 bits.
  constexpr Int64 round_samples = 1024;
  constexpr Int64 usual_most = 40'000;
  std::vector<float> means(most + 1);
  std::vector<std::uint16_t> sums(most + 1);
  Int64 taken = 0;
  spread(4 * round_samples, most + 1, [&](const std::byte* at) {
    add_differences(*at, at, sums.data(), (taken < round_samples ? most : std::min(most, usual_most)) + 1);
    if (++taken % round_samples != 0) return;
    for (Int64 lag = 0; lag <= most; ++lag)
      means[lag] +=
          static_cast<float>(std::exchange(sums[lag], 0)) / (lag <= usual_most ? 4 * round_samples : round_samples);
  });
  return means;
}

}  // namespace bufscope
