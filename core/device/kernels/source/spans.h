// For kernels whose threads take several elements, in the part of C that OpenCL and CUDA share.

#ifdef __OPENCL_VERSION__
#define GLOBAL global
#else
#define GLOBAL
#endif

#define ELEMENT_BYTES ((int)sizeof(IN) * CHANNELS)
// The elements in 16 bytes, or 1 where they do not fit evenly.
#define WIDE (16 % ELEMENT_BYTES == 0 ? 16 / ELEMENT_BYTES : 1)
#define SCALARS_IN_16_BYTES (16 / (int)sizeof(IN))

// Each elementwise kernel as: its name, whether it reads src and dst, and its result from their scalars `s` and `d`.
#define EACH_ELEMENTWISE(DEFINE)                 \
  DEFINE(fill, false, false, value)              \
  DEFINE(copy, true, false, s)                   \
  DEFINE(axpy, true, true, axpy_of(value, s, d)) \
  DEFINE(threshold, true, false, threshold_of(s, value))

// Whether the elements of row y from `first` up to `end` all exist and are all on.
FUNCTION bool all_on(GLOBAL const u32* mask, i64 width, i64 y, i64 first, i64 end) {
  if (end > width) return false;
  for (i64 x = first; mask && x < end; x = (x | 31) + 1) {
    const int count = (int)(end - x < 32 - (x & 31) ? end - x : 32 - (x & 31));
    if (~(mask[y * words_per_row(width) + (x >> 5)] >> (x & 31)) << (32 - count)) return false;
  }
  return true;
}
