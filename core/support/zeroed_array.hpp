// An array of zeros that costs nothing until it is written.
#pragma once

#include <bufscope/portable.hpp>
#include <cstdlib>
#include <memory>
#include <new>

namespace bufscope {

struct FreeMemory {
  void operator()(void* memory) const { std::free(memory); }
};

template <class T>
using ZeroedArray = std::unique_ptr<T[], FreeMemory>;  // NOLINT(modernize-avoid-c-arrays): its size varies

/// calloc takes large blocks fresh from the system, which gives them pages only when they are touched.
template <class T>
[[nodiscard]] ZeroedArray<T> make_zeroed(Int64 count) {
  ZeroedArray<T> array(static_cast<T*>(std::calloc(count > 0 ? count : 1, sizeof(T))));
  if (!array) throw std::bad_alloc();
  return array;
}

}  // namespace bufscope
