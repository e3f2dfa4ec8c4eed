kernel void shade(global char* dst, int pitch, int width, int height) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x < width && y < height) {
    ((global float*)(dst + y * pitch))[x] = x + y;
  }
}
