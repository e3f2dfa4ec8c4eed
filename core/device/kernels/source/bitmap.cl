// Evaluates the predicate into a packed bitmap, one word a work-item.
kernel void make_bitmap(global u8* base, i64 offset, i64 pitch, int width, int height, global u32* mask) {
  const Rows src = {base + offset, pitch};
  const i64 word = get_global_id(0);
  if (word >= words_per_row(width) * height) return;
  const i64 y = word / words_per_row(width);
  const i64 left = word % words_per_row(width) * 32;
  u32 bits = 0;
  for (int i = 0; i < 32 && left + i < width; ++i) {
    if (predicate(left + i, y, width, height, DECODE(get(src, y, left + i, 0)))) bits |= 1u << i;
  }
  mask[word] = bits;
}
