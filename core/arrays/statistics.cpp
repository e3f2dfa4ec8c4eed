#include "core/arrays/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "core/geometry/scalar_value.hpp"
#include "core/support/error.hpp"

namespace bufscope {
namespace {

constexpr Int64 scan_bytes = Int64{256} << 10;

/// Calls `visit(number, scalars)` for runs of the region's elements, from its `first` up to its `end`, while that
/// returns true. With a channel, the others are left out.
template <class T, class Visit>
void scan(ArrayFile& array, const Region& region, std::optional<int> channel, Int64 first, Int64 end,
          const std::stop_token& stop, Visit visit) {
  const ElementType type = array.shape().type;
  const Int64 width = region.extent[1];
  std::vector<T> scalars;
  while (first < end) {
    if (stop.stop_requested()) throw Cancelled();
    const Int64 count = std::min(
        {end - first, scan_bytes / type.size_bytes(), width == array.shape().extent[1] ? end : width - first % width});
    scalars.resize(count * type.channels);
    array.read((region.top() + first / width) * array.shape().extent[1] + region.left() + first % width,
               std::as_writable_bytes(std::span(scalars)));
    for (Int64 i = 0; channel && type.channels > 1 && i < count; ++i)
      scalars[i] = scalars[i * type.channels + *channel];
    if (!visit(first, std::span<const T>(scalars).first(channel ? count : scalars.size()))) return;
    first += count;
  }
}

/// Calls `work` with a value of the type that scalars are read as: their own, or for 8 and 16 bits just those bits.
template <class Work>
auto with_stored_type(Scalar scalar, Work work) {
  switch (scalar) {
    case Scalar::u32: return work(std::uint32_t{});
    case Scalar::i32: return work(std::int32_t{});
    case Scalar::u64: return work(std::uint64_t{});
    case Scalar::i64: return work(std::int64_t{});
    case Scalar::f32: return work(float{});
    case Scalar::f64: return work(double{});
    default: return size_bytes(scalar) == 1 ? work(std::uint8_t{}) : work(std::uint16_t{});
  }
}

template <class T>
class Tally {
 public:
  Tally(ArrayFile& array, const Region& region, std::optional<int> channel, const std::stop_token& stop)
      : array_(array), region_(region), channel_(channel), stop_(stop) {}

  /// Short scalars are counted by their bits, in one pass.
  Statistics take() requires(sizeof(T) <= 2) {
    std::vector<Int64> counts(1 << 8 * sizeof(T));
    each_run([&](std::span<const T> scalars) {
      for (const T bits : scalars) ++counts[bits];
    });
    std::vector<std::pair<Number, Int64>> finite;
    for (std::size_t bits = 0; bits < counts.size(); ++bits) {
      if (counts[bits] == 0) continue;
      const Number value = read_scalar(array_.shape().type.scalar, bytes_of(static_cast<T>(bits)).data());
      result_.count += counts[bits];
      result_.not_a_number += std::isnan(value) ? counts[bits] : 0;
      result_.infinite += std::isinf(value) ? counts[bits] : 0;
      if (std::isfinite(value)) finite.emplace_back(value, counts[bits]);
    }
    if (finite.empty()) return result_;
    result_.least = std::ranges::min(finite).first;
    result_.greatest = std::ranges::max(finite).first;
    const auto bin_of = binning();
    for (const auto& [value, count] : finite) {
      result_.mean += value * count;
      result_.histogram[bin_of(static_cast<double>(value))] += count;
    }
    result_.mean /= result_.finite();
    return result_;
  }

  Statistics take() requires(sizeof(T) > 2) {
    T least = std::numeric_limits<T>::max();
    T greatest = std::numeric_limits<T>::lowest();
    each_run([&](std::span<const T> scalars) {
      std::conditional_t<sizeof(T) == 8, Number, double> sum = 0;
      for (const T value : scalars) {
        if (!std::isfinite(value)) {
          ++(std::isnan(value) ? result_.not_a_number : result_.infinite);
          continue;
        }
        least = std::min(least, value);
        greatest = std::max(greatest, value);
        sum += value;
      }
      result_.count += std::ssize(scalars);
      result_.mean += sum;
    });
    if (result_.finite() == 0) return result_;
    result_.least = least;
    result_.greatest = greatest;
    result_.mean /= result_.finite();
    each_run([&, bin_of = binning()](std::span<const T> scalars) {
      for (const T value : scalars) {
        if (std::isfinite(value)) ++result_.histogram[bin_of(static_cast<double>(value))];
      }
    });
    return result_;
  }

 private:
  template <class Visit>
  void each_run(Visit visit) {
    scan<T>(array_, region_, channel_, 0, region_.extent.size(), stop_,
            [&](Int64, std::span<const T> scalars) { return visit(scalars), true; });
  }

  /// Halves, since the range of doubles is no double.
  [[nodiscard]] auto binning() const {
    const auto scale =
        static_cast<double>(2 * statistics_bins / std::max<Number>(result_.greatest - result_.least, 1e-300));
    return [scale, half = static_cast<double>(result_.least / 2)](double value) {
      return static_cast<int>(std::clamp((value / 2 - half) * scale, 0.0, statistics_bins - 1.0));
    };
  }

  ArrayFile& array_;
  const Region& region_;
  std::optional<int> channel_;
  const std::stop_token& stop_;
  Statistics result_;
};

}  // namespace

Statistics statistics_of(ArrayFile& array, const Region& region, std::optional<int> channel,
                         const std::stop_token& stop) {
  return with_stored_type(array.shape().type.scalar,
                          [&](auto stored) { return Tally<decltype(stored)>(array, region, channel, stop).take(); });
}

std::vector<std::pair<std::string, std::string>> statistics_lines(const Statistics& statistics, Scalar scalar) {
  const auto stored = [&](Number value) {
    return format_scalar(scalar, encode_scalar(scalar, value).data(), Radix::decimal);
  };
  std::vector<std::pair<std::string, std::string>> lines{{"values", std::to_string(statistics.count)}};
  if (statistics.finite() > 0)
    lines.insert(lines.end(), {{"minimum", stored(statistics.least)},
                               {"maximum", stored(statistics.greatest)},
                               {"mean", fmt::format("{:.7g}", statistics.mean)}});
  if (!is_integer(scalar))
    lines.insert(lines.end(),
                 {{"NaN", std::to_string(statistics.not_a_number)}, {"infinite", std::to_string(statistics.infinite)}});
  return lines;
}

std::optional<Index<2>> find_value(ArrayFile& array, const Region& region, std::optional<int> channel, Number value,
                                   std::optional<Index<2>> after, const std::stop_token& stop) {
  const ElementType type = array.shape().type;
  const Number wanted = read_scalar(type.scalar, encode_scalar(type.scalar, value).data());
  const auto matches = [&](auto stored) {
    return std::isnan(wanted)   ? std::isnan(stored)
           : std::isinf(wanted) ? std::isinf(stored)
                                : stored == static_cast<decltype(stored)>(wanted);
  };
  std::vector<char> short_matches(type.scalar_bytes() <= 2 ? 1 << 8 * type.scalar_bytes() : 0);
  for (std::size_t bits = 0; bits < short_matches.size(); ++bits)
    short_matches[bits] = matches(read_scalar(type.scalar, bytes_of(bits).data())) ? 1 : 0;
  const Int64 width = region.extent[1];
  const Int64 start =
      after && region.contains(*after) ? ((*after)[0] - region.top()) * width + (*after)[1] - region.left() + 1 : 0;
  return with_stored_type(type.scalar, [&]<class T>(T) {
    std::optional<Index<2>> found;
    const auto look = [&](Int64 first, std::span<const T> scalars) {
      const auto hit = std::ranges::find_if(scalars, [&](T stored) {
        if constexpr (sizeof(T) <= 2)
          return short_matches[stored] != 0;
        else
          return matches(stored);
      });
      const Int64 number = first + (hit - scalars.begin()) / (channel ? 1 : type.channels);
      if (hit != scalars.end()) found = region.origin + Index<2>(number / width, number % width);
      return !found;
    };
    scan<T>(array, region, channel, start, region.extent.size(), stop, look);
    if (!found) scan<T>(array, region, channel, 0, start, stop, look);
    return found;
  });
}

}  // namespace bufscope
