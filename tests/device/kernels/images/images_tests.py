"""Images and samplers."""

import itertools
import struct
from typing import Any

import numpy as np
import pyopencl as cl
from support import (USES_SPVGEN, Array, buffer, build, call, expect, launch, queue, reloaded,
                     require, sub_group_sizes, test)

ORDER, CHANNEL, KIND = cl.channel_order, cl.channel_type, cl.mem_object_type
# The OpenCL C type, the size from x on, and the coordinate of work-item (x, y, z).
SHAPES = {
    KIND.IMAGE1D: ("image1d_t", (19,), "x"),
    KIND.IMAGE1D_BUFFER: ("image1d_buffer_t", (19,), "x"),
    KIND.IMAGE1D_ARRAY: ("image1d_array_t", (7, 3), "(int2)(x, y)"),
    KIND.IMAGE2D: ("image2d_t", (7, 5), "(int2)(x, y)"),
    KIND.IMAGE2D_ARRAY: ("image2d_array_t", (5, 4, 3), "(int4)(x, y, z, 0)"),
    KIND.IMAGE3D: ("image3d_t", (5, 4, 3), "(int4)(x, y, z, 0)"),
}
POSITION = ("int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), "
            "i = get_global_linear_id();")
PRAGMAS = "".join(f"#pragma OPENCL EXTENSION {name} : enable\n"
                  for name in ("cl_khr_fp16", "cl_khr_3d_image_writes"))


def make_image(kind: int, texels: Array, channel: int, order: int = ORDER.RGBA) -> Any:
    """Calls OpenCL itself, because pyopencl cannot describe every kind."""
    require(queue().device.image_support)
    size = SHAPES[kind][1]
    is_array = kind in (KIND.IMAGE1D_ARRAY, KIND.IMAGE2D_ARRAY)
    extent = (*(size[:-1] if is_array else size), 0, 0)[:3]
    backing = buffer(texels) if kind == KIND.IMAGE1D_BUFFER else None
    description = struct.pack("I6N2IP", kind, *extent, size[-1] if is_array else 0, 0, 0, 0, 0,
                              backing.int_ptr if backing else 0)
    handle = call("clCreateImage", queue().context.int_ptr,
                  0 if backing else cl.mem_flags.COPY_HOST_PTR, struct.pack("2I", order, channel),
                  description, None if backing else texels.tobytes(), None)
    assert handle, "the driver refuses the image"
    return cl.Image.from_int_ptr(handle, retain=False)


def texels_for(kind: int, dtype: Any) -> Array:
    size = SHAPES[kind][1]
    return np.random.RandomState(2).randint(0, 120, (*size[::-1], 4)).astype(dtype)


def read_all(kind: int, image: Any, suffix: str, dtype: Any, sampler: str = "") -> Array:
    name, size, at = SHAPES[kind]
    element = {"f": "float", "h": "half", "i": "int", "ui": "uint"}[suffix]
    out = np.zeros((*size[::-1], 4), dtype)
    launch(build(f"""{PRAGMAS} constant sampler_t nearest = CLK_FILTER_NEAREST | CLK_ADDRESS_NONE;
        kernel void TEST(global {element}4 *out, read_only {name} image) {{
            {POSITION} out[i] = read_image{suffix}(image, {sampler} {at}); }}"""),
           size, None, out, image)
    return out


@test
def every_kind_is_read() -> None:
    for kind, (name, _, _) in SHAPES.items():
        texels = texels_for(kind, np.float32)
        image = make_image(kind, texels, CHANNEL.FLOAT)
        expect(read_all(kind, image, "f", np.float32), texels, name)
        if kind != KIND.IMAGE1D_BUFFER:
            expect(read_all(kind, image, "f", np.float32, "nearest,"), texels, f"sampled {name}")


@test
def every_kind_is_written() -> None:
    for kind, (name, size, at) in SHAPES.items():
        texels = texels_for(kind, np.int32)
        image = make_image(kind, texels, CHANNEL.SIGNED_INT32)
        launch(build(f"""{PRAGMAS} kernel void TEST(write_only {name} image) {{
            {POSITION} if (i % 3) write_imagei(image, {at}, (int4)(i, -i, 2 * i, 7)); }}"""),
               size, None, image)
        expected = [[i, -i, 2 * i, 7] if i % 3 else old
                    for i, old in enumerate(texels.reshape(-1, 4))]
        expect(read_all(kind, image, "i", np.int32).reshape(-1, 4), expected, name)


@test
def formats_convert() -> None:
    for channel, stored, suffix, dtype, scale in [
            (CHANNEL.UNORM_INT8, np.uint8, "f", np.float32, 255),
            (CHANNEL.UNORM_INT16, np.uint16, "f", np.float32, 65535),
            (CHANNEL.HALF_FLOAT, np.float16, "h", np.float16, 1),
            (CHANNEL.SIGNED_INT8, np.int8, "i", np.int32, 1),
            (CHANNEL.UNSIGNED_INT16, np.uint16, "ui", np.uint32, 1)]:
        texels = texels_for(KIND.IMAGE2D, stored)
        image = make_image(KIND.IMAGE2D, texels, channel)
        expect(read_all(KIND.IMAGE2D, image, suffix, dtype), texels / scale, stored.__name__, 1e-7)


@test
def queries() -> None:
    kinds = [KIND.IMAGE1D_ARRAY, KIND.IMAGE2D, KIND.IMAGE3D, KIND.IMAGE1D_BUFFER]
    images = [make_image(kind, texels_for(kind, np.uint8), CHANNEL.UNORM_INT8) for kind in kinds]
    out = np.zeros(12, np.int32)
    launch(build("""kernel void TEST(global int *out, image1d_array_t a, write_only image2d_t b,
                                     image3d_t c, image1d_buffer_t d) {
        vstore4((int4)(get_image_width(a), get_image_array_size(a), get_image_dim(b)), 0, out);
        vstore4(get_image_dim(c), 1, out);
        vstore4((int4)(get_image_depth(c), get_image_width(d), get_image_channel_order(b),
                       get_image_channel_data_type(c)), 2, out); }"""), 1, 1, out, *images)
    expect(out, [7, 3, 7, 5, 5, 4, 3, 0, 3, 19, ORDER.RGBA, CHANNEL.UNORM_INT8])


def texel(texels: Array, mode: str, x: int, y: int) -> Array:
    index = []
    for n, size in zip((y, x), texels.shape):
        if mode == "CLAMP" and not 0 <= n < size:
            return np.zeros(4)
        index.append({"REPEAT": n % size,
                      "MIRRORED_REPEAT": min(n % (2 * size), (-1 - n) % (2 * size))
                      }.get(mode, min(max(n, 0), size - 1)))
    return np.array(texels[index[0], index[1]])


def sample(texels: Array, mode: str, is_linear: bool, u: float, v: float) -> Array:
    if not is_linear:
        return texel(texels, mode, int(u // 1), int(v // 1))
    (x, a), (y, b) = divmod(u - 0.5, 1), divmod(v - 0.5, 1)
    parts = [texel(texels, mode, int(x) + dx, int(y) + dy) * abs(1 - dx - a) * abs(1 - dy - b)
             for dx in (0, 1) for dy in (0, 1)]
    return np.array(sum(parts))


@test
def samplers_as_arguments_and_constants() -> None:
    texels = texels_for(KIND.IMAGE2D, np.float32)
    image = make_image(KIND.IMAGE2D, texels, CHANNEL.FLOAT)
    points = np.array([(u + 0.25, v + 0.75) for u in range(-9, 12, 2) for v in (-2, 0, 3, 6)])
    for mode, is_linear in itertools.product(
            ["CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"], [False, True]):
        is_normalised, filtering = "REPEAT" in mode, "LINEAR" if is_linear else "NEAREST"
        out = np.zeros((len(points), 2, 4), np.float32)
        launch(build(f"""kernel void TEST(global float8 *out, global float2 *at, image2d_t image,
                                          sampler_t given) {{
            const sampler_t fixed = CLK_ADDRESS_{mode} | CLK_FILTER_{filtering}
                | CLK_NORMALIZED_COORDS_{str(is_normalised).upper()};
            int i = get_global_id(0);
            out[i] = (float8)(read_imagef(image, given, at[i]), read_imagef(image, fixed, at[i]));
            }}"""), len(points), None, out,
               (points / ([7, 5] if is_normalised else 1)).astype(np.float32), image,
               cl.Sampler(queue().context, is_normalised, getattr(cl.addressing_mode, mode),
                          getattr(cl.filter_mode, filtering)))
        expect(out, [[sample(texels, mode, is_linear, u, v)] for u, v in points],
               f"{mode} {filtering}", tolerance=1 if is_linear else 0)


@test
def coordinates_repeat_before_they_are_scaled() -> None:
    """The other order rounds differently, and lets a trace of a huge neighbour in."""
    texels = np.full((19, 4), 1e30, np.float32)
    texels[::2] = 1
    image = make_image(KIND.IMAGE1D, texels, CHANNEL.FLOAT)
    width, centres = np.float32(19), np.arange(0.5, 19, 2, dtype=np.float32)
    for mode, at, fold in [("REPEAT", centres / width - 1, lambda s: s - np.floor(s)),
                           ("MIRRORED_REPEAT", 2 - centres / width, lambda s: 2 - s)]:
        at = at[fold(at) * width == centres]
        out = np.zeros(len(at), np.float32)
        launch(build(f"""kernel void TEST(global float *out, global float *at, image1d_t image) {{
            const sampler_t s = CLK_ADDRESS_{mode} | CLK_FILTER_LINEAR | CLK_NORMALIZED_COORDS_TRUE;
            out[get_global_id(0)] = read_imagef(image, s, at[get_global_id(0)]).x;
            }}"""), len(at), None, out, at, image)
        expect(out, np.ones(len(at)), mode)


@test
def integer_coordinates_are_clamped() -> None:
    require(queue().device.image_support)
    texels = texels_for(KIND.IMAGE2D, np.uint32)
    out = np.zeros((9, 11, 2, 4), np.uint32)
    launch(build(f"""kernel void TEST(global uint8 *out, image2d_t image, sampler_t border) {{
        const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        {POSITION} int2 at = (int2)(x, y) - 2;
        out[i] = (uint8)(read_imageui(image, border, at), read_imageui(image, edge, at)); }}"""),
           (11, 9), None, out, make_image(KIND.IMAGE2D, texels, CHANNEL.UNSIGNED_INT32),
           cl.Sampler(queue().context, False, cl.addressing_mode.CLAMP, cl.filter_mode.NEAREST))
    expect(out, [[[texel(texels, mode, x - 2, y - 2) for mode in ("CLAMP", "CLAMP_TO_EDGE")]
                  for x in range(11)] for y in range(9)])


@test
def read_and_write_one_image_in_a_helper() -> None:
    texels = texels_for(KIND.IMAGE2D, np.float32)
    image = make_image(KIND.IMAGE2D, texels, CHANNEL.FLOAT)
    launch(build(f"""__attribute__((noinline))
        void double_up(read_write image2d_t image, int2 at) {{
            write_imagef(image, at, 2 * read_imagef(image, at));
            atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel,
                                   memory_scope_work_item);
        }}
        kernel void TEST(read_write image2d_t image) {{
            {POSITION} double_up(image, (int2)(x, y)); double_up(image, (int2)(x, y)); }}"""),
           (7, 5), None, image)
    out = np.zeros_like(texels)
    cl.enqueue_copy(queue(), out, image, origin=(0, 0), region=(7, 5))
    expect(out, 4 * texels)


@test
def sub_groups_move_blocks() -> None:
    def image_of(texels: Array) -> Any:
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        return cl.Image(queue().context, flags, cl.ImageFormat(ORDER.RGBA, CHANNEL.UNSIGNED_INT8),
                        (40, 6), hostbuf=texels)

    require(queue().device.image_support)
    texels = np.random.RandomState(3).randint(0, 256, (6, 40, 4)).astype(np.uint8)
    for suffix, name, dtype in [("", "uint", np.uint32), ("_us", "ushort", np.uint16)]:
        target = image_of(np.zeros_like(texels))
        launch(build(f"""__attribute__((intel_reqd_sub_group_size(16)))
            kernel void TEST(image2d_t from, write_only image2d_t to, int x) {{
                {name}2 rows = intel_sub_group_block_read{suffix}2(from, (int2)(x, 1));
                rows += ({name})get_sub_group_local_id();
                intel_sub_group_block_write{suffix}2(to, (int2)(2 * x, 3), rows); }}"""),
               16, 16, image_of(texels), target, np.int32(8))
        out, expected = np.zeros_like(texels), np.zeros_like(texels).reshape(6, -1)
        cl.enqueue_copy(queue(), out, target, origin=(0, 0), region=(40, 6))
        rows = texels.reshape(6, -1)[1:3, 8:].view(dtype)[:, :16] + np.arange(16, dtype=dtype)
        expected[3:5, 16:].view(dtype)[:, :16] = rows
        expect(out.reshape(6, -1), expected, name)


@test
def binary_with_an_image_runs_again() -> None:
    texels = texels_for(KIND.IMAGE1D, np.float32)
    image, out = make_image(KIND.IMAGE1D, texels, CHANNEL.FLOAT), np.zeros_like(texels)
    program = build("""kernel void TEST(global float4 *out, image1d_t image) {
        int x = get_global_id(0); out[x] = read_imagef(image, x); }""")
    launch(reloaded(program), len(texels), None, out, image)
    expect(out, texels)


@test
def local_ids_are_right_in_a_kernel_with_only_images() -> None:
    require(USES_SPVGEN and queue().device.image_support)
    program = build("""__attribute__((intel_reqd_sub_group_size(16)))
        kernel void TEST(write_only image2d_t image) {
            write_imagei(image, (int2)(get_local_linear_id(), 0),
                         (int4)(get_local_id(0), get_local_id(1), get_local_id(2), 1)); }""")
    for x, y, z in [(12, 20, 1), (3, 5, 7), (1, 1, 41), (255, 1, 1), (8, 8, 2)]:
        image = cl.Image(queue().context, cl.mem_flags.WRITE_ONLY,
                         cl.ImageFormat(ORDER.RGBA, CHANNEL.SIGNED_INT32), (x * y * z, 1))
        launch(program, (x, y, z), (x, y, z), image)
        out, ids = np.zeros((x * y * z, 4), np.int32), np.arange(x * y * z)
        cl.enqueue_copy(queue(), out, image, origin=(0, 0), region=(x * y * z, 1))
        expect(out, np.stack([ids % x, ids // x % y, ids // (x * y), ids * 0 + 1], 1),
               f"{x} by {y} by {z}: texel")


@test
def groups_work_where_the_driver_tiles_local_ids() -> None:
    require(USES_SPVGEN and queue().device.image_support)
    for width in sub_group_sizes():
        program = build(f"""__attribute__((noinline)) int scan(void) {{
                return work_group_scan_exclusive_add((int)get_local_linear_id() + 1); }}
            __attribute__((intel_reqd_sub_group_size({width})))
            kernel void TEST(write_only image2d_t image) {{
                int4 found = (int4)(get_sub_group_id(), get_sub_group_local_id(),
                                    get_sub_group_size(), scan());
                write_imagei(image, (int2)(get_global_id(0), get_global_id(1)), found); }}""")
        for x, y in [(16, 16), (12, 12), (4, 8), (2, 4), (6, 4), (20, 4), (8, 3), (32, 1)]:
            image = cl.Image(queue().context, cl.mem_flags.WRITE_ONLY,
                             cl.ImageFormat(ORDER.RGBA, CHANNEL.SIGNED_INT32), (x, y))
            launch(program, (x, y), (x, y), image)
            out, ids = np.zeros((x * y, 4), np.int32), np.arange(x * y)
            cl.enqueue_copy(queue(), out, image, origin=(0, 0), region=(x, y))
            sizes = np.minimum(width, x * y - ids // width * width)
            expect(out, np.stack([ids // width, ids % width, sizes, ids * (ids + 1) // 2], 1),
                   f"SIMD{width}, {x} by {y}: texel")
