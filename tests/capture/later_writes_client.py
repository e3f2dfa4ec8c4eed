"""Changes buffers after a launch in each way there is, and reads data between rows. Its argument is a folder with halo.h."""
import os
import sys

import numpy as np
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
os.chdir(sys.argv[1])
program = cl.Program(context, """
#include "halo.h"
kernel void all_six(global float* a, global float* b, global float* c, global float* d, global float* e, global float* f) { *a = 1; }
kernel void later(global float* changed, global const float* only_read) { *changed = *only_read; }
kernel void with_halo(global const float* src, global float* dst, int stride, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  dst[y * stride + x] = src[y * stride + x + HALO];
}""").build()
data = np.arange(512, dtype=np.float32)
buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data) for _ in range(8)]
program.all_six(queue, (1,), None, *buffers[:6])
cl.enqueue_copy(queue, buffers[0], data)
program.later(queue, (1,), None, buffers[1], buffers[4])
for buffer, flags in ((buffers[2], cl.map_flags.WRITE), (buffers[5], cl.map_flags.READ)):
    cl.enqueue_map_buffer(queue, buffer, flags, 0, (512,), np.float32)[0].base.release(queue)
cl.enqueue_copy(queue, buffers[3].get_sub_region(1024, 512), data[:128])
program.with_halo(queue, (28, 16), None, buffers[6], buffers[7], np.int32(32), np.int32(28), np.int32(16))
queue.finish()
