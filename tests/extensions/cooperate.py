"""Launches three work-groups that wait for one another, and prints how many results are right.

    cooperate.py call|instruction
"""

import ctypes
import struct
import subprocess
import sys
from typing import Any

import numpy as np
import pyopencl as cl

GROUPS, GROUP, ROUNDS, LAUNCHES = 3, 40, 3, 2
KERNEL_TYPE, CONCURRENT = 0x1000C, 0x1000E
SOURCE = f"""kernel void k(global int *p) {{
    int i = get_global_id(0), x = p[i];
    for (int round = 0; round < {ROUNDS}; round++) {{
        p[i] = x;
        WAIT;
        x += 3 * p[(i + {GROUP}) % {GROUPS * GROUP}];
        WAIT;
    }}
    p[i] = x; }}"""


def with_instruction() -> bytes:
    """As SYCL's root group has it: device scope, and an order for global memory."""
    source = f"""void __attribute__((overloadable)) __spirv_ControlBarrier(int, int, int);
        {SOURCE.replace("WAIT", "__spirv_ControlBarrier(1, 1, 0x210)")}"""
    bitcode = subprocess.check_output(
        ["clang-15", "-target", "spir64", "-cl-std=CL2.0", "-O0", "-Xclang", "-disable-O0-optnone",
         "-emit-llvm", "-c", "-x", "cl", "-", "-o", "-"], input=source.encode())
    return subprocess.check_output(["llvm-spirv-15"], input=bitcode)


def call(address: Any, *arguments: object) -> int:
    prototype = ctypes.CFUNCTYPE(ctypes.c_void_p, *[ctypes.c_void_p] * len(arguments))
    return prototype(address)(*arguments) or 0


def main(how: str) -> None:
    library, (platform,) = ctypes.CDLL("libOpenCL.so.1"), cl.get_platforms()
    context = cl.Context(platform.get_devices()[:1])
    queue, values = cl.CommandQueue(context), np.arange(GROUPS * GROUP, dtype=np.int32)
    kernel = cl.Program(context, SOURCE.replace("WAIT", "global_barrier()") if how == "call"
                        else with_instruction()).build(cache_dir=False).k
    memory = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
    kernel.set_args(memory)
    launch = call(("clGetExtensionFunctionAddressForPlatform", library), platform.int_ptr,
                  b"clEnqueueNDCountKernelINTEL")
    statuses = [call(("clSetKernelExecInfo", library), kernel.int_ptr, KERNEL_TYPE, 4,
                     struct.pack("I", CONCURRENT)),
                *(call(launch, queue.int_ptr, kernel.int_ptr, 1, None,
                       struct.pack("3N", GROUPS, 1, 1), struct.pack("3N", GROUP, 1, 1), 0, None,
                       None) for _ in range(LAUNCHES))]
    if any(ctypes.c_int(status).value for status in statuses):
        sys.exit(f"the launch fails: {[ctypes.c_int(status).value for status in statuses]}")
    found = np.zeros_like(values)
    cl.enqueue_copy(queue, found, memory)
    for _ in range(ROUNDS * LAUNCHES):
        values += 3 * np.roll(values, -GROUP)
    print(f"{np.sum(found == values)} of {len(values)} are right")


if __name__ == "__main__":
    main(sys.argv[1])
