// Uses each building block that is meant for kernels. It must compile under nvcc and NVRTC.
#include <bufscope/dev_ptr.hpp>
#include <bufscope/extent.hpp>
#include <bufscope/glob_ptr.hpp>
#include <bufscope/predicate_vector.hpp>

using namespace bufscope;

static_assert(sizeof(PtrStepSz<float>) == 24 && sizeof(GlobPtrSz<float>) == 24);

template <class Iterator>
__device__ int count_three(Iterator it) {
  return *it++ + *it + *++it;
}

extern "C" __global__ void use_all(PtrStepSz<const float> src, GlobPtrSz<float> dst, PtrSz<Int64> out,
                                   DevPtr<int> flag) {
  Extent<2> extent = Extent<2>(dst.rows, dst.cols) * 2 / 2 + Index<2>(0, 0);
  const Index<2> at(threadIdx.y, threadIdx.x);
  PredicateVector<20, 3, 2> some(false);
  PredicateVector<20, 3, 2>::Iterator(some, at[1] % 20).set(extent.contains(at));
  some |= PredicateVector<20, 3, 2>(false);
  some &= PredicateVector<20, 3, 2>();
  if (!some.is_zero()) dst(at[0], at[1]) = src.ptr(at[0])[at[1]];
  out[out.size - 1] = (extent++).tile(8, 32).pad().size() + extent.tile(2, 2).truncate().size() + src.elemSize();
  *flag = count_three(PredicateVector<20, 3, 2>::ConstIterator(some, 1)) + count_three(AlwaysTrueIterator());
}
