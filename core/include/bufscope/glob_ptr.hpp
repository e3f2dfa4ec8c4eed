// Two-dimensional access to pitched memory. Host and device.
// Both types own nothing and are trivially copyable. Their members lie in memory as OpenCV's do.
#ifndef BUFSCOPE_GLOB_PTR_HPP
#define BUFSCOPE_GLOB_PTR_HPP

#include <bufscope/portable.hpp>

namespace bufscope {

/// Rows that start `step` bytes apart, never elements. It has no width or height, so it checks no bounds.
/// Offsets are computed in 64 bits. Build one as `GlobPtr<float>{data, step}`.
template <class T>
struct GlobPtr {
  using value_type = T;
  using index_type = int;

  T* data = nullptr;
  Size step = 0;

  [[nodiscard]] BUFSCOPE_HOST_DEVICE T* row(Int64 y) { return detail::advance_rows(data, y, step); }
  [[nodiscard]] BUFSCOPE_HOST_DEVICE const T* row(Int64 y) const { return detail::advance_rows(data, y, step); }

  BUFSCOPE_HOST_DEVICE T& operator()(Int64 y, Int64 x) { return row(y)[x]; }
  BUFSCOPE_HOST_DEVICE const T& operator()(Int64 y, Int64 x) const { return row(y)[x]; }
};

/// A GlobPtr with its extent. In memory: data, step, rows, cols, which is not PtrStepSz's order.
/// Build one as `GlobPtrSz<float>{{data, step}, rows, cols}`.
template <class T>
struct GlobPtrSz : GlobPtr<T> {
  int rows = 0;
  int cols = 0;
};

}  // namespace bufscope

#endif
