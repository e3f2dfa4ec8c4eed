#include "app/inject/gpu/operations.hpp"

#include "app/inject/gpu/properties.hpp"

namespace bufscope::gpu {

void wait_for_device(Call& call) {
  call.step();
  call.gpu.captures.forbid(call);
  call.gpu.hazards.wait_for_all(call.gpu.streams);
}

void wait_for_stream(Call& call, Handle handle, Waiting how) {
  Streams& streams = call.gpu.streams;
  Stream& stream = streams.stream(call, handle);
  if (how == Waiting::call) call.step(Action::other, stream.id);
  // The legacy stream stands for the blocking ones too.
  streams.submit(stream);
  call.gpu.hazards.wait_for(streams, stream.clock);
}

void wait_for_event(Call& call, Handle handle, Waiting how) {
  const Event& event = call.gpu.streams.event(call, handle);
  if (how == Waiting::call) call.step(Action::other, event.id);
  if (event.captured.is_open()) {
    event.captured.capture->is_spoilt = true;
    refuse_call(CudaStatus::captured_event, "the event was recorded in a capture, where nothing runs yet");
  }
  call.gpu.hazards.wait_for(call.gpu.streams, event.clock);
}

Work allocating(Address address, std::size_t size_bytes) {
  const auto allocate = [=](Call& call, Handle handle) {
    Gpu& gpu = call.gpu;
    if (const Memory* earlier = gpu.memories.find(address).memory; earlier != nullptr && earlier->allocation)
      refuse_call(CudaStatus::invalid_value, "the graph's last launch made this allocation, and nothing has freed it");
    Stream& stream = gpu.streams.stream(call, handle);
    Memory& memory = gpu.memories.allocate_at(call, address, size_bytes);
    gpu.streams.submit(stream);
    gpu.hazards.note(call, memory, stream, {.written = {{0, memory.size_bytes}}});
    gpu.graphs.count_allocation(call, address);
  };
  return {NodeKind::allocation, allocate, address};
}

Work releasing(Address address) {
  return {NodeKind::release, [=](Call& call, Handle stream) { release_in_stream(call, address, stream); }};
}

Address allocate_in_stream(Call& call, std::size_t size_bytes, Handle handle) {
  Gpu& gpu = call.gpu;
  if (size_bytes > 0 && gpu.captures.has(call, handle)) {
    const Address reserved = gpu.memories.reserve();
    gpu.captures.add(call, handle, allocating(reserved, size_bytes));
    return reserved;
  }
  const Captures::Relaxed in_its_own_stream;
  Stream& stream = gpu.streams.stream(call, handle);
  const Address address = gpu.memories.allocate(call, MemoryKind::device, size_bytes);
  gpu.streams.submit(stream);
  // Another stream may use it only after waiting for this one.
  if (Memory* memory = gpu.memories.find(address).memory)
    gpu.hazards.note(call, *memory, stream, {.written = {{0, memory->size_bytes}}});
  return address;
}

void release_in_stream(Call& call, Address address, Handle stream) {
  if (call.gpu.captures.has(call, stream)) return call.gpu.captures.add(call, stream, releasing(address));
  call.gpu.memories.release(call, address, MemoryKind::device, &call.gpu.streams.stream(call, stream));
}

Address device_address_of_host(Call& call, Address address) {
  const Memory* memory = call.gpu.memories.find(address).memory;
  if (memory == nullptr || !memory->host_reaches())
    refuse_call(CudaStatus::invalid_value, "{:#x} is in no pinned or registered memory", address);
  if (!memory->allocation) call.refuse_misuse(memory->id, CudaStatus::invalid_value);
  return address;
}

void check_managed(Call& call, Address address, std::size_t size_bytes) {
  const auto [memory, offset] = call.gpu.memories.find(address);
  const bool is_managed = memory != nullptr && memory->host_reaches() &&
                          (memory->kind == MemoryKind::managed || memory->kind == MemoryKind::variable);
  if (!is_managed) refuse_call(CudaStatus::invalid_value, "{:#x} is in no managed memory", address);
  if (!memory->allocation) call.refuse_misuse(memory->id, CudaStatus::invalid_value);
  if (offset < 0 || offset > memory->size_bytes || size_bytes > static_cast<std::size_t>(memory->size_bytes - offset))
    refuse_call(CudaStatus::invalid_value, "{} B from byte {} on pass the allocation's {} B", size_bytes, offset,
                memory->size_bytes);
}

std::size_t& limit(Call& call, int number) {
  // The stack, printf's buffer, the heap, two for dynamic parallelism, and two for the cache.
  constexpr std::array<std::size_t, 7> usual{1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};
  if (number < 0 || number >= std::ssize(usual))
    refuse_call(CudaStatus::unsupported_limit, "there is no limit {}", number);
  return call.gpu.limits.try_emplace(number, usual[number]).first->second;
}

int occupancy(Call& call, const void* handle, int threads, std::size_t dynamic_shared_bytes) {
  const std::shared_ptr<const sim::Executable> code = call.gpu.modules.function(handle).code(call);
  if (threads > code->max_block_threads || dynamic_shared_bytes > sim::max_shared_bytes) return 0;
  return resident_blocks(threads, code->shared_bytes + static_cast<Int64>(dynamic_shared_bytes));
}

void check_pool(Handle pool) {
  if (pool != default_pool) refuse_call(CudaStatus::invalid_value, "it was given no memory pool");
}

}  // namespace bufscope::gpu
