"""Fills a buffer with a ramp. The launch is rounded up to whole work-groups, and the kernel has no guard."""
import numpy as np
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, """
kernel void ramp(global float* values) {
  values[get_global_id(0)] = get_global_id(0);
}""").build()

result = np.empty(1000, np.float32)
values = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, result.nbytes)
program.ramp(queue, (1024,), (64,), values)
cl.enqueue_copy(queue, result, values)
print(result[-1])
