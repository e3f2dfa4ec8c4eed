// Doubles each element. It has one of the commonest mistakes in it.
kernel void scale(global const char* src, global char* dst, int pitch, int width, int height) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x > width || y >= height) return;
  ((global float*)(dst + y * pitch))[x] = 2 * ((global const float*)(src + y * pitch))[x];
}
