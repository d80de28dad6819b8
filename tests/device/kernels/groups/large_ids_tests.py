"""Global ids that pass 2^32."""

import numpy as np
from support import USES_SPVGEN, build, expect, is_64_bit, launch, require, test, uses_debian_driver

START = 2**32 - 5


@test
def ids_count_on_in_every_dimension() -> None:
    require(is_64_bit())
    require(USES_SPVGEN or not uses_debian_driver())
    offset, size = (START, 7, START + 3), (12, 2, 4)
    out = np.zeros((4, 2, 12, 8), np.uint64)
    launch(build("""__attribute__((noinline)) size_t id_in(uint d) { return get_global_id(d); }
        kernel void TEST(global ulong8 *out, uint two) {
            out[get_global_linear_id()] = (ulong8)(
                get_global_id(0), get_global_id(1), get_global_id(two), id_in(two - 2),
                get_global_id(two + 1), get_global_size(0), get_global_size(two),
                (uint)get_global_id(0)); }"""), size, (5, 2, 3), out, np.uint32(2), offset=offset)
    expect(out, np.array([[[[START + x, 7 + y, START + 3 + z, START + x, 0, 12, 4,
                             (START + x) % 2**32] for x in range(12)] for y in range(2)]
                          for z in range(4)], np.uint64))


@test
def arithmetic_sees_the_whole_id() -> None:
    require(is_64_bit())
    require(USES_SPVGEN or not uses_debian_driver())
    for options in ("", "-cl-intel-greater-than-4GB-buffer-required"):
        out = np.zeros((40, 4), np.uint64)
        launch(build("""kernel void TEST(global ulong4 *out, ulong end, uint divisor) {
            size_t i = get_global_id(0);
            if (i < end)
                out[i - get_global_offset(0)] = (ulong4)(i / 7, i % divisor, i >> 31, (float)i);
            }""", options), 40, 8, out, np.uint64(START + 30), np.uint32(1000), offset=(START,))
        expect(out, np.array([[i // 7, i % 1000, i >> 31, 2**32] for i in range(START, START + 30)]
                             + [[0] * 4] * 10, np.uint64), options)
