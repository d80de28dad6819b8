"""Loops on halves, shorts and bytes, which spvgen packs, against NumPy."""

import numpy as np
from support import (USES_SPVGEN, build, expect, has_extension, launch, require, sub_group_sizes,
                     test)

ITEMS, GROUP = 64, 32
HALVES = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL FP_CONTRACT OFF\n"
# The last two leave too few registers.
SETTINGS = ["", "-spvgen-simd=16", "-spvgen-simd=32", "-spvgen-simd=16 -spvgen-registers=40",
            "-spvgen-simd=32 -spvgen-registers=64"] if USES_SPVGEN else [""]


def numbers(dtype, *shape: int):
    chance = np.random.default_rng(5)
    if dtype == np.float16:
        return chance.uniform(-1, 1, shape).astype(dtype)
    return chance.integers(0, 2**16, shape).astype(dtype)


def check_ring(name: str, dtype, count: int, step: str, model) -> None:
    """Each of `count` values takes a step with its neighbour, in rounds that differ by lane."""
    source = f"""{HALVES} kernel void TEST(global {name} *data) {{
        int i = get_global_id(0);
        {name} v[{count}];
        _Pragma("unroll") for (int j = 0; j < {count}; j++) v[j] = data[j * {ITEMS} + i];
        for (int round = 0; round < i % 4; round++) {{
            _Pragma("unroll") for (int j = 0; j < {count}; j++) {{
                {name} a = v[j], b = v[(j + 1) % {count}];
                v[j] = {step};
            }}
        }}
        _Pragma("unroll") for (int j = 0; j < {count}; j++) data[j * {ITEMS} + i] = v[j]; }}"""
    wanted = numbers(dtype, count, ITEMS)
    for round in range(3):
        for j in range(count):
            stepped = model(wanted[j], wanted[(j + 1) % count]).astype(dtype)
            wanted[j] = np.where(round < np.arange(ITEMS) % 4, stepped, wanted[j])
    for options in SETTINGS:
        data = numbers(dtype, count, ITEMS)
        launch(build(source, options), ITEMS, GROUP, data)
        expect(data, wanted, f"with '{options}', data")


@test
def halves_that_add_compare_and_choose() -> None:
    require(has_extension("cl_khr_fp16"))
    check_ring("half", np.float16, 40, "a < b ? a * b - fabs(a) : fmin(a + b, (half)0.75f)",
               lambda a, b: np.where(a < b, a * b - abs(a), np.minimum(a + b, np.float16(0.75))))


@test
def halves_that_pass_through_float() -> None:
    require(has_extension("cl_khr_fp16"))
    check_ring("half", np.float16, 6, "(half)((float)(a * b + a) * 0.3f) * b - a * a + b",
               lambda a, b: ((a * b + a).astype(np.float32) * np.float32(0.3)).astype(np.float16)
               * b - a * a + b)


@test
def shorts_that_wrap_shift_and_keep_their_sign() -> None:
    check_ring("short", np.int16, 40,
               "max((short)(a * b + 9), b) >> (a & 31) ^ (a == b ? 7 : a - b)",
               lambda a, b: np.maximum(a * b + np.int16(9), b).astype(np.int32) >> (a & 31)
               ^ np.where(a == b, 7, a - b))


@test
def bytes_that_wrap_in_their_words() -> None:
    check_ring("uchar", np.uint8, 6, "min((uchar)(a + b), b) + ((uchar)(a * 3) >> 2)",
               lambda a, b: np.minimum(a + b, b) + (a * np.uint8(3) >> 2))


@test
def uniform_halves_and_bytes_that_become_halves() -> None:
    require(has_extension("cl_khr_fp16"))
    factors, data = numbers(np.float16, 4), numbers(np.int8, ITEMS)
    out = np.zeros(ITEMS, np.float16)
    launch(build(f"""{HALVES} kernel void TEST(global half *out, global const half4 *factors,
                                               global const char *data) {{
        int i = get_global_id(0);
        half4 f = *factors;
        out[i] = ((half)data[i] * f.y + (half)(uchar)data[i] * -f.w) * f.x + f.z; }}"""),
           ITEMS, GROUP, out, factors, data)
    signed, unsigned = data.astype(np.float16), data.view(np.uint8).astype(np.float16)
    expect(out, (signed * factors[1] + unsigned * -factors[3]) * factors[0] + factors[2])


@test
def rows_of_blocks_are_read_and_written_in_place() -> None:
    require(16 in sub_group_sizes() and has_extension("cl_intel_subgroups_short"))
    data = numbers(np.uint16, 5, ITEMS // 16, 4, 16)
    wanted = data[0].copy()
    for rows in data[1:]:
        wanted = wanted * np.uint16(3) + (rows ^ rows[:, ::-1])
    launch(build(f"""__attribute__((intel_reqd_sub_group_size(16)))
        kernel void TEST(global ushort *data, int rounds) {{
            data += get_group_id(0) * 64;
            ushort4 sums = intel_sub_group_block_read_us4(data);
            for (int round = 1; round <= rounds; round++) {{
                ushort4 rows = intel_sub_group_block_read_us4(data + round * {ITEMS * 4});
                sums = sums * (ushort)3 + (rows ^ rows.wzyx);
            }}
            intel_sub_group_block_write_us4(data, sums); }}"""), ITEMS, 16, data, np.int32(4))
    expect(data[0], wanted)
