// For `selftest`: each group counts one row in local memory, and then adds its counts to the whole's.
kernel void histogram(global const uchar* src, int pitch, int width, global uint* counts) {
  local uint bins[256];
  const int first = get_local_id(0);
  const int threads = get_local_size(0);
  for (int bin = first; bin < 256; bin += threads) bins[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int x = first; x < width; x += threads) atomic_inc(&bins[src[get_group_id(0) * pitch + x]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = first; bin < 256; bin += threads) atomic_add(&counts[bin], bins[bin]);
}
