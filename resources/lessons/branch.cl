kernel void below(global float* dst, int limit) {
  const int x = get_global_id(0);
  if (x < limit) {
    dst[x] = 1;
  }
}
