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

/// Sets each lane's result to `function(lane, the members of its group that are here)`.
template <class Function>
void for_each_member(Warp& warp, Lanes lanes, Function function) {
  for_each_lane(lanes, [&](int lane) {
    cells(warp, fixed::staged_result)[lane] = function(lane, (cells(warp, fixed::members)[lane] | 1U << lane) & lanes);
  });
}

/// The value from a lane that takes no part is undefined, and is the lane's own here.
void run_shuffle(const Op& op, Warp& warp, Lanes lanes) {
  for_each_member(warp, lanes, [&](int lane, Lanes) {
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
    return static_cast<u32>(values(warp)[in_range && (lanes >> source & 1) != 0 ? source : lane]);
  });
}

void run_vote(const Op& op, Warp& warp, Lanes lanes) {
  const Lanes ayes = warp.lanes_where(fixed::staged_flag.slot);
  for_each_member(warp, lanes, [&](int, Lanes group) {
    const Lanes yes = ayes & group;
    return op.extra == ballot ? yes
                              : u32{op.extra == any ? yes != 0 : yes == group || (op.extra == uniform && yes == 0)};
  });
}

void run_match(const Op& op, Warp& warp, Lanes lanes) {
  for_each_member(warp, lanes, [&](int lane, Lanes group) {
    Lanes equal = 0;
    for_each_lane(group, [&](int other) { equal |= u32{values(warp)[other] == values(warp)[lane]} << other; });
    cells(warp, fixed::staged_flag)[lane] = equal == group ? 1 : 0;
    return op.extra == any || equal == group ? equal : 0;
  });
}

template <class T, class Function>
void run_reduction(const Op& /*op*/, Warp& warp, Lanes lanes) {
  for_each_member(warp, lanes, [&](int lane, Lanes group) {
    auto result = static_cast<T>(values(warp)[lane]);
    for_each_lane(group & ~(1U << lane),
                  [&](int other) { result = Function()(result, static_cast<T>(values(warp)[other])); });
    return to_cell(result);
  });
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
  decoder.emit({[](const Op& op, Warp& warp, Lanes lanes) {
                  for_each_lane(lanes, [&](int lane) { warp.cells<u32>(op.result)[lane] = lanes; });
                },
                mask.slot});
  decoder.assign(0, b32, mask);
}

}  // namespace

void describe_warp_barrier(Decoder& decoder) {
  decoder.branch_on_guard();
  meet(decoder, {[](const Op&, Warp& warp, Lanes) { warp.block().races().order_warp(warp.index()); }}, std::nullopt);
}

InstructionSet warp_instructions() {
  return {{"shfl", shuffle}, {"vote", vote}, {"match", match}, {"redux", reduce}, {"activemask", active_mask}};
}

}  // namespace bufscope::sim
