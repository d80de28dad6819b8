"""What the specifications leave open about groups, and programs count on because IGC does it."""

import numpy as np
from support import USES_SPVGEN, build, expect, launch, sub_group_sizes, test

BLOCK_FORMS = [("uint", "", np.uint32), ("ushort", "_us", np.uint16), ("uchar", "_uc", np.uint8),
               ("ulong", "_ul", np.uint64)]


@test
def blocks_start_at_the_pointer_of_the_first_lane() -> None:
    widths = [w for w in sub_group_sizes() if w < 32 or USES_SPVGEN]  # IGC refuses some SIMD32
    for width, (kind, suffix, dtype) in [(w, BLOCK_FORMS[0]) for w in widths] + [
            (16, form) for form in BLOCK_FORMS[1:]]:
        data = np.arange(8 * width).astype(dtype)
        out = np.zeros_like(data)
        launch(build(f"""__attribute__((intel_reqd_sub_group_size({width})))
            kernel void TEST(global {kind} *out, global {kind} *in, int rounds) {{
                int start = get_sub_group_id() * 4 * {width} + get_sub_group_local_id();
                global {kind} *from = in + start, *to = out + start;
                for (int n = 0; n < rounds; n++, from += 2 * {width}, to += 2 * {width}) {{
                    {kind}2 v = intel_sub_group_block_read{suffix}2(from);
                    intel_sub_group_block_write{suffix}2(to, v.yx); }} }}"""),
               2 * width, 2 * width, out, data, np.int32(2))
        expect(out, data.reshape(4, 2, width)[:, ::-1].ravel(), f"{kind} width {width}")


@test
def lanes_may_offer_blocks_in_different_buffers() -> None:
    first, second = np.arange(32, dtype=np.uint32), np.zeros(32, np.uint32)
    out = np.zeros(16, np.uint32)
    launch(build("""__attribute__((intel_reqd_sub_group_size(16)))
        kernel void TEST(global uint *out, global uint *first, global uint *second) {
            int s = get_sub_group_local_id();
            out[s] = intel_sub_group_block_read(s & 1 ? second : first + 4); }"""),
           16, 16, out, first, second)
    expect(out, first[4:20])
