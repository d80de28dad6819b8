"""The choice of width and register file leaves a kernel the work-groups that the device allows."""

import numpy as np
import pyopencl as cl
from support import USES_SPVGEN, build, expect, kernel, launch, queue, require, test

ROUNDS = 2


def crowded_kernel(count: int, attributes: str = "") -> str:
    """Keeps `count` values alive in a loop."""
    start = "".join(f"uint v{n} = *own + {n};" for n in range(count))
    step = "".join(f"v{n} = v{n} * 3 + v{(n + 1) % count};" for n in range(count))
    return (f"{attributes} kernel void TEST(global uint *data, int rounds) {{"
            f"global uint *own = data + get_global_id(0); {start} while (rounds--) {{ {step} }}"
            f"*own = {' + '.join(f'v{n}' for n in range(count))}; }}")


def run_one_group(program, count: int, size: int) -> None:
    data = np.arange(size, dtype=np.uint32)
    values = [data + np.uint32(n) for n in range(count)]
    for n in list(range(count)) * ROUNDS:
        values[n] = values[n] * np.uint32(3) + values[(n + 1) % count]
    launch(program, size, size, data, np.int32(ROUNDS))
    expect(data, sum(values))


def largest_group(program) -> int:
    return kernel(program).get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE,
                                               queue().device)


@test
def pressure_keeps_the_largest_group() -> None:
    require(USES_SPVGEN)  # on Xe3, IGC gives it up
    size = queue().device.max_work_group_size
    for count, attributes in (130, ""), (170, ""), (130, "intel_reqd_sub_group_size(16)"), (
            80, "intel_reqd_sub_group_size(32)"):
        program = build(crowded_kernel(count, f"__attribute__(({attributes}))"))
        expect(largest_group(program), size, f"the largest group with {count} values")
    run_one_group(program, count, size)


@test
def required_groups_run_under_pressure() -> None:
    largest = queue().device.max_work_group_size
    for size in largest // 2, largest * 3 // 4, largest:
        attribute = f"__attribute__((reqd_work_group_size({size}, 1, 1)))"
        run_one_group(build(crowded_kernel(170, attribute)), 170, size)
