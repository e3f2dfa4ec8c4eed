// Writes 100 * y + x into each element.
kernel void number(global float* dst, int pitch) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  global char* bytes = (global char*)dst;
  global float* row = (global float*)(bytes + y * pitch);
  row[x] = 100 * y + x;
}
