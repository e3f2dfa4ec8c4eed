// The task: write the transpose of the square `from` into `to`, and waste no sector.
kernel void turn(global const float* from, global float* to, int side) {}
