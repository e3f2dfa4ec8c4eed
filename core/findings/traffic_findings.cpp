#include "core/findings/traffic_findings.hpp"

#include "core/trace/trace_text.hpp"

namespace bufscope {
namespace {

struct Advice {
  std::string cause;
  std::string hint;
};

Advice advice_on_sectors(const LanePattern& lanes, const Layout& layout) {
  const Int64 stride = lanes.stride_bytes;
  const bool has_a_stride = lanes.run >= std::min(lanes.lanes, 4);
  const bool side_by_side = stride == lanes.size_bytes || stride == -lanes.size_bytes;
  if (lanes.lanes == 0 || (!has_a_stride && !side_by_side) || stride == 0)
    return {"its lanes are scattered",
            "A warp's lanes should touch neighbouring bytes. Sort the indices, or gather through shared memory."};
  if (side_by_side && lanes.run < lanes.lanes && lanes.run * lanes.size_bytes < sector_bytes)
    return {fmt::format("only {} lanes lie side by side", lanes.run),
            "Make the block wider in x, so that a warp takes more of one row."};
  if (side_by_side)
    return {
        fmt::format("its lanes start at an offset of {} B from a multiple of {} B", lanes.offset_bytes, sector_bytes),
        "Start each row and each view at a multiple of 32 B, or take more bytes in each request."};
  const std::string cause = fmt::format("its lanes have a stride of {} B and take {} B each", stride, lanes.size_bytes);
  if (stride == 3 && lanes.size_bytes == 1)
    return {cause, "A 3-byte pixel takes three accesses of one byte. Use 4-byte pixels, such as uchar4."};
  if (layout.height() > 1 && stride == layout.pitch_bytes)
    return {cause,
            "The stride is the pitch, so a warp runs down a column. Let x run along the row, or turn a tile in shared "
            "memory."};
  return {cause,
          "Let neighbouring lanes take neighbouring elements: keep each field in its own array, or access a whole "
          "vector at once."};
}

/// If its loads or its stores take at least twice the sectors that their bytes need.
std::optional<Finding> check_coalescing(const Recording& recording, StepNumber step, const TracedBuffer& buffer) {
  Finding finding{.step = step, .kind = FindingKind::uncoalesced, .allocation = buffer.allocation};
  const WorstRequest* worst = nullptr;
  Int64 most_wasted = -1;
  for (const AccessKind kind : {AccessKind::load, AccessKind::store}) {
    const Counts& counts = buffer.global[kind];
    if (buffer.allocation == ObjectId{} || counts.requests == 0 || counts.cost / 2 < counts.ideal) continue;
    finding.message +=
        fmt::format("{} {}s take {} sectors where {} would do",
                    finding.message.empty() ? recording.object(buffer.allocation).called() + ":" : ", and",
                    name_of(kind), counts.cost, counts.ideal);
    if (counts.cost - counts.ideal <= most_wasted) continue;
    most_wasted = counts.cost - counts.ideal;
    worst = kind == AccessKind::load ? &buffer.worst_load : &buffer.worst_store;
  }
  if (worst == nullptr) return std::nullopt;
  const Advice advice = advice_on_sectors(worst->pattern, *recording.object(buffer.allocation).layout);
  finding.at = worst->at;
  finding.message += fmt::format(", most of all at {}, as {}", describe(worst->at), advice.cause);
  finding.hint = advice.hint;
  return finding;
}

std::string advice_on_banks(const LanePattern& lanes, const Dim3& block) {
  if (lanes.run < 4 || lanes.size_bytes <= 0)
    return "Some lanes touch different words of one bank. The Trace panel shows which.";
  const std::string stride = fmt::format("Neighbouring lanes are {} B apart", lanes.stride_bytes);
  // A column of a tile has a lane for each row, and the rows of a padded tile are no power of two.
  constexpr Int64 bank_row_bytes = shared_banks * bank_bytes;
  const bool is_round = lanes.stride_bytes >= 32 &&
                        (lanes.stride_bytes % bank_row_bytes == 0 || bank_row_bytes % lanes.stride_bytes == 0);
  const bool is_a_column = block[1] > 1 || (lanes.run == warp_lanes && lanes.stride_bytes >= bank_row_bytes);
  if (is_round && is_a_column)
    return fmt::format("{}, as in a tile that is read by columns: pad each row by {} B.", stride,
                       std::max(lanes.size_bytes, bank_bytes));
  if (lanes.run < lanes.lanes)
    return "A warp spans several rows, which share banks. With 32 threads in x it takes one row.";
  return stride + ", so several meet in each bank. Let them take neighbouring words.";
}

std::optional<Finding> check_banks(const Trace& trace) {
  const Counts all = trace.shared.total();
  if (!all.is_wasteful()) return std::nullopt;
  return Finding{.step = trace.step,
                 .kind = FindingKind::bank_conflict,
                 .message = fmt::format("shared memory takes {} wavefronts where {} would do, most of all at {}",
                                        all.cost, all.ideal, describe(trace.worst_shared.at)),
                 .hint = advice_on_banks(trace.worst_shared.pattern, trace.shape.block),
                 .at = trace.worst_shared.at};
}

}  // namespace

std::vector<Finding> traffic_findings(const Recording& recording) {
  std::vector<Finding> findings;
  for (const Trace& trace : recording.traces) {
    for (const TracedBuffer& buffer : trace.buffers) {
      if (const auto warning = check_coalescing(recording, trace.step, buffer)) findings.push_back(*warning);
    }
    if (const auto warning = check_banks(trace)) findings.push_back(*warning);
  }
  return findings;
}

}  // namespace bufscope
