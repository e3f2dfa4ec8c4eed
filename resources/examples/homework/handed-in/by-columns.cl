kernel void turn(global const float* from, global float* to, int side) {
  to[get_global_id(0) * side + get_global_id(1)] = from[get_global_id(1) * side + get_global_id(0)];
}
