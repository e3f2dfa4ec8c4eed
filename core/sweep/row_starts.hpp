// How a layout's rows lie against sectors and cache lines.
#pragma once

#include <string>
#include <vector>

#include "core/geometry/layout.hpp"
#include "core/recording/device_info.hpp"

namespace bufscope {

// Where a layout's rows lie against sectors, cache lines and a CPU's cache sets. The allocation starts on a line.

/// The device's cache line, or a GPU's usual one if it reports none.
[[nodiscard]] Int64 line_bytes_of(const DeviceInfo& device);

/// "Of 750 rows, all start on a sector and 25% on a 128 B line."
[[nodiscard]] std::string describe_row_starts(const Layout& layout, Int64 line_bytes);

/// The first-level cache of a CPU. A line can stay only in the set that its address gives, which holds `ways` lines.
struct CacheSets {
  Int64 count = 0;  ///< 0 for a device that is no CPU, or that does not say.
  Int64 ways = 0;
  Int64 line_bytes = 0;

  CacheSets() = default;
  explicit CacheSets(const DeviceInfo& device);

  /// Counted from the set of the allocation's first line.
  [[nodiscard]] Int64 set_of(Int64 offset_bytes) const { return offset_bytes / line_bytes % count; }
  /// For each set, how many of the lines that column `x` touches fall into it.
  [[nodiscard]] std::vector<Int64> lines_of_column(const Layout& layout, Int64 x) const;
  /// "Column 0 falls into 1 of 64 cache sets, which hold 8 of its 1024 lines."
  [[nodiscard]] std::string describe_column(const Layout& layout, Int64 x) const;
};

}  // namespace bufscope
