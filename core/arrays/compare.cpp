#include "core/arrays/compare.hpp"

#include <cmath>
#include <limits>

#include "core/geometry/layout.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/support/error.hpp"

namespace bufscope {
namespace {

constexpr Int64 batch_scalars = Int64{1} << 16;

Number error_between(Number value, Number reference) {
  if (value == reference || (std::isnan(value) && std::isnan(reference))) return 0;
  return std::isfinite(value) && std::isfinite(reference) ? std::abs(value - reference)
                                                          : std::numeric_limits<Number>::infinity();
}

}  // namespace

void check_comparable(std::string_view name, const ArrayShape& shape, std::string_view reference_name,
                      const ArrayShape& reference) {
  if (shape.extent == reference.extent && shape.type.channels == reference.type.channels) return;
  refuse("{} is {}, but {} is {}. They need one size and one number of channels", name, describe(shape), reference_name,
         describe(reference));
}

Differences compare_arrays(ArrayFile& actual, ArrayFile& reference, Tolerance tolerance,
                           const std::function<void(Index<2>)>& differs, const std::stop_token& stop) {
  const ElementType type = actual.shape().type;
  const ElementType wanted_type = reference.shape().type;
  const Int64 width = actual.shape().extent[1];
  Differences found{actual.shape().extent.size()};
  if (actual.shape().depth > 1) found.slice_height = actual.shape().slice_height();
  Bytes values;
  Bytes wanted;
  for (Int64 first = 0, count = 0; first < found.compared; first += count) {
    if (stop.stop_requested()) throw Cancelled();
    count = std::min(batch_scalars / type.channels, found.compared - first);
    values.resize(count * type.size_bytes());
    wanted.resize(count * wanted_type.size_bytes());
    actual.read(first, values);
    reference.read(first, wanted);
    if (type == wanted_type && std::memcmp(values.data(), wanted.data(), values.size()) == 0) continue;
    for (Int64 i = 0, last_failed = -1; i < count * type.channels; ++i) {
      const std::byte* value = &values[i * type.scalar_bytes()];
      const std::byte* expected = &wanted[i * wanted_type.scalar_bytes()];
      const Number target = read_scalar(wanted_type.scalar, expected);
      const Number error = error_between(read_scalar(type.scalar, value), target);
      found.largest_error = std::max(found.largest_error, static_cast<double>(error));
      if (error == 0 || (std::isfinite(error) && error <= tolerance.absolute + tolerance.relative * std::abs(target)))
        continue;
      const Int64 element = first + i / type.channels;
      if (std::exchange(last_failed, element) == element) continue;
      const Index<2> at(element / width, element % width);
      differs(at);
      if (found.count++ > 0) continue;
      found.first = at;
      found.first_values = fmt::format("{}, not {}", format_scalar(type.scalar, value, Radix::decimal),
                                       format_scalar(wanted_type.scalar, expected, Radix::decimal));
    }
  }
  return found;
}

std::string describe(const Differences& differences) {
  if (!differences.first)
    return fmt::format("all {} agree; largest error {:.4g}", counted(differences.compared, "element"),
                       differences.largest_error);
  return fmt::format("{} of {} differ; largest error {:.4g}; first at {}: {}", differences.count,
                     counted(differences.compared, "element"), differences.largest_error,
                     describe_place(*differences.first, {.slice_rows = differences.slice_height}),
                     differences.first_values);
}

}  // namespace bufscope
