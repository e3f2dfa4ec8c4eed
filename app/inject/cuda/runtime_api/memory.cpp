// The runtime's calls that allocate and free.
#include "app/inject/cuda/runtime_api/pitched.hpp"
#include "app/inject/cuda/runtime_api/runtime.hpp"
#include "app/inject/gpu/properties.hpp"

namespace bufscope::gpu {
namespace {

struct PointerAttributes {
  enum Type { unregistered, host, device, managed };
  Type type;
  int ordinal;
  Address device_pointer;
  Address host_pointer;
};

CudaStatus allocate_as(const char* function, Address* address, MemoryKind kind, std::size_t size) {
  return runtime_call(function, [&](Call& call) {
    Address& result = answer(address);
    result = 0;
    result = call.gpu.memories.allocate(call, kind, size);
  });
}

CudaStatus release_as(const char* function, Address address, MemoryKind kind) {
  return runtime_call(function, [&](Call& call) { call.gpu.memories.release(call, address, kind); });
}

}  // namespace

extern "C" {

CudaStatus cudaMalloc(Address* address, std::size_t size) {
  return allocate_as(__func__, address, MemoryKind::device, size);
}
CudaStatus cudaMallocHost(Address* address, std::size_t size) {
  return allocate_as(__func__, address, MemoryKind::pinned, size);
}
CudaStatus cudaHostAlloc(Address* address, std::size_t size, unsigned /*flags*/) {
  return allocate_as(__func__, address, MemoryKind::pinned, size);
}
CudaStatus cudaMallocManaged(Address* address, std::size_t size, unsigned /*flags*/) {
  return allocate_as(__func__, address, MemoryKind::managed, size);
}
CudaStatus cudaFree(Address address) { return release_as(__func__, address, MemoryKind::device); }
CudaStatus cudaFreeHost(Address address) { return release_as(__func__, address, MemoryKind::pinned); }
CudaStatus cudaHostUnregister(Address address) { return release_as(__func__, address, MemoryKind::registered); }

CudaStatus cudaMallocPitch(Address* address, Int64* pitch, std::size_t row_bytes, std::size_t rows) {
  return runtime_call(__func__, [&](Call& call) {
    std::tie(answer(address), answer(pitch)) = call.gpu.memories.allocate_rows(call, row_bytes, rows, 1);
  });
}
CudaStatus cudaMalloc3D(PitchedPointer* volume, Volume extent) {
  return runtime_call(__func__, [&](Call& call) {
    PitchedPointer& result = answer(volume);
    const auto [address, pitch] = call.gpu.memories.allocate_rows(call, extent.width_bytes, extent.rows, extent.slices);
    result = {address, static_cast<std::size_t>(pitch), extent.width_bytes, extent.rows};
  });
}

CudaStatus cudaHostRegister(Address address, std::size_t size, unsigned /*flags*/) {
  return runtime_call(__func__, [&](Call& call) { call.gpu.memories.register_host(call, address, size); });
}
CudaStatus cudaHostGetDevicePointer(Address* on_device, Address address, unsigned /*flags*/) {
  return runtime_call(__func__, [&](Call& call) { answer(on_device) = device_address_of_host(call, address); });
}

CudaStatus cudaMallocAsync(Address* address, std::size_t size, Handle stream) {
  return runtime_call(__func__, [&](Call& call) { answer(address) = allocate_in_stream(call, size, stream); });
}
CudaStatus cudaMallocFromPoolAsync(Address* address, std::size_t size, Handle pool, Handle stream) {
  return runtime_call(__func__, [&](Call& call) {
    check_pool(pool);
    answer(address) = allocate_in_stream(call, size, stream);
  });
}
CudaStatus cudaFreeAsync(Address address, Handle stream) {
  return runtime_call(__func__, [&](Call& call) { release_in_stream(call, address, stream); });
}
CudaStatus cudaDeviceGetDefaultMemPool(Handle* pool, int device) {
  return runtime_call(__func__, [&](Call&) {
    check_device(device);
    answer(pool) = default_pool;
  });
}
CudaStatus cudaDeviceGetMemPool(Handle* pool, int device) { return cudaDeviceGetDefaultMemPool(pool, device); }
CudaStatus cudaMemPoolSetAttribute(Handle pool, int /*attribute*/, void* /*value*/) {
  return runtime_call(__func__, [&](Call&) { check_pool(pool); });
}
CudaStatus cudaMemPoolTrimTo(Handle pool, std::size_t /*kept*/) {
  return runtime_call(__func__, [&](Call&) { check_pool(pool); });
}

// Their further arguments differ between the versions, and say only where the pages should lie.
CudaStatus cudaMemPrefetchAsync(Address address, std::size_t size) {
  return runtime_call(__func__, [&](Call& call) { check_managed(call, address, size); });
}
CudaStatus cudaMemPrefetchAsync_v2(Address address, std::size_t size) { return cudaMemPrefetchAsync(address, size); }
CudaStatus cudaMemAdvise(Address address, std::size_t size) {
  return runtime_call(__func__, [&](Call& call) { check_managed(call, address, size); });
}
CudaStatus cudaMemAdvise_v2(Address address, std::size_t size) { return cudaMemAdvise(address, size); }
CudaStatus cudaStreamAttachMemAsync(Handle stream, Address address, std::size_t size, unsigned /*flags*/) {
  return runtime_call(__func__, [&](Call& call) {
    static_cast<void>(call.gpu.streams.stream(call, stream));
    check_managed(call, address, size);
  });
}

CudaStatus cudaMemGetInfo(Int64* free, Int64* total) {
  return runtime_call(__func__, [&](Call& call) {
    if (free != nullptr) *free = call.gpu.memories.free_bytes();
    if (total != nullptr) *total = total_memory_bytes();
  });
}

CudaStatus cudaPointerGetAttributes(PointerAttributes* attributes, Address address) {
  return runtime_call(__func__, [&](Call& call) {
    PointerAttributes& result = answer(attributes);
    const auto [memory, offset] = call.gpu.memories.find(address);
    if (memory == nullptr || !memory->allocation || offset < 0 || offset >= memory->size_bytes) {
      result = {PointerAttributes::unregistered, -2, 0, address};
    } else if (!memory->host_reaches()) {
      result = {PointerAttributes::device, 0, address, 0};
    } else {
      const bool is_pinned = memory->kind == MemoryKind::pinned || memory->kind == MemoryKind::registered;
      result = {is_pinned ? PointerAttributes::host : PointerAttributes::managed, 0, address, address};
    }
  });
}

CudaStatus cudaGetSymbolAddress(Address* address, const void* symbol) {
  return runtime_call(__func__, [&](Call& call) { answer(address) = call.gpu.modules.symbol(call, symbol).address; });
}
CudaStatus cudaGetSymbolSize(Int64* size, const void* symbol) {
  return runtime_call(__func__, [&](Call& call) { answer(size) = call.gpu.modules.symbol(call, symbol).size_bytes; });
}

}  // extern "C"

BUFSCOPE_PER_THREAD(cudaMallocAsync, _ptsz)
BUFSCOPE_PER_THREAD(cudaMallocFromPoolAsync, _ptsz)
BUFSCOPE_PER_THREAD(cudaFreeAsync, _ptsz)
BUFSCOPE_PER_THREAD(cudaMemPrefetchAsync, _ptsz)
BUFSCOPE_PER_THREAD(cudaStreamAttachMemAsync, _ptsz)

}  // namespace bufscope::gpu
