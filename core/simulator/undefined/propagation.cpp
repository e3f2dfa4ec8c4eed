#include "core/simulator/undefined/propagation.hpp"

#include "core/simulator/machine/block.hpp"

namespace bufscope::sim {
namespace {

constexpr int max_sources = 4;

/// An op's sources in one lane.
using Sources = std::array<Shadow, max_sources>;

std::uint64_t value_in(const Warp& warp, Slot slot, int bits, int lane) {
  return bits == 64 ? warp.cells<std::uint64_t>(slot)[lane] : warp.cells<std::uint32_t>(slot)[lane];
}

/// A narrow result may be extended to fill its cell.
std::uint64_t all_bits_of_result(const Op& op) {
  return bits_between(0, op.result_bits == 1 ? 1 : std::max<int>(op.result_bits, 32));
}

Sources sources_in(const Op& op, Warp& warp, int lane) {
  Sources sources{};
  for (int i = 0; i < max_sources && op.source_bits[i] > 0; ++i) {
    sources[i] = warp.shadows().get(op.sources[i], lane);
    sources[i].bits &= bits_between(0, op.source_bits[i]);
  }
  return sources;
}

Shadow joined(Origins& origins, const Sources& sources) {
  Shadow all;
  for (const Shadow& source : sources) {
    if (source.bits != 0) all = {all.bits | source.bits, origins.join(all.origin, source.origin)};
  }
  return all;
}

/// What the op gives if the undefined bits are ones in the sources that `ones` has a bit for, and zeros in the others.
std::uint64_t try_out(const Op& op, Warp& warp, int lane, const Sources& sources, unsigned ones) {
  Op trial = op;
  trial.result = fixed::trial_result;
  trial.sources = fixed::trial_sources;
  for (int i = 0; i < max_sources && op.source_bits[i] > 0; ++i) {
    std::uint64_t value = value_in(warp, op.sources[i], op.source_bits[i], lane) & ~sources[i].bits;
    if ((ones >> i & 1) != 0) value |= sources[i].bits;
    if (op.source_bits[i] == 64) {
      warp.cells<std::uint64_t>(trial.sources[i])[lane] = value;
    } else {
      warp.cells<std::uint32_t>(trial.sources[i])[lane] = static_cast<std::uint32_t>(value);
    }
  }
  trial.run(trial, warp, 1U << lane);
  return value_in(warp, trial.result, op.result_bits, lane);
}

/// As each bit of the result depends on one bit of each source, all zeros and all ones show all that can change.
Shadow by_trying_out(const Op& op, Warp& warp, int lane, const Sources& sources) {
  unsigned undefined = 0;
  for (int i = 0; i < max_sources; ++i) undefined |= sources[i].bits != 0 ? 1U << i : 0;
  std::array<std::uint64_t, 1U << max_sources> results{};
  Sources effects = sources;
  for (Shadow& effect : effects) effect.bits = 0;
  for (unsigned ones = 0; ones <= undefined; ++ones) {
    if ((ones & ~undefined) != 0) continue;
    results[ones] = try_out(op, warp, lane, sources, ones);
    for (int i = 0; i < max_sources; ++i) effects[i].bits |= results[ones] ^ results[ones & ~(1U << i)];
  }
  return joined(warp.block().origins(), effects);
}

bool has_a_zero_factor(const Op& op, const Warp& warp, int lane, const Sources& sources) {
  const auto is_zero = [&](int i) {
    const std::uint64_t value = value_in(warp, op.sources[i], op.source_bits[i], lane);
    return sources[i].bits == 0 && (value & bits_between(0, op.source_bits[i])) == 0;
  };
  return is_zero(0) || is_zero(1);
}

bool is_bitwise(const Op& op, const Sources& sources) {
  const bool later_ones_are_defined = sources[2].bits == 0 && sources[3].bits == 0;
  return op.flow == Flow::bitwise || (op.flow == Flow::merged && later_ones_are_defined) ||
         (op.flow == Flow::shifted && later_ones_are_defined && sources[1].bits == 0);
}

Shadow result_in(const Op& op, Warp& warp, int lane) {
  const Sources sources = sources_in(op, warp, lane);
  if (is_bitwise(op, sources)) return by_trying_out(op, warp, lane, sources);
  if (op.flow == Flow::product && has_a_zero_factor(op, warp, lane, sources)) return {};
  const Shadow all = joined(warp.block().origins(), sources);
  if (all.bits == 0) return {};
  const int lowest = op.flow == Flow::upward || op.flow == Flow::product ? std::countr_zero(all.bits) : 0;
  return {all_bits_of_result(op) & bits_between(lowest, 64), all.origin};
}

}  // namespace

void propagate(const Op& op, Warp& warp, Lanes lanes, Lanes running) {
  ShadowRegisters& shadows = warp.shadows();
  const Lanes in_doubt = op.guarded ? lanes & shadows.lanes(fixed::guard.slot) : 0;
  if (op.flow == Flow::none || op.flow == Flow::texels) return;
  if (op.flow == Flow::access) {
    const int line = warp.block().grid().kernel.sites[op.extra].line;
    return report_use(warp, fixed::guard.slot, in_doubt, {ValueUse::branch, line});
  }
  Lanes undefined = 0;
  for (int i = 0; i < max_sources && op.source_bits[i] > 0; ++i) undefined |= shadows.lanes(op.sources[i]);
  for_each_lane(running & undefined, [&](int lane) { shadows.set(op.result, lane, result_in(op, warp, lane)); });
  shadows.define(op.result, running & ~undefined);
  for_each_lane(in_doubt, [&](int lane) {
    shadows.set(op.result, lane, {all_bits_of_result(op), shadows.get(fixed::guard.slot, lane).origin});
  });
}

void report_use(Warp& warp, Slot slot, Lanes lanes, Use use) {
  for_each_lane(lanes & warp.shadows().lanes(slot),
                [&](int lane) { warp.block().origins().report(warp.shadows().get(slot, lane).origin, use); });
}

}  // namespace bufscope::sim
