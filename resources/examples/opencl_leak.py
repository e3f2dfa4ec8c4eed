"""Makes a new buffer for each frame, and never lets one go."""
import ctypes

import pyopencl as cl

context = cl.create_some_context(interactive=False)
for frame in range(30):
    pixels = cl.Buffer(context, cl.mem_flags.READ_WRITE, 640 * 480)
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(pixels))
