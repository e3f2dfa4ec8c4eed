// Instructions in which a warp's lanes exchange values.
#include <algorithm>

#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"
#include "core/simulator/machine/block.hpp"

namespace bufscope::sim {
namespace {

enum Shuffle { up, down, butterfly, indexed };
enum Vote { all, any, uniform, ballot };

u32* cells(Warp& warp, Register staged) { return warp.cells<u32>(staged.slot); }
u64* values(Warp& warp) { return warp.cells<u64>(fixed::staged_value.slot); }

/// The members that a lane names and that are here.
Lanes group_of(Warp& warp, int lane, Lanes lanes) { return (cells(warp, fixed::members)[lane] | 1U << lane) & lanes; }

/// Sets each lane's result to `function(lane, its group)`.
template <class Function>
void for_each_member(Warp& warp, Lanes lanes, Function function) {
  for_each_lane(
      lanes, [&](int lane) { cells(warp, fixed::staged_result)[lane] = function(lane, group_of(warp, lane, lanes)); });
}

/// Makes the results undefined in the bits that `affected(group, its lanes whose operand is undefined)` gives.
template <class Affected>
void spread_undefined(Warp& warp, Lanes lanes, Register operand, Affected affected) {
  ShadowRegisters& shadows = warp.shadows();
  if (!shadows.is_on()) return;
  std::array<Shadow, warp_lanes> results{};
  for_each_lane(lanes, [&](int lane) {
    const Lanes group = group_of(warp, lane, lanes);
    const Lanes undefined = group & shadows.lanes(operand.slot);
    if (undefined == 0) return;
    results[lane].bits = affected(group, undefined);
    for_each_lane(undefined, [&](int other) {
      results[lane].origin = warp.block().origins().join(results[lane].origin, shadows.get(operand.slot, other).origin);
    });
  });
  for_each_lane(lanes, [&](int lane) {
    shadows.set(fixed::staged_result.slot, lane, results[lane]);
    shadows.set(fixed::staged_flag.slot, lane, {results[lane].bits != 0 ? 1U : 0U, results[lane].origin});
  });
}

void spread_undefined_value(Warp& warp, Lanes lanes) {
  spread_undefined(warp, lanes, fixed::staged_value, [](Lanes, Lanes) { return all_lanes; });
}

void follow_shuffle(Warp& warp, int lane, int source, bool takes_part, int line) {
  ShadowRegisters& shadows = warp.shadows();
  Shadow result = shadows.get(fixed::staged_value.slot, source);
  if (!takes_part) result = {~0U, warp.block().origins().absent_lane(warp.witness(1U << lane, line), source)};
  if (const Shadow index = shadows.get(fixed::staged_index.slot, lane); index.bits != 0) result = {~0U, index.origin};
  shadows.set(fixed::staged_result.slot, lane, result);
  shadows.set(fixed::staged_flag.slot, lane, {});
}

/// The value from a lane that takes no part is undefined, and is the lane's own here.
void run_shuffle(const Op& op, Warp& warp, Lanes lanes) {
  const bool checked = warp.block().grid().settings.checked;
  for_each_member(warp, lanes, [&](int lane, Lanes group) {
    const auto index = static_cast<int>(cells(warp, fixed::staged_index)[lane] % 32);
    const u32 limits = cells(warp, fixed::staged_limit)[lane];
    const auto segment = static_cast<int>(limits >> 8 & 31);
    const int bound = (lane & segment) | (static_cast<int>(limits % 32) & ~segment);
    const int source = op.extra == up          ? lane - index
                       : op.extra == down      ? lane + index
                       : op.extra == butterfly ? lane ^ index
                                               : (lane & segment) | (index & ~segment);
    const bool in_range = op.extra == up ? source >= bound : source <= bound;
    cells(warp, fixed::staged_flag)[lane] = in_range ? 1 : 0;
    const int from = in_range ? source : lane;
    const bool takes_part = (group >> from & 1) != 0;
    if (checked && (!takes_part || warp.shadows().is_on()))
      follow_shuffle(warp, lane, from, takes_part, warp.line_of_collective());
    return static_cast<u32>(values(warp)[(lanes >> from & 1) != 0 ? from : lane]);
  });
}

void run_vote(const Op& op, Warp& warp, Lanes lanes) {
  const Lanes ayes = warp.lanes_where(fixed::staged_flag.slot);
  for_each_member(warp, lanes, [&](int, Lanes group) {
    const Lanes yes = ayes & group;
    return op.extra == ballot ? yes
                              : u32{op.extra == any ? yes != 0 : yes == group || (op.extra == uniform && yes == 0)};
  });
  spread_undefined(warp, lanes, fixed::staged_flag, [&](Lanes group, Lanes undefined) -> Lanes {
    if (op.extra == ballot) return undefined;
    const Lanes deciding = op.extra == any ? ayes : op.extra == all ? ~ayes : 0;
    return (deciding & group & ~undefined) != 0 ? 0 : 1;
  });
}

/// Lanes that name different members meet apart.
void run_warp_barrier(const Op& /*op*/, Warp& warp, Lanes lanes) {
  for (Lanes left = lanes; left != 0;) {
    const Lanes group = group_of(warp, std::countr_zero(left), left);
    warp.block().order_lanes(warp, group);
    left &= ~group;
  }
}

void run_match(const Op& op, Warp& warp, Lanes lanes) {
  // NVIDIA's cuda::pipeline and cuda::barrier elect a lane with it, which then acts for the others.
  run_warp_barrier(op, warp, lanes);
  for_each_member(warp, lanes, [&](int lane, Lanes group) {
    Lanes equal = 0;
    for_each_lane(group, [&](int other) { equal |= u32{values(warp)[other] == values(warp)[lane]} << other; });
    cells(warp, fixed::staged_flag)[lane] = equal == group ? 1 : 0;
    return op.extra == any || equal == group ? equal : 0;
  });
  spread_undefined_value(warp, lanes);
}

template <class T, class Function>
void run_reduction(const Op& /*op*/, Warp& warp, Lanes lanes) {
  for_each_member(warp, lanes, [&](int lane, Lanes group) {
    auto result = static_cast<T>(values(warp)[lane]);
    for_each_lane(group & ~(1U << lane),
                  [&](int other) { result = Function()(result, static_cast<T>(values(warp)[other])); });
    return to_cell(result);
  });
  spread_undefined_value(warp, lanes);
}

/// Waits for the members that the last operand names, runs `action` for them all, and assigns its results.
void meet(Decoder& decoder, Op action, std::optional<Type> result) {
  decoder.take_one({"sync"});
  decoder.copy(fixed::members, decoder.read(decoder.operand_count() - 1, b32));
  decoder.end_block(BasicBlock::End::collective, action);
  if (!result) return;
  const std::span<const Operand> destinations = decoder.elements(0);
  if (destinations.empty() || destinations.size() > 2) throw Unsupported();
  decoder.assign(destinations[0], *result, fixed::staged_result);
  if (destinations.size() == 2) decoder.assign(destinations[1], pred, fixed::staged_flag);
}

Type stage_value(Decoder& decoder) {
  decoder.branch_on_guard();
  const Type type = decoder.take_type();
  decoder.copy(fixed::staged_value, decoder.read(1, type));
  return type;
}

void shuffle(Decoder& decoder) {
  if (stage_value(decoder) != b32) throw Unsupported();
  decoder.copy(fixed::staged_index, decoder.read(2, b32));
  decoder.copy(fixed::staged_limit, decoder.read(3, b32));
  meet(decoder, {.run = run_shuffle, .extra = decoder.take_one({"up", "down", "bfly", "idx"})}, b32);
}

void vote(Decoder& decoder) {
  decoder.branch_on_guard();
  decoder.copy(fixed::staged_flag, decoder.read(1, pred));
  const int kind = decoder.take_one({"all", "any", "uni", "ballot"});
  const Type type = decoder.take_type();
  if (type != (kind == ballot ? b32 : pred)) throw Unsupported();
  meet(decoder, {.run = run_vote, .extra = kind}, type);
}

void match(Decoder& decoder) {
  stage_value(decoder);
  meet(decoder, {.run = run_match, .extra = decoder.take_one({"all", "any"})}, b32);
}

void reduce(Decoder& decoder) {
  using Least = decltype([](auto a, auto b) { return std::min(a, b); });
  using Largest = decltype([](auto a, auto b) { return std::max(a, b); });
  const auto handlers = Family<u32, s32>::with(stage_value(decoder), []<class T>(T) {
    return std::array<Handler, 6>{run_reduction<u32, std::plus<>>,   run_reduction<T, Least>,
                                  run_reduction<T, Largest>,         run_reduction<u32, std::bit_and<>>,
                                  run_reduction<u32, std::bit_or<>>, run_reduction<u32, std::bit_xor<>>};
  });
  meet(decoder, {handlers[decoder.take_one({"add", "min", "max", "and", "or", "xor"})]}, b32);
}

void active_mask(Decoder& decoder) {
  decoder.take_one({"b32"});
  const Register mask = decoder.temporary(false);
  const Handler run = [](const Op& op, Warp& warp, Lanes lanes) {
    for_each_lane(lanes, [&](int lane) { warp.cells<u32>(op.result)[lane] = lanes; });
  };
  decoder.emit({.run = run, .result = mask.slot, .flow = Flow::whole});
  decoder.assign(0, b32, mask);
}

}  // namespace

void describe_warp_barrier(Decoder& decoder) {
  decoder.branch_on_guard();
  meet(decoder, {run_warp_barrier}, std::nullopt);
}

InstructionSet warp_instructions() {
  return {{"shfl", shuffle}, {"vote", vote}, {"match", match}, {"redux", reduce}, {"activemask", active_mask}};
}

}  // namespace bufscope::sim
