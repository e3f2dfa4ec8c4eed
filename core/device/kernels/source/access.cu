// Elements of a pitched buffer, and the bitmap, as the CUDA kernels see them.
#include <bufscope/extent.hpp>
#include <bufscope/glob_ptr.hpp>
#include <bufscope/predicate_vector.hpp>

using bufscope::Extent;
using bufscope::GlobPtr;
using bufscope::Index;

// Where the pitch misaligns the scalars, they are read and written a byte at a time.
template <class T>
struct Element {
#if ALIGNED
  T channels[CHANNELS];
  __device__ T get(int c) const { return channels[c]; }
  __device__ void put(int c, T value) { channels[c] = value; }
#else
  u8 bytes[CHANNELS][sizeof(T)];
  __device__ T get(int c) const {
    T value;
    memcpy(&value, bytes[c], sizeof(T));
    return value;
  }
  __device__ void put(int c, T value) { memcpy(bytes[c], &value, sizeof(T)); }
#endif
};

template <class T>
__device__ GlobPtr<Element<T>> rows_at(u8* base, i64 offset, i64 pitch) {
  return {reinterpret_cast<Element<T>*>(base + offset), static_cast<bufscope::Size>(pitch)};
}

// The bitmap has 8 predicates a byte, and each row starts on a word.
using MaskWord = bufscope::PredicateVector<32, 8>;
FUNCTION i64 words_per_row(i64 width) { return MaskWord::packing().words_for(width); }
