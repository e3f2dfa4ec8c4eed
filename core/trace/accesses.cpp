#include "core/trace/accesses.hpp"

#include <algorithm>

#include "core/geometry/scalar_value.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

constexpr int most_of_each_kind = 20;
/// So that many readers do not hide the one that wrote.
constexpr int most_in_a_row = 3;

/// `bytes` start `offset` bytes into an element.
std::string describe_value(Scalar scalar, Int64 offset, ByteView bytes) {
  const Int64 size = size_bytes(scalar);
  const bool whole = offset % size == 0 && std::ssize(bytes) % size == 0;
  std::vector<std::string> parts;
  for (Int64 at = 0; at < std::ssize(bytes); at += whole ? size : 1)
    parts.push_back(whole ? format_scalar(scalar, &bytes[at], Radix::decimal)
                          : fmt::format("{:02X}", std::to_integer<int>(bytes[at])));
  return whole ? join(parts) : "bytes " + join(parts, " ");
}

}  // namespace

void add_touches(const sim::Replay& replay, const sim::Request& request, sim::Lanes lanes, sim::Address address,
                 Int64 size, Scalar scalar, CellHistory& history) {
  sim::for_each_lane(lanes, [&](int lane) {
    const auto start = static_cast<Int64>(request.addresses[lane] - address);
    if (start >= size || start <= -request.site.size) return;
    ++history.total;
    if (std::ranges::count(history.touches, request.site.kind, &Touch::kind) == most_of_each_kind) return;
    const auto is_alike = [&](const Touch& one) {
      return one.kind == request.site.kind && one.at == replay.kernel().lines[request.site.line];
    };
    const bool repeats = std::ssize(history.touches) >= most_in_a_row &&
                         std::all_of(history.touches.end() - most_in_a_row, history.touches.end(), is_alike);
    if (repeats && request.site.kind == AccessKind::load) return;
    const Int64 from = std::max<Int64>(start, 0);
    const ByteView bytes(request.targets[lane] + (from - start), std::min(start + request.site.size, size) - from);
    history.touches.push_back({request.site.kind,
                               {request.block, request.warp * warp_lanes + lane},
                               replay.kernel().lines[request.site.line],
                               describe_value(scalar, from, bytes)});
  });
}

CellHistory history_of(const sim::Replay& replay, ObjectId allocation, Index<2> cell, const std::stop_token& stop) {
  const TracedBuffer* buffer = replay.buffer_of(allocation);
  if (buffer == nullptr) return {};
  const Layout& layout = *replay.recording().object(allocation).layout;
  const Int64 begin = layout.offset_of(cell);
  const Int64 size = std::min(layout.type.size_bytes(), layout.offset_of(Index<2>(cell[0] + 1, 0)) - begin);
  CellHistory history;
  const auto note = [&](const sim::Request& request) {
    add_touches(replay, request, request.lanes, buffer->address + begin, size, layout.type.scalar, history);
  };
  replay.run(replay.blocks_touching(*buffer, {begin, begin + size}), {note}, stop);
  return history;
}

WarpTrace trace_warp(const sim::Replay& replay, Int64 block, int warp, const std::stop_token& stop) {
  WarpTrace trace;
  const auto note = [&](const sim::Request& request) {
    if (request.block != block || request.warp != warp || request.site.space == sim::Space::constant) return;
    for (const sim::Space space : {sim::Space::global, sim::Space::shared}) {
      sim::Lanes lanes = 0;
      sim::for_each_lane(request.lanes, [&](int lane) {
        lanes |= sim::Lanes{sim::space_of(request.addresses[lane]) == space} << lane;
      });
      if (lanes == 0 || ++trace.total > max_traced_requests) continue;
      trace.requests.push_back({request.site.kind, space == sim::Space::shared, request.site.size,
                                replay.kernel().lines[request.site.line], lanes, request.addresses,
                                request.site.is_texel});
      if (request.site.matrix >= 0)
        trace.requests.back().matrix = replay.kernel().matrix_operations[request.site.matrix];
    }
  };
  const auto note_product = [&](const sim::MatrixOperation& product, Int64 in_block, int in_warp, int line) {
    if (in_block == block && in_warp == warp && ++trace.total <= max_traced_requests)
      trace.requests.push_back({.at = replay.kernel().lines[line], .matrix = product});
  };
  replay.run({{block, block + 1}}, {.request = note, .product = note_product}, stop);
  return trace;
}

std::vector<Footstep> footprint_of(const WarpTrace& warp, int lane, const TracedBuffer& buffer) {
  std::vector<Footstep> steps;
  for (const WarpRequest& request : warp.requests) {
    if ((request.lanes >> lane & 1) != 0 && sim::region_of(request.addresses[lane]) == sim::region_of(buffer.address))
      steps.push_back({static_cast<Int64>(request.addresses[lane] - buffer.address), request.size,
                       request.kind != AccessKind::load});
  }
  std::ranges::sort(steps);
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  return steps;
}

}  // namespace bufscope
