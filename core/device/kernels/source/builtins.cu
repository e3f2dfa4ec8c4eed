// The built-in kernels in CUDA C++. All take the same parameters; `mask` is null when there is no predicate.

#define PARAMETERS                                                                                                 \
  u8 *src_base, i64 src_offset, i64 src_pitch, u8 *dst_base, i64 dst_offset, i64 dst_pitch, int width, int height, \
      const MaskWord *mask, IN value
#define BUFFERS                                                                                  \
  Buffers {                                                                                      \
    rows_at<IN>(src_base, src_offset, src_pitch), rows_at<OUT>(dst_base, dst_offset, dst_pitch), \
        Extent<2>(height, width), {                                                              \
      mask, words_per_row(width) * sizeof(MaskWord)                                              \
    }                                                                                            \
  }
#define EACH_CHANNEL for (int c = 0; c < CHANNELS; ++c)

// One element a thread. Those past the edge, and those whose predicate is off, do nothing.
#define ONE_ELEMENT                                         \
  Buffers b = BUFFERS;                                      \
  const i64 x = (i64)blockIdx.x * blockDim.x + threadIdx.x; \
  const i64 y = block_row() * blockDim.y + threadIdx.y;     \
  if (!b.is_on(y, x)) return

struct Buffers {
  GlobPtr<Element<IN>> src;
  GlobPtr<Element<OUT>> dst;
  Extent<2> extent;
  GlobPtr<const MaskWord> mask;

  __device__ bool is_on(i64 y, i64 x) const {
    return extent.contains(Index<2>(y, x)) && (mask.data == nullptr || mask(y, x >> 5).at(x & 31));
  }
};

// A grid has at most 65535 blocks along y, so a taller one continues along z.
FUNCTION i64 block_row() { return (i64)blockIdx.z * gridDim.y + blockIdx.y; }

FUNCTION i64 nearest_inside(i64 i, i64 count) { return i < 0 ? 0 : i < count ? i : count - 1; }

#define APPLY(x, READS_SRC, READS_DST, RESULT)                        \
  EACH_CHANNEL {                                                      \
    [[maybe_unused]] const IN s = READS_SRC ? b.src(y, x).get(c) : 0; \
    [[maybe_unused]] const IN d = READS_DST ? b.dst(y, x).get(c) : 0; \
    b.dst(y, x).put(c, RESULT);                                       \
  }

#define SIMPLE(name, READS_SRC, READS_DST, RESULT) \
  extern "C" __global__ void name(PARAMETERS) {    \
    ONE_ELEMENT;                                   \
    APPLY(x, READS_SRC, READS_DST, RESULT)         \
  }
EACH_ELEMENTWISE(SIMPLE)

// One predicate word a thread. It suits CPUs, and is here to be compared.
#define WORDS(name, READS_SRC, READS_DST, RESULT)                        \
  extern "C" __global__ void name##_words(PARAMETERS) {                  \
    Buffers b = BUFFERS;                                                 \
    const i64 first = ((i64)blockIdx.x * blockDim.x + threadIdx.x) * 32; \
    const i64 y = block_row() * blockDim.y + threadIdx.y;                \
    for (i64 x = first; x < first + 32; ++x)                             \
      if (b.is_on(y, x)) APPLY(x, READS_SRC, READS_DST, RESULT)          \
  }
EACH_ELEMENTWISE(WORDS)

union Sixteen {
  uint4 whole;
  IN scalars[SCALARS_IN_16_BYTES];
};

// Up to 32 threads share a span of a row. Each moves 16 bytes at once if the span is aligned and all on.
// Otherwise they take single elements in turns, so that neighbours still touch neighbouring bytes.
#define WIDE_KERNEL(name, READS_SRC, READS_DST, RESULT)                                      \
  extern "C" __global__ void name##_wide(PARAMETERS) {                                       \
    Buffers b = BUFFERS;                                                                     \
    const int lane = threadIdx.x % 32;                                                       \
    const int lanes = min(32, (int)(blockDim.x - threadIdx.x) + lane);                       \
    const i64 first = ((i64)blockIdx.x * blockDim.x + threadIdx.x - lane) * WIDE;            \
    const i64 y = block_row() * blockDim.y + threadIdx.y;                                    \
    if (y >= height) return;                                                                 \
    const uint4* from = reinterpret_cast<uint4*>(&b.src(y, first));                          \
    uint4* to = reinterpret_cast<uint4*>(&b.dst(y, first));                                  \
    if (16 % ELEMENT_BYTES == 0 && ((u64)from | (u64)to) % 16 == 0 &&                        \
        all_on(reinterpret_cast<const u32*>(mask), width, y, first, first + lanes * WIDE)) { \
      const Sixteen in{READS_SRC ? from[lane] : uint4{}};                                    \
      Sixteen out{READS_DST ? to[lane] : uint4{}};                                           \
      _Pragma("unroll") for (int i = 0; i < SCALARS_IN_16_BYTES; ++i) {                      \
        [[maybe_unused]] const IN s = in.scalars[i];                                         \
        [[maybe_unused]] const IN d = out.scalars[i];                                        \
        out.scalars[i] = RESULT;                                                             \
      }                                                                                      \
      to[lane] = out.whole;                                                                  \
      return;                                                                                \
    }                                                                                        \
    for (i64 x = first + lane; x < first + lanes * WIDE; x += lanes)                         \
      if (b.is_on(y, x)) APPLY(x, READS_SRC, READS_DST, RESULT)                              \
  }
EACH_ELEMENTWISE(WIDE_KERNEL)

extern "C" __global__ void blur(PARAMETERS) {
  ONE_ELEMENT;
  EACH_CHANNEL {
    IN nine[9];
    for (int i = 0; i < 9; ++i) {
      nine[i] = b.src(nearest_inside(y + i / 3 - 1, height), nearest_inside(x + i % 3 - 1, width)).get(c);
    }
    b.dst(y, x).put(c, mean_of(nine));
  }
}

extern "C" __global__ void transpose_simple(PARAMETERS) {
  ONE_ELEMENT;
  EACH_CHANNEL b.dst(x, y).put(c, b.src(y, x).get(c));
}

// A block of 32 × 8 moves a tile of 32 × 32 through shared memory, so that it reads rows and writes rows.
template <int TileColumns>
__device__ void transpose_through_tile(Buffers b) {
  __shared__ IN tile[32][TileColumns];
  const i64 left = (i64)blockIdx.x * 32;
  const i64 top = block_row() * 32;
  const int lane = threadIdx.x;
  EACH_CHANNEL {
    for (int i = threadIdx.y; i < 32; i += 8) {
      if (b.is_on(top + i, left + lane)) tile[i][lane] = b.src(top + i, left + lane).get(c);
    }
    __syncthreads();
    for (int i = threadIdx.y; i < 32; i += 8) {
      if (b.is_on(top + lane, left + i)) b.dst(left + i, top + lane).put(c, tile[lane][i]);
    }
    __syncthreads();
  }
}

extern "C" __global__ void transpose_tiled(PARAMETERS) { transpose_through_tile<32>(BUFFERS); }

// The extra column spreads a tile's column over the banks.
extern "C" __global__ void transpose_padded(PARAMETERS) { transpose_through_tile<33>(BUFFERS); }

// 16 × 16 elements a thread. It suits CPUs, and is here to be compared.
extern "C" __global__ void transpose_blocked(PARAMETERS) {
  Buffers b = BUFFERS;
  const i64 left = ((i64)blockIdx.x * blockDim.x + threadIdx.x) * 16;
  const i64 top = (block_row() * blockDim.y + threadIdx.y) * 16;
  for (int i = 0; i < 256; ++i) {
    const i64 y = top + i % 16;
    const i64 x = left + i / 16;
    if (b.is_on(y, x)) EACH_CHANNEL b.dst(x, y).put(c, b.src(y, x).get(c));
  }
}

// Sums `count` elements from `first` on into row `target` of dst, unless all of them are off.
FUNCTION void sum_along(Buffers b, Index<2> first, Index<2> step, i64 count, i64 target) {
  EACH_CHANNEL {
    Sum sum = 0;
    bool any_on = false;
    Index<2> at = first;
    for (i64 i = 0; i < count; ++i, at += step) {
      if (!b.is_on(at[0], at[1])) continue;
      sum += DECODE(b.src(at[0], at[1]).get(c));
      any_on = true;
    }
    if (any_on) b.dst(target, 0).put(c, total_of(sum));
  }
}

extern "C" __global__ void row_sum(PARAMETERS) {
  const i64 y = (i64)blockIdx.x * blockDim.x + threadIdx.x;
  sum_along(BUFFERS, Index<2>(y, 0), Index<2>(0, 1), width, y);
}

extern "C" __global__ void column_sum(PARAMETERS) {
  const i64 x = (i64)blockIdx.x * blockDim.x + threadIdx.x;
  sum_along(BUFFERS, Index<2>(0, x), Index<2>(1, 0), height, x);
}
