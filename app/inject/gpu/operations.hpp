// The small operations that the runtime's calls and the driver's have in common.
#pragma once

#include "app/inject/gpu/gpu.hpp"

namespace bufscope::gpu {

/// All work is done by the time its call returns, so a query that succeeds is a wait too. It leaves no step.
enum class Waiting { call, query };

void wait_for_device(Call& call);
void wait_for_stream(Call& call, Handle handle, Waiting how);
void wait_for_event(Call& call, Handle handle, Waiting how);

/// Makes a graph's allocation at an address from Memories::reserve().
[[nodiscard]] Work allocating(Address address, std::size_t size_bytes);
[[nodiscard]] Work releasing(Address address);
[[nodiscard]] Address allocate_in_stream(Call& call, std::size_t size_bytes, Handle handle);
void release_in_stream(Call& call, Address address, Handle stream);
/// The same address, if it is one of pinned or registered memory.
[[nodiscard]] Address device_address_of_host(Call& call, Address address);
/// For advice and prefetches, which move nothing here.
void check_managed(Call& call, Address address, std::size_t size_bytes);

/// By its number in cudaLimit and CUlimit.
[[nodiscard]] std::size_t& limit(Call& call, int number);
[[nodiscard]] int occupancy(Call& call, const void* handle, int threads, std::size_t dynamic_shared_bytes);

/// The one pool that stream-ordered allocations come from. It keeps nothing back.
inline constexpr Handle default_pool = 0x9001;
void check_pool(Handle pool);

}  // namespace bufscope::gpu

/// Defines `name` + `suffix` as `name` with this thread's own default stream.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define BUFSCOPE_PER_THREAD(name, suffix)                                                              \
  extern "C" {                                                                                         \
  [[gnu::used]] static auto* choose_##name##suffix() { return &bufscope::gpu::PerThread<name>::call; } \
  decltype(name) name##suffix [[gnu::ifunc("choose_" #name #suffix)]];                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace bufscope::gpu {

template <auto function>
struct PerThread;

template <class... Arguments, CudaStatus (*function)(Arguments...)>
struct PerThread<function> {
  static CudaStatus call(Arguments... arguments) {
    const PerThreadDefault scope;
    return function(arguments...);
  }
};

}  // namespace bufscope::gpu
