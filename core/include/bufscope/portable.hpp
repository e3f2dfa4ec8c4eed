// What the other public headers need in order to compile under a host compiler, nvcc and NVRTC alike.
// NVRTC has no standard library, so nothing here may depend on one in device code.
#ifndef BUFSCOPE_PORTABLE_HPP
#define BUFSCOPE_PORTABLE_HPP

#ifndef __CUDACC_RTC__
#include <cstdint>
#include <iterator>
#include <stdexcept>
#endif

#ifdef __CUDACC__
#define BUFSCOPE_HOST_DEVICE __host__ __device__
#else
#define BUFSCOPE_HOST_DEVICE
#endif

namespace bufscope {

#ifdef __CUDACC_RTC__
using Int64 = long long;
#else
using Int64 = std::int64_t;
#endif
using Size = decltype(sizeof(0));

namespace detail {

#ifdef __CUDACC_RTC__
struct BidirectionalTag {};
#else
using BidirectionalTag = std::bidirectional_iterator_tag;
#endif

/// Throws std::overflow_error on the host; ends the kernel on a device.
BUFSCOPE_HOST_DEVICE inline void overflow([[maybe_unused]] const char* what) {
#if defined(__CUDA_ARCH__) || defined(__CUDACC_RTC__)
  __trap();
#else
  throw std::overflow_error(what);
#endif
}

/// `pointer` moved by `rows` rows of `step_bytes` each, computed in 64 bits.
template <class T>
BUFSCOPE_HOST_DEVICE const T* advance_rows(const T* pointer, Int64 rows, Size step_bytes) {
  return reinterpret_cast<const T*>(reinterpret_cast<const char*>(pointer) + rows * static_cast<Int64>(step_bytes));
}

template <class T>
BUFSCOPE_HOST_DEVICE T* advance_rows(T* pointer, Int64 rows, Size step_bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<char*>(pointer) + rows * static_cast<Int64>(step_bytes));
}

}  // namespace detail
}  // namespace bufscope

#endif
