"""Shuffles by known patterns, broadcasts, reductions of 64 bits, and arrays in indexed registers.
Each runs in partly filled sub-groups, with all lanes on and with some off."""

import numpy as np
from support import (
    GROUP,
    INPUTS,
    SIZE,
    USES_SPVGEN,
    build,
    expect,
    has_extension,
    launch,
    require,
    sub_group_sizes,
    test,
)

IDS = np.arange(SIZE)
VALUES = np.array(INPUTS)
UNTOUCHED = 7


def run_rows(width, name, dtype, rows, values, prelude=""):
    """Yields which work-items took part, and what each row gave them. The rows stand in a branch,
    across which the others keep a value."""
    body = "".join(f"out[{k * SIZE} + i] = {row};" for k, row in enumerate(rows))
    program = build(f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        __attribute__((intel_reqd_sub_group_size({width})))
        kernel void TEST(global {name} *out, global {name} *in, global int *on, uint one) {{
            uint i = get_global_id(0), lane = get_sub_group_local_id();
            {name} a = in[i], b = a + ({name})1, kept = a;
            if (on[i]) {{ {prelude} {body} kept = b; }}
            out[{len(rows) * SIZE} + i] = kept; }}""")
    for is_on in [IDS >= 0, IDS % 5 != 0]:
        out = np.full((len(rows) + 1, SIZE), UNTOUCHED, dtype)
        launch(program, SIZE, GROUP, out, values.astype(dtype), is_on.astype(np.int32),
               np.uint32(1))
        expect(out[-1], values.astype(dtype) + is_on.astype(dtype), "kept")
        expect(out[:-1, ~is_on].sum(), UNTOUCHED * len(rows) * (~is_on).sum(), "untouched")
        yield is_on, out


def reachable(width, is_on, source_lanes):
    """Returns each work-item's source, and whether both take part."""
    sources = IDS - IDS % GROUP % width + source_lanes % width
    is_there = sources // GROUP == IDS // GROUP
    sources = np.where(is_there, sources, 0)
    return sources, is_there & is_on & is_on[sources]


def check_shuffles(width, name, dtype, cases):
    """A case is an expression, its source lanes, and what it adds to the source's value. What
    comes from a lane that is off is not stored."""
    rows = [f"({{ {name} v = {text}; valid[{k * SIZE} + i] ? v : ({name})0; }})"
            for k, (text, _, _) in enumerate(cases)]
    body = "".join(f"out[{k * SIZE} + i] = {row};" for k, row in enumerate(rows))
    program = build(f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        __attribute__((intel_reqd_sub_group_size({width})))
        kernel void TEST(global {name} *out, global {name} *in, global int *valid, global int *on,
                         uint one) {{
            uint i = get_global_id(0), lane = get_sub_group_local_id();
            {name} a = in[i], b = a + ({name})1, kept = a;
            if (one == 1) {{ {body} }} else if (on[i]) {{ {body} kept = b; }}
            out[{len(rows) * SIZE} + i] = kept; }}""")
    values = (VALUES % 100).astype(dtype)
    for one, is_on in [(1, IDS >= 0), (2, IDS % 5 != 0)]:
        found = [reachable(width, is_on, lanes(one)) for _, lanes, _ in cases]
        valid = np.array([is_valid for _, is_valid in found], np.int32)
        out = np.zeros((len(rows) + 1, SIZE), dtype)
        launch(program, SIZE, GROUP, out, values, valid, is_on.astype(np.int32), np.uint32(one))
        expect(out[-1], values + is_on * (one - 1), "kept")
        for row, (text, _, added), (sources, is_valid) in zip(out, cases, found):
            expect(row, (values[sources] + added) * is_valid, f"{name} {width} {text}")


def lane_types():
    types = [("uint", np.uint32), ("half", np.float16), ("uchar", np.uint8), ("long", np.int64)]
    return types + [("double", np.float64)] * has_extension("cl_khr_fp64")


@test
def shuffles_by_known_patterns():
    for width in sub_group_sizes():
        lane = IDS % GROUP % width
        patterns = ["lane ^ 1", "lane ^ 2", "lane ^ 4", "lane ^ 7", "lane & ~3", "lane / 2",
                    f"(lane + 3) % {width}", f"(lane * 5 + 1) % {width}", f"lane ^ {width // 2}"]
        for name, dtype in lane_types()[:: 1 if width == 16 else 8]:
            cases = [(f"sub_group_shuffle(a, {text})",
                      lambda _, text=text, lane=lane: eval(text.replace("/", "//"), {"lane": lane}),
                      0) for text in patterns]
            for step in [3, 4] * (name != "uchar" and name != "half"):
                cases += [(f"intel_sub_group_shuffle_down(a, b, {step})",
                           lambda _, to=lane + step: to, lane + step >= width),
                          (f"intel_sub_group_shuffle_up(b, a, {step})",
                           lambda _, to=lane - step: to, lane < step)]
            check_shuffles(width, name, dtype, cases)


@test
def broadcasts_as_operands():
    own = VALUES % 100
    for width in sub_group_sizes():
        for name, dtype in lane_types()[:: 1 if width == 16 else 8]:
            cases = [("sub_group_shuffle(a, one + 1)", lambda one: one + 1, 0),
                     ("sub_group_shuffle(b, one + 1)", lambda one: one + 1, 1),
                     ("sub_group_shuffle(a, get_sub_group_id() & 3)",
                      lambda _, w=width: IDS % GROUP // w & 3, 0)]
            if name != "double":  # emulated sums would branch on what a missing lane holds
                cases += [
                    (f"sub_group_shuffle(a, {width - 1}) + b", lambda _, w=width: w - 1, own + 1),
                    (f"sub_group_shuffle(({name})(a + ({name})2), 1) + a", lambda _: 1, own + 2),
                    ("sub_group_shuffle(b, 6) * one - sub_group_shuffle(b, 6) * (one - 1)",
                     lambda _: 6, 1)]
            check_shuffles(width, name, dtype, cases)


def check_collectives(width, name, dtype, values, operations):
    teams = IDS // GROUP * GROUP + IDS % GROUP // width
    kinds = [("reduce", lambda i: SIZE), ("scan_inclusive", lambda i: i + 1),
             ("scan_exclusive", lambda i: i)]
    cases = [(f"sub_group_non_uniform_{kind}_{operation}(a)", end, model, identity)
             for operation, model, identity in operations for kind, end in kinds]
    for is_on, out in run_rows(width, name, dtype, [case[0] for case in cases], values):
        for row, (text, end, model, identity) in zip(out, cases):
            wanted = [model.reduce(values[is_on & (teams == teams[i]) & (end(i) > IDS)],
                                   initial=dtype(identity)) for i in IDS[is_on]]
            expect(row[is_on], np.array(wanted, dtype), f"{width} {text}")


@test
def collectives_of_longs():
    """The low halves carry, and many high halves are equal."""
    chance = np.random.RandomState(2)
    values = (chance.randint(-2, 2, SIZE) << 32 | chance.randint(0, 1 << 32, SIZE)).astype(np.int64)
    least, most = -(1 << 63), (1 << 63) - 1
    for width in sub_group_sizes():
        check_collectives(width, "long", np.int64, values, [
            ("add", np.add, 0), ("min", np.minimum, most), ("max", np.maximum, least),
            ("xor", np.bitwise_xor, 0), ("mul", np.multiply, 1)])
    check_collectives(16, "ulong", np.uint64, values.astype(np.uint64), [
        ("min", np.minimum, (1 << 64) - 1), ("max", np.maximum, 0)])


@test
def collectives_of_doubles():
    """Every sum is exact, and needs more bits than a float has."""
    require(has_extension("cl_khr_fp64"))
    for width in sub_group_sizes():
        check_collectives(width, "double", np.float64, (VALUES - 500) * (1 + 2.0**-30), [
            ("add", np.add, 0), ("min", np.minimum, np.inf), ("max", np.maximum, -np.inf)])


@test
def collectives_of_halves():
    """Every sum is exact."""
    for width in sub_group_sizes():
        check_collectives(width, "half", np.float16, (VALUES % 100 - 60).astype(np.float16), [
            ("add", np.add, 0), ("min", np.minimum, np.inf), ("max", np.maximum, -np.inf)])


@test
def broadcast_of_a_double_into_its_own_slot():
    require(has_extension("cl_khr_fp64"))
    for width in sub_group_sizes():
        firsts = IDS - IDS % GROUP % width
        rows = ["sub_group_broadcast(a * 3, 1) * b", "sub_group_broadcast(b, one + 1)"]
        values = VALUES + 2.0**-12
        _, out = next(run_rows(width, "double", np.float64, rows, values))
        expect(out[:2], [values[firsts + 1] * 3 * (values + 1), values[firsts + 2] + 1])


def ring_model(length, steps):
    slots, value = [VALUES + k for k in range(length)], VALUES
    for step in range(steps):
        old = slots[step % length]
        slots[(step * 5 + 3) % length] = np.where(
            (IDS + step) % 3 != 0, value, slots[(step * 5 + 3) % length])
        value = (value * 3 + old + slots[1]) % 251
    return value + slots[0]


@test
def arrays_with_a_uniform_index():
    """Some lanes skip each store, and fixed elements are read in between."""
    for width in sub_group_sizes():
        for name, length in [("uint", 9), ("float", 7), ("short", 16), ("int", 32)]:
            ring = f"""{name} slots[{length}]; int value = a;
                for (int k = 0; k < {length}; k++) slots[k] = a + k;
                for (uint step = 0; step < 20 * one; step++) {{
                    int old = slots[step % {length}];
                    if ((i + step) % 3) slots[(step * 5 + 3) % {length}] = value;
                    value = (value * 3 + old + (int)slots[1]) % 251; }}"""
            for is_on, out in run_rows(width, "int", np.int32, ["value + slots[0]"], VALUES, ring):
                expect(out[0, is_on], ring_model(length, 20)[is_on], f"{name} {width}")


@test
def stacks_of_each_depth():
    """The loops are unrolled in part, and one counts down."""
    stack = """int stack[12], value = a, sum = 0;
        for (int depth = -2; depth < 12 * (int)one; depth++) {
            for (int top = 0; top < depth; top++) stack[top] = ++value;
            for (int top = depth; top > 0;) { top--; sum += stack[top] << top; } }"""
    wanted, value = 0, VALUES
    for depth in range(12):
        wanted += sum((value + top + 1) << top for top in range(depth))
        value = value + depth
    for is_on, out in run_rows(16, "int", np.int32, ["sum"], VALUES, stack):
        expect(out[0, is_on], wanted[is_on])


@test
def an_index_out_of_bounds_spares_other_values():
    require(USES_SPVGEN)
    stray = """int slots[8], c = a * 3, d = a * 5;
        for (int k = 0; k < 8; k++) slots[k] = a;
        for (int k = -40 * (int)one; k < 40; k++) { slots[k] = a; c += slots[k + 1] - a; }"""
    for is_on, out in run_rows(16, "int", np.int32, ["c", "d"], VALUES, stray):
        expect(out[:2, is_on], [VALUES[is_on] * 3, VALUES[is_on] * 5])
