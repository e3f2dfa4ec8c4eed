// What must hold between a recording's rows, so that nothing which reads them has to doubt an id or a size.
#include "core/recording/recording.hpp"
#include "core/recording/stored_sweep.hpp"

namespace bufscope {
namespace {

template <class... Values>
bool between(Int64 least, Int64 most, Values... values) {
  return ((static_cast<Int64>(values) >= least && static_cast<Int64>(values) <= most) && ...);
}

/// For counts, ids and enumerations, which all start at 0.
template <class Most, class... Values>
bool up_to(Most most, Values... values) {
  return between(0, static_cast<Int64>(most), values...);
}

/// More than a launch counts in days, and little enough that sums and percentages of counts do not overflow.
constexpr Int64 max_count = Int64{1} << 52;

class RowChecks {
 public:
  explicit RowChecks(const Recording& recording) : all_(recording) {}

  template <class T>
  void check(const char* table, const std::vector<T>& rows) const {
    for (const T& row : rows) {
      if (!is_possible(row)) refuse("row {} of its {} is impossible", &row - rows.data() + 1, table);
    }
  }

 private:
  [[nodiscard]] bool are_texts(auto... ids) const { return up_to(all_.texts.size(), ids...); }
  [[nodiscard]] bool are_objects(auto... ids) const { return up_to(all_.objects.size(), ids...); }
  [[nodiscard]] bool is_step(StepNumber step) const { return all_.step_at(step) != nullptr; }
  [[nodiscard]] bool is_buffer(ObjectId id) const {
    return id != ObjectId{} && are_objects(id) && all_.object(id).layout;
  }
  [[nodiscard]] bool is_allocation(ObjectId id) const { return is_buffer(id) && all_.object(id).is_allocation(); }

  /// An allocation with facts has contents too, which keeps a small file from claiming a vast one.
  [[nodiscard]] bool fits(const StoredBytes& bytes, ObjectId buffer) const {
    if (bytes.empty() && bytes.bits == ContentsId{}) return true;
    if (!is_buffer(buffer)) return false;
    const RecordedObject& allocation = all_.object(all_.object(buffer).allocation);
    const Int64 size = allocation.footprint.total_bytes();
    const StridedRuns& runs = bytes.runs;
    return up_to(size, runs.first, runs.run_bytes, runs.count) && between(1, size, runs.stride_bytes) &&
           (runs.count == 1 || runs.run_bytes <= runs.stride_bytes) && up_to(size, runs.group) &&
           up_to(std::max<Int64>(runs.group - 1, 0), runs.left_out) && has_contents(allocation);
  }
  [[nodiscard]] bool has_contents(const RecordedObject& allocation) const {
    if (all_.is_only_for_findings) return true;
    if (allocation.snapshots.empty()) return all_.is_check() && allocation.footprint.size_bytes <= max_checked_bytes;
    const auto id = static_cast<Int64>(allocation.snapshots.front().contents);
    return between(1, std::ssize(all_.contents), id) &&
           std::ssize(all_.contents[id - 1].chunks) == ceil_div(allocation.footprint.total_bytes(), chunk_bytes);
  }

  [[nodiscard]] bool is_possible(const StackFrame& row) const {
    return are_texts(row.function, row.file, row.module) && up_to(&row - all_.frames.data(), row.caller);
  }
  [[nodiscard]] bool is_possible(const RecordedStep& row) const {
    return are_objects(row.object, row.made) && up_to(Action::end, row.action) && are_texts(row.function, row.note) &&
           up_to(all_.frames.size(), row.stack) && row.time_ns >= 0;
  }
  [[nodiscard]] bool is_possible(const RecordedObject& row) const {
    const Footprint& sizes = row.footprint;
    const auto has_a_step = [&](const CountChanged& change) { return is_step(change.step); };
    return up_to(static_cast<Int64>(row.id) - 1, row.parent) && up_to(ObjectKind::graph, row.kind) &&
           up_to(LayoutBasis::guessed, row.basis) &&
           up_to(4 * max_allocation_bytes, sizes.front_bytes, sizes.size_bytes, sizes.rear_bytes, row.origin_bytes) &&
           up_to(all_.step_count(), row.made, row.destroyed) && (row.made > 0 || all_.steps.empty()) &&
           are_texts(row.title, row.code.source, row.code.options, row.code.folder) &&
           (!row.layout || is_allocation(row.allocation)) && std::ranges::all_of(row.counts, has_a_step);
  }
  [[nodiscard]] bool is_possible(const Launch& row) const {
    return is_step(row.step) && are_texts(row.name) && are_objects(row.kernel) && between(1, 3, row.dimensions) &&
           up_to(all_.arguments.size(), row.first_argument, row.arguments, Int64{row.first_argument} + row.arguments);
  }
  [[nodiscard]] bool is_possible(const LaunchArgument& row) const {
    using Kind = LaunchArgument::Kind;
    return are_texts(row.name, row.type) && up_to(Kind::not_recorded, row.kind) && are_objects(row.pointee) &&
           (row.kind != Kind::object || (row.value != 0 && are_objects(row.value))) &&
           (row.kind != Kind::long_bytes || are_texts(row.value)) &&
           (row.kind != Kind::bytes || up_to(8, row.size_bytes));
  }
  [[nodiscard]] bool is_possible(const Transfer& row) const {
    return is_step(row.step) && are_objects(row.from.object, row.to.object) &&
           up_to(Transfer::Kind::texture, row.kind) && up_to(CopyRules::both, row.rules);
  }
  [[nodiscard]] bool is_possible(const Tiling& row) const {
    const auto is_known = [&](const Operand& operand) { return is_buffer(operand.object); };
    return all_.launch_at(row.step) != nullptr && !row.operands.empty() &&
           std::ranges::all_of(row.operands, is_known) &&
           between(1, max_side, row.extent[0], row.extent[1], row.tile[0], row.tile[1], row.lanes[0], row.lanes[1],
                   row.per_lane) &&
           Region{{}, row.extent.tile(row.tile).pad()}.contains(Region{{}, row.covered}) &&
           row.extent.size() <= max_allocation_bytes;
  }
  [[nodiscard]] bool is_possible(const Timing& row) const { return !row.samples_ms.empty(); }
  [[nodiscard]] bool is_possible(const Compilation& row) const { return all_.launch_at(row.step) != nullptr; }
  [[nodiscard]] static bool is_possible(const LanePattern& pattern) {
    return between(0, warp_lanes, pattern.size_bytes, pattern.run, pattern.lanes);
  }
  [[nodiscard]] static bool are_possible(const auto&... traffic) {
    const auto are_counts = [](const Counts& counts) {
      return up_to(max_count, counts.requests, counts.cost, counts.ideal, counts.bytes, counts.cache_lines);
    };
    return ((are_counts(traffic.load) && are_counts(traffic.store) && are_counts(traffic.atomic)) && ...);
  }
  [[nodiscard]] static bool is_possible(const LineTraffic& line) {
    return up_to(max_count, line.instructions, line.lanes) && are_possible(line.global, line.shared, line.texture);
  }
  [[nodiscard]] static bool is_possible(const Branch& branch) {
    return up_to(max_count, branch.visits, branch.divergent, branch.lanes, branch.lanes_on);
  }
  [[nodiscard]] static bool is_possible(const LaunchShape& shape) {
    return volume_within(shape.grid, max_simulated_blocks) && volume_within(shape.block, 1024);
  }

  [[nodiscard]] bool is_possible(const Trace& row) const {
    for (const Texture& texture : row.textures) check_texture(texture);
    const auto is_known = [&](const TracedBuffer& buffer) {
      return (buffer.allocation == ObjectId{} || is_allocation(buffer.allocation)) &&
             is_possible(buffer.worst_load.pattern) && is_possible(buffer.worst_store.pattern) &&
             are_possible(buffer.global, buffer.texture);
    };
    const auto all_possible = [&](const auto& rows) {
      return std::ranges::all_of(rows, [&](const auto& one) { return this->is_possible(one); });
    };
    return all_.launch_at(row.step) != nullptr && between(1, max_allocation_bytes, row.blocks_per_group) &&
           is_possible(row.shape) && is_possible(row.worst_shared.pattern) &&
           std::ranges::all_of(row.buffers, is_known) && are_possible(row.global, row.shared, row.texture) &&
           all_possible(row.lines) && all_possible(row.branches);
  }
  [[nodiscard]] bool is_possible(const Effects& row) const {
    const auto is_part = [&](ObjectId id) { return is_buffer(id) && all_.object(id).allocation == row.allocation; };
    const auto lies_in_it = [&](const StoredBytes& bytes) { return fits(bytes, row.allocation); };
    return is_step(row.step) && is_allocation(row.allocation) && has_contents(all_.object(row.allocation)) &&
           std::ranges::all_of(row.given, is_part) && std::ranges::all_of(row.outputs, is_part) &&
           std::ranges::all_of(row.parts, [&](const StridedRuns& runs) { return lies_in_it({runs}); }) &&
           std::ranges::all_of(std::array{row.written, row.poisoned, row.read, row.undefined, row.dropped, row.raced,
                                          row.raced_harmlessly, row.misaligned},
                               lies_in_it);
  }
  [[nodiscard]] bool is_possible(const Incident& row) const {
    return is_step(row.step) && (row.allocation == ObjectId{} || is_allocation(row.allocation)) &&
           (!row.by || all_.trace_at(row.step) != nullptr) && (!row.other || row.by) &&
           (!row.child || is_possible(row.child->shape)) &&
           between(-4 * max_allocation_bytes, 4 * max_allocation_bytes, row.offset, row.far_bytes);
  }
  [[nodiscard]] bool is_possible(const Trespass& row) const {
    return is_step(row.step) && is_allocation(row.allocation) && up_to(all_.step_count(), row.pending) &&
           between(-4 * max_allocation_bytes, 4 * max_allocation_bytes, row.offset, row.bytes);
  }
  [[nodiscard]] bool is_possible(const Comparison& row) const {
    return is_buffer(row.object) && fits(row.bytes, row.object);
  }
  [[nodiscard]] bool is_possible(const Finding& row) const {
    return up_to(all_.step_count(), row.step) && are_objects(row.allocation, row.object) &&
           fits(row.marked, row.allocation) && (!row.marks_bytes() || is_allocation(row.allocation)) &&
           std::ranges::all_of(row.kept, [&](ObjectId id) { return id != ObjectId{} && are_objects(id); }) &&
           std::ranges::all_of(row.cited, [&](const CitedCall& cited) { return is_step(cited.step); });
  }

  const Recording& all_;
};

/// Threads may log their launches in another order than their calls.
template <class T>
void put_in_order(std::vector<T>& rows) {
  if (!std::ranges::is_sorted(rows, {}, &T::step)) std::ranges::stable_sort(rows, {}, &T::step);
}

}  // namespace

void Recording::finish() {
  const auto order_all = [](auto&... tables) { (put_in_order(tables), ...); };
  order_all(misuses, launches, transfers, tilings, timings, compilations, traces, effects, incidents, trespasses,
            allowances);
  for (RecordedObject& one : objects) order_all(one.counts, one.snapshots);

  const RowChecks checks(*this);
  checks.check("frames", frames);
  checks.check("steps", steps);
  checks.check("objects", objects);
  checks.check("launches", launches);
  checks.check("arguments", arguments);
  checks.check("transfers", transfers);
  checks.check("tilings", tilings);
  checks.check("timings", timings);
  checks.check("compilations", compilations);
  checks.check("traces", traces);
  checks.check("effects", effects);
  checks.check("incidents", incidents);
  checks.check("trespasses", trespasses);
  checks.check("comparisons", comparisons);
  checks.check("findings", findings);
  if (sweep) check_sweep(*sweep);
}

}  // namespace bufscope
