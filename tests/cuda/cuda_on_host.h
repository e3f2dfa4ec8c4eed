// Just enough of CUDA for a host compiler to build our kernels. A block's threads take turns on one host thread, and
// change over at each __syncthreads. host_device.cpp puts this in front of a kernel's source.
#include <ucontext.h>

#include <cmath>
#include <cstring>
#include <utility>

#define __device__
#define __global__
#define __shared__ static

using std::fma, std::isfinite, std::isinf, std::isnan;

struct Dimensions {
  unsigned x, y, z;
};
static Dimensions threadIdx, blockIdx, blockDim, gridDim;

template <class To, class From>
To with_bits_of(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}
inline float __uint_as_float(unsigned bits) { return with_bits_of<float>(bits); }
inline unsigned __float_as_uint(float value) { return with_bits_of<unsigned>(value); }
inline float decode_f16(unsigned short bits) { return with_bits_of<_Float16>(bits); }
inline unsigned short encode_f16(float value) { return with_bits_of<unsigned short>(static_cast<_Float16>(value)); }

namespace on_host {

struct Thread {
  ucontext_t context;
  bool done;
  char stack[16384];
};
static Thread threads[1024];
static Thread* running;
static ucontext_t scheduler;
static void (*body)();
static void** arguments;
static bool has_barriers;

template <class... Parameters>
void call(void (*kernel)(Parameters...)) {
  [&]<std::size_t... I>(std::index_sequence<I...>) { kernel(*static_cast<Parameters*>(arguments[I])...); }
  (std::index_sequence_for<Parameters...>());
}

inline void run_thread() {
  body();
  running->done = true;
}

inline void run_block() {
  const unsigned count = blockDim.x * blockDim.y;
  for (bool first = true, waiting = true; std::exchange(waiting, false); first = false) {
    for (unsigned i = 0; i < count; ++i) {
      threadIdx = {i % blockDim.x, i / blockDim.x, 0};
      running = &threads[i];
      if (!has_barriers) {
        body();
        continue;
      }
      if (first) {
        getcontext(&running->context);
        running->context.uc_stack = {running->stack, 0, sizeof running->stack};
        running->context.uc_link = &scheduler;
        running->done = false;
        makecontext(&running->context, run_thread, 0);
      }
      if (!running->done) swapcontext(&scheduler, &running->context);
      waiting = waiting || !running->done;
    }
  }
}

template <auto Kernel>
void launch(const unsigned* grid, const unsigned* block, void** values, bool barriers) {
  gridDim = {grid[0], grid[1], grid[2]};
  blockDim = {block[0], block[1], block[2]};
  arguments = values;
  has_barriers = barriers;
  body = [] { call(Kernel); };
  for (blockIdx.z = 0; blockIdx.z < gridDim.z; ++blockIdx.z) {
    for (blockIdx.y = 0; blockIdx.y < gridDim.y; ++blockIdx.y) {
      for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) run_block();
    }
  }
}

}  // namespace on_host

inline void __syncthreads() {
  if (!on_host::has_barriers) __builtin_trap();
  swapcontext(&on_host::running->context, &on_host::scheduler);
}
