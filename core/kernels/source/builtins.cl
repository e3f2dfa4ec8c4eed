// The built-in kernels in OpenCL C. All take the same parameters; `mask` is null when there is no predicate.

#define PARAMETERS                                                                                                   \
  global u8 *src_base, i64 src_offset, i64 src_pitch, global u8 *dst_base, i64 dst_offset, i64 dst_pitch, int width, \
      int height, global const u32 *mask, IN value
#define BUFFERS                                        \
  const Rows src = {src_base + src_offset, src_pitch}; \
  const Rows dst = {dst_base + dst_offset, dst_pitch}
#define IS_ON(y, x) is_on(mask, width, height, y, x)
#define EACH_CHANNEL for (int c = 0; c < CHANNELS; ++c)

// One element a work-item. Those past the edge, and those whose predicate is off, do nothing.
#define ONE_ELEMENT               \
  BUFFERS;                        \
  const i64 x = get_global_id(0); \
  const i64 y = get_global_id(1); \
  if (!IS_ON(y, x)) return

FUNCTION bool is_on(global const u32* mask, i64 width, i64 height, i64 y, i64 x) {
  if (x >= width || y >= height) return false;
  return !mask || (mask[y * words_per_row(width) + (x >> 5)] >> (x & 31) & 1);
}

kernel void fill(PARAMETERS) {
  ONE_ELEMENT;
  EACH_CHANNEL put(dst, y, x, c, value);
}

kernel void copy(PARAMETERS) {
  ONE_ELEMENT;
  EACH_CHANNEL put(dst, y, x, c, get(src, y, x, c));
}

kernel void axpy(PARAMETERS) {
  ONE_ELEMENT;
  EACH_CHANNEL put(dst, y, x, c, axpy_of(value, get(src, y, x, c), get(dst, y, x, c)));
}

kernel void threshold(PARAMETERS) {
  ONE_ELEMENT;
  EACH_CHANNEL put(dst, y, x, c, threshold_of(get(src, y, x, c), value));
}

kernel void blur(PARAMETERS) {
  ONE_ELEMENT;
  EACH_CHANNEL {
    IN nine[9];
    for (int i = 0; i < 9; ++i) {
      nine[i] = get(src, clamp(y + i / 3 - 1, 0L, height - 1L), clamp(x + i % 3 - 1, 0L, width - 1L), c);
    }
    put(dst, y, x, c, mean_of(nine));
  }
}

kernel void transpose_simple(PARAMETERS) {
  ONE_ELEMENT;
  EACH_CHANNEL put(dst, x, y, c, get(src, y, x, c));
}

// A block of 32 × 8 moves a tile of 32 × 32 through local memory, so that it reads rows and writes rows.
#define TRANSPOSE_THROUGH(tile)                                                           \
  BUFFERS;                                                                                \
  const i64 left = get_group_id(0) * 32;                                                  \
  const i64 top = get_group_id(1) * 32;                                                   \
  const int lane = get_local_id(0);                                                       \
  EACH_CHANNEL {                                                                          \
    for (int i = get_local_id(1); i < 32; i += 8) {                                       \
      if (IS_ON(top + i, left + lane)) tile[i][lane] = get(src, top + i, left + lane, c); \
    }                                                                                     \
    barrier(CLK_LOCAL_MEM_FENCE);                                                         \
    for (int i = get_local_id(1); i < 32; i += 8) {                                       \
      if (IS_ON(top + lane, left + i)) put(dst, left + i, top + lane, c, tile[lane][i]);  \
    }                                                                                     \
    barrier(CLK_LOCAL_MEM_FENCE);                                                         \
  }

kernel void transpose_tiled(PARAMETERS) {
  local IN tile[32][32];
  TRANSPOSE_THROUGH(tile)
}

// The extra column spreads a tile's column over the banks.
kernel void transpose_padded(PARAMETERS) {
  local IN tile[32][33];
  TRANSPOSE_THROUGH(tile)
}

// Sums `count` elements from (y, x) on into row `target` of dst, unless all of them are off.
#define SUM_ALONG(y, x, count, target)                 \
  BUFFERS;                                             \
  EACH_CHANNEL {                                       \
    Sum sum = 0;                                       \
    bool any_on = false;                               \
    for (i64 i = 0; i < count; ++i) {                  \
      if (!IS_ON(y, x)) continue;                      \
      sum += DECODE(get(src, y, x, c));                \
      any_on = true;                                   \
    }                                                  \
    if (any_on) put(dst, target, 0, c, total_of(sum)); \
  }

kernel void row_sum(PARAMETERS) {
  const i64 y = get_global_id(0);
  SUM_ALONG(y, i, width, y)
}

kernel void column_sum(PARAMETERS) {
  const i64 x = get_global_id(0);
  SUM_ALONG(i, x, height, x)
}
