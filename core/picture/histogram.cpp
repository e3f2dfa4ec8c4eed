#include "core/picture/histogram.hpp"

#include <algorithm>
#include <cmath>

#include "core/support/error.hpp"

namespace bufscope {
namespace {

constexpr Int64 bin_count = 64;
constexpr Int64 max_samples = Int64{1} << 20;
constexpr Int64 stretch_cells = 4096;

/// Values computed from poison are huge, and would leave no colours for the rest.
bool counts(const Cell& cell) { return cell.has(Cell::has_value) && !cell.has(Cell::finding); }

}  // namespace

Histogram make_histogram(const CellSource& source, const Region& elements, const Pyramid& pyramid,
                         const std::stop_token& stop) {
  const Int64 per_row = ceil_div(elements.extent[1], stretch_cells);
  const Int64 stride = ceil_div(elements.extent.size(), max_samples) | 1;  // Odd, so that it visits every column.
  const CellSource::RowReader read = source.row_reader();
  std::vector<Cell> cells;
  std::vector<float> samples;
  std::vector<float> of_findings;
  for (Int64 stretch = 0; stretch < per_row * elements.extent[0]; stretch += stride) {
    if (stop.stop_requested()) throw Cancelled();
    const Index<2> first(stretch / per_row, stretch % per_row * stretch_cells);
    cells.resize(std::min(stretch_cells, elements.extent[1] - first[1]));
    read(first + elements.origin, cells);
    for (const Cell& cell : cells) {
      if (!cell.has(Cell::has_value)) continue;
      std::vector<float>& into = counts(cell) ? samples : of_findings;
      into.insert(into.end(), cell.values.begin(), cell.values.begin() + (source.in_colour() ? 3 : 1));
    }
  }
  if (samples.empty()) samples = std::move(of_findings);

  // A kernel that reads poison leaves a few huge values.
  const auto is_huge = [](float value) { return std::abs(value) >= 1e29F; };
  const bool few_huge = 2 * std::ranges::count_if(samples, is_huge) < std::ssize(samples);
  if (few_huge) std::erase_if(samples, is_huge);

  // The pyramid's top knows the extremes that sampling may have missed.
  std::vector<float> extremes;
  if (!samples.empty()) extremes = {std::ranges::min(samples), std::ranges::max(samples)};
  for (const Cell& top : pyramid.back().cells) {
    if (counts(top)) extremes.insert(extremes.end(), top.values.begin(), top.values.end());
  }
  if (few_huge) std::erase_if(extremes, is_huge);
  Histogram histogram{{}, std::vector<Int64>(bin_count), stride > 1};
  if (extremes.empty()) return histogram;
  ValueRange& range = histogram.range = {std::ranges::min(extremes), std::ranges::max(extremes)};
  if (range.high == range.low) range.high += std::max(1.0, std::abs(range.low));
  const double scale = bin_count / (range.high - range.low);
  for (const float value : samples)
    ++histogram.bins[std::min(static_cast<Int64>((value - range.low) * scale), bin_count - 1)];
  return histogram;
}

}  // namespace bufscope
