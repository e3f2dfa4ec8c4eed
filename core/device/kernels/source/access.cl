// Reading and writing one channel of a pitched buffer, a byte at a time where the pitch misaligns it.

typedef struct {
  global u8* data;
  i64 pitch;
} Rows;

FUNCTION IN get(Rows rows, i64 y, i64 x, int channel) {
  global const u8* row = rows.data + y * rows.pitch;
#if ALIGNED
  return ((global const IN*)row)[x * CHANNELS + channel];
#else
  IN value;
  for (int i = 0; i < sizeof(IN); ++i) ((u8*)&value)[i] = row[(x * CHANNELS + channel) * sizeof(IN) + i];
  return value;
#endif
}

FUNCTION void put(Rows rows, i64 y, i64 x, int channel, OUT value) {
  global u8* row = rows.data + y * rows.pitch;
#if ALIGNED
  ((global OUT*)row)[x * CHANNELS + channel] = value;
#else
  for (int i = 0; i < sizeof(OUT); ++i) row[(x * CHANNELS + channel) * sizeof(OUT) + i] = ((u8*)&value)[i];
#endif
}

// The bitmap has 8 predicates a byte, and each row starts on a word.
FUNCTION i64 words_per_row(i64 width) { return (width + 31) / 32; }
