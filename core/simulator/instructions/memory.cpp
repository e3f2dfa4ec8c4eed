#include <algorithm>
#include <cmath>

#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"
#include "core/simulator/instructions/rounding.hpp"
#include "core/simulator/machine/block.hpp"

namespace bufscope::sim {
namespace {

template <class T>
void run_load(const Op& op, Warp& warp, Lanes lanes) {
  warp.block().memory().access(op, warp, lanes, [&](const Site& site, const Targets& targets) {
    for (int i = 0; i < site.count; ++i) {
      auto* cells = warp.cells<Cell<T>>(i == 0 ? op.result : site.elements[i]);
      for_each_lane(lanes, [&](int lane) { cells[lane] = to_cell(load<T>(targets[lane] + i * sizeof(T))); });
    }
  });
}

template <class T>
void run_store(const Op& op, Warp& warp, Lanes lanes) {
  warp.block().memory().access(op, warp, lanes, [&](const Site& site, const Targets& targets) {
    for (int i = 0; i < site.count; ++i) {
      const auto* cells = warp.cells<Cell<T>>(site.elements[i]);
      for_each_lane(lanes, [&](int lane) { store(targets[lane] + i * sizeof(T), from_cell<T>(cells[lane])); });
    }
  });
}

/// One group of lanes of a load of single elements.
template <class T>
void load_group(Cell<T>* cells, const std::byte* first, const std::int32_t* offsets, RequestShape::Group group) {
  constexpr int count = RequestShape::group_lanes;
  const std::byte* start = first + offsets[0];
  // GCC leaves a loop this short without vectors.
  using Cells [[gnu::vector_size(count * sizeof(Cell<T>))]] = Cell<T>;
  using Values [[gnu::vector_size(count * sizeof(T))]] = T;
  if (group == RequestShape::Group::side_by_side) {
    Values values;
    std::memcpy(&values, start, sizeof values);
    const auto all = __builtin_convertvector(values, Cells);
    std::memcpy(cells, &all, sizeof all);
  } else if (group == RequestShape::Group::same_address) {
    const Cells all = Cells{} + to_cell(load<T>(start));
    std::memcpy(cells, &all, sizeof all);
  } else {
    for (int i = 0; i < count; ++i) cells[i] = to_cell(load<T>(first + offsets[i]));
  }
}

template <class T>
BUFSCOPE_FAST void run_repeated_load(const Op& op, Warp& warp, Lanes lanes) {
  const auto [first, shape] = warp.block().memory().repeat(op, warp, lanes);
  if (first == nullptr) return op.run(op, warp, lanes);
  const Site& site = warp.block().grid().kernel.sites[op.extra];
  if (site.count == 1 && lanes == all_lanes) {
    for (int lane = 0; lane < warp_lanes; lane += RequestShape::group_lanes)
      load_group<T>(warp.cells<Cell<T>>(op.result) + lane, first, &shape->offsets[lane],
                    shape->groups[lane / RequestShape::group_lanes]);
    return;
  }
  const std::int32_t* offsets = shape->offsets.data();
  for (int i = 0; i < site.count; ++i) {
    auto* cells = warp.cells<Cell<T>>(i == 0 ? op.result : site.elements[i]);
    const std::byte* element = first + i * sizeof(T);
    for_each_lane(lanes, [&](int lane) { cells[lane] = to_cell(load<T>(element + offsets[lane])); });
  }
}

template <class T>
BUFSCOPE_FAST void run_repeated_store(const Op& op, Warp& warp, Lanes lanes) {
  const auto [first, shape] = warp.block().memory().repeat(op, warp, lanes);
  if (first == nullptr) return op.run(op, warp, lanes);
  const Site& site = warp.block().grid().kernel.sites[op.extra];
  const std::int32_t* offsets = shape->offsets.data();
  for (int i = 0; i < site.count; ++i) {
    const auto* cells = warp.cells<Cell<T>>(site.elements[i]);
    std::byte* element = first + i * sizeof(T);
    if (shape->is_one_run && site.count == 1) {
      BUFSCOPE_LANES_APART
      for (int lane = 0; lane < warp_lanes; ++lane) store(element + lane * sizeof(T), from_cell<T>(cells[lane]));
    } else {
      for_each_lane(lanes, [&](int lane) { store(element + offsets[lane], from_cell<T>(cells[lane])); });
    }
  }
}

template <class T, class Function>
void apply_deferred(const DeferredAtomic& atomic) {
  for_each_lane(atomic.lanes, [&](int lane) {
    const T operand = from_cell<T>(static_cast<Cell<T>>(atomic.operands[lane]));
    store(atomic.targets[lane], static_cast<T>(Function()(load<T>(atomic.targets[lane]), operand, operand)));
  });
}

/// Lanes take their turns from the lowest.
template <class T, class Function>
void run_atomic(const Op& op, Warp& warp, Lanes lanes) {
  MemoryUnit& memory = warp.block().memory();
  memory.access(op, warp, lanes, [&](const Site&, const Targets& targets) {
    if (memory.defers_request()) {
      DeferredAtomic& atomic = memory.deferred().add();
      atomic.apply = apply_deferred<T, Function>;
      atomic.lanes = lanes;
      atomic.targets = targets;
      std::copy_n(warp.cells<Cell<T>>(op.sources[0]), warp_lanes, atomic.operands.begin());
      return;
    }
    for_each_lane(lanes, [&](int lane) {
      const T old = load<T>(targets[lane]);
      const auto source = [&](int i) { return from_cell<T>(warp.cells<Cell<T>>(op.sources[i])[lane]); };
      store(targets[lane], static_cast<T>(Function()(old, source(0), source(1))));
      warp.cells<Cell<T>>(op.result)[lane] = to_cell(old);
    });
  });
}

/// Takes the modifiers that all accesses share.
Site take_site(Decoder& decoder, AccessKind kind, Type type) {
  if (type == pred) throw Unsupported();
  Site site{.kind = kind, .space = take_space(decoder), .line = decoder.line()};
  site.count = 1 << (decoder.take_any({"v2", "v4", "v8"}) + 1);
  site.size = site.count * type.bytes();
  site.is_volatile = decoder.take("volatile");
  const int order = decoder.take_any({"relaxed", "acquire", "release", "acq_rel"});
  site.strong = order >= 0 || kind == AccessKind::atomic;
  site.releases = order >= 2;
  site.sign_extends = type.is_signed();
  site.block_scope = decoder.take_any({"cta", "gpu", "sys", "weak"}) == 0;
  site.bypasses_cache = decoder.take_any({"cg", "cv", "wt"}) >= 0;
  decoder.take_any({"ca", "cs", "lu", "wb"});
  decoder.take("nc");
  if (decoder.take("L2::cache_hint")) static_cast<void>(decoder.operand(decoder.operand_count() - 1));
  decoder.take_all_starting("L1::");
  decoder.take_all_starting("L2::");
  if (site.size > max_access_bytes) throw Unsupported();
  return site;
}

void run_guard(const Op& op, Warp& warp, Lanes lanes) {
  Block& block = warp.block();
  const Grid& grid = block.grid();
  const int id = static_cast<int>(grid.kernel.blocks.size()) + op.extra;
  const Lanes on = lanes & warp.lanes_where(op.sources[0]);
  BlockCounts& counts = block.counts(id);
  ++counts.visits;
  counts.lanes += std::popcount(lanes);
  counts.lanes_taken += std::popcount(on);
  if (on != 0 && on != lanes) ++counts.divergent;

  const Observer& observer = grid.settings.observer;
  if (observer.branch) observer.branch(id, block.index(), warp.index(), lanes, on);
  if (!observer.guard) return;
  const Guard& guard = grid.kernel.guards[op.extra];
  Addresses addresses{};
  for_each_lane(lanes, [&](int lane) {
    addresses[lane] = grid.memory().translate(warp.cells<Address>(guard.address)[lane] + guard.offset);
  });
  observer.guard({id, guard, lanes, on, addresses});
}

/// If the instruction has a guard. `address` is its operand for that.
void watch_guard(Decoder& decoder, const Site& site, int address) {
  if (site.space == Space::parameter || site.space == Space::local || !decoder.set_guarded(false)) return;
  emit_guard(decoder, site, decoder.place(address), fixed::guard);
  decoder.set_guarded(true);
}

Type as_integer(Type type) { return type.is_signed() ? type : Type{Type::Kind::untyped, type.bits}; }

void describe_load(Decoder& decoder) {
  const Type type = decoder.take_type();
  Site site = take_site(decoder, AccessKind::load, type);
  watch_guard(decoder, site, 1);
  const std::span<const Operand> destinations = decoder.elements(0);
  if (std::ssize(destinations) != site.count) throw Unsupported();
  const Decoder::Place place = decoder.place(1);
  const Int64 offset = place.kernel_parameter.value_or(-1);
  const bool is_preset = offset >= 0 && offset <= decoder.linker().executable().parameter_bytes - site.size;
  std::vector<Register> values;
  for (int i = 0; i < site.count; ++i) {
    values.push_back(is_preset
                         ? decoder.linker().preset(Preset::Kind::parameter, offset + i * type.bytes(), as_integer(type))
                         : decoder.temporary(type.bits == 64));
    site.elements[i] = values.back().slot;
  }
  if (!is_preset) {
    const Handler repeated =
        AllIntegers::with(as_integer(type), []<class T>(T) { return Handler{run_repeated_load<T>}; });
    decoder.emit({.run = AllIntegers::with(as_integer(type), []<class T>(T) { return Handler{run_load<T>}; }),
                  .run_fast = site.is_coherent() ? nullptr : repeated,
                  .result = values[0].slot,
                  .extra = add_site(decoder, site, place),
                  .flow = Flow::access});
  }
  for (int i = 0; i < site.count; ++i) decoder.assign(destinations[i], type, values[i]);
}

void describe_store(Decoder& decoder) {
  const Type type = decoder.take_type();
  Site site = take_site(decoder, AccessKind::store, type);
  watch_guard(decoder, site, 0);
  const std::span<const Operand> sources = decoder.elements(1);
  if (std::ssize(sources) != site.count) throw Unsupported();
  for (int i = 0; i < site.count; ++i) site.elements[i] = decoder.read(sources[i], type).slot;
  const auto [run, repeated] = Family<u8, u16, u32, u64>::with({Type::Kind::untyped, type.bits}, []<class T>(T) {
    return std::pair<Handler, Handler>(run_store<T>, run_repeated_store<T>);
  });
  decoder.emit(
      {.run = run, .run_fast = repeated, .extra = add_site(decoder, site, decoder.place(0)), .flow = Flow::access});
}

template <class Types, class Function>
Handler atomic(Type type, Function /*function*/) {
  return Types::with(type, []<class T>(T) { return Handler{run_atomic<T, Function>}; });
}

template <bool is_bf16>
Handler short_float_sum(Type type) {
  return atomic<Family<u16, u32>>({Type::Kind::untyped, type.bits}, []<class T>(T old, T a, T) {
    u32 sums = 0;
    for (u32 shift = 0; shift < bits_in<T>; shift += 16) {
      const auto part = [&](T bits) { return short_float_value(static_cast<u16>(bits >> shift), is_bf16); };
      sums |= u32{short_float_bits(part(old) + part(a), is_bf16)} << shift;
    }
    return sums;
  });
}

Handler atomic_sum(Decoder& decoder, Type type, Space space) {
  if (type.is_integer()) return atomic<Words>(type, [](auto old, auto a, auto) { return to_cell(old) + to_cell(a); });
  if (type.is_short_float() && decoder.take("noftz"))
    return type.kind == Type::Kind::bfloat16 ? short_float_sum<true>(type) : short_float_sum<false>(type);
  if (type != f32 || space == Space::shared)
    return atomic<Floats>(type, [](auto old, auto a, auto) { return old + a; });
  return atomic<Family<float>>(type, [](float old, float a, float) {
    const auto flush = [](float x) { return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0F, x) : x; };
    return flush(flush(old) + flush(a));
  });
}

/// Also sets the site's kind of atomic.
Handler atomic_for(Decoder& decoder, Type type, Site& site) {
  using Unsigned = Family<u16, u32, u64>;
  if (decoder.take("cas")) {
    site.atomic = AtomicKind::compare_and_swap;
    return atomic<Unsigned>(type, [](auto old, auto expected, auto a) { return old == expected ? a : old; });
  }
  if (decoder.take("add")) return atomic_sum(decoder, type, site.space);
  if (decoder.take("and")) return atomic<Unsigned>(type, [](auto old, auto a, auto) { return old & a; });
  if (decoder.take("or")) return atomic<Unsigned>(type, [](auto old, auto a, auto) { return old | a; });
  if (decoder.take("xor")) return atomic<Unsigned>(type, [](auto old, auto a, auto) { return old ^ a; });
  if (decoder.take("exch")) {
    site.atomic = AtomicKind::exchange;
    return atomic<Unsigned>(type, [](auto, auto a, auto) { return a; });
  }
  if (const int extreme = decoder.take_any({"min", "max"}); extreme >= 0) {
    site.atomic = AtomicKind::extreme;
    if (extreme == 0) return atomic<Words>(type, [](auto old, auto a, auto) { return std::min(old, a); });
    return atomic<Words>(type, [](auto old, auto a, auto) { return std::max(old, a); });
  }
  if (decoder.take("inc")) return atomic<Family<u32>>(type, [](u32 old, u32 a, u32) { return old >= a ? 0 : old + 1; });
  if (decoder.take("dec"))
    return atomic<Family<u32>>(type, [](u32 old, u32 a, u32) { return old == 0 || old > a ? a : old - 1; });
  throw Unsupported();
}

/// `red` is `atom` without a result.
void describe_atomic(Decoder& decoder) {
  const int address = decoder.opcode() == "atom" ? 1 : 0;
  const Type type = decoder.take_type();
  Site site = take_site(decoder, AccessKind::atomic, type);
  if (site.count != 1) throw Unsupported();
  watch_guard(decoder, site, address);
  const Handler run = atomic_for(decoder, type, site);
  const bool swaps = site.atomic == AtomicKind::compare_and_swap;
  site.drops_result = !swaps && (address == 0 || decoder.is_never_read(decoder.operand(0)));
  const Register first = decoder.read(address + 1, type);
  const Register second = swaps ? decoder.read(address + 2, type) : first;
  const Register old = decoder.temporary(type.bits == 64);
  decoder.emit({.run = run,
                .result = old.slot,
                .sources = {first.slot, second.slot},
                .extra = add_site(decoder, site, decoder.place(address)),
                .flow = Flow::access});
  if (address == 1) decoder.assign(0, type, old);
}

void convert_address(Decoder& decoder) {
  decoder.take("to");
  if (take_space(decoder) == Space::generic) throw Unsupported();
  const Type type = decoder.take_type();
  decoder.assign(0, type, decoder.read(1, type));
}

void test_space(Decoder& decoder) {
  const auto lies_in = [](u64 address, u32 space) { return space_of(address) == static_cast<Space>(space); };
  decoder.assign(0, pred,
                 decoder.apply(lanewise<bool, u64, u32>(lies_in),
                               {decoder.read(1, b64), decoder.constant(static_cast<u64>(take_space(decoder)))}));
}

void run_fence(const Op& op, Warp& warp, Lanes lanes) {
  if (Ordering* ordering = warp.block().ordering())
    ordering->fence(warp.index(), lanes, static_cast<FenceScope>(op.extra));
}

void fence(Decoder& decoder) {
  const bool only_acquires = decoder.take("acquire");
  decoder.take_any({"sc", "acq_rel", "release"});
  // OpenCL's mem_fence names no scope, and kernels use it between work-groups. libclc gives it a block's.
  const bool of_block = decoder.take_one({"cta", "gl", "gpu", "sys"}) == 0 && !decoder.linker().module().is_opencl;
  if (!only_acquires)
    decoder.emit({.run = run_fence, .extra = static_cast<int>(of_block ? FenceScope::block : FenceScope::device)});
}

/// There are no caches to fill.
void prefetch(Decoder& decoder) {
  take_space(decoder);
  decoder.take_all_starting("L");
  static_cast<void>(decoder.place(0));
}

}  // namespace

Space take_space(Decoder& decoder) {
  constexpr std::array spaces{Space::generic, Space::global,    Space::constant,  Space::local,    Space::shared,
                              Space::shared,  Space::parameter, Space::parameter, Space::parameter};
  return spaces[decoder.take_any(
                    {"global", "const", "local", "shared", "shared::cta", "param", "param::entry", "param::func"}) +
                1];
}

int add_site(Decoder& decoder, Site site, const Decoder::Place& place) {
  site.address = place.base.slot;
  site.offset = place.offset;
  std::vector<Site>& sites = decoder.linker().executable().sites;
  sites.push_back(site);
  return static_cast<int>(sites.size()) - 1;
}

void emit_access(Decoder& decoder, const Site& site, const Decoder::Place& place) {
  const bool stores = site.kind == AccessKind::store;
  Op op = Family<u8, u16, u32, u64>::with({Type::Kind::untyped, 8 * site.element_bytes()}, [&]<class T>(T) {
    return stores ? Op{run_store<T>, run_repeated_store<T>} : Op{run_load<T>, run_repeated_load<T>, site.elements[0]};
  });
  if (site.is_async || site.is_coherent()) op.run_fast = op.run;
  op.extra = add_site(decoder, site, place);
  op.flow = Flow::access;
  decoder.emit(op);
}

void emit_guard(Decoder& decoder, const Site& site, const Decoder::Place& place, Register condition) {
  std::vector<Guard>& guards = decoder.linker().executable().guards;
  guards.push_back({site.kind, site.size, place.base.slot, place.offset, site.line});
  decoder.emit({.run = run_guard, .sources = {condition.slot}, .extra = static_cast<int>(guards.size()) - 1});
}

InstructionSet memory_instructions() {
  return {{"ld", describe_load},    {"ldu", describe_load},    {"st", describe_store},   {"atom", describe_atomic},
          {"red", describe_atomic}, {"cvta", convert_address}, {"isspacep", test_space}, {"membar", fence},
          {"fence", fence},         {"prefetch", prefetch},    {"prefetchu", prefetch}};
}

}  // namespace bufscope::sim
