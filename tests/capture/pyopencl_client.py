import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
add = cl.Program(context, "kernel void add(global int* sums, int n) { sums[get_global_id(0)] += n; }").build().add
values = np.zeros(64, np.int32)
for n in range(20):
    sums = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
    add(queue, values.shape, None, sums, np.int32(n))
    cl.enqueue_copy(queue, values, sums)
print(values.sum())
