// What the simulator and Oclgrind both run, over tight rows. The first ones take blocks of 32 × 8.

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

// These three take squares, in blocks of 16 × 16.
#define TILE 16

kernel void matmul(global const float* a, global const float* b, global float* c, int n) {
  local float left[TILE][TILE], right[TILE][TILE];
  int tx = get_local_id(0), ty = get_local_id(1), x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[ty][tx] = a[y * n + start + tx];
    right[ty][tx] = b[(start + ty) * n + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += left[ty][k] * right[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[y * n + x] = sum;
}

kernel void histogram(global const uint* values, global uint* bins, int n) {
  atomic_inc(&bins[(values[get_global_id(1) * n + get_global_id(0)] * 2654435761u) >> 24]);
}

kernel void mandelbrot(global int* counts, int n) {
  int x = get_global_id(0), y = get_global_id(1), count = 0;
  float re = 0, im = 0, c_re = 3.0f * x / n - 2, c_im = 3.0f * y / n - 1.5f;
  for (; count < 64 && re * re + im * im < 4; count++) {
    float next = re * re - im * im + c_re;
    im = 2 * re * im + c_im;
    re = next;
  }
  counts[y * n + x] = count;
}
