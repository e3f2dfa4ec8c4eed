#include "core/sweep/row_starts.hpp"

#include <algorithm>
#include <numeric>

#include "core/recording/trace.hpp"
#include "core/support/bytes.hpp"
#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

constexpr Int64 max_line_bytes = 1024;
constexpr Int64 max_sets = 1024;

/// Calls `visit(offset, count)` for each place modulo `period_bytes` that column `x` has in `count` rows.
template <class Visit>
void for_each_place(const Layout& layout, Int64 x, Int64 period_bytes, Visit visit) {
  const Int64 period_rows = period_bytes / std::gcd(period_bytes, layout.pitch_bytes);
  for (Int64 y = 0; y < std::min(period_rows, layout.height()); ++y)
    visit(layout.offset_of(Index<2>(y, x)), ceil_div(layout.height() - y, period_rows));
}

std::string share_starting_on(const Layout& layout, Int64 boundary_bytes) {
  Int64 rows = 0;
  for_each_place(layout, 0, boundary_bytes,
                 [&](Int64 offset, Int64 count) { rows += offset % boundary_bytes == 0 ? count : 0; });
  return rows == layout.height() ? "all" : rows == 0 ? "none" : format_share(rows, layout.height());
}

}  // namespace

Int64 line_bytes_of(const DeviceInfo& device) {
  return device.cache_line_bytes >= sector_bytes && device.cache_line_bytes <= max_line_bytes ? device.cache_line_bytes
                                                                                              : cache_line_bytes;
}

std::string describe_row_starts(const Layout& layout, Int64 line_bytes) {
  return fmt::format("Of {}, {} start on a sector and {} on a {} B line.", counted(layout.height(), "row"),
                     share_starting_on(layout, sector_bytes), share_starting_on(layout, line_bytes), line_bytes);
}

CacheSets::CacheSets(const DeviceInfo& device) : ways(device.l1_ways), line_bytes(line_bytes_of(device)) {
  if (ways > 0 && device.l1_bytes > 0 && device.l1_bytes / ways / line_bytes <= max_sets)
    count = device.l1_bytes / ways / line_bytes;
}

std::vector<Int64> CacheSets::lines_of_column(const Layout& layout, Int64 x) const {
  std::vector<Int64> lines(count);
  Layout column = layout.view({Index<2>(0, x), Extent<2>(layout.slice_height(), 1)});
  // Rows closer than a line share lines, and the column touches every line from its first to its last.
  if (column.pitch_bytes < line_bytes) {
    column.extent[0] =
        column.offset_of(Index<2>(column.height() - 1, 0)) / line_bytes - column.offset_bytes / line_bytes + 1;
    column.pitch_bytes = line_bytes;
  }
  for_each_place(column, 0, count * line_bytes, [&](Int64 offset, Int64 rows) { lines[set_of(offset)] += rows; });
  return lines;
}

std::string CacheSets::describe_column(const Layout& layout, Int64 x) const {
  Int64 used = 0;
  Int64 held = 0;
  Int64 all = 0;
  for (const Int64 lines : lines_of_column(layout, x)) {
    used += lines > 0 ? 1 : 0;
    held += std::min(lines, ways);
    all += lines;
  }
  return fmt::format("Column {} falls into {} of {} cache sets, with room for {} of its {}.", x, used, count, held,
                     counted(all, "line"));
}

}  // namespace bufscope
