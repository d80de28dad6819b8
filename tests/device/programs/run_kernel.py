"""Builds the OpenCL C in the first argument and runs its kernel `k` on 64 integers, in two groups.

Prints their sum, then the compiler libraries that the process has loaded.
"""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
program = cl.Program(context, sys.argv[1]).build(cache_dir=False)
values = np.zeros(64, np.int32)
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
program.k(queue, (64,), (32,), buffer)
cl.enqueue_copy(queue, values, buffer)
print(values.sum())
mapped = Path("/proc/self/maps").read_text().splitlines()
print(*{line.split(maxsplit=5)[-1] for line in mapped if "/libigc.so" in line}, sep="\n")
