#include "core/simulator/undefined/transfer.hpp"

#include "core/simulator/machine/block.hpp"
#include "core/simulator/undefined/propagation.hpp"

namespace bufscope::sim {
namespace {

std::optional<Int64> offset_in(ByteView memory, const std::byte* byte) {
  const std::uintptr_t offset =
      reinterpret_cast<std::uintptr_t>(byte) - reinterpret_cast<std::uintptr_t>(memory.data());
  if (offset >= memory.size()) return std::nullopt;
  return static_cast<Int64>(offset);
}

std::uint8_t byte_of(std::uint64_t bits, int index) { return static_cast<std::uint8_t>(bits >> (8 * index)); }

}  // namespace

void Transfer::follow(Lanes lanes) const {
  report_use(warp, site.address, lanes, {ValueUse::address, site.line});
  switch (site.kind) {
    case AccessKind::load: return for_each_lane(lanes, [&](int lane) { follow_load(lane); });
    case AccessKind::store: return follow_store(lanes);
    case AccessKind::atomic: return for_each_lane(lanes, [&](int lane) { follow_atomic(lane); });
  }
}

Transfer::Place Transfer::place_of(int lane) const {
  if (const auto offset = offset_in(shared, targets[lane])) return {&shared_shadows, *offset};
  if (const auto offset = offset_in(warp.stack(lane).bytes, targets[lane])) return {&warp.stack(lane).shadows, *offset};
  return {};
}

Shadow Transfer::read(int lane, int element) const {
  Origins& origins = warp.block().origins();
  const int size = site.element_bytes();
  const int first = element * size;
  Shadow shadow;
  if (const Place place = place_of(lane); place.memory != nullptr && !place.memory->empty()) {
    Origin last = 0;
    for (int i = 0; i < size; ++i) {
      const ShadowMemory::Byte byte = place.memory->get(place.offset + first + i);
      if (byte.bits == 0) continue;
      shadow.bits |= std::uint64_t{byte.bits} << (8 * i);
      if (std::exchange(last, byte.origin) != byte.origin) shadow.origin = origins.join(shadow.origin, byte.origin);
    }
  }
  if ((doubts.lanes >> lane & 1) == 0) return shadow;

  const Doubts::OfLane& doubt = doubts.of[lane];
  const auto of_element = [&](std::uint32_t bytes) {
    return static_cast<std::uint8_t>(bytes >> first & bits_between(0, size));
  };
  DoubtfulRead doubtful{warp.witness(1U << lane, site.line), doubt.allocation, of_element(doubt.undefined),
                        of_element(doubt.padding)};
  const unsigned bytes = doubtful.undefined | doubtful.padding;
  if (bytes == 0) return shadow;
  doubtful.witness.address = addresses[lane] + first;
  for (int i = 0; i < size; ++i) shadow.bits |= (bytes >> i & 1) != 0 ? std::uint64_t{0xFF} << (8 * i) : 0;
  shadow.origin = origins.join(shadow.origin, origins.read(doubtful));
  return shadow;
}

void Transfer::write(int lane, int element, Shadow shadow) const {
  const Place place = place_of(lane);
  if (place.memory == nullptr || (shadow.bits == 0 && place.memory->empty())) return;
  const int size = site.element_bytes();
  for (int i = 0; i < size; ++i)
    place.memory->set(place.offset + Int64{element} * size + i, {byte_of(shadow.bits, i), shadow.origin});
}

void Transfer::follow_load(int lane) const {
  const int bits = 8 * site.element_bytes();
  for (int element = 0; element < site.count; ++element) {
    Shadow shadow = read(lane, element);
    if (site.sign_extends && (shadow.bits >> (bits - 1) & 1) != 0) shadow.bits |= bits_between(bits, 32);
    warp.shadows().set(element == 0 ? op.result : site.elements[element], lane, shadow);
  }
}

std::uint32_t Transfer::undefined_bytes_stored(int lane) const {
  const int size = site.element_bytes();
  std::uint32_t bytes = 0;
  for (int i = 0; i < site.size; ++i) {
    if (byte_of(warp.shadows().get(site.elements[i / size], lane).bits, i % size) != 0) bytes |= 1U << i;
  }
  return bytes;
}

// Without the struct's type, padding is a gap that follows a field and is the same in every lane.
std::uint32_t Transfer::struct_padding(int lane, Lanes lanes) const {
  const AllocationState* state = warp.block().memory().allocation_at(addresses[lane]);
  if (state == nullptr) return 0;
  std::uint32_t padding = 0;
  if (state->expected.is_struct_padding) {
    const auto offset = static_cast<Int64>(addresses[lane] - state->allocation.address);
    for (int i = 0; i < site.size; ++i) padding |= state->expected.is_struct_padding(offset + i) ? 1U << i : 0;
    return padding;
  }
  padding = undefined_bytes_stored(lane);
  if ((padding & 1) != 0) return 0;
  for_each_lane(lanes, [&](int other) { padding &= undefined_bytes_stored(other); });
  return padding;
}

void Transfer::follow_store(Lanes lanes) const {
  Lanes undefined = 0;
  for (int element = 0; element < site.count; ++element) undefined |= warp.shadows().lanes(site.elements[element]);
  const int size = site.element_bytes();
  for_each_lane(lanes, [&](int lane) {
    const bool escapes = (undefined >> lane & 1) != 0 && space_of(addresses[lane]) == Space::global;
    const std::uint32_t escaping = escapes ? undefined_bytes_stored(lane) & ~struct_padding(lane, lanes) : 0;
    for (int element = 0; element < site.count; ++element) {
      const Shadow shadow = warp.shadows().get(site.elements[element], lane);
      write(lane, element, shadow);
      if ((escaping >> (element * size) & bits_between(0, size)) != 0)
        warp.block().origins().report(shadow.origin, {ValueUse::global_memory, site.line});
    }
  });
}

void Transfer::follow_atomic(int lane) const {
  Origins& origins = warp.block().origins();
  const Shadow old = read(lane, 0);
  Origin origin = site.atomic == AtomicKind::exchange ? 0 : old.origin;
  for (const Slot operand : {op.sources[0], op.sources[1]}) {
    const Shadow shadow = warp.shadows().get(operand, lane);
    if ((shadow.bits & bits_between(0, Int64{8} * site.size)) != 0) origin = origins.join(origin, shadow.origin);
  }
  write(lane, 0, {origin == 0 ? 0 : ~std::uint64_t{0}, origin});
  if (space_of(addresses[lane]) == Space::global) origins.report(origin, {ValueUse::global_memory, site.line});
  warp.shadows().set(op.result, lane, old);
}

void report_printed(Warp& warp, int lane, ByteView argument, int line) {
  const Stack& stack = warp.stack(lane);
  const std::optional<Int64> offset = offset_in(stack.bytes, argument.data());
  if (!offset) return;
  for (Int64 i = 0; i < std::ssize(argument); ++i) {
    const ShadowMemory::Byte byte = stack.shadows.get(*offset + i);
    if (byte.bits != 0) warp.block().origins().report(byte.origin, {ValueUse::printed, line});
  }
}

}  // namespace bufscope::sim
