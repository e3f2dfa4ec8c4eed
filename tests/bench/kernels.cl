// What the simulator and Oclgrind both run, in blocks of 32 × 8 over tight f32 rows.

kernel void scale(global const float* src, global float* dst, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) dst[y * width + x] = 2 * src[y * width + x];
}

// Each block turns its own 32 × 8 tile.
kernel void transpose(global const float* src, global float* dst, int width, int height) {
  local float tile[8][36];
  const int x0 = get_group_id(0) * 32, y0 = get_group_id(1) * 8, lx = get_local_id(0), ly = get_local_id(1);
  if (x0 + lx < width && y0 + ly < height) tile[ly][lx] = src[(y0 + ly) * width + x0 + lx];
  barrier(CLK_LOCAL_MEM_FENCE);
  const int x = (ly * 32 + lx) / 8, y = lx % 8;
  if (x0 + x < width && y0 + y < height) dst[(x0 + x) * height + y0 + y] = tile[y][x];
}

kernel void blur(global const float* src, global float* dst, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) sum += src[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
  }
  dst[y * width + x] = sum / 9;
}

// The worst case for the simulator's memory: one block reads and writes all of both buffers, several times.
kernel void one_block(global float* src, global float* dst, int width, int height) {
  if (get_group_id(0) + get_group_id(1) > 0) return;
  for (int turn = 0; turn < 4; ++turn) {
    for (int i = get_local_id(1) * 32 + get_local_id(0); i < width * height; i += 256) dst[i] = ++src[i];
  }
}
