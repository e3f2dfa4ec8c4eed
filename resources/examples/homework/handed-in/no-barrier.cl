kernel void turn(global const float* from, global float* to, int side) {
  local float tile[32][33];
  const int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
  tile[y][x] = from[(top + y) * side + left + x];
  to[(left + y) * side + top + x] = tile[x][y];
}
