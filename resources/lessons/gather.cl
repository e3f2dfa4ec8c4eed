kernel void gather(global const float* src, global float* dst, int offset, int stride) {
  const int i = get_global_id(0);
  dst[i] = src[offset + i * stride];
}
