kernel void turn(global const float* src, global float* dst) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  const float value = src[y * 64 + x];
  dst[y * 64 + x] = value;
}
