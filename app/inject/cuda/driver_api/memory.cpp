// The driver's calls that allocate, free, copy and set.
#include <cstring>

#include "app/inject/cuda/driver_api/driver.hpp"
#include "app/inject/gpu/copies.hpp"
#include "app/inject/gpu/properties.hpp"

namespace bufscope::gpu {
namespace {

using Size = std::size_t;

/// CUmemorytype
enum class MemoryType { host = 1, device, array, unified };

struct Location {
  MemoryType type;
  Address host;
  Address device;
  Handle array;

  [[nodiscard]] CopyEnd with(Call& call, Size pitch, Size rows, const std::array<Size, 3>& origin) const {
    if (type == MemoryType::array) return call.gpu.textures.end_in(call, array, origin);
    if (type == MemoryType::host) return {host, Said::host, pitch, rows, origin};
    return {device, type == MemoryType::device ? Said::device : Said::either, pitch, rows, origin};
  }
};

/// CUDA_MEMCPY2D
struct RowsCopy {
  struct End {
    Size x_bytes;
    Size y;
    Location location;
    Size pitch_bytes;
    [[nodiscard]] CopyEnd end(Call& call) const { return location.with(call, pitch_bytes, 0, {x_bytes, y, 0}); }
  };
  End from;
  End to;
  Size width_bytes;
  Size rows;
  [[nodiscard]] Box box() const { return {width_bytes, rows, 1, true}; }
};

/// CUDA_MEMCPY3D
struct SlicesCopy {
  struct End {
    std::array<Size, 3> origin;
    Size level;
    Location location;
    const void* reserved;
    Size pitch_bytes;
    Size rows;
    [[nodiscard]] CopyEnd end(Call& call) const { return location.with(call, pitch_bytes, rows, origin); }
  };
  End from;
  End to;
  std::array<Size, 3> extent;
  [[nodiscard]] Box box() const { return {extent[0], extent[1], extent[2], true}; }
};

CudaStatus new_memory(const char* function, Address* address, MemoryKind kind, Size size) {
  return driver_call(function, [&](Call& call) {
    if (size == 0) refuse_call(CudaStatus::invalid_value, "the driver allocates no 0 B");
    answer(address) = call.gpu.memories.allocate(call, kind, size);
  });
}

CudaStatus free_memory(const char* function, Address address, MemoryKind kind) {
  return driver_call(function, [&](Call& call) { call.gpu.memories.release(call, address, kind); });
}

CudaStatus copy_bytes(const char* function, const CopyEnd& to, const CopyEnd& from, Size size, Queueing queueing = {}) {
  return driver_call(function, [&](Call& call) { copy(call, to, from, {size}, queueing); });
}

template <class Request>
CudaStatus copy_box(const char* function, const Request* request, Queueing queueing = {}) {
  return driver_call(function, [&](Call& call) {
    copy(call, answer(request).to.end(call), request->from.end(call), request->box(), queueing);
  });
}

/// `width` counts elements. A pitch of 0 stands for one row.
template <class Element>
CudaStatus set_elements(const char* function, Address to, Size pitch, Element value, Size width, Size rows,
                        Queueing queueing = {}) {
  return driver_call(function, [&](Call& call) {
    if (to % sizeof value != 0)
      refuse_call(CudaStatus::invalid_value, "the destination is no multiple of {} B", sizeof value);
    fill(call, {to, Said::device, pitch}, bytes_of(value), {width * sizeof value, rows, 1, pitch != 0 || rows > 1},
         queueing);
  });
}

CopyEnd on_host(Address address) { return {address, Said::host}; }
CopyEnd on_device(Address address) { return {address, Said::device}; }

}  // namespace

extern "C" {

CudaStatus cuMemAlloc_v2(Address* address, Size size) {
  return new_memory(__func__, address, MemoryKind::device, size);
}
CudaStatus cuMemAllocHost_v2(Address* address, Size size) {
  return new_memory(__func__, address, MemoryKind::pinned, size);
}
CudaStatus cuMemHostAlloc(Address* address, Size size, unsigned /*flags*/) {
  return new_memory(__func__, address, MemoryKind::pinned, size);
}
CudaStatus cuMemAllocManaged(Address* address, Size size, unsigned /*flags*/) {
  return new_memory(__func__, address, MemoryKind::managed, size);
}
CudaStatus cuMemFree_v2(Address address) { return free_memory(__func__, address, MemoryKind::device); }
CudaStatus cuMemFreeHost(Address address) { return free_memory(__func__, address, MemoryKind::pinned); }
CudaStatus cuMemHostUnregister(Address address) { return free_memory(__func__, address, MemoryKind::registered); }
CudaStatus cuMemAllocPitch_v2(Address* address, Int64* pitch, Size row_bytes, Size rows, unsigned element_bytes) {
  return driver_call(__func__, [&](Call& call) {
    if (element_bytes != 4 && element_bytes != 8 && element_bytes != 16)
      refuse_call(CudaStatus::invalid_value, "the element's size must be 4, 8 or 16 B, not {} B", element_bytes);
    std::tie(answer(address), answer(pitch)) = call.gpu.memories.allocate_rows(call, row_bytes, rows, 1);
  });
}
CudaStatus cuMemHostRegister_v2(Address address, Size size, unsigned /*flags*/) {
  return driver_call(__func__, [&](Call& call) { call.gpu.memories.register_host(call, address, size); });
}
CudaStatus cuMemHostGetDevicePointer_v2(Address* result, Address address, unsigned /*flags*/) {
  return driver_call(__func__, [&](Call& call) { answer(result) = device_address_of_host(call, address); });
}
CudaStatus cuMemAllocAsync(Address* address, Size size, Handle stream) {
  return driver_call(__func__, [&](Call& call) { answer(address) = allocate_in_stream(call, size, stream); });
}
CudaStatus cuMemAllocFromPoolAsync(Address* address, Size size, Handle pool, Handle stream) {
  return driver_call(__func__, [&](Call& call) {
    check_pool(pool);
    answer(address) = allocate_in_stream(call, size, stream);
  });
}
CudaStatus cuDeviceGetDefaultMemPool(Handle* pool, int device) {
  return driver_call(__func__, [&](Call&) {
    check_device(device);
    answer(pool) = default_pool;
  });
}
CudaStatus cuDeviceGetMemPool(Handle* pool, int device) { return cuDeviceGetDefaultMemPool(pool, device); }
CudaStatus cuMemPoolSetAttribute(Handle pool) {
  return driver_call(__func__, [&](Call&) { check_pool(pool); });
}
// The pool keeps nothing back, whatever it was told.
CudaStatus cuMemPoolGetAttribute(Handle pool, int attribute, std::uint64_t* value) {
  constexpr int release_threshold = 4;
  if (attribute != release_threshold) lack_function("this attribute of cuMemPoolGetAttribute");
  return driver_call(__func__, [&](Call&) {
    check_pool(pool);
    answer(value) = 0;
  });
}
CudaStatus cuMemFreeAsync(Address address, Handle stream) {
  return driver_call(__func__, [&](Call& call) { release_in_stream(call, address, stream); });
}
CudaStatus cuMemPrefetchAsync(Address address, Size size) {
  return driver_call(__func__, [&](Call& call) { check_managed(call, address, size); });
}
CudaStatus cuMemPrefetchAsync_v2(Address address, Size size) { return cuMemPrefetchAsync(address, size); }
CudaStatus cuMemAdvise(Address address, Size size) {
  return driver_call(__func__, [&](Call& call) { check_managed(call, address, size); });
}
CudaStatus cuMemAdvise_v2(Address address, Size size) { return cuMemAdvise(address, size); }
CudaStatus cuMemGetInfo_v2(Int64* free, Int64* total) {
  return driver_call(__func__, [&](Call& call) {
    answer(free) = call.gpu.memories.free_bytes();
    answer(total) = total_memory_bytes();
  });
}
CudaStatus cuMemGetAddressRange_v2(Address* start, Int64* size, Address address) {
  return driver_call(__func__, [&](Call& call) {
    const Memory* memory = call.gpu.memories.find(address).memory;
    if (memory == nullptr || !memory->allocation)
      refuse_call(CudaStatus::not_found, "no allocation holds {:#x}", address);
    if (start != nullptr) *start = memory->address;
    if (size != nullptr) *size = memory->size_bytes;
  });
}

CudaStatus cuMemcpy(Address to, Address from, Size size) { return copy_bytes(__func__, {to}, {from}, size); }
CudaStatus cuMemcpyAsync(Address to, Address from, Size size, Handle stream) {
  return copy_bytes(__func__, {to}, {from}, size, in_stream(stream));
}
CudaStatus cuMemcpyHtoD_v2(Address to, Address from, Size size) {
  return copy_bytes(__func__, on_device(to), on_host(from), size);
}
CudaStatus cuMemcpyDtoH_v2(Address to, Address from, Size size) {
  return copy_bytes(__func__, on_host(to), on_device(from), size);
}
CudaStatus cuMemcpyDtoD_v2(Address to, Address from, Size size) {
  return copy_bytes(__func__, on_device(to), on_device(from), size);
}
CudaStatus cuMemcpyHtoDAsync_v2(Address to, Address from, Size size, Handle stream) {
  return copy_bytes(__func__, on_device(to), on_host(from), size, in_stream(stream));
}
CudaStatus cuMemcpyDtoHAsync_v2(Address to, Address from, Size size, Handle stream) {
  return copy_bytes(__func__, on_host(to), on_device(from), size, in_stream(stream));
}
CudaStatus cuMemcpyDtoDAsync_v2(Address to, Address from, Size size, Handle stream) {
  return copy_bytes(__func__, on_device(to), on_device(from), size, in_stream(stream));
}
CudaStatus cuMemcpy2D_v2(const RowsCopy* request) { return copy_box(__func__, request); }
CudaStatus cuMemcpy2DUnaligned_v2(const RowsCopy* request) { return copy_box(__func__, request); }
CudaStatus cuMemcpy2DAsync_v2(const RowsCopy* request, Handle stream) {
  return copy_box(__func__, request, in_stream(stream));
}
CudaStatus cuMemcpy3D_v2(const SlicesCopy* request) { return copy_box(__func__, request); }
CudaStatus cuMemcpy3DAsync_v2(const SlicesCopy* request, Handle stream) {
  return copy_box(__func__, request, in_stream(stream));
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BUFSCOPE_SETS(bits)                                                                                     \
  CudaStatus cuMemsetD##bits##_v2(Address to, std::uint##bits##_t value, Size count) {                          \
    return set_elements(__func__, to, 0, value, count, 1);                                                      \
  }                                                                                                             \
  CudaStatus cuMemsetD##bits##Async(Address to, std::uint##bits##_t value, Size count, Handle stream) {         \
    return set_elements(__func__, to, 0, value, count, 1, in_stream(stream));                                   \
  }                                                                                                             \
  CudaStatus cuMemsetD2D##bits##_v2(Address to, Size pitch, std::uint##bits##_t value, Size width, Size rows) { \
    return set_elements(__func__, to, pitch, value, width, rows);                                               \
  }                                                                                                             \
  CudaStatus cuMemsetD2D##bits##Async(Address to, Size pitch, std::uint##bits##_t value, Size width, Size rows, \
                                      Handle stream) {                                                          \
    return set_elements(__func__, to, pitch, value, width, rows, in_stream(stream));                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

CudaStatus cuPointerGetAttribute(void* value, int attribute, Address address) {
  enum Attribute { memory_type = 2, on_device = 3, on_host = 4, is_managed = 8, device = 9, start = 11, size = 12 };
  return driver_query(__func__, [&](Call& call) {
    const auto [memory, offset] = call.gpu.memories.find(address);
    if (memory == nullptr || !memory->allocation || offset < 0 || offset >= memory->size_bytes)
      refuse_call(CudaStatus::invalid_value, "the address lies in no allocation");
    const auto give = [&](auto result) { std::memcpy(&answer(static_cast<char*>(value)), &result, sizeof result); };
    const bool is_pinned = memory->kind == MemoryKind::pinned || memory->kind == MemoryKind::registered;
    switch (attribute) {
      case memory_type: return give(is_pinned ? 1 : 2);
      case on_device: return give(address);
      case on_host: return give(memory->host_reaches() ? address : Address{0});
      case is_managed: return give(memory->host_reaches() && !is_pinned ? 1 : 0);
      case device: return give(0);
      case start: return give(address - offset);
      case size: return give(memory->size_bytes);
      default: lack_function("this attribute of cuPointerGetAttribute");
    }
  });
}
BUFSCOPE_SETS(8)
BUFSCOPE_SETS(16)
BUFSCOPE_SETS(32)

}  // extern "C"

BUFSCOPE_PER_THREAD(cuMemcpy, _ptds)
BUFSCOPE_PER_THREAD(cuMemcpyHtoD_v2, _ptds)
BUFSCOPE_PER_THREAD(cuMemcpyDtoH_v2, _ptds)
BUFSCOPE_PER_THREAD(cuMemcpyDtoD_v2, _ptds)
BUFSCOPE_PER_THREAD(cuMemcpy2D_v2, _ptds)
BUFSCOPE_PER_THREAD(cuMemsetD8_v2, _ptds)
BUFSCOPE_PER_THREAD(cuMemsetD32_v2, _ptds)
BUFSCOPE_PER_THREAD(cuMemcpyAsync, _ptsz)
BUFSCOPE_PER_THREAD(cuMemcpyHtoDAsync_v2, _ptsz)
BUFSCOPE_PER_THREAD(cuMemcpyDtoHAsync_v2, _ptsz)

}  // namespace bufscope::gpu
