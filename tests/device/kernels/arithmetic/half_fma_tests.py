"""fma on halves rounds once, wherever its operands lie. Gen9 has no strides for them."""

import numpy as np
from support import USES_SPVGEN, build, expect, launch, sub_group_sizes, test

ITEMS = 64
SOURCE = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__attribute__((intel_reqd_sub_group_size({width})))
kernel void TEST(global half *out, global const half *a, global const half2 *bc, int n) {{
    int i = get_global_id(0);
    half x = a[i], kept = x;
    half2 y = bc[i], u = bc[n];
    if (i % 3) kept = fma(x, y.x, y.y);
    out[i] = kept;
    out[i + 64] = fma(x, u.x, u.y);
    out[i + 128] = fma(a[n], u.x, u.y);
    out[i + 192] = fma(-x, sub_group_broadcast(y.x, 1), 0x1p-20h);
    out[i + 256] = fma(as_half(intel_sub_group_block_read_us(
        (global const ushort *)a + i - get_sub_group_local_id())), y.x, y.y);
    for (int round = 0; round < n; round++) x = fma(fma(x, 0.5h, y.y), y.x, -x);
    out[i + 320] = x;
}}"""


@test
def half_fma_rounds_once() -> None:
    def fma(x, y, z):  # exact in doubles, for these exponents
        return (np.float64(x) * np.float64(y) + np.float64(z)).astype(np.float16)

    # Each product lies halfway between two halves, and a float would lose the addend.
    a = (1 + (2 * np.arange(ITEMS) + 1) / 1024).astype(np.float16)
    bc = np.array([(1.5, (-1) ** (i // 2) * 2.0**-24) for i in range(ITEMS)], np.float16)
    (b, c), n, looped = bc.T, 3, a
    assert (fma(a, b, c) != (np.float32(a) * b + np.float32(c)).astype(np.float16)).any()
    for _ in range(n):
        looped = fma(fma(looped, 0.5, c), b, -looped)
    expected = [np.where(np.arange(ITEMS) % 3, fma(a, b, c), a), fma(a, b[n], c[n]),
                np.full(ITEMS, fma(a[n], b[n], c[n])), fma(-a, b, 2.0**-20), fma(a, b, c), looped]
    for width in sub_group_sizes() if USES_SPVGEN else [16]:  # IGC reads no blocks at SIMD32
        for options in ["", "-spvgen-disable-pass=pack"][:1 + USES_SPVGEN]:
            out = np.zeros((len(expected), ITEMS), np.float16)
            launch(build(SOURCE.format(width=width), options), ITEMS, 32, out, a, bc, np.int32(n))
            expect(out, np.array(expected), f"SIMD{width} {options}")
