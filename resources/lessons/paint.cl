typedef struct {
  uchar red, green, blue;
} Pixel;

kernel void paint(global Pixel* dst, int pitch) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  const int stride = pitch / sizeof(Pixel);
  dst[y * stride + x] = (Pixel){240, 25 * x, 40};
}
