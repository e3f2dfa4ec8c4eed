// The built-in kernels in OpenCL C. All take the same parameters; `mask` is null when there is no predicate.

#define PARAMETERS                                                                                                   \
  global u8 *src_base, i64 src_offset, i64 src_pitch, global u8 *dst_base, i64 dst_offset, i64 dst_pitch, int width, \
      int height, global const u32 *mask, IN value
#define BUFFERS                                        \
  const Rows src = {src_base + src_offset, src_pitch}; \
  const Rows dst = {dst_base + dst_offset, dst_pitch}
#define IS_ON(y, x) is_on(mask, width, height, y, x)
#define EACH_CHANNEL for (int c = 0; c < CHANNELS; ++c)

// A grid has only so many rows of groups, so the rows continue along z.
#define GROUP_ROW ((i64)get_group_id(2) * get_num_groups(1) + get_group_id(1))
#define ITEM_ROW (GROUP_ROW * get_local_size(1) + get_local_id(1))

// One element a work-item. Those past the edge, and those whose predicate is off, do nothing.
#define ONE_ELEMENT               \
  BUFFERS;                        \
  const i64 x = get_global_id(0); \
  const i64 y = ITEM_ROW;         \
  if (!IS_ON(y, x)) return

FUNCTION bool is_on(global const u32* mask, i64 width, i64 height, i64 y, i64 x) {
  if (x >= width || y >= height) return false;
  return !mask || (mask[y * words_per_row(width) + (x >> 5)] >> (x & 31) & 1);
}

#define APPLY(x, READS_SRC, READS_DST, RESULT)      \
  EACH_CHANNEL {                                    \
    const IN s = READS_SRC ? get(src, y, x, c) : 0; \
    const IN d = READS_DST ? get(dst, y, x, c) : 0; \
    put(dst, y, x, c, RESULT);                      \
  }

#define SIMPLE(name, READS_SRC, READS_DST, RESULT) \
  kernel void name(PARAMETERS) {                   \
    ONE_ELEMENT;                                   \
    APPLY(x, READS_SRC, READS_DST, RESULT)         \
  }
EACH_ELEMENTWISE(SIMPLE)

// A CPU's own prefetching stops at the end of each page. Asking for an address outside the buffer does no harm.
FUNCTION void fetch_ahead(Rows rows, i64 y, i64 first) {
#ifdef __x86_64__
  const size_t ahead = (size_t)(rows.data + y * rows.pitch + first * ELEMENT_BYTES) + 4096;
  for (int i = 0; i < 32 * ELEMENT_BYTES; i += 64) __builtin_prefetch((const void*)(ahead + i), 0, 2);
#endif
}

// For CPUs: one predicate word a work-item, in loops that become vector instructions with masked stores.
#define WORDS(name, READS_SRC, READS_DST, RESULT)                                                             \
  kernel void name##_words(PARAMETERS) {                                                                      \
    BUFFERS;                                                                                                  \
    const i64 first = get_global_id(0) * 32;                                                                  \
    const i64 y = ITEM_ROW;                                                                                   \
    if (first >= width || y >= height) return;                                                                \
    u32 on = mask ? mask[y * words_per_row(width) + (first >> 5)] : ~0u;                                      \
    if (width - first < 32) on &= (1u << (width - first)) - 1;                                                \
    if (READS_SRC && on != 0) fetch_ahead(src, y, first);                                                     \
    if (on != 0) fetch_ahead(dst, y, first);                                                                  \
    if (on == ~0u) {                                                                                          \
      VECTORISED for (int i = 0; i < 32; ++i) APPLY(first + i, READS_SRC, READS_DST, RESULT)                  \
    } else if (on != 0) {                                                                                     \
      VECTORISED for (int i = 0; i < 32; ++i) if (on >> i & 1) APPLY(first + i, READS_SRC, READS_DST, RESULT) \
    }                                                                                                         \
  }
// Elements do not depend on each other, since src and dst are either the same or apart.
#define VECTORISED _Pragma("clang loop vectorize(assume_safety) unroll(disable)")
EACH_ELEMENTWISE(WORDS)

typedef union {
  uint4 whole;
  IN scalars[SCALARS_IN_16_BYTES];
} Sixteen;

// For GPUs: up to 32 work-items share a span of a row. Each moves 16 bytes at once if the span is aligned and all on.
// Otherwise they take single elements in turns, so that neighbours still touch neighbouring bytes.
#define WIDE_KERNEL(name, READS_SRC, READS_DST, RESULT)                                     \
  kernel void name##_wide(PARAMETERS) {                                                     \
    BUFFERS;                                                                                \
    const int lane = get_local_id(0) % 32;                                                  \
    const int lanes = min(32, (int)(get_local_size(0) - get_local_id(0)) + lane);           \
    const i64 first = (get_global_id(0) - lane) * WIDE;                                     \
    const i64 y = ITEM_ROW;                                                                 \
    if (y >= height) return;                                                                \
    global uint4* from = (global uint4*)(src.data + y * src.pitch + first * ELEMENT_BYTES); \
    global uint4* to = (global uint4*)(dst.data + y * dst.pitch + first * ELEMENT_BYTES);   \
    if (16 % ELEMENT_BYTES == 0 && ((size_t)from | (size_t)to) % 16 == 0 &&                 \
        all_on(mask, width, y, first, first + lanes * WIDE)) {                              \
      Sixteen in;                                                                           \
      Sixteen out;                                                                          \
      in.whole = READS_SRC ? from[lane] : (uint4)(0);                                       \
      out.whole = READS_DST ? to[lane] : (uint4)(0);                                        \
      _Pragma("unroll") for (int i = 0; i < SCALARS_IN_16_BYTES; ++i) {                     \
        const IN s = in.scalars[i];                                                         \
        const IN d = out.scalars[i];                                                        \
        out.scalars[i] = RESULT;                                                            \
      }                                                                                     \
      to[lane] = out.whole;                                                                 \
      return;                                                                               \
    }                                                                                       \
    for (i64 x = first + lane; x < first + lanes * WIDE; x += lanes)                        \
      if (IS_ON(y, x)) APPLY(x, READS_SRC, READS_DST, RESULT)                               \
  }
EACH_ELEMENTWISE(WIDE_KERNEL)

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
  const i64 top = GROUP_ROW * 32;                                                         \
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

// For CPUs: a work-item turns 16 × 16 elements in private memory, so that it reads and writes whole cache lines.
kernel void transpose_blocked(PARAMETERS) {
  BUFFERS;
  const i64 left = get_global_id(0) * 16;
  const i64 top = ITEM_ROW * 16;
  bool whole = top + 16 <= height;
  for (int i = 0; whole && i < 16; ++i) whole = all_on(mask, width, top + i, left, left + 16);
  if (!whole) {
    for (int i = 0; i < 256; ++i) {
      const i64 y = top + i % 16;
      const i64 x = left + i / 16;
      if (IS_ON(y, x)) EACH_CHANNEL put(dst, x, y, c, get(src, y, x, c));
    }
    return;
  }
  EACH_CHANNEL {
    IN square[16][16];
    for (int i = 0; i < 16; ++i) {
      for (int j = 0; j < 16; ++j) square[i][j] = get(src, top + i, left + j, c);
    }
    for (int j = 0; j < 16; ++j) {
      for (int i = 0; i < 16; ++i) put(dst, left + j, top + i, c, square[i][j]);
    }
  }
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
