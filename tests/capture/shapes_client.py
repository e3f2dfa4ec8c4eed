"""Launches whose arguments describe their buffers in different ways. Only `unguarded` has a fault."""

import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
program = cl.Program(context, """
#define X get_global_id(0)
#define Y get_global_id(1)
kernel void unguarded(global float* a, int width, int height, int pitch) { a[Y * pitch + X] += 1; }
kernel void first(global float* a, int width, int height, int pitch) { a[Y * pitch + X] += 1; }
kernel void second(global float* a, int width, int height, int pitch) { a[Y * pitch + X] += 1; }
kernel void vectors(global float4* a, int width, int height, int pitch) { a[Y * pitch / 4 + X] += 1; }
kernel void stencil(global float* a, int width, int height, int pitch) { a[(Y + 1) * pitch + X + 1] = a[Y * pitch]; }
kernel void groups(global uchar* a, int cols, int rows, int step) {
  for (int i = 0; i < 4; ++i) ((global uchar*)(a + Y * step))[4 * X + i] += 1;
}""").build()


def floats(count):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.arange(count, dtype=np.float32))


reused = floats(4096)
program.unguarded(queue, (56, 20), None, floats(64 * 21), *np.int32([50, 20, 64]))
program.first(queue, (30, 128), None, reused, *np.int32([30, 128, 32]))
program.second(queue, (50, 64), None, reused, *np.int32([50, 64, 64]))
program.vectors(queue, (12, 20), None, floats(64 * 20), *np.int32([48, 20, 64]))
program.stencil(queue, (30, 20), None, floats(32 * 22), *np.int32([30, 20, 32]))
program.groups(queue, (40, 30), None, floats(40 * 30), *np.int32([40, 30, 160]))
queue.finish()
