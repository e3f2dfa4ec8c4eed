#include "app/inject/gpu/memories.hpp"

#include <sys/mman.h>

#include "app/inject/gpu/gpu.hpp"
#include "app/inject/gpu/properties.hpp"
#include "core/simulator/ptx/syntax.hpp"

namespace bufscope::gpu {
namespace {

constexpr Int64 page_bytes = 4096;

const char* type_of(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::device: return "device memory";
    case MemoryKind::variable: return "variable";
    case MemoryKind::array: return "CUDA array";
    case MemoryKind::managed: return "managed memory";
    case MemoryKind::pinned: return "pinned memory";
    case MemoryKind::registered: break;
  }
  return "registered memory";
}

const char* function_that_frees(MemoryKind kind) {
  if (kind == MemoryKind::variable) return "nothing";
  if (kind == MemoryKind::array) return "cudaFreeArray";
  if (kind == MemoryKind::registered) return "cudaHostUnregister";
  return kind == MemoryKind::pinned ? "cudaFreeHost" : "cudaFree";
}

/// The guards only let the first stray bytes be drawn. Those beyond are found too.
Footprint with_guards(Int64 size_bytes) {
  const Int64 rear = round_up(std::min(size_bytes, Int64{256} << 10), 256);
  return {std::min(rear, page_bytes), size_bytes, rear};
}

/// Pages that stay reserved for good, with as much room on either side.
std::byte* map_with_gaps(Int64 size_bytes) {
  void* start =
      ::mmap(nullptr, 3 * size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) refuse_call(CudaStatus::out_of_memory, "the host has no room for {} B", size_bytes);
  return static_cast<std::byte*>(start) + size_bytes;
}

/// The host's writes are not seen, so its memory counts as written.
void define_all(sim::Allocation& allocation) { allocation.defined.add(0, allocation.footprint.total_bytes()); }

}  // namespace

StridedRuns Memory::elements() const {
  if (array) return runs_of(allocation->footprint, *array);
  if (rows.row_bytes == rows.pitch_bytes) return runs_of(allocation->footprint);
  return {position_of(0), rows.row_bytes, rows.pitch_bytes, rows.rows * rows.slices};
}

void Memory::note_change(Int64 begin, Int64 end) {
  for (Int64 chunk = begin / chunk_bytes; chunk < std::min(ceil_div(end, chunk_bytes), std::ssize(snapshot.chunks));
       ++chunk)
    snapshot.chunks[chunk] = {};
}

Snapshot Memory::take_snapshot(Recorder& recorder, Int32 step, bool before_launch) {
  const ByteView bytes = allocation->bytes();
  if (host_reaches()) snapshot = {};
  Snapshot row{.step = step, .allocation = id, .before_launch = before_launch};
  row.contents = recorder.contents.update(snapshot, std::ssize(bytes), {}, [&](Int64 at, ByteSpan into) {
    std::copy_n(&bytes[at], into.size(), into.begin());
  });
  const ByteMask undefined = ByteMask(std::ssize(bytes), elements()) - allocation->defined;
  if (!undefined.empty()) row.uninitialised = recorder.contents.add(undefined.bits());
  return row;
}

Memory& Memories::add(Call& call, Memory memory, const std::string& title) {
  layer::Log& log = call.gpu.recorder.log;
  const Rows& rows = memory.rows;
  const logged::Object row{.width = rows.row_bytes / rows.type.size_bytes(),
                           .height = rows.rows * rows.slices,
                           .pitch_bytes = rows.pitch_bytes,
                           .type = rows.type,
                           .kind = memory.kind == MemoryKind::variable ? ObjectKind::variable : ObjectKind::buffer,
                           .title = log.text(title),
                           .api_type = log.text(type_of(memory.kind)),
                           .slice_rows = rows.slices > 1 ? rows.rows : 0};
  return add(call, std::move(memory), row);
}

Memory& Memories::add(Call& call, Memory memory, logged::Object row) {
  const Footprint& footprint = memory.allocation->footprint;
  row.size_bytes = memory.size_bytes = footprint.size_bytes;
  row.front_bytes = footprint.front_bytes;
  row.rear_bytes = footprint.rear_bytes;
  row.made = call.step();
  memory.id = call.gpu.recorder.add_object(row);
  if (memory.takes_device_memory()) used_bytes_ += memory.size_bytes;
  const Int64 region = sim::region_of(memory.allocation->address);
  return by_region_[region] = std::move(memory);
}

void Memories::check_room(MemoryKind kind, std::size_t size_bytes) const {
  const Int64 room = kind == MemoryKind::device || kind == MemoryKind::array ? free_bytes() : total_memory_bytes();
  if (size_bytes > static_cast<std::size_t>(room))
    refuse_call(CudaStatus::out_of_memory, "it asks for {} B, and the simulator has {} B free", size_bytes, room);
}

Memory& Memories::allocate_at(Call& call, Address address, std::size_t size_bytes) {
  check_room(MemoryKind::device, size_bytes);
  return add(call, {.allocation = space.allocate_at(address, with_guards(static_cast<Int64>(size_bytes))),
                    .address = address});
}

Address Memories::allocate(Call& call, MemoryKind kind, std::size_t size_bytes, const Rows& rows) {
  call.gpu.captures.forbid(call);
  if (size_bytes == 0) return 0;
  check_room(kind, size_bytes);
  const auto size = static_cast<Int64>(size_bytes);
  Memory memory{.kind = kind, .rows = rows};
  if (memory.takes_device_memory()) {
    memory.allocation = space.allocate(with_guards(size));
    memory.address = memory.allocation->address;
  } else {
    const Int64 pages = round_up(size, page_bytes);
    std::byte* host = map_with_gaps(pages);
    memory.allocation = space.allocate({0, size, 0}, host);
    memory.address = address_of(host);
    define_all(*memory.allocation);
    space.add_alias(memory.address, memory.allocation->address, -pages, 2 * pages);
  }
  return add(call, std::move(memory)).address;
}

std::pair<Address, Int64> Memories::allocate_rows(Call& call, std::size_t row_bytes, std::size_t rows,
                                                  std::size_t slices) {
  const auto size =
      static_cast<double>(row_bytes + pitch_alignment_bytes) * static_cast<double>(rows) * static_cast<double>(slices);
  if (std::max({row_bytes, rows, slices}) > max_side || size > static_cast<double>(max_allocation_bytes))
    refuse_call(CudaStatus::out_of_memory, "{} × {} rows of {} B pass the device's memory", slices, rows, row_bytes);
  const Int64 pitch = call.gpu.recorder.pitch().pitch_for(static_cast<Int64>(row_bytes), pitch_alignment_bytes);
  if (std::cmp_less(pitch, row_bytes))
    lack(fmt::format("the pitch of {} B that was asked for is less than a row of {} B", pitch, row_bytes));
  if (static_cast<double>(pitch) * static_cast<double>(rows * slices) > static_cast<double>(max_allocation_bytes))
    refuse_call(CudaStatus::out_of_memory, "{} × {} rows at a pitch of {} B pass the device's memory", slices, rows,
                pitch);
  const Rows asked{static_cast<Int64>(row_bytes), pitch, static_cast<Int64>(rows), static_cast<Int64>(slices)};
  return {allocate(call, MemoryKind::device, pitch * rows * slices, asked), pitch};
}

Memory& Memories::allocate_object(Call& call, logged::Object row) {
  check_room(MemoryKind::device, row.size_bytes);
  const std::shared_ptr<sim::Allocation> allocation = space.allocate(with_guards(row.size_bytes));
  row.api_type = call.gpu.recorder.log.text("cl_mem");
  return add(call, {.allocation = allocation, .address = allocation->address}, row);
}

void Memories::retire(Call& call, Memory& memory) {
  call.gpu.hazards.forget(memory);
  drop(memory);
}

void Memories::register_host(Call& call, Address address, std::size_t size_bytes) {
  if (address == 0 || size_bytes == 0 || size_bytes > static_cast<std::size_t>(total_memory_bytes()))
    refuse_call(CudaStatus::invalid_value, "{} B at {:#x} cannot be registered", size_bytes, address);
  if (find(address).memory != nullptr || find(address + size_bytes - 1).memory != nullptr)
    refuse_call(CudaStatus::already_registered, "CUDA already knows some of these bytes");
  const auto size = static_cast<Int64>(size_bytes);
  const Memory memory{.kind = MemoryKind::registered,
                      .allocation = space.allocate({0, size, 0}, pointer_to(address)),
                      .address = address};
  define_all(*memory.allocation);
  space.add_alias(address, memory.allocation->address, 0, size);
  add(call, memory);
}

Memory& Memories::adopt_variable(Call& call, const std::shared_ptr<sim::Allocation>& variable) {
  if (Memory* known = find(variable->address).memory) return *known;
  return add(call, {.kind = MemoryKind::variable, .allocation = variable, .address = variable->address},
             sim::plain_name(variable->variable));
}

Address Memories::manage_variable(Call& call, const std::shared_ptr<sim::Allocation>& variable) {
  Memory& memory = adopt_variable(call, variable);
  if (memory.host_reaches()) return memory.address;
  variable->move_to(map_with_gaps(round_up(memory.size_bytes, page_bytes)));
  memory.address = address_of(variable->at(0));
  space.add_alias(memory.address, variable->address, 0, memory.size_bytes);
  return memory.address;
}

void Memories::release(Call& call, Address address, MemoryKind kind, Stream* stream) {
  if (address == 0 && kind != MemoryKind::registered) return;
  const CudaStatus status = kind == MemoryKind::registered ? CudaStatus::not_registered : CudaStatus::invalid_value;
  const auto [memory, offset] = find(address);
  if (memory == nullptr) refuse_call(status, "{:#x} is no address that CUDA gave out", address);
  if (!memory->allocation) call.refuse_misuse(memory->id, status, Action::release);
  const bool fits = memory->kind == kind || (memory->kind == MemoryKind::managed && kind == MemoryKind::device);
  if (offset != 0 || !fits) call.step(Action::other, memory->id);
  if (!fits) refuse_call(status, "it is {}, which {} frees", type_of(memory->kind), function_that_frees(memory->kind));
  if (offset != 0) refuse_call(status, "the pointer lies {} B from the allocation's start", offset);
  if (stream == nullptr) call.gpu.captures.forbid(call);

  call.step(Action::release, memory->id);
  Gpu& gpu = call.gpu;
  if (stream == nullptr) {
    gpu.hazards.wait_for_all(gpu.streams);
  } else {
    gpu.streams.submit(*stream);
    gpu.hazards.note(call, *memory, *stream, {.written = {{0, memory->size_bytes}}});
  }
  gpu.hazards.forget(*memory);
  gpu.recorder.log.write(logged::Destroyed{memory->id});
  drop(*memory);
}

void Memories::drop(Memory& memory) {
  if (memory.takes_device_memory()) used_bytes_ -= memory.size_bytes;
  if (memory.kind == MemoryKind::registered) space.remove_alias(memory.address);
  if (memory.kind == MemoryKind::pinned || memory.kind == MemoryKind::managed)
    ::madvise(pointer_to(memory.address), memory.size_bytes, MADV_DONTNEED);
  memory.allocation.reset();
  memory.snapshot = {};
}

void Memories::release_all() {
  for (auto& entry : by_region_) {
    Memory& memory = entry.second;
    const bool is_a_managed_variable = memory.kind == MemoryKind::variable && memory.host_reaches();
    if (memory.allocation && !is_a_managed_variable) drop(memory);
  }
}

Place Memories::find(Address address) {
  const Address own = space.translate(address);
  const auto found = by_region_.find(sim::region_of(own));
  if (found == by_region_.end()) return {};
  return {&found->second, static_cast<Int64>(own - sim::base_of_region(found->first))};
}

Int64 Memories::free_bytes() const { return total_memory_bytes() - used_bytes_; }

}  // namespace bufscope::gpu
