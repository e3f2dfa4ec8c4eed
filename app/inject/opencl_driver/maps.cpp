// Maps. As on a card with its own memory, the host gets a copy, which an unmap takes back.
#include <algorithm>

#include "app/inject/gpu/gpu.hpp"
#include "app/inject/opencl_driver/transfers.hpp"

namespace bufscope::cl {
namespace {

/// Zeros after the buffer's last byte, in which an overrun shows.
constexpr Int64 slack_bytes = 4096;

layer::Digest digest_of(const Mapping& mapping) {
  return layer::digest_of({static_cast<const std::byte*>(mapping.pointer), mapping.box.width_bytes});
}

void check_host_writes(Call& call, Storage& storage, const Mapping& mapping) {
  const auto report = [&](Trespass::Rule rule) {
    call.gpu.recorder.add(Trespass{
        .step = call.step(), .allocation = storage.memory->id, .writes = true, .pending = mapping.step, .rule = rule});
  };
  if (mapping.digest && mapping.digest != digest_of(mapping)) report(Trespass::Rule::map_for_reading);
  const ByteSpan slack = storage.mapped_pages ? storage.mapped_pages->bytes().last(slack_bytes) : ByteSpan();
  if (std::ranges::count(slack, std::byte{}) == std::ssize(slack)) return;
  report(Trespass::Rule::end_of_map);
  std::ranges::fill(slack, std::byte{});
}

/// Where the host has the buffer's first byte.
gpu::Address host_address_of(Buffer& buffer) {
  if (buffer.used_host.address != 0) return buffer.used_host.address;
  Storage& storage = *buffer.storage;
  if (!storage.mapped_pages) storage.mapped_pages.emplace(storage.memory->size_bytes + slack_bytes);
  return gpu::address_of(storage.mapped_pages->bytes().data()) + buffer.origin;
}

void* enqueue_map(Call& call, cl_command_queue handle, Command command, cl_map_flags flags, const End& device,
                  const gpu::CopyEnd& host, const gpu::Box& box, Waits waits) {
  Buffer& buffer = *device.buffer;
  const bool keeps_contents = (flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0;
  const bool writes = flags != CL_MAP_READ;
  Queue& queue = queue_for(call, handle);
  std::list<Mapping>& mappings = buffer.storage->mappings;
  const auto mapping = mappings.insert(
      mappings.end(), {&buffer, gpu::pointer_to(host.address + host.start_bytes()), host, device.place, box, writes});
  command.work = [=, &mappings](Call& own, const gpu::Stream& lane) {
    mapping->step = own.step();
    // Another map may put other bytes where this one is.
    for (Mapping& other : mappings) other.digest.reset();
    // The host need not look at all that it maps.
    if (keeps_contents) gpu::move_bytes(own, host, device.place, box, lane, gpu::Undefined::is_expected);
    if (!writes && mappings.size() == 1) mapping->digest = digest_of(*mapping);
  };
  const Move move{{}, device, box, writes ? Transfer::Kind::map : Transfer::Kind::map_to_read};
  try {
    enqueue_move(call, queue, waits, move, std::move(command), [&] {
      if (!keeps_contents && flags != CL_MAP_WRITE_INVALIDATE_REGION)
        refuse_with(CL_INVALID_VALUE, "CL_MAP_WRITE_INVALIDATE_REGION goes with no other flag");
      check_end(device, box, "source");
      check_host_access(buffer, (flags & CL_MAP_READ) != 0, writes);
    });
  } catch (const Refusal&) {
    mappings.erase(mapping);
    throw;
  }
  return mapping->pointer;
}

void* map_buffer(Call& call, cl_command_queue queue, cl_mem handle, cl_bool blocks, cl_map_flags flags, size_t offset,
                 size_t size, cl_uint count, const cl_event* awaited, cl_event* event) {
  Buffer& buffer = find_buffer(call, handle);
  return enqueue_map(call, queue, {CL_COMMAND_MAP_BUFFER, blocks}, flags, end_at(buffer, offset),
                     {host_address_of(buffer) + offset}, {size}, {count, awaited, event});
}

void* map_image(Call& call, cl_command_queue queue, cl_mem handle, cl_bool blocks, cl_map_flags flags,
                const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch, cl_uint count,
                const cl_event* awaited, cl_event* event) {
  Buffer& image = find_image(call, handle);
  const Texels texels = texels_in(image, origin, region);
  const bool has_slices = has_layers(image.image->shape) || dimensions_of(image.image->shape) > 2;
  if (row_pitch == nullptr || (has_slices && slice_pitch == nullptr))
    refuse_with(CL_INVALID_VALUE, "the pointer for a pitch is null");
  gpu::CopyEnd host = image.used_host.pitch_bytes != 0 ? image.used_host : texels.end;
  host.address = host_address_of(image);
  host.said = gpu::Said::host;
  host.origin = texels.end.origin;
  *row_pitch = host.pitch_bytes;
  if (slice_pitch != nullptr) *slice_pitch = has_slices ? host.slice_bytes() : 0;
  return enqueue_map(call, queue, {CL_COMMAND_MAP_IMAGE, blocks}, flags, {&image, texels.end}, host, texels.box,
                     {count, awaited, event});
}

void unmap(Call& call, cl_command_queue queue, cl_mem handle, void* pointer, cl_uint count, const cl_event* awaited,
           cl_event* event) {
  auto& buffer = find<Buffer>(call, handle);
  std::list<Mapping>& mappings = buffer.storage->mappings;
  const auto mapping = std::ranges::find_if(mappings, [&](const Mapping& one) {
    return one.of == &buffer && one.pointer == pointer && !one.is_being_unmapped;
  });
  if (mapping == mappings.end()) refuse_with(CL_INVALID_VALUE, "the pointer is of no open map of that buffer");
  const auto work = [mapping, &mappings, storage = buffer.storage.get()](Call& own, const gpu::Stream& lane) {
    check_host_writes(own, *storage, *mapping);
    if (mapping->writes) gpu::move_bytes(own, mapping->device, mapping->host, mapping->box, lane);
    mappings.erase(mapping);
  };
  const Move move{{&buffer, mapping->device}, {}, mapping->box, Transfer::Kind::unmap};
  enqueue_move(call, queue_for(call, queue), {count, awaited, event}, move,
               {.type = CL_COMMAND_UNMAP_MEM_OBJECT, .work = work}, [&] { mapping->is_being_unmapped = true; });
}

}  // namespace

void add_map_calls(cl_icd_dispatch& table) {
  BUFSCOPE_CL(clEnqueueMapBuffer, map_buffer);
  BUFSCOPE_CL(clEnqueueMapImage, map_image);
  BUFSCOPE_CL(clEnqueueUnmapMemObject, unmap);
}

}  // namespace bufscope::cl
