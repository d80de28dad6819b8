"""Atomic loads and stores, narrow atomics, and barriers and images that only some threads reach."""

import numpy as np
import pyopencl as cl
from support import (GROUP, INPUTS, SIZE, USES_SPVGEN, build, check, expect, is_64_bit, launch,
                     neighbour, queue, require, test, translate)

SCOPES = {"global": "memory_scope_device", "local": "memory_scope_work_group"}


@test
def atomic_loads_and_stores_of_each_type() -> None:
    """Each work-item has a cell of its own, and all share the last."""
    require(is_64_bit())
    require(USES_SPVGEN)
    for kind, dtype in {"int": np.int32, "long": np.int64, "double": np.float64}.items():
        for space, scope in SCOPES.items():
            values, out = np.array(INPUTS, dtype), np.zeros(2 * SIZE + 1, dtype)
            launch(build(translate(f"""
                #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
                #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
                kernel void TEST(global {kind} *out, global {kind} *in) {{
                    int l = get_local_id(0);
                    local {kind} pool[{SIZE + 1}];
                    {space} atomic_{kind} *cells =
                        ({space} atomic_{kind} *){"pool" if space == "local" else f"out + {SIZE}"};
                    atomic_store_explicit(cells + l, in[l], memory_order_release, {scope});
                    if (l & 4)
                        atomic_store_explicit(cells + {SIZE}, in[5], memory_order_relaxed, {scope});
                    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                    out[l] = atomic_load_explicit(cells + (l ^ 1), memory_order_acquire, {scope});
                    if (l & 1)
                        out[l] += atomic_load_explicit(cells + {SIZE}, memory_order_relaxed,
                                                       {scope});
                }}""")), SIZE, SIZE, out, values)
            expect(out[:SIZE], [values[i ^ 1] + i % 2 * values[5] for i in range(SIZE)],
                   f"{space} {kind}")


@test
def narrow_atomics_leave_their_neighbours_alone() -> None:
    require(USES_SPVGEN)
    for kind, dtype in {"char": np.int8, "short": np.int16}.items():
        for space in SCOPES:
            values, out = (np.array(INPUTS) - 500).astype(dtype), np.zeros(SIZE + 4, dtype)
            declarations = "".join(
                f"{kind} __attribute__((overloadable)) __spirv_Atomic{name}("
                f"{space} {kind} *, int, int, {kind});" for name in ("IAdd", "SMin", "Exchange"))
            launch(build(translate(f"""{declarations}
                kernel void TEST(global {kind} *out, global {kind} *in) {{
                    int l = get_local_id(0);
                    local {kind} pool[{SIZE + 4}] __attribute__((aligned(4)));
                    {space} {kind} *cells = {"pool" if space == "local" else "out"};
                    if (l < 4) cells[l] = 7;
                    cells[4 + l] = in[l];
                    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                    __spirv_AtomicIAdd(cells + 1, 2, 0, in[l]);
                    __spirv_AtomicSMin(cells + 2, 2, 0, in[l]);
                    int old = __spirv_AtomicExchange(cells + 4 + l, 2, 0, ({kind})l);
                    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                    if (l < 4) out[l] = cells[l];
                    out[4 + l] = cells[4 + l] + old / 4;
                }}""")), SIZE, SIZE, out, values)
            wide = values.astype(int)
            expect(out, np.array([7, 7 + wide.sum(), wide.min(), 7,
                                  *(i + int(x / 4) for i, x in enumerate(wide))]).astype(dtype),
                   f"{space} {kind}")


@test
def only_some_groups_reach_a_barrier() -> None:
    check("", f"""local int shared[{GROUP}];
        if (in[0] + get_group_id(0) != in[0]) {{
            shared[l] = x;
            if (in[1] + get_group_id(0) != in[1] + 2) {{
                barrier(CLK_LOCAL_MEM_FENCE);
                l = (l + 1) % {GROUP};
            }}
            r = shared[l];
        }}""", lambda i, x: {0: 0, 2: x}.get(i // GROUP, neighbour(i)))


@test
def a_texel_is_read_before_it_is_overwritten_and_denormals_are_flushed() -> None:
    require(queue().device.image_support)
    bits = np.array([0x00000001, 0x807FFFFF, 0x00800000, 0x80800000, 0x7F800000, 0x3F800000,
                     0x80000000, 0xC2280000], np.uint32)
    image = cl.Image(queue().context, cl.mem_flags.COPY_HOST_PTR,
                     cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT), (len(bits), 1),
                     hostbuf=bits)
    out = np.zeros_like(bits)
    launch(build("""kernel void TEST(read_write image2d_t image, global float *out) {
        int2 at = (int2)(get_global_id(0), 0);
        float old = read_imagef(image, at).x;
        write_imagef(image, at, (float4)(5));
        out[at.x] = old; }"""), len(bits), None, image, out)
    expect(out, [0, 0x80000000, *bits[2:]])
