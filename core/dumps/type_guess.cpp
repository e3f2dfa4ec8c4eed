#include "core/dumps/type_guess.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace bufscope {
namespace {

constexpr Int64 stretch_bytes = 64;

template <class Float>
bool is_ordinary(const std::byte* at, bool big_endian) {
  std::array<std::byte, sizeof(Float)> bytes{};
  if (big_endian) {
    std::reverse_copy(at, at + sizeof(Float), bytes.begin());
  } else {
    std::copy_n(at, sizeof(Float), bytes.begin());
  }
  const Float size = std::abs(load<Float>(bytes.data()));
  return size > 1e-9 && size < 1e10;
}

/// The share of stretches in which all words are ordinary, at any one alignment, since a pitch may shift that.
template <class Float>
double ordinary_share(const DumpSample& sample, bool big_endian, bool any_alignment) {
  constexpr Int64 size = sizeof(Float);
  double ordinary = 0;
  double all = 0;
  const std::byte* start = sample.excerpts.front().bytes.data();
  sample.spread(2000, stretch_bytes + size, [&](const std::byte* at) {
    if (std::equal(at, at + stretch_bytes - 1, at + 1)) return;
    ++all;
    for (Int64 shift = 0; shift < size; ++shift) {
      if (!any_alignment &&
          (reinterpret_cast<std::uintptr_t>(at + shift) - reinterpret_cast<std::uintptr_t>(start)) % size != 0)
        continue;
      Int64 words = 0;
      while (words < stretch_bytes / size && is_ordinary<Float>(at + shift + words * size, big_endian)) ++words;
      if (words == stretch_bytes / size) return static_cast<void>(++ordinary);
    }
  });
  return ordinary / std::max(all, 1.0);
}

/// For each place in an element of `period` bytes, how much it differs from the next element's.
std::vector<double> roughness_by_byte(const DumpSample& sample, Int64 period) {
  const Bytes& bytes = sample.excerpts.front().bytes;
  std::vector<double> sums(period);
  for (Int64 i = 0; i + period < std::ssize(bytes); ++i)
    sums[i % period] += std::min(
        std::abs(static_cast<std::int8_t>(static_cast<int>(bytes[i]) - static_cast<int>(bytes[i + period]))), 32);
  return sums;
}

Int64 period_of(const DumpSample& sample) {
  Int64 period = 1;
  double least = sample.difference_at(1);
  for (const Int64 lag : {2, 3, 4, 6, 8, 12, 16}) {
    if (const double difference = sample.difference_at(lag);
        16 * lag <= sample.size_bytes && difference < 0.985 * least) {
      period = lag;
      least = difference;
    }
  }
  return period;
}

/// Low bits can repeat at some distance by themselves, as a ramp's do. With one channel, neighbours are the nearest in
/// value.
template <class Float>
int channels_among(const DumpSample& sample, int most) {
  const Bytes& bytes = sample.excerpts.front().bytes;
  const auto at = [&](Int64 i) { return load<Float>(&bytes[i * sizeof(Float)]); };
  Int64 votes = 0;
  for (Int64 i = 0; (i + most + 1) * sizeof(Float) <= bytes.size(); i += 7) {
    const Float next = std::abs(at(i + 1) - at(i));
    const Float far = std::abs(at(i + most) - at(i));
    votes += next < far ? 1 : far < next ? -1 : 0;
  }
  return votes > 0 ? 1 : most;
}

template <class Float>
std::optional<TypeGuess> as_floats(const DumpSample& sample, Int64 period, Scalar scalar) {
  if (period % sizeof(Float) != 0) return std::nullopt;
  // The byte with the exponent is far steadier than the next, which colours of 8 bits are not.
  const std::vector<double> rough = roughness_by_byte(sample, sizeof(Float));
  const double little = ordinary_share<Float>(sample, false, false);
  const double anywhere = ordinary_share<Float>(sample, false, true);
  const ElementType stored{scalar, static_cast<int>(period / sizeof(Float))};
  const ElementType type{scalar, channels_among<Float>(sample, stored.channels)};
  if (little > 0.02 && rough.back() <= 0.98 * rough[rough.size() - 2] && (little > 0.3 || anywhere < 4 * little))
    return TypeGuess{type};
  if (rough[0] < 0.6 * rough[1] && ordinary_share<Float>(sample, true, false) > 0.1) return TypeGuess{stored, true};
  // At a pitch that is no multiple of the scalar, only some rows are aligned.
  return anywhere > 0.3 && little > 0.15 * anywhere ? std::optional(TypeGuess{stored}) : std::nullopt;
}

}  // namespace

TypeGuess guess_type(const DumpSample& sample) {
  const Int64 period = period_of(sample);
  const auto singles = as_floats<float>(sample, period, Scalar::f32);
  const auto doubles = as_floats<double>(sample, period, Scalar::f64);
  // A double's upper half reads as an ordinary float too, but its lower half does not.
  if (singles) return *singles;
  if (doubles) return *doubles;
  if (period % 2 != 0) return {{Scalar::u8, static_cast<int>(period)}};
  const std::vector<double> rough = roughness_by_byte(sample, period);
  if (period == 4 && rough[0] > 2 * rough[1] && rough[1] >= rough[2] && rough[0] > 8 * rough[2]) return {{Scalar::i32}};
  if (period == 4 && !(rough[0] > 2 * rough[1] && rough[2] > 2 * rough[3])) return {{Scalar::u8, 4}};
  return {{Scalar::u16, static_cast<int>(period / 2)}, rough[1] > 1.5 * rough[0] && rough[0] > 0};
}

}  // namespace bufscope
