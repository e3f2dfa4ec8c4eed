// Evaluates the predicate into a packed bitmap, one word a thread.
extern "C" __global__ void make_bitmap(u8* base, i64 offset, i64 pitch, int width, int height, MaskWord* mask) {
  const GlobPtr<Element<IN>> src = rows_at<IN>(base, offset, pitch);
  const i64 word = (i64)blockIdx.x * blockDim.x + threadIdx.x;
  if (word >= words_per_row(width) * height) return;
  const i64 y = word / words_per_row(width);
  i64 x = word % words_per_row(width) * MaskWord::size;
  MaskWord bits(false);
  for (auto bit = bits.begin(); bit != bits.end() && x < width; ++bit, ++x) {
    bit.set(predicate(x, y, width, height, DECODE(src(y, x).get(0))));
  }
  mask[word] = bits;
}
