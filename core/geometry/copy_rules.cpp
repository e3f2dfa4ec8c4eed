#include "core/geometry/copy_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace bufscope {
namespace {

constexpr Int64 max_stretches = 256;

/// The rows of `bytes` that reach into [begin, end), as the first and one past the last.
std::pair<Int64, Int64> rows_reaching(const Layout& bytes, Int64 begin, Int64 end) {
  return {std::max<Int64>(floor_div(begin - bytes.offset_bytes - bytes.width(), bytes.pitch_bytes) + 1, 0),
          std::min(ceil_div(end - bytes.offset_bytes, bytes.pitch_bytes), bytes.height())};
}

void check_side(const CopySide& side, std::string_view role, CopyRules rules, std::vector<std::string>& broken) {
  const Layout& bytes = side.bytes;
  if (side.pitch_is_zero && rules == CopyRules::cuda) {
    broken.push_back(
        fmt::format("the {} pitch of 0 B is less than the width of {} B. Only OpenCL takes 0 for packed rows", role,
                    bytes.width()));
  } else if (bytes.pitch_bytes < bytes.width()) {
    broken.push_back(
        fmt::format("the {} pitch of {} B is less than the width of {} B", role, bytes.pitch_bytes, bytes.width()));
  } else if (rules != CopyRules::opencl && bytes.height() > 1 &&
             side.origin_x_bytes + bytes.width() > bytes.pitch_bytes) {
    broken.push_back(fmt::format("the {} x of {} B plus the width of {} B passes the pitch of {} B (a rule of CUDA's)",
                                 role, side.origin_x_bytes, bytes.width(), bytes.pitch_bytes));
  }
  if (bytes.end_bytes() > side.allocation_bytes) {
    broken.push_back(fmt::format("the {} ends at byte {}, past the {} B of {}", role, bytes.end_bytes(),
                                 side.allocation_bytes, side.name));
  }
}

bool overlap(const Layout& a, const Layout& b) {
  const Layout& earlier = a.offset_bytes <= b.offset_bytes ? a : b;
  const Layout& later = a.offset_bytes <= b.offset_bytes ? b : a;
  // At one pitch the rows repeat, so only the nearest pair need be looked at.
  const Int64 rows = a.pitch_bytes == b.pitch_bytes ? 1 : later.height();
  for (Int64 y = 0; y < rows; ++y) {
    const Int64 start = later.offset_of(Index<2>(y, 0));
    if (const auto [first, end] = rows_reaching(earlier, start, start + later.width()); first < end) return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> broken_copy_rules(const CopySide& from, const CopySide& to, bool same_allocation,
                                           CopyRules rules) {
  if (from.bytes.extent.size() == 0) {
    if (rules == CopyRules::cuda) return {};
    return {fmt::format("the region is {} B × {} rows, and OpenCL allows no part of it to be 0", from.bytes.width(),
                        from.bytes.height())};
  }
  std::vector<std::string> broken;
  check_side(from, "source", rules, broken);
  check_side(to, "destination", rules, broken);
  if (!same_allocation) return broken;
  if (from.bytes.pitch_bytes != to.bytes.pitch_bytes && rules != CopyRules::cuda) {
    broken.push_back(fmt::format("a copy within {} needs one pitch, not {} B and {} B (a rule of OpenCL's)", from.name,
                                 from.bytes.pitch_bytes, to.bytes.pitch_bytes));
  } else if (from.bytes.end_bytes() <= from.allocation_bytes && to.bytes.end_bytes() <= to.allocation_bytes &&
             overlap(from.bytes, to.bytes)) {
    broken.push_back(fmt::format("the source at byte {} and the destination at byte {} of {} overlap",
                                 from.bytes.offset_bytes, to.bytes.offset_bytes, from.name));
  }
  return broken;
}

std::vector<std::pair<Int64, Int64>> stretches_in_row(const Layout& bytes, const Layout& layout, Int64 row) {
  const Int64 start = layout.offset_of(Index<2>(row, 0));
  const auto [first, end] = rows_reaching(bytes, start, start + layout.pitch_bytes);
  const Int64 step = end - first > max_stretches ? end - first : 1;
  std::vector<std::pair<Int64, Int64>> stretches;
  for (Int64 y = first; y < end; y += step) {
    if (step == 1 && !bytes.has_element(Index<2>(y, 0))) continue;
    stretches.emplace_back(
        std::max<Int64>(bytes.offset_of(Index<2>(y, 0)) - start, 0),
        std::min(bytes.offset_of(Index<2>(y + step - 1, bytes.width())) - start, layout.pitch_bytes));
  }
  return stretches;
}

}  // namespace bufscope
