#include "core/trace/inner_memory.hpp"

#include <cmath>
#include <cstring>

#include "core/recording/contents.hpp"
#include "core/simulator/ptx/syntax.hpp"

namespace bufscope {
namespace {

constexpr Int64 max_kept_bytes = Int64{64} << 20;
constexpr Int64 max_stages = 4096;
/// Room on either side for accesses that just miss the variable.
constexpr Int64 margin_bytes = 128;

/// Those of the request that are the owner's.
sim::Lanes lanes_of(const sim::Request& request, const InnerVariable& variable, ThreadId owner) {
  if (request.block != owner.block) return 0;
  if (!variable.is_private()) return request.lanes;
  return request.warp == owner.thread / warp_lanes ? request.lanes & 1U << owner.thread % warp_lanes : 0;
}

/// Works out an element type and a row's length from what the threads do.
class ShapeGuess {
 public:
  explicit ShapeGuess(const Dim3& block) : block_(block) {}

  void note(const sim::Site& site, int thread, Int64 offset, const std::byte* value) {
    element_bytes_ = std::min({element_bytes_, Int64{site.element_bytes()}});
    if (site.kind == AccessKind::load) return;
    if (first_store_ == nullptr) first_store_ = &site;
    if (&site == first_store_) first_offsets_.try_emplace(thread, offset);
    if (site.element_bytes() < 4) return;
    // A float's exponent lies in its last byte, where a small integer has all zeros or all ones.
    const auto top = std::to_integer<int>(value[site.element_bytes() - 1]);
    const bool is_zero =
        std::all_of(value, value + site.element_bytes(), [](std::byte one) { return one == std::byte{}; });
    if (!is_zero) float_votes_ += (top & 0x7F) >= 0x30 && (top & 0x7F) <= 0x4F ? 1 : -1;
  }

  [[nodiscard]] Layout layout(Int64 size_bytes) const {
    const Int64 element = size_bytes % element_bytes_ == 0 && first_store_ != nullptr ? element_bytes_ : 1;
    const Scalar scalar = element == 8   ? (float_votes_ >= 0 ? Scalar::f64 : Scalar::i64)
                          : element == 4 ? (float_votes_ >= 0 ? Scalar::f32 : Scalar::i32)
                          : element == 2 ? Scalar::u16
                                         : Scalar::u8;
    Int64 pitch = block_[1] > 1 ? std::max(step_to(1), step_to(static_cast<int>(block_[0]))) : 0;
    if (pitch <= element || pitch % element != 0 || size_bytes % pitch != 0) pitch = size_bytes;
    return {0, Extent<2>(size_bytes / pitch, pitch / element), {scalar}, pitch};
  }

 private:
  [[nodiscard]] Int64 step_to(int thread) const {
    return first_offsets_.contains(0) && first_offsets_.contains(thread)
               ? first_offsets_.at(thread) - first_offsets_.at(0)
               : 0;
  }

  Dim3 block_;
  Int64 element_bytes_ = 8;
  Int64 float_votes_ = 0;
  const sim::Site* first_store_ = nullptr;
  std::map<int, Int64> first_offsets_;  ///< By thread.
};

/// Finds the bytes of one of the launch's findings, stage by stage. Positions count in the variable's footprint.
class FindingTracker {
 public:
  FindingTracker(const Finding& finding, const Footprint& footprint)
      : finding_(finding), footprint_(footprint), marked_(footprint.total_bytes()) {
    for (std::vector<int>& threads : touched_by_) threads.assign(footprint.total_bytes(), nobody);
  }

  void note(const SourceLine& at, AccessKind access, int thread, Int64 position, bool is_undefined) {
    const bool is_own = at == finding_.at && access == finding_.access;
    if (finding_.other) {
      if (is_own) note_side(0, thread, position);
      if (at == finding_.other->at && access == finding_.other->access) note_side(1, thread, position);
      return;
    }
    const bool is_inside = position >= margin_bytes && position < margin_bytes + footprint_.size_bytes;
    const bool is_at_fault = finding_.kind == FindingKind::uninitialized_read  ? is_undefined
                             : finding_.kind == FindingKind::misaligned_access ? true
                                                                               : !is_inside;
    if (is_own && is_at_fault) marked_.add(position, position + 1);
  }

  /// Adds what the stage had of the finding, and starts the next.
  void end_stage(StepNumber stage, Recording& stages, ContentsWriter& contents) {
    if (!marked_.empty()) {
      Finding here = finding_;
      here.step = stage;
      here.allocation = ObjectId{1};
      here.offset = marked_.find(true, 0, marked_.size()) - margin_bytes;
      here.first.emplace();
      here.marked = contents.add(marked_);
      stages.findings.push_back(std::move(here));
    }
    marked_ = ByteMask(footprint_.total_bytes());
    for (std::vector<int>& threads : touched_by_) std::ranges::fill(threads, nobody);
  }

 private:
  static constexpr int nobody = -1;
  static constexpr int several = -2;

  void note_side(int side, int thread, Int64 position) {
    int& own = touched_by_[side][position];
    own = own == nobody || own == thread ? thread : several;
    const int rival = touched_by_[1 - side][position];
    if (rival != nobody && rival != thread) marked_.add(position, position + 1);
  }

  const Finding& finding_;
  Footprint footprint_;
  ByteMask marked_;
  std::array<std::vector<int>, 2> touched_by_;  ///< For each side of a race.
};

class InnerReplay {
 public:
  InnerReplay(const sim::Replay& replay, const InnerVariable& variable, ThreadId owner)
      : replay_(replay),
        memory_{variable, owner},
        footprint_{margin_bytes, variable.size_bytes, margin_bytes},
        bytes_(footprint_.total_bytes()),
        unwritten_(footprint_.total_bytes(), runs_of(footprint_)),
        shape_(replay.trace().shape.block) {
    stages_.add(ObjectRow{.id = ObjectId{1},
                          .name = variable.name,
                          .footprint = footprint_,
                          .origin_bytes = static_cast<Int64>(variable.address % (shared_banks * bank_bytes))});
    for (const Finding& finding : replay.recording().findings) {
      if (finding.step == replay.trace().step && variable.is_nearest_to(finding.inner_address))
        trackers_.emplace_back(finding, footprint_);
    }
  }

  InnerMemory run(const std::stop_token& stop) {
    end_stage();
    const auto on_barrier = [&](Int64 block, int line) {
      if (block != memory_.owner.block) return;
      memory_.barriers.push_back(replay_.kernel().lines[line]);
      end_stage();
      memory_.is_cut_short = std::ssize(snapshots_) > std::min(max_stages, max_kept_bytes / footprint_.total_bytes());
      if (memory_.is_cut_short) throw Cancelled();
    };
    try {
      replay_.run({{memory_.owner.block, memory_.owner.block + 1}},
                  {.request = [&](const sim::Request& request) { note(request); }, .barrier = on_barrier}, stop);
      end_stage();
    } catch (const Cancelled&) {
      if (!memory_.is_cut_short) throw;
    }
    const Layout layout = shape_.layout(footprint_.size_bytes);
    stages_.add(LayoutSet{ObjectId{1}, ObjectId{1}, layout, LayoutBasis::threads});
    for (const Snapshot& snapshot : snapshots_) stages_.add(snapshot);
    for (Finding& finding : stages_.findings) finding.first = layout.locate(*finding.offset);
    memory_.stages = std::make_shared<const Recording>(std::move(stages_));
    return std::move(memory_);
  }

 private:
  void note(const sim::Request& request) {
    const sim::Site& site = request.site;
    sim::for_each_lane(lanes_of(request, memory_.variable, memory_.owner), [&](int lane) {
      const auto offset = static_cast<Int64>(request.addresses[lane] - memory_.variable.address);
      if (offset < -margin_bytes || offset > footprint_.size_bytes + margin_bytes - site.size) return;
      const Int64 begin = margin_bytes + offset;
      const int thread = request.warp * warp_lanes + lane;
      for (FindingTracker& tracker : trackers_) {
        for (Int64 at = begin; at < begin + site.size; ++at)
          tracker.note(replay_.kernel().lines[site.line], site.kind, thread, at,
                       unwritten_.find(true, at, at + 1) == at);
      }
      if (offset < 0 || offset + site.size > footprint_.size_bytes) return;
      shape_.note(site, thread, offset, request.targets[lane]);
      if (site.kind == AccessKind::load) return;
      std::memcpy(&bytes_[begin], request.targets[lane], site.size);
      unwritten_.remove(begin, begin + site.size);
    });
  }

  void end_stage() {
    const auto stage = static_cast<StepNumber>(snapshots_.size());
    snapshots_.push_back({stage, ObjectId{1}, contents_.add(bytes_),
                          unwritten_.empty() ? ContentsId{} : contents_.add(unwritten_.bits())});
    for (FindingTracker& tracker : trackers_) tracker.end_stage(stage, stages_, contents_);
  }

  const sim::Replay& replay_;
  InnerMemory memory_;
  Footprint footprint_;
  Bytes bytes_;
  ByteMask unwritten_;
  ShapeGuess shape_;
  Recording stages_;
  ContentsWriter contents_{stages_};
  std::vector<Snapshot> snapshots_;
  std::vector<FindingTracker> trackers_;
};

}  // namespace

bool InnerVariable::is_nearest_to(sim::Address other) const {
  return sim::space_of(other) == sim::space_of(address) &&
         (is_private() || sim::shared_slot_of(other) == sim::shared_slot_of(address));
}

std::vector<InnerVariable> inner_variables(const sim::Replay& replay) {
  std::vector<InnerVariable> variables;
  const std::vector<sim::SharedVariable> shared = replay.shared_layout();
  for (Int64 slot = 0; slot < std::ssize(shared); ++slot) {
    const sim::SharedVariable& one = shared[slot];
    if (one.size > 0 && (slot == 0 || slot != replay.kernel().scratch_slot))
      variables.push_back({sim::plain_name(one.name), sim::shared_address(slot, one.offset), one.size});
  }
  const std::vector<sim::StackByte>& frame = replay.kernel().routines[0].frame_states;
  const Int64 first = std::ranges::find(frame, sim::StackByte::unwritten) - frame.begin();
  const Int64 end = frame.rend() - std::find(frame.rbegin(), frame.rend(), sim::StackByte::unwritten);
  if (first < end) variables.push_back({"private arrays", sim::stack_address + first, end - first});
  return variables;
}

StepNumber InnerMemory::stage_of(const Finding& finding) const {
  const auto found = std::ranges::find(stages->findings, finding.message, &Finding::message);
  return found == stages->findings.end() ? 0 : found->step;
}

InnerMemory replay_inner(const sim::Replay& replay, const InnerVariable& variable, ThreadId owner,
                         const std::stop_token& stop) {
  return InnerReplay(replay, variable, owner).run(stop);
}

CellHistory history_of(const sim::Replay& replay, const InnerMemory& memory, StepNumber stage, Index<2> cell,
                       const std::stop_token& stop) {
  const Layout& layout = *memory.stages->objects.front().layout;
  CellHistory history;
  StepNumber now = 1;
  const auto note = [&](const sim::Request& request) {
    if (now == stage)
      add_touches(replay, request, lanes_of(request, memory.variable, memory.owner),
                  memory.variable.address + layout.offset_of(cell), layout.type.size_bytes(), layout.type.scalar,
                  history);
  };
  const auto count = [&](Int64 block, int /*line*/) { now += block == memory.owner.block ? 1 : 0; };
  replay.run({{memory.owner.block, memory.owner.block + 1}}, {.request = note, .barrier = count}, stop);
  return history;
}

}  // namespace bufscope
