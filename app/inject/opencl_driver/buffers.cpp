#include "app/inject/opencl_driver/buffers.hpp"

#include <algorithm>
#include <bit>

#include "app/inject/gpu/gpu.hpp"

namespace bufscope::cl {
namespace {

constexpr cl_mem_flags kernel_access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags host_access = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags host_pointer = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void check_flags(cl_mem_flags flags) {
  const auto has_several = [&](cl_mem_flags group) { return std::popcount(flags & group) > 1; };
  if (has_several(kernel_access) || has_several(host_access) || has_several(host_pointer) ||
      has_several(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR) ||
      (flags & ~(kernel_access | host_access | host_pointer | CL_MEM_ALLOC_HOST_PTR)) != 0)
    refuse_with(CL_INVALID_VALUE, "its flags {:#x} exclude each other, or are unknown", flags);
}

void end_buffer(Call& call, Buffer& buffer) {
  if (buffer.whole == nullptr) call.gpu.memories.retire(call, *buffer.storage->memory);
  buffer.storage.reset();
  for (; !buffer.destructors.empty(); buffer.destructors.pop_back()) call.run_unlocked(buffer.destructors.back());
}

cl_mem create_buffer(Call& call, cl_context context, cl_mem_flags flags, size_t size, void* host) {
  auto& owner = find<Context>(call, context);
  if (size == 0 || size > max_buffer_bytes())
    refuse_with(CL_INVALID_BUFFER_SIZE, "it asks for {} B; a buffer has 1 to {} B", size, max_buffer_bytes());
  return handle_of(&allocate(call, owner, flags, {.size_bytes = static_cast<Int64>(size), .kind = ObjectKind::buffer},
                             {gpu::address_of(host)}, {size}));
}

cl_mem create_sub_buffer(Call& call, cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* info) {
  Buffer& whole = find_buffer(call, handle);
  if (type != CL_BUFFER_CREATE_TYPE_REGION || info == nullptr) refuse_with(CL_INVALID_VALUE, "it was given no region");
  const auto [origin, size] = *static_cast<const cl_buffer_region*>(info);
  const Transfer named{.from = {whole.id, {static_cast<Int64>(origin), 0, 0}},
                       .region = {static_cast<Int64>(size), 1, 1},
                       .kind = Transfer::Kind::sub_buffer,
                       .step = call.step(Action::other, whole.id)};
  call.gpu.recorder.log.write(logged::Moved{named});
  if (whole.whole != nullptr) refuse_with(CL_INVALID_MEM_OBJECT, "sub-buffers do not nest");
  if (size == 0) refuse_with(CL_INVALID_BUFFER_SIZE, "its size is 0 B");
  if (origin > whole.size || size > whole.size - origin)
    refuse_with(CL_INVALID_VALUE, "its origin of {} B plus its size of {} B passes the buffer's {} B", origin, size,
                whole.size);
  if (origin % base_alignment_bytes != 0)
    refuse_with(CL_MISALIGNED_SUB_BUFFER_OFFSET, "its origin of {} B is no multiple of the base alignment of {} B",
                origin, base_alignment_bytes);
  return handle_of(&make_part(
      call, whole, flags,
      {.size_bytes = named.region[0], .origin_bytes = named.from.origin[0], .kind = ObjectKind::sub_buffer}));
}

void memory_info(Call& call, cl_mem handle, cl_uint query, Reply reply) {
  const auto& buffer = find<Buffer>(call, handle);
  switch (query) {
    case CL_MEM_TYPE:
      return reply.one<cl_uint>(buffer.image ? image_type_of(buffer.image->shape) : CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS: return reply.one<cl_mem_flags>(buffer.flags);
    case CL_MEM_SIZE: return reply.one<size_t>(buffer.size);
    case CL_MEM_HOST_PTR: return reply.one<gpu::Address>(buffer.used_host.address);
    case CL_MEM_MAP_COUNT:
      return reply.one<cl_uint>(
          static_cast<cl_uint>(std::ranges::count(buffer.storage->mappings, &buffer, &Mapping::of)));
    case CL_MEM_REFERENCE_COUNT: return reply.one<cl_uint>(static_cast<cl_uint>(buffer.count));
    case CL_MEM_CONTEXT: return reply.one<cl_context>(context_of(buffer));
    case CL_MEM_ASSOCIATED_MEMOBJECT: return reply.one<cl_mem>(handle_of(buffer.whole));
    case CL_MEM_OFFSET: return reply.one<size_t>(buffer.image ? 0 : buffer.origin);
    default: refuse_query(query);
  }
}

void set_destructor(Call& call, cl_mem handle, void(CL_CALLBACK* function)(cl_mem, void*), void* data) {
  auto& buffer = find<Buffer>(call, handle);
  if (function == nullptr) refuse_with(CL_INVALID_VALUE, "it was given no function");
  buffer.destructors.emplace_back([=] { function(handle, data); });
}

}  // namespace

Buffer& allocate(Call& call, Context& context, cl_mem_flags flags, logged::Object row, const gpu::CopyEnd& host,
                 const gpu::Box& box) {
  check_flags(flags);
  if (((flags & host_pointer) != 0) != (host.address != 0))
    refuse_with(CL_INVALID_HOST_PTR,
                "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only so");
  gpu::Gpu& gpu = call.gpu;
  call.step(Action::other, row.parent = context.id);
  gpu::Memory& memory = gpu.memories.allocate_object(call, row);
  auto& buffer = make<Buffer>(&context);
  buffer.id = memory.id;
  buffer.storage = std::make_shared<Storage>();
  buffer.storage->memory = &memory;
  buffer.size = row.size_bytes;
  buffer.flags = (flags & kernel_access) == 0 ? flags | CL_MEM_READ_WRITE : flags;
  buffer.at_end = [&buffer](Call& own) { end_buffer(own, buffer); };
  if (buffer.has(CL_MEM_USE_HOST_PTR)) buffer.used_host = host;
  if (host.address == 0) return buffer;

  static gpu::Stream& at_creation = gpu.streams.add_hidden();
  gpu.streams.submit(at_creation);
  gpu::move_bytes(call, {buffer.address(), gpu::Said::device, box.width_bytes, box.rows}, host, box, at_creation);
  gpu.hazards.wait_for(gpu.streams, at_creation.clock);
  return buffer;
}

Buffer& make_part(Call& call, Buffer& whole, cl_mem_flags flags, const logged::Object& row) {
  check_flags(flags);
  if ((flags & (host_pointer | CL_MEM_ALLOC_HOST_PTR)) != 0)
    refuse_with(CL_INVALID_VALUE, "a part of a buffer takes no flags for a host pointer");
  if ((flags & kernel_access) != 0 && !whole.has(CL_MEM_READ_WRITE) && !whole.has(flags & kernel_access))
    refuse_with(CL_INVALID_VALUE, "its flags allow kernels more than those of the whole buffer");
  for (const cl_mem_flags group : {kernel_access, host_access, host_pointer | CL_MEM_ALLOC_HOST_PTR}) {
    if ((flags & group) == 0) flags |= whole.flags & group;
  }
  auto& part = make<Buffer>(&whole);
  part.storage = whole.storage;
  part.whole = &whole;
  part.origin = whole.origin + row.origin_bytes;
  part.size = row.size_bytes;
  part.flags = flags;
  if (whole.used_host.address != 0) part.used_host = {whole.used_host.address + row.origin_bytes};
  part.at_end = [&part](Call& own) { end_buffer(own, part); };
  log_object(call, part, row);
  return part;
}

Buffer& find_buffer(Call& call, cl_mem handle) {
  auto& buffer = find<Buffer>(call, handle);
  if (buffer.image) refuse_with(CL_INVALID_MEM_OBJECT, "it takes a buffer, and was given an image");
  return buffer;
}

Buffer& find_image(Call& call, cl_mem handle) {
  auto& image = find<Buffer>(call, handle);
  if (!image.image) refuse_with(CL_INVALID_MEM_OBJECT, "it takes an image, and was given a buffer");
  return image;
}

void check_host_access(const Buffer& buffer, bool reads, bool writes) {
  if ((reads && buffer.has(CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) ||
      (writes && buffer.has(CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY)))
    refuse_with(CL_INVALID_OPERATION, "its CL_MEM_HOST flag forbids the host that");
}

void add_buffer_calls(cl_icd_dispatch& table) {
  BUFSCOPE_CL(clCreateBuffer, create_buffer);
  BUFSCOPE_CL(clCreateSubBuffer, create_sub_buffer);
  BUFSCOPE_CL(clGetMemObjectInfo, query_of<cl_mem, memory_info>);
  BUFSCOPE_CL(clSetMemObjectDestructorCallback, set_destructor);
  BUFSCOPE_CL(clRetainMemObject, retain<Buffer>);
  BUFSCOPE_CL(clReleaseMemObject, release<Buffer>);
}

}  // namespace bufscope::cl
