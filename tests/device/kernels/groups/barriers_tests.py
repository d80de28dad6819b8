"""Named and split barriers."""

import numpy as np
from support import (GROUP, USES_SPVGEN, build, check, expect, has_extension, launch, neighbour,
                     require, test, uses_debian_driver)

WIDTH, FIRST, SECOND, ROUNDS, GROUPS = 16, 2, 3, 5, 2


@test
def two_teams_keep_their_own_pace() -> None:
    """In each round a sub-group reads from the next of its team, in local or global memory."""
    require(has_extension("cl_khr_subgroup_named_barrier"))
    size = WIDTH * (FIRST + SECOND)
    values = np.arange(GROUPS * size, dtype=np.int32)
    expected = values.reshape(GROUPS, -1, WIDTH).copy()
    launch(build(f"""__attribute__((intel_reqd_sub_group_size({WIDTH})))
        kernel void TEST(global int *all) {{
            local int near[{FIRST * WIDTH}];
            local NamedBarrier_t *first = named_barrier_init({FIRST});
            local NamedBarrier_t *second = named_barrier_init({SECOND});
            global int *far = all + get_group_id(0) * {size} + {FIRST * WIDTH};
            int l = get_local_id(0), x = all[get_global_id(0)];
            if (get_sub_group_id() < {FIRST}) {{
                for (int round = 0; round < {ROUNDS}; round++) {{
                    near[l] = x;
                    work_group_named_barrier(first, CLK_LOCAL_MEM_FENCE);
                    x += 3 * near[(l + {WIDTH}) % {FIRST * WIDTH}];
                    work_group_named_barrier(first, CLK_LOCAL_MEM_FENCE);
                }}
            }} else {{
                for (int round = 0, at = l - {FIRST * WIDTH}; round < {2 * ROUNDS}; round++) {{
                    far[at] = x;
                    work_group_named_barrier(second, CLK_GLOBAL_MEM_FENCE, memory_scope_device);
                    x += 3 * far[(at + {WIDTH}) % {SECOND * WIDTH}];
                    work_group_named_barrier(second, CLK_GLOBAL_MEM_FENCE);
                }}
            }}
            all[get_global_id(0)] = x; }}"""), GROUPS * size, size, values)
    for team, rounds in [(expected[:, :FIRST], ROUNDS), (expected[:, FIRST:], 2 * ROUNDS)]:
        for _ in range(rounds):
            team += 3 * np.roll(team, -1, axis=1)
    expect(values, expected.ravel())


@test
def a_barrier_in_two_halves() -> None:
    """Debian 12's translator leaves these as calls, which its IGC does not supply."""
    require(has_extension("cl_intel_split_work_group_barrier"))
    require(USES_SPVGEN or not uses_debian_driver())
    check("", f"""local int seen[{GROUP}]; seen[l] = x;
        intel_work_group_barrier_arrive(CLK_LOCAL_MEM_FENCE);
        r = 2 * x;
        intel_work_group_barrier_wait(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
        r += seen[(l + 17) % {GROUP}];""", lambda i, x: 2 * x + neighbour(i, 17))
