// Writes each voxel's distance from a point in the middle.
kernel void ball(global float* volume, int width, int height, int row_stride, int slice_stride) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  const int z = get_global_id(2);
  if (x < width && y < height)
    volume[z * slice_stride + y * row_stride + x] = length((float3)(x - width / 2, y - height / 2, 6 * z - 15));
}
