#include "core/findings/transfer_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/support/text.hpp"

namespace bufscope {

namespace {

/// Small enough that no offset which is worked out from it overflows.
bool is_plausible(const Transfer& transfer) {
  const auto fits = [](Int64 value, Int64 most) { return value >= 0 && value <= most; };
  const auto extent_fits = [&](const Dim3& sizes) {
    return fits(sizes[0], max_allocation_bytes) && fits(sizes[1], max_side) && fits(sizes[2], 1 << 16);
  };
  const auto side_fits = [&](const TransferSide& side) {
    return extent_fits(side.origin) && fits(side.row_pitch, max_side) && fits(side.slice_pitch, max_allocation_bytes);
  };
  const Dim3& region = transfer.region;
  const Int64 rows = std::max({region[1], transfer.from.origin[1], transfer.to.origin[1], Int64{1}});
  return extent_fits(region) && side_fits(transfer.from) && side_fits(transfer.to) &&
         std::max({region[0], transfer.from.row_pitch, transfer.to.row_pitch, Int64{1}}) <=
             16 * max_allocation_bytes / rows / std::max<Int64>(region[2], 1);
}

Int64 row_pitch_of(const TransferSide& side, const Dim3& region) {
  return std::max<Int64>(side.row_pitch == 0 ? region[0] : side.row_pitch, 1);
}

Int64 slice_pitch_of(const TransferSide& side, const Dim3& region) {
  return side.slice_pitch == 0 ? row_pitch_of(side, region) * region[1] : side.slice_pitch;
}

CopySide copy_side(const Recording& recording, const TransferSide& side, const Dim3& region) {
  const Int64 pitch = row_pitch_of(side, region);
  Layout bytes{side.origin[0] + side.origin[1] * pitch + side.origin[2] * slice_pitch_of(side, region),
               Extent<2>(region[1], region[0]),
               {Scalar::u8},
               pitch};
  const Int64 slices = std::max<Int64>(region[2], 1);
  if (side.object == ObjectId{})
    return {"the host",
            bytes,
            side.origin[0],
            std::numeric_limits<Int64>::max(),
            false,
            slices,
            slice_pitch_of(side, region)};
  const RecordedObject& named = recording.object(side.object);
  const RecordedObject& memory = named.layout ? recording.object(named.allocation) : named;
  if (named.layout) bytes.offset_bytes += named.layout->offset_bytes;
  return {memory.name,
          bytes,
          side.origin[0],
          memory.footprint.size_bytes,
          side.row_pitch == 0,
          slices,
          slice_pitch_of(side, region)};
}

void check_slices(const Recording& recording, const TransferSide& given, const CopySide& side, const Dim3& region,
                  std::string_view role, std::vector<std::string>& broken) {
  const Int64 pitch = side.bytes.pitch_bytes;
  const Int64 slice = slice_pitch_of(given, region);
  if (given.object != ObjectId{} && recording.object(given.object).kind == ObjectKind::image &&
      given.origin[0] + region[0] > pitch)
    broken.push_back(fmt::format("the {} x of {} B plus the width of {} B passes the {} B of a row of {}", role,
                                 given.origin[0], region[0], pitch, side.name));
  if (slice < pitch * region[1]) {
    broken.push_back(
        fmt::format("the {} slice pitch of {} B is less than {} rows of {} B", role, slice, region[1], pitch));
  } else if (slice % pitch != 0) {
    broken.push_back(
        fmt::format("the {} slice pitch of {} B is no multiple of its row pitch of {} B", role, slice, pitch));
  }
  if (const Int64 end = side.end_bytes();
      end > side.allocation_bytes && side.bytes.end_bytes() <= side.allocation_bytes)
    broken.push_back(fmt::format("the last of {} {} slices ends at byte {}, past the {} B of {}", region[2], role, end,
                                 side.allocation_bytes, side.name));
}

std::vector<std::string> sub_buffer_rules(const Recording& recording, const Transfer& transfer, const CopySide& whole,
                                          Int64 alignment) {
  const Int64 origin = transfer.from.origin[0];
  const Int64 size = transfer.region[0];
  std::vector<std::string> broken;
  if (transfer.from.object != ObjectId{} && recording.object(transfer.from.object).kind == ObjectKind::sub_buffer)
    broken.push_back(fmt::format("{} is a sub-buffer itself, and they do not nest", whole.name));
  if (size == 0) broken.emplace_back("its size is 0 B");
  if (origin + size > whole.allocation_bytes)
    broken.push_back(fmt::format("its origin of {} B plus its size of {} B passes the {} B of {}", origin, size,
                                 whole.allocation_bytes, whole.name));
  if (alignment > 0 && origin % alignment != 0)
    broken.push_back(
        fmt::format("its origin of {} B is no multiple of the device's base alignment of {} B; try {} or {}", origin,
                    alignment, origin / alignment * alignment, round_up(origin, alignment)));
  return broken;
}

}  // namespace

std::optional<TransferSides> sides_of(const Recording& recording, const Transfer& transfer) {
  if (!is_plausible(transfer)) return std::nullopt;
  return TransferSides{copy_side(recording, transfer.from, transfer.region),
                       copy_side(recording, transfer.to, transfer.region), transfer.kind == Transfer::Kind::texture};
}

Int64 bytes_moved(const Transfer& transfer) {
  return is_plausible(transfer) ? transfer.region[0] * transfer.region[1] * transfer.region[2] : 0;
}

std::vector<std::string> broken_rules(const Recording& recording, const Transfer& transfer) {
  const std::optional<TransferSides> sides = sides_of(recording, transfer);
  if (!sides) {
    return {
        fmt::format("an origin, size or pitch is negative or beyond any memory: from ({}) at pitch {}, to ({}) at "
                    "pitch {}, region ({})",
                    fmt::join(transfer.from.origin, ", "), transfer.from.row_pitch, fmt::join(transfer.to.origin, ", "),
                    transfer.to.row_pitch, fmt::join(transfer.region, ", "))};
  }
  if (transfer.kind == Transfer::Kind::unmap) return {};
  if (transfer.kind == Transfer::Kind::sub_buffer)
    return sub_buffer_rules(recording, transfer, sides->from, recording.device.base_alignment_bytes);
  if (transfer.region[2] == 0)
    return {"the region has 0 slices, and OpenCL allows no part of it to be 0. A 2D copy has 1"};
  const bool within_one = transfer.from.object != ObjectId{} && sides->from.name == sides->to.name;
  std::vector<std::string> broken = broken_copy_rules(sides->from, sides->to, within_one, transfer.rules);
  if (bytes_moved(transfer) == 0) return broken;
  check_slices(recording, transfer.from, sides->from, transfer.region, "source", broken);
  check_slices(recording, transfer.to, sides->to, transfer.region, "destination", broken);
  return broken;
}

}  // namespace bufscope
