#include "core/picture/cells.hpp"

#include <algorithm>
#include <limits>

#include "core/support/error.hpp"

namespace bufscope {
namespace {

constexpr Int64 batch_cells = 8192;

class Accumulator {
 public:
  void add(std::span<const Cell> cells, bool in_colour) {
    for (const Cell& cell : cells) {
      flags_ |= cell.flags;
      if (!cell.has(Cell::has_value)) continue;
      ++count_;
      sums_[0] += cell.values[0];
      if (in_colour) {
        sums_[1] += cell.values[1];
        sums_[2] += cell.values[2];
      } else {
        least_ = std::min(least_, cell.values[1]);
        greatest_ = std::max(greatest_, cell.values[2]);
      }
    }
  }

  [[nodiscard]] Cell result(bool in_colour) const {
    if (count_ == 0) return {{}, flags_};
    const auto mean = [&](int i) { return static_cast<float>(sums_[i] / static_cast<double>(count_)); };
    return {{mean(0), in_colour ? mean(1) : least_, in_colour ? mean(2) : greatest_}, flags_};
  }

 private:
  std::array<double, 3> sums_{};
  Int64 count_ = 0;
  float least_ = std::numeric_limits<float>::max();
  float greatest_ = std::numeric_limits<float>::lowest();
  std::uint32_t flags_ = 0;
};

/// Reads rows in batches and hands their cells to bins.
class RowScanner {
 public:
  RowScanner(const CellSource& source, std::stop_token stop)
      : read_(source.row_reader()), in_colour_(source.in_colour()), stop_(std::move(stop)) {}

  /// `bin_of(column)` gives the column's bin and the first column of the next bin.
  template <class BinOf>
  void scan(Int64 row, Int64 left, Int64 right, BinOf bin_of) {
    for (Int64 start = left; start < right; start += batch_cells) {
      if (stop_.stop_requested()) throw Cancelled();
      const Int64 end = std::min(start + batch_cells, right);
      read_(Index<2>(row, start), std::span(batch_).first(end - start));
      for (Int64 column = start; column < end;) {
        const auto [bin, bin_end] = bin_of(column);
        const Int64 count = std::min(bin_end, end) - column;
        bin->add(std::span(batch_).subspan(column - start, count), in_colour_);
        column += count;
      }
    }
  }

  /// Appends the bins' cells, and empties the bins.
  void drain(std::vector<Accumulator>& bins, std::vector<Cell>& into) const {
    for (Accumulator& bin : bins) into.push_back(std::exchange(bin, {}).result(in_colour_));
  }

 private:
  CellSource::RowReader read_;
  bool in_colour_;
  std::stop_token stop_;
  std::vector<Cell> batch_ = std::vector<Cell>(batch_cells);
};

/// A level of a pyramid, as the source of the next.
class BlockSource : public CellSource {
 public:
  BlockSource(const CellBlock& block, bool in_colour) : block_(block), in_colour_(in_colour) {}
  [[nodiscard]] Region bounds() const override { return block_.region; }
  [[nodiscard]] bool in_colour() const override { return in_colour_; }
  [[nodiscard]] RowReader row_reader() const override {
    return [this](Index<2> first, std::span<Cell> into) { std::copy_n(&block_.at(first), into.size(), into.begin()); };
  }

 private:
  const CellBlock& block_;
  bool in_colour_;
};

int first_level_within(const CellSource& source, Int64 max_cells) {
  int level = 0;
  while (at_level(source.bounds(), level).extent.size() > max_cells) ++level;
  return level;
}

Pyramid pyramid_over(CellBlock finest, bool in_colour, const std::stop_token& stop) {
  Pyramid pyramid;
  pyramid.push_back(std::move(finest));
  // Rows on both sides of 0 never share a square, so the top has up to two.
  while (pyramid.back().region.extent[0] > 2 || pyramid.back().region.extent[1] > 2) {
    CellBlock coarser = summarise(BlockSource(pyramid.back(), in_colour), 1, at_level(pyramid.back().region, 1), stop);
    coarser.level = pyramid.back().level + 1;
    pyramid.push_back(std::move(coarser));
  }
  return pyramid;
}

}  // namespace

Region at_level(const Region& cells, int level) {
  return Region::between(cells.top() >> level, cells.left() >> level, ((cells.bottom() - 1) >> level) + 1,
                         ((cells.right() - 1) >> level) + 1);
}

CellBlock summarise(const CellSource& source, int level, const Region& region, const std::stop_token& stop) {
  CellBlock block{level, region};
  block.cells.reserve(region.extent.size());
  RowScanner scanner(source, stop);
  std::vector<Accumulator> bins(region.extent[1]);
  const Int64 side = Int64{1} << level;
  for (Int64 y = region.top(); y < region.bottom(); ++y) {
    const Region band = Region::between(y * side, region.left() * side, (y + 1) * side, region.right() * side)
                            .intersected(source.bounds());
    for (Int64 row = band.top(); row < band.bottom(); ++row) {
      scanner.scan(row, band.left(), band.right(), [&](Int64 column) {
        const Int64 square = column >> level;
        return std::pair(&bins[square - region.left()], (square + 1) * side);
      });
    }
    scanner.drain(bins, block.cells);
  }
  return block;
}

std::vector<Cell> summarise_rows(const CellSource& source, const Region& rows, Int64 count,
                                 const std::stop_token& stop) {
  std::vector<Cell> cells;
  RowScanner scanner(source, stop);
  std::vector<Accumulator> bins(count);
  const Int64 columns = rows.extent[1];
  for (Int64 row = rows.top(); row < rows.bottom(); ++row) {
    scanner.scan(row, rows.left(), rows.right(), [&](Int64 column) {
      const Int64 bin = (column - rows.left()) * count / columns;
      return std::pair(&bins[bin], rows.left() + ceil_div((bin + 1) * columns, count));
    });
    scanner.drain(bins, cells);
  }
  return cells;
}

std::pair<Int64, Int64> rows_with(const Pyramid& pyramid, std::uint32_t flags) {
  const CellBlock& block =
      *std::ranges::find_if(pyramid, [](const CellBlock& level) { return level.cells.size() <= 20'000; });
  const auto marked = [&](const Cell& cell) { return cell.has(flags); };
  const auto first = std::ranges::find_if(block.cells, marked);
  if (first == block.cells.end()) return {};
  const auto last = std::find_if(block.cells.rbegin(), block.cells.rend(), marked).base() - 1;
  const auto row_of = [&](auto at) {
    return (block.region.top() + (at - block.cells.begin()) / block.region.extent[1]) << block.level;
  };
  return {row_of(first), row_of(last) + (Int64{1} << block.level)};
}

Pyramid build_pyramid(const CellSource& source, const std::stop_token& stop, Int64 max_cells) {
  const int level = first_level_within(source, max_cells);
  return pyramid_over(summarise(source, level, at_level(source.bounds(), level), stop), source.in_colour(), stop);
}

Pyramid sketch_pyramid(const CellSource& source, const std::stop_token& stop, Int64 max_cells) {
  const int level = first_level_within(source, max_cells);
  CellBlock block{level, at_level(source.bounds(), level)};
  block.cells.resize(block.region.extent.size());
  const CellSource::RowReader read = source.row_reader();
  for (Int64 i = 0; i < std::ssize(block.cells); ++i) {
    if (stop.stop_requested()) throw Cancelled();
    const Index<2> square = block.region.origin + Index<2>(i / block.region.extent[1], i % block.region.extent[1]);
    read(Index<2>(std::max(square[0] << level, source.bounds().top()), square[1] << level), {&block.cells[i], 1});
  }
  return pyramid_over(std::move(block), source.in_colour(), stop);
}

}  // namespace bufscope
