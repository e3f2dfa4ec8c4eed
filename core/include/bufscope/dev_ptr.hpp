// Pointers to pass to kernels by value, with or without a size and a row step. Host and device.
// They own nothing and are trivially copyable. Their members lie in memory as PCL's do.
#ifndef BUFSCOPE_DEV_PTR_HPP
#define BUFSCOPE_DEV_PTR_HPP

#include <bufscope/portable.hpp>

namespace bufscope {

/// A pointer that knows its element type.
template <class T>
struct DevPtr {
  using elem_type = T;
  static constexpr Size elem_size = sizeof(T);

  T* data = nullptr;

  constexpr DevPtr() = default;
  BUFSCOPE_HOST_DEVICE constexpr DevPtr(T* first) : data(first) {}

  // NOLINTNEXTLINE(readability-identifier-naming): the name that PCL's users know
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr Size elemSize() const { return elem_size; }
  BUFSCOPE_HOST_DEVICE constexpr operator T*() { return data; }
  BUFSCOPE_HOST_DEVICE constexpr operator const T*() const { return data; }
};

/// A linear range. `size` counts elements.
template <class T>
struct PtrSz : DevPtr<T> {
  Size size = 0;

  constexpr PtrSz() = default;
  BUFSCOPE_HOST_DEVICE constexpr PtrSz(T* first, Size count) : DevPtr<T>(first), size(count) {}
};

/// Rows that start `step` bytes apart.
template <class T>
struct PtrStep : DevPtr<T> {
  Size step = 0;

  constexpr PtrStep() = default;
  BUFSCOPE_HOST_DEVICE constexpr PtrStep(T* first, Size step_bytes) : DevPtr<T>(first), step(step_bytes) {}

  /// The first element of row `y`. The offset is computed in 64 bits.
  [[nodiscard]] BUFSCOPE_HOST_DEVICE T* ptr(Int64 y = 0) { return detail::advance_rows(this->data, y, step); }
  [[nodiscard]] BUFSCOPE_HOST_DEVICE const T* ptr(Int64 y = 0) const {
    return detail::advance_rows(this->data, y, step);
  }
};

/// Pitched rows with their extent. In memory: data, step, cols, rows. The constructor takes rows first.
template <class T>
struct PtrStepSz : PtrStep<T> {
  int cols = 0;
  int rows = 0;

  constexpr PtrStepSz() = default;
  BUFSCOPE_HOST_DEVICE constexpr PtrStepSz(int row_count, int column_count, T* first, Size step_bytes)
      : PtrStep<T>(first, step_bytes), cols(column_count), rows(row_count) {}
};

}  // namespace bufscope

#endif
