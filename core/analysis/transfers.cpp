#include "core/analysis/transfers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "core/compilers/kernel_names.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

/// Small enough that no offset which is worked out from it overflows.
bool is_plausible(const TransferRow& transfer) {
  const auto fits = [](Int64 value, Int64 most) { return value >= 0 && value <= most; };
  const auto extent_fits = [&](const Dim3& sizes) {
    return fits(sizes[0], max_allocation_bytes) && fits(sizes[1], 1 << 23) && fits(sizes[2], 1 << 16);
  };
  const auto side_fits = [&](const TransferSide& side) {
    return extent_fits(side.origin) && fits(side.row_pitch, max_side) && fits(side.slice_pitch, max_allocation_bytes);
  };
  const Dim3& region = transfer.region;
  return extent_fits(region) && side_fits(transfer.from) && side_fits(transfer.to) &&
         std::max({region[0], transfer.from.row_pitch, transfer.to.row_pitch, Int64{1}}) <=
             16 * max_allocation_bytes / std::max<Int64>(region[1], 1) / std::max<Int64>(region[2], 1);
}

Int64 row_pitch_of(const TransferSide& side, const Dim3& region) {
  return std::max<Int64>(side.row_pitch == 0 ? region[0] : side.row_pitch, 1);
}

Int64 slice_pitch_of(const TransferSide& side, const Dim3& region) {
  return side.slice_pitch == 0 ? row_pitch_of(side, region) * region[1] : side.slice_pitch;
}

CopySide copy_side(const Capture& capture, const TransferSide& side, const Dim3& region) {
  const Int64 pitch = row_pitch_of(side, region);
  const Layout bytes{side.origin[0] + side.origin[1] * pitch + side.origin[2] * slice_pitch_of(side, region),
                     Extent<2>(region[1], region[0]),
                     {Scalar::u8},
                     pitch};
  if (side.object == ObjectId{}) return {"the host", bytes, side.origin[0], std::numeric_limits<Int64>::max()};
  return {capture.name(side.object), bytes, side.origin[0], capture.object(side.object).size_bytes};
}

void check_slices(const Capture& capture, const TransferSide& given, const CopySide& side, const Dim3& region,
                  std::string_view role, std::vector<std::string>& broken) {
  const Int64 pitch = side.bytes.pitch_bytes;
  const Int64 slice = slice_pitch_of(given, region);
  if (given.object != ObjectId{} && capture.object(given.object).kind == ObjectKind::image &&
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
  if (const Int64 end = side.bytes.end_bytes() + (region[2] - 1) * slice;
      end > side.allocation_bytes && side.bytes.end_bytes() <= side.allocation_bytes)
    broken.push_back(fmt::format("the last of {} {} slices ends at byte {}, past the {} B of {}", region[2], role, end,
                                 side.allocation_bytes, side.name));
}

std::vector<std::string> sub_buffer_rules(const Capture& capture, const TransferRow& transfer, const CopySide& whole,
                                          Int64 alignment) {
  const Int64 origin = transfer.from.origin[0];
  const Int64 size = transfer.region[0];
  std::vector<std::string> broken;
  if (transfer.from.object != ObjectId{} && capture.object(transfer.from.object).kind == ObjectKind::sub_buffer)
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

std::optional<TransferSides> sides_of(const Capture& capture, const TransferRow& transfer) {
  if (!is_plausible(transfer)) return std::nullopt;
  return TransferSides{copy_side(capture, transfer.from, transfer.region),
                       copy_side(capture, transfer.to, transfer.region)};
}

Int64 bytes_moved(const TransferRow& transfer) {
  return is_plausible(transfer) ? transfer.region[0] * transfer.region[1] * transfer.region[2] : 0;
}

std::vector<std::string> broken_rules(const Capture& capture, const TransferRow& transfer, const DeviceInfo& device) {
  const std::optional<TransferSides> sides = sides_of(capture, transfer);
  if (!sides) {
    return {
        fmt::format("an origin, size or pitch is negative or beyond any memory: from ({}) at pitch {}, to ({}) at "
                    "pitch {}, region ({})",
                    fmt::join(transfer.from.origin, ", "), transfer.from.row_pitch, fmt::join(transfer.to.origin, ", "),
                    transfer.to.row_pitch, fmt::join(transfer.region, ", "))};
  }
  if (transfer.kind == TransferRow::Kind::unmap) return {};
  if (transfer.kind == TransferRow::Kind::sub_buffer)
    return sub_buffer_rules(capture, transfer, sides->from, device.base_alignment_bytes);
  if (transfer.region[2] == 0)
    return {"the region has 0 slices, and OpenCL allows no part of it to be 0. A 2D copy has 1"};
  const bool within_one = transfer.from.object != ObjectId{} && transfer.from.object == transfer.to.object;
  std::vector<std::string> broken = broken_copy_rules(sides->from, sides->to, within_one, CopyRules::opencl);
  if (bytes_moved(transfer) == 0) return broken;
  check_slices(capture, transfer.from, sides->from, transfer.region, "source", broken);
  check_slices(capture, transfer.to, sides->to, transfer.region, "destination", broken);
  return broken;
}

namespace {

/// A buffer's bytes, within the object that owns them.
struct OwnedBytes {
  ObjectId owner{};
  Int64 begin = 0;
  Int64 end = 0;

  [[nodiscard]] bool overlaps(const OwnedBytes& other) const {
    return owner == other.owner && begin < other.end && other.begin < end;
  }
};

OwnedBytes bytes_owned(const Capture& capture, ObjectId id) {
  const ObjectRow& object = capture.object(id);
  if (object.parent == ObjectId{} || !is_memory(capture.object(object.parent).kind)) return {id, 0, object.size_bytes};
  const OwnedBytes whole = bytes_owned(capture, object.parent);
  return {whole.owner, whole.begin + object.origin_bytes, whole.begin + object.origin_bytes + object.size_bytes};
}

/// For each of the kernel's parameters, whether its source says that it is only read. Empty if that cannot be told.
std::vector<bool> read_only_parameters(const Capture& capture, const LaunchRow& launch) {
  static const std::regex read_only(R"(^[^*]*\b(const|(__)?constant|(__)?read_only)\b)");
  const ObjectRow* program = capture.program_of(launch.kernel);
  const std::vector<KernelDefinition> found =
      definitions_of(program == nullptr ? "" : capture.text(program->source), capture.kernel_of(launch));
  if (found.size() != 1 || std::ssize(found.front().parameters) != launch.arguments) return {};
  std::vector<bool> flags;
  for (const std::string& parameter : found.front().parameters)
    flags.push_back(std::regex_search(parameter.substr(0, 500), read_only));
  return flags;
}

}  // namespace

StepNumber first_write_between(const Capture& capture, ObjectId buffer, StepNumber after, StepNumber last) {
  const OwnedBytes wanted = bytes_owned(capture, buffer);
  const auto concerns = [&](ObjectId id) {
    return id != ObjectId{} && is_memory(capture.object(id).kind) && bytes_owned(capture, id).overlaps(wanted);
  };
  std::map<ObjectId, std::vector<bool>> read_only;
  for (StepNumber step = after + 1; step <= std::min(last, capture.step_count()); ++step) {
    if (capture.call_at(step)->status != 0) continue;
    if (const TransferRow* transfer = capture.transfer_at(step)) {
      const ObjectId target = transfer->kind == TransferRow::Kind::map ? transfer->from.object : transfer->to.object;
      if (transfer->kind != TransferRow::Kind::unmap && concerns(target)) return step;
    }
    const LaunchRow* launch = capture.launch_at(step);
    for (std::size_t i = 0; launch != nullptr && i < capture.arguments_of(*launch).size(); ++i) {
      const ArgumentRow& argument = capture.arguments_of(*launch)[i];
      if (!concerns(object_of(argument)) || (argument.after != ContentsId{} && argument.after == argument.before))
        continue;
      if (!read_only.contains(launch->kernel)) read_only[launch->kernel] = read_only_parameters(capture, *launch);
      if (i >= read_only[launch->kernel].size() || !read_only[launch->kernel][i]) return step;
    }
  }
  return 0;
}

}  // namespace bufscope
