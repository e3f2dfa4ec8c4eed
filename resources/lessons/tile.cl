kernel void turn(global const float* src, global float* dst) {
  local float tile[32][32];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int left = get_group_id(0) * 32;
  const int top = get_group_id(1) * 32;
  tile[y][x] = src[(top + y) * 64 + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  dst[(left + y) * 64 + top + x] = tile[x][y];
}
