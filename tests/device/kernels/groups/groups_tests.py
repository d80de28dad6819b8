"""Sub-group and work-group functions."""

import functools
import operator
from typing import Any, Callable

import numpy as np
from support import (GROUP, INPUTS, SIZE, USES_SPVGEN, Array, build, check, expect,
                     has_extension, launch, neighbour, require, sub_group_sizes, test)

# What a work-item gets, from its own position and the values of its sub-group or group.
Model = Callable[[int, list[Any]], Any]
TYPES = {"char": np.int8, "uchar": np.uint8, "short": np.int16, "ushort": np.uint16,
         "int": np.int32, "uint": np.uint32, "long": np.int64, "ulong": np.uint64,
         "half": np.float16, "float": np.float32, "double": np.float64}
PRAGMAS = "".join(f"#pragma OPENCL EXTENSION {name} : enable\n"
                  for name in ("cl_khr_fp16", "cl_khr_subgroups"))


def inputs_for(kind: str) -> Array:
    """Small enough that float sums are exact in any order; 64-bit ones use both halves."""
    small = np.array(INPUTS, np.int64) % 41 - 20
    return (small * 0x1_9000_0001 if "long" in kind else small).astype(TYPES[kind])


def check_collectives(kind: str, width: int | None, models: dict[str, Model], group: int = GROUP,
                      only_odd: bool = False) -> None:
    """Each key is an expression in `x` and the position `s`. No width means the work-group."""
    size = SIZE // group * group
    values = inputs_for(kind)[:size]
    out = np.zeros((len(models), size), values.dtype)
    attribute = f"__attribute__((intel_reqd_sub_group_size({width})))" if width else ""
    launch(build(f"""{PRAGMAS} {attribute}
        kernel void TEST(global {kind} *out, global {kind} *in) {{
        int i = get_global_id(0), s = {"get_sub_group_local_id()" if width else "get_local_id(0)"};
        {kind} x = in[i];
        if ({"(int)x & 1" if only_odd else "true"}) {{
        {"".join(f"out[{n * size} + i] = {text};" for n, text in enumerate(models))} }} }}"""),
           size, group, out, values)
    span = width or group
    for row, (text, model) in zip(out, models.items()):
        expected = []
        for i in range(size):
            start = i - i % group % span
            peers = values[start:min(start + span, i - i % group + group)].tolist()
            if only_odd:
                peers = [value if int(value) & 1 else None for value in peers]
            result = model(i - start, peers) if peers[i - start] is not None else 0
            expected.append(result if values.dtype.kind == "f" else int(result) % 2**64)
        exact = np.array(expected, np.float64 if values.dtype.kind == "f" else np.uint64)
        expect(row, exact.astype(values.dtype), f"{kind} width {width}: {text}")


def folds(prefix: str, kind: str, names: str = "add min max") -> dict[str, Model]:
    dtype: Any = TYPES[kind]
    low, high = ((-np.inf, np.inf) if np.dtype(dtype).kind == "f"
                 else (np.iinfo(dtype).min, np.iinfo(dtype).max))
    operations: dict[str, tuple[Callable[[Any, Any], Any], Any]] = {
        "add": (operator.add, 0), "min": (min, high), "max": (max, low), "mul": (operator.mul, 1),
        "and": (operator.and_, -1), "or": (operator.or_, 0), "xor": (operator.xor, 0)}

    def fold(name: str, extent: int | None, s: int, peers: list[Any]) -> Any:
        active = [v for v in peers[:None if extent is None else s + extent] if v is not None]
        return functools.reduce(operations[name][0], active, operations[name][1])

    forms = {"reduce": None, "scan_inclusive": 1, "scan_exclusive": 0}
    return {f"{prefix}_{form}_{name}(x)": functools.partial(fold, name, extent)
            for form, extent in forms.items() for name in names.split()}


def common(prefix: str, kind: str) -> dict[str, Model]:
    return folds(prefix, kind) | {
        f"{prefix}_broadcast(x, 3)": lambda s, v: v[3],
        f"{prefix}_any(x == 7) != 0": lambda s, v: 7 in v,
        f"{prefix}_all(x != 7) != 0": lambda s, v: 7 not in v,
    }


def mask(peers: list[Any]) -> int:
    return sum(1 << s for s, value in enumerate(peers) if value is not None and value > 0)


@test
def sub_group_queries() -> None:
    for width in sub_group_sizes():
        check(f"__attribute__((intel_reqd_sub_group_size({width})))",
              """r = get_sub_group_id() | get_sub_group_local_id() << 4 | get_sub_group_size() << 10
                  | get_max_sub_group_size() << 16 | get_num_sub_groups() << 24;""",
              lambda i, x: i % GROUP // width | i % GROUP % width << 4 | width << 16
              | min(width, GROUP - i % GROUP // width * width) << 10 | -(-GROUP // width) << 24)


@test
def sub_group_collectives_at_each_width() -> None:
    for width in sub_group_sizes():
        check_collectives("int", width, common("sub_group", "int"))


@test
def sub_group_collectives_of_each_type() -> None:
    for kind in ("char", "ushort", "uint", "long", "ulong", "half", "float"):
        check_collectives(kind, 16, common("sub_group", kind))


@test
def collectives_of_doubles() -> None:
    require(has_extension("cl_khr_fp64"))
    check_collectives("double", 16, common("sub_group", "double"))
    check_collectives("double", None, common("work_group", "double"))


@test
def non_uniform_arithmetic() -> None:
    prefix = "sub_group_non_uniform"
    for width in sub_group_sizes():
        check_collectives("int", width, folds(prefix, "int", "add min mul and or xor"),
                          only_odd=True)
    check_collectives("float", 16, folds(prefix, "float"), only_odd=True)
    check_collectives("long", 16, folds(prefix, "long", "add max xor"), only_odd=True)


@test
def votes_and_ballots() -> None:
    def first(peers: list[Any]) -> int:
        return next(s for s, value in enumerate(peers) if value is not None)

    ballot = "sub_group_ballot(x > 0)"
    for width in sub_group_sizes():
        check_collectives("int", width, {
            "sub_group_elect() != 0": lambda s, v: s == first(v),
            "sub_group_broadcast_first(x)": lambda s, v: v[first(v)],
            "sub_group_non_uniform_all(x & 1) != 0": lambda s, v: 1,
            "sub_group_non_uniform_any(x == 7) != 0": lambda s, v: 7 in v,
            "sub_group_non_uniform_all_equal(x & 1) != 0": lambda s, v: 1,
            "sub_group_non_uniform_all_equal(x) != 0": lambda s, v: len(set(v) - {None}) == 1,
            f"{ballot}.x": lambda s, v: mask(v),
            f"sub_group_inverse_ballot({ballot}) != 0": lambda s, v: v[s] > 0,
            f"sub_group_ballot_bit_extract({ballot}, 2) != 0": lambda s, v: mask(v) >> 2 & 1,
            f"sub_group_ballot_bit_count({ballot})": lambda s, v: mask(v).bit_count(),
            f"sub_group_ballot_inclusive_scan({ballot})": lambda s, v: mask(v[:s + 1]).bit_count(),
            f"sub_group_ballot_exclusive_scan({ballot})": lambda s, v: mask(v[:s]).bit_count(),
            "sub_group_ballot_find_lsb(sub_group_ballot(1))": lambda s, v: first(v),
            "sub_group_ballot_find_msb(sub_group_ballot(1))":
                lambda s, v: len(v) - 1 - first(v[::-1]),
            "get_sub_group_eq_mask().x": lambda s, v: 1 << s,
            "get_sub_group_lt_mask().x": lambda s, v: (1 << s) - 1,
            "get_sub_group_ge_mask().x & 0xff": lambda s, v: -(1 << s) & 0xFF,
        }, only_odd=True)


@test
def shuffles() -> None:
    for kind, width in [("int", w) for w in sub_group_sizes()] + [("long", 16), ("ushort", 32),
                                                                  ("char", 16), ("float", 16)]:
        check_collectives(kind, width, {
            f"sub_group_shuffle(x, (s * 5 + 1) % {width})": lambda s, v: v[(s * 5 + 1) % len(v)],
            "sub_group_shuffle_xor(x, 5)": lambda s, v: v[s ^ 5],
            "(x = sub_group_shuffle_up(x, 2), s < 2 ? 0 : x)": lambda s, v: s >= 2 and v[s - 2],
            f"(x = sub_group_shuffle_down(in[i], 3), s + 3 < {width} ? x : 0)":
                lambda s, v: s + 3 < len(v) and v[s + 3],
            "sub_group_non_uniform_broadcast(in[i], 6)": lambda s, v: v[6],
        }, group=32)


@test
def intel_shuffles() -> None:
    for width in sub_group_sizes():
        check_collectives("int", width, {
            "intel_sub_group_shuffle((int4)(0, 1, x, 3), s / 2).z": lambda s, v: v[s // 2],
            "intel_sub_group_shuffle_xor(x, s & 3)": lambda s, v: v[s & ~3],
            "intel_sub_group_shuffle_down(x, -x, 3)": lambda s, v: (v + [-x for x in v])[s + 3],
            "intel_sub_group_shuffle_up(-x, x, s % 2 * 4)":
                lambda s, v: ([-x for x in v] + v)[len(v) + s - s % 2 * 4],
        }, group=32)


@test
def sub_groups_are_rows_of_a_required_group() -> None:
    require(USES_SPVGEN)
    row = min(sub_group_sizes())
    out = np.zeros((4, row), np.int32)
    launch(build(f"""__attribute__((reqd_work_group_size({row}, 4, 1)))
        kernel void TEST(global int *out) {{
            int i = get_local_linear_id(); out[i] = intel_sub_group_shuffle(i, 1); }}"""),
           (row, 4), (row, 4), out)
    expect(out, [[y * row + 1] for y in range(4)])


@test
def clustered_reductions() -> None:
    for width in sub_group_sizes():
        check_collectives("int", width, {
            "sub_group_clustered_reduce_add(x, 1)": lambda s, v: v[s],
            "sub_group_clustered_reduce_add(x, 4)": lambda s, v: sum(filter(None, v[s & ~3:][:4])),
            "sub_group_clustered_reduce_max(x, 8)": lambda s, v: max(filter(None, v[s & ~7:][:8])),
        }, only_odd=True)


@test
def block_reads_and_writes() -> None:
    forms = [("uint", "", np.uint32), ("ushort", "_us", np.uint16), ("uchar", "_uc", np.uint8),
             ("ulong", "_ul", np.uint64)]
    for width, (kind, suffix, dtype) in [(w, forms[0]) for w in sub_group_sizes()] + [
            (16, form) for form in forms[1:]]:
        data = np.arange(2 * 4 * width).astype(dtype)
        out = np.zeros_like(data)
        launch(build(f"""__attribute__((intel_reqd_sub_group_size({width})))
            kernel void TEST(global {kind} *out, global {kind} *in) {{
                int start = get_sub_group_id() * 4 * {width};
                {kind}4 v = intel_sub_group_block_read{suffix}4(in + start);
                v.x += intel_sub_group_block_read{suffix}(in) + get_sub_group_local_id();
                intel_sub_group_block_write{suffix}4(out + start, v.wzyx); }}"""),
               2 * width, 2 * width, out, data)
        expected = data.reshape(2, 4, width).copy()
        expected[:, 0] += 2 * data[:width]
        expect(out, expected[:, ::-1].ravel(), f"{kind} width {width}")


@test
def work_group_collectives() -> None:
    for kind in ("int", "ulong", "float"):
        check_collectives(kind, None, common("work_group", kind))


@test
def work_group_functions_share_slm_with_variables() -> None:
    check("", f"""local int own[{GROUP}]; own[l] = x;
        for (int n = 0; n < 2; n++) r += work_group_reduce_max(x + n);
        r += work_group_reduce_add((long)l) + work_group_broadcast(x, 39);
        barrier(CLK_LOCAL_MEM_FENCE); r += own[(l + 1) % {GROUP}];""",
          lambda i, x: 2 * max(neighbour(i, n) for n in range(GROUP)) + 1 + sum(range(GROUP))
          + INPUTS[i - i % GROUP + 39] + neighbour(i))


@test
def work_group_functions_in_three_dimensions() -> None:
    out = np.zeros((60, 2), np.int32)
    launch(build("""kernel void TEST(global int2 *out) {
        int n = get_local_linear_id();
        out[n] = (int2)(work_group_broadcast(n, 2, 1, 3), work_group_scan_inclusive_add(n)); }"""),
           (3, 4, 5), (3, 4, 5), out)
    expect(out, [[41, n * (n + 1) // 2] for n in range(60)])


@test
def asynchronous_copies() -> None:
    data = np.arange(300, dtype=np.int16)
    out = np.zeros(600, np.int16)
    launch(build("""kernel void TEST(global short *out, global const short *in) {
        local short4 tile[75]; local short column[100];
        event_t done = async_work_group_copy(tile, (global const short4 *)in, 75, 0);
        done = async_work_group_strided_copy(column, in, 100, 3, done);
        prefetch(in, 10);
        wait_group_events(1, &done);
        event_t back[2] = {async_work_group_copy((global short4 *)out, tile, 75, 0),
                           async_work_group_strided_copy(out + 300, column, 100, 2, 0)};
        wait_group_events(2, back); }"""), (5, 7), (5, 7), out, data)
    expect(out, list(range(300)) + [v for n in range(100) for v in (3 * n, 0)] + [0] * 100)


@test
def sums_of_negative_zeros_keep_their_sign_in_a_partly_filled_sub_group() -> None:
    require(USES_SPVGEN)  # IGC's scans add +0
    check("", "float z = x * -0.0f;"
          "r = signbit(sub_group_reduce_add(z)) + 2 * signbit(sub_group_scan_inclusive_add(z));"
          "z = sub_group_scan_exclusive_add(z);"
          "r += 4 * (get_sub_group_local_id() == 0 && as_int(z) != 0);", lambda i, x: 3)
