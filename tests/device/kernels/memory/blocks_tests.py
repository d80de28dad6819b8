"""A sub-group's block reads and writes, as block messages."""

import numpy as np
from support import Array, build, expect, has_extension, launch, require, sub_group_sizes, test

KINDS = {"_uc": ("uchar", np.uint8), "_us": ("ushort", np.uint16), "_ui": ("uint", np.uint32),
         "_ul": ("ulong", np.uint64)}


def noise(count: int, dtype) -> Array:
    return np.frombuffer(np.random.RandomState(count).bytes(count * dtype().itemsize), dtype).copy()


def width_attribute(width: int) -> str:
    return f"__attribute__((intel_reqd_sub_group_size({width})))" if width else ""


@test
def blocks_of_every_type_and_length() -> None:
    for width in sub_group_sizes():
        shapes = [(suffix, length) for suffix in KINDS for length in (1, 2, 4, 8, 16)
                  if length < 16 or suffix == "_uc"]
        source = ""
        for suffix, length in shapes:
            kind, n = KINDS[suffix][0], str(length) if length > 1 else ""
            source += f"""{width_attribute(width)}
                kernel void k{suffix}{length}(global {kind} *out, global {kind} *in) {{
                    int at = get_group_id(0) * {width * length};
                    {kind}{n} v = intel_sub_group_block_read{suffix}{n}(in + at);
                    intel_sub_group_block_write{suffix}{n}(out + at, v + ({kind})get_local_id(0));
                }}"""
        program = build(source)
        for suffix, length in shapes:
            data = noise(3 * width * length, KINDS[suffix][1])
            out = np.zeros_like(data)
            launch(program, 3 * width, width, out, data, name=f"k{suffix}{length}")
            lanes = np.arange(width, dtype=data.dtype)
            expect(out.reshape(-1, width), data.reshape(-1, width) + lanes,
                   f"{suffix}{length} at SIMD{width}")


@test
def components_are_rows_at_any_width() -> None:
    program = build("""kernel void TEST(global uint *out, global uint *in) {
        uint8 v = intel_sub_group_block_read8(in);
        uint l = get_sub_group_local_id(), width = get_max_sub_group_size();
        out[get_global_id(0)] = (v.s0 ^ in[l]) | (v.s3 ^ in[l + 3 * width])
                              | (v.s7 ^ in[l + 7 * width]); }""")
    out = np.ones(32, np.uint32)
    launch(program, 32, 32, out, noise(256, np.uint32))
    expect(out, 0)


@test
def block_read_spares_lanes_that_wait() -> None:
    held = "".join(f"uint h{n} = in[l + {n}];" for n in range(40))
    data, out = noise(256, np.uint32), np.zeros(16, np.uint32)
    launch(build(f"""{width_attribute(16)} kernel void TEST(global uint *out, global uint *in) {{
        uint l = get_local_id(0); {held}
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (l < 9) {{
            uint8 a = intel_sub_group_block_read8(in), b = intel_sub_group_block_read8(in + 128);
            out[l] = a.s0 ^ a.s5 ^ b.s2 ^ b.s7;
        }} else
            out[l] = {" ^ ".join(f"h{n}" for n in range(40))}; }}"""), 16, 16, out, data)
    expect(out, [data[n] ^ data[80 + n] ^ data[160 + n] ^ data[240 + n] if n < 9
                 else np.bitwise_xor.reduce(data[n:n + 40]) for n in range(16)])


@test
def packed_words_and_runs_outnumber_the_registers() -> None:
    count = 40
    reads = "".join(f"ushort8 s{n} = intel_sub_group_block_read_us8(in + {128 * n});"
                    for n in range(count))
    writes = "".join(f"intel_sub_group_block_write_us8(in + {128 * n}, s{count - 1 - n}.s76543210);"
                     for n in range(count))
    data = noise(128 * count, np.uint16)
    turned = data.copy()
    launch(build(f"{width_attribute(16)} kernel void TEST(global ushort *in) {{{reads}{writes}}}"),
           16, 16, turned)
    expect(turned, data.reshape(-1, 16)[::-1].ravel())


@test
def blocks_in_local_memory() -> None:
    require(has_extension("cl_intel_subgroup_local_block_io"))
    data = noise(128, np.uint32)
    out = np.zeros_like(data)
    launch(build(f"""{width_attribute(16)} kernel void TEST(global uint *out, global uint *in) {{
        local uint tile[128] __attribute__((aligned(16)));
        int own = 64 * get_sub_group_id();
        intel_sub_group_block_write4(tile + own, intel_sub_group_block_read4(in + own));
        barrier(CLK_LOCAL_MEM_FENCE);
        uint4 other = intel_sub_group_block_read4(tile + 64 - own);
        intel_sub_group_block_write4(out + own, other); }}"""), 32, 32, out, data)
    expect(out, np.roll(data, 64))


@test
def block_address_comes_out_of_a_loop_that_lanes_leave_apart() -> None:
    data, out = noise(256, np.uint32), np.zeros(16, np.uint32)
    launch(build("""kernel void TEST(global uint *out, global uint *in) {
        uint l = get_local_id(0), sum = 0, n = 0, far;
        do far = get_max_sub_group_size() * 16, sum += in[n] % far; while (n++ < l % 3);
        uint8 v = intel_sub_group_block_read8(in);
        out[l] = (v.s4 ^ in[get_sub_group_local_id() + far / 4]) + (sum >= 3 * far); }"""),
           16, 16, out, data)
    expect(out, 0)
