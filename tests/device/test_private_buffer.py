"""Private variables in the driver's buffer, where that is larger than 4 GiB."""

import sys

from harness import Setup

PROGRAM = """
import numpy as np, pyopencl as cl
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
program = cl._cl._Program(queue.context, '''kernel void k(global int *out) {
    volatile int cells[1500000];
    int i = get_global_id(0), at = i & 1 ? i : 1499999 - i;
    cells[at] = 3 * i; barrier(CLK_LOCAL_MEM_FENCE); out[i] = cells[at]; }''')
program._build(options=b"")
kernel, out = cl._cl.Kernel(program, "k"), np.zeros(1024, np.int32)
buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=out)
kernel.set_arg(0, buffer)
cl.enqueue_nd_range_kernel(queue, kernel, out.shape, (256,))
cl.enqueue_copy(queue, out, buffer)
assert (out == 3 * np.arange(1024)).all()
"""


def test_lanes_lie_on_both_sides_of_a_4_gib_boundary():
    """The seed makes enough threads run at once for one's slice to span it."""
    setup = Setup("rkl", driver="current", run_options="--seed 1")
    status, output = setup.run(sys.executable, "-c", PROGRAM)
    assert status == 0, output
