// Barriers in shared memory. An arrival is an atomic that releases, and a test is a load that acquires.
#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"
#include "core/simulator/machine/block.hpp"

namespace bufscope::sim {
namespace {

/// The ISA leaves open what its 8 B hold. An arrival gives them as they were before it.
struct Mbarrier {
  u64 pending : 20;
  u64 expected : 20;
  u64 phase : 24;
};

constexpr u64 count_bits = (1 << 20) - 1;
constexpr u64 phase_bits = (1 << 24) - 1;

Mbarrier barrier_in(u64 bits) { return std::bit_cast<Mbarrier>(bits); }

/// The sources are how many arrive, and how many leave for good.
void run_arrival(const Op& op, Warp& warp, Lanes lanes) {
  warp.block().memory().access(op, warp, lanes, [&](const Site&, const Targets& targets) {
    for_each_lane(lanes, [&](int lane) {
      auto barrier = load<Mbarrier>(targets[lane]);
      warp.cells<u64>(op.result)[lane] = std::bit_cast<u64>(barrier);
      const u64 count = warp.cells<u32>(op.sources[0])[lane];
      if (count == 0) return;
      barrier.expected = (barrier.expected - u64{warp.cells<u32>(op.sources[1])[lane]}) & count_bits;
      barrier.pending = (barrier.pending - count) & count_bits;
      if (barrier.pending == 0) barrier = {barrier.expected, barrier.expected, (barrier.phase + u64{1}) & phase_bits};
      store(targets[lane], barrier);
    });
  });
}

/// The sources are the barrier's address and its bytes. `act` gets the lanes that have both alike.
template <class Act>
void for_each_barrier(const Op& op, Warp& warp, Lanes lanes, Act act) {
  const auto barrier_of = [&](int lane) {
    return std::pair<Address, u64>(warp.cells<Address>(op.sources[0])[lane],
                                   barrier_in(warp.cells<u64>(op.sources[1])[lane]).phase);
  };
  while (lanes != 0) {
    const auto first = barrier_of(std::countr_zero(lanes));
    Lanes alike = 0;
    for_each_lane(lanes, [&](int lane) { alike |= Lanes{barrier_of(lane) == first} << lane; });
    act(first.first, first.second, alike);
    lanes &= ~alike;
  }
}

void run_handing_over(const Op& op, Warp& warp, Lanes lanes) {
  for_each_barrier(op, warp, lanes, [&](Address address, u64 phase, Lanes alike) {
    warp.block().memory().hand_copies_to(address, phase, warp, alike);
  });
}

/// The third source is whether the wait is over.
void run_end_of_wait(const Op& op, Warp& warp, Lanes lanes) {
  for_each_barrier(op, warp, lanes & warp.lanes_where(op.sources[2]),
                   [&](Address address, u64 phase, Lanes) { warp.block().memory().end_copies_before(address, phase); });
}

Site take_barrier_site(Decoder& decoder, AccessKind kind) {
  decoder.take_one({"b64"});
  decoder.take("cta");
  const bool is_relaxed = decoder.take_any({"relaxed", "release", "acquire"}) == 0;
  return {.kind = kind,
          .space = take_space(decoder),
          .size = 8,
          .strong = kind != AccessKind::store,
          .releases = kind == AccessKind::atomic && !is_relaxed,
          .block_scope = kind != AccessKind::store,
          .line = decoder.line()};
}

Register address_in(Decoder& decoder, const Decoder::Place& place) {
  return decoder.apply(lanewise<u64, u64, u64>(std::plus()), {place.base, decoder.constant(place.offset, b64)});
}

Register arrive(Decoder& decoder, const Decoder::Place& place, Register count, Register leaving) {
  Site site = take_barrier_site(decoder, AccessKind::atomic);
  site.drops_result = true;  // What it gives is only a token, and tells a thread nothing of the others.
  const Register before = decoder.temporary(true);
  decoder.emit({.run = run_arrival,
                .result = before.slot,
                .sources = {count.slot, leaving.slot},
                .extra = add_site(decoder, site, place),
                .flow = Flow::access});
  return before;
}

void describe_arrival(Decoder& decoder, bool leaves) {
  decoder.take("noComplete");
  const Register count = decoder.operand_count() > 2 ? decoder.read(2, b32) : decoder.constant(1);
  decoder.assign(0, b64, arrive(decoder, decoder.place(1), count, leaves ? count : decoder.constant(0)));
}

void set_up(Decoder& decoder, Register count) {
  Site site = take_barrier_site(decoder, AccessKind::store);
  const auto fresh = lanewise<u64, u32>([](u64 expected) {
    return std::bit_cast<u64>(Mbarrier{expected & count_bits, expected & count_bits, 0});
  });
  site.elements[0] = decoder.apply(fresh, {count}).slot;
  emit_access(decoder, site, decoder.place(0));
}

void describe_test(Decoder& decoder) {
  const bool by_parity = decoder.take("parity");
  Site site = take_barrier_site(decoder, AccessKind::load);
  const Decoder::Place place = decoder.place(1);
  const Register now = decoder.temporary(true);
  site.elements[0] = now.slot;
  emit_access(decoder, site, place);
  const auto parity_is_over =
      lanewise<bool, u64, u32>([](u64 bits, u32 parity) { return (barrier_in(bits).phase + parity) % 2 != 0; });
  const auto phase_is_over =
      lanewise<bool, u64, u64>([](u64 bits, u64 token) { return barrier_in(bits).phase != barrier_in(token).phase; });
  const Register is_over = by_parity ? decoder.apply(parity_is_over, {now, decoder.read(2, b32)})
                                     : decoder.apply(phase_is_over, {now, decoder.read(2, b64)});
  decoder.emit({.run = run_end_of_wait, .sources = {address_in(decoder, place).slot, now.slot, is_over.slot}});
  decoder.assign(0, pred, is_over);
}

void describe_mbarrier(Decoder& decoder) {
  decoder.branch_on_guard();
  if (decoder.take("init")) return set_up(decoder, decoder.read(1, b32));
  if (decoder.take("inval")) return set_up(decoder, decoder.constant(0));
  if (decoder.take("test_wait")) return describe_test(decoder);
  if (!decoder.take("pending_count"))
    return describe_arrival(decoder, decoder.take_one({"arrive", "arrive_drop"}) == 1);
  decoder.take_one({"b64"});
  decoder.compute(lanewise<u32, u64>([](u64 token) { return u64{barrier_in(token).pending}; }));
}

}  // namespace

// The copies' data has moved already. Without .noinc, the barrier expects one arrival more for them, and gets it.
void describe_arrival_of_copies(Decoder& decoder) {
  decoder.take_one({"arrive"});
  const Decoder::Place place = decoder.place(0);
  const Register before = arrive(decoder, place, decoder.constant(decoder.take("noinc") ? 1 : 0), decoder.constant(0));
  decoder.emit({.run = run_handing_over, .sources = {address_in(decoder, place).slot, before.slot}});
}

InstructionSet mbarrier_instructions() { return {{"mbarrier", describe_mbarrier}}; }

}  // namespace bufscope::sim
