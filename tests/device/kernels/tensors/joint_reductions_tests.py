"""Neighbouring reductions of a sub-group, which share one tree."""

import numpy as np
from support import GROUP, INPUTS, SIZE, build, expect, launch, sub_group_sizes, test

COUNT = 15  # trees of 8, 4, 2 and 1


@test
def neighbouring_reductions():
    """The last sub-group is partly filled, a third of the lanes are off, and one result is needed
    by the next."""
    lanes = np.arange(SIZE)
    values = np.array([np.roll(INPUTS, 7 * i) - 500 for i in range(COUNT)])
    is_on = lanes % 3 != 1
    for width in sub_group_sizes():
        teams = lanes // GROUP * GROUP + lanes % GROUP // width
        for name, dtype, operation, model in [("float", np.float32, "add", np.sum),
                                              ("int", np.int32, "min", np.min)]:
            reduce = f"sub_group_non_uniform_reduce_{operation}"
            out = np.zeros((COUNT + 1, SIZE), dtype)
            launch(build(f"""__attribute__((intel_reqd_sub_group_size({width})))
                kernel void TEST(global {name} *out, global {name} *in) {{
                    int i = get_global_id(0); {name} v[{COUNT + 1}];
                    if (i % 3 == 1) return;
                    {''.join(f'v[{k}] = in[{k * SIZE} + i];' for k in range(COUNT))}
                    {''.join(f'v[{k}] = {reduce}(v[{k}]);' for k in range(COUNT))}
                    v[{COUNT}] = {reduce}(v[{COUNT - 1}] - i);
                    {''.join(f'out[{k * SIZE} + i] = v[{k}];' for k in range(COUNT + 1))} }}"""),
                   SIZE, GROUP, out, values.astype(dtype))

            def reduced(row, model=model, teams=teams):
                return np.array([model(row[is_on & (teams == team)]) for team in teams])

            totals = [reduced(row) for row in values]
            expect(out, np.array([*totals, reduced(totals[-1] - lanes)]) * is_on, f"{name} {width}")
