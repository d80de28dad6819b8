"""Builds each OpenCL C source as a program of its own, and runs its one kernel on 64 integers.

    build_each.py [--link] SOURCE...

Prints JSON: the sum and the build log of each, and whether the process has loaded IGC. With --link
the sources become one program, all but the last by way of a library.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import pyopencl as cl

warnings.simplefilter("ignore")
device = cl.get_platforms()[0].get_devices()[0]
context = cl.Context([device])


def link(sources: list[str]) -> cl.Program:
    *parts, last = (cl.Program(context, source).compile() for source in sources)
    return cl.link_program(context, [cl.link_program(context, parts, "-create-library"), last])


def run(program: cl.Program) -> dict[str, object]:
    queue, values = cl.CommandQueue(context), np.zeros(64, np.int32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
    program.all_kernels()[0](queue, (64,), (32,), buffer)
    cl.enqueue_copy(queue, values, buffer)
    log = program.get_build_info(device, cl.program_build_info.LOG)
    return {"sum": int(values.sum()), "log": log.strip()}


if sys.argv[1] == "--link":
    programs = [link(sys.argv[2:])]
else:
    programs = [cl.Program(context, source).build(cache_dir=False) for source in sys.argv[1:]]
results = [run(program) for program in programs]
mapped = [line for line in Path("/proc/self/maps").read_text().splitlines() if "/libigc.so" in line]
print(json.dumps({"programs": results, "has_igc": any("/adapter/" not in line for line in mapped)}))
