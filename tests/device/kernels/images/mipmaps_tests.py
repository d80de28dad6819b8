"""Mipmapped and multisampled images."""

import ctypes
import struct
from typing import Any

import numpy as np
import pyopencl as cl
from support import (USES_SPVGEN, Array, build, call, expect, has_extension, launch, queue, require,
                     sub_group_sizes, test, uses_debian_driver)

CHANNEL, KIND = cl.channel_type, cl.mem_object_type
LEVELS, LAYERS, ITEMS = 4, 3, 40
# The type, the size without the layers, and the components of a coordinate.
SHAPES = {
    KIND.IMAGE1D: ("image1d_t", (16,), "x"),
    KIND.IMAGE1D_ARRAY: ("image1d_array_t", (16,), "xy"),
    KIND.IMAGE2D: ("image2d_t", (16, 8), "xy"),
    KIND.IMAGE2D_ARRAY: ("image2d_array_t", (16, 8), "xyzw"),
    KIND.IMAGE3D: ("image3d_t", (16, 8, 8), "xyzw"),
}
PRAGMAS = "".join(f"#pragma OPENCL EXTENSION cl_khr_{name} : enable\n" for name in (
    "3d_image_writes", "mipmap_image", "mipmap_image_writes", "gl_msaa_sharing"))
NORMALISED, ADDRESSING, MIP_FILTER = 0x1152, 0x1153, 0x1155


def layers_of(kind: int) -> tuple[int, ...]:
    return (LAYERS,) * (kind in (KIND.IMAGE1D_ARRAY, KIND.IMAGE2D_ARRAY))


def size_at(kind: int, level: int) -> tuple[int, ...]:
    return (*(size >> level for size in SHAPES[kind][1]), *layers_of(kind))


def transfer(function: str, image: Any, kind: int, level: int, texels: Array) -> None:
    """The level follows the coordinates of the origin."""
    size = size_at(kind, level)
    origin = struct.pack("4N", *(level * (axis == len(size)) for axis in range(4)))
    status = call(function, queue().int_ptr, image.int_ptr, 1, origin,
                  struct.pack("3N", *(*size, 1, 1)[:3]), 0, 0, texels.ctypes.data, 0, None, None)
    assert not ctypes.c_int(status or 0).value, f"{function} fails"


def make_image(kind: int, channel: int, levels: int = LEVELS) -> tuple[Any, list[Array]]:
    require(has_extension("cl_khr_mipmap_image"))
    description = struct.pack("I6N2IP", kind, *(*SHAPES[kind][1], 0, 0)[:3], sum(layers_of(kind)),
                              0, 0, levels * (levels > 1), 0, 0)
    handle = call("clCreateImage", queue().context.int_ptr, 0,
                  struct.pack("2I", cl.channel_order.RGBA, channel), description, None, None)
    assert handle, "the driver refuses the image"
    image, random = cl.Image.from_int_ptr(handle, retain=False), np.random.RandomState(4)
    texels = [random.randint(0, 1000, (*size_at(kind, level)[::-1], 4)).astype(
        np.float32 if channel == CHANNEL.FLOAT else np.int32) for level in range(levels)]
    for level, values in enumerate(texels):
        transfer("clEnqueueWriteImage", image, kind, level, values)
    return image, texels


def sampler(addressing: int, mip_filter: int = cl.filter_mode.NEAREST) -> Any:
    properties = struct.pack("7Q", NORMALISED, 1, ADDRESSING, addressing, MIP_FILTER, mip_filter, 0)
    return cl.Sampler.from_int_ptr(
        call("clCreateSamplerWithProperties", queue().context.int_ptr, properties, None), False)


def points_in(kind: int) -> Array:
    """Normalised coordinates that no level has on an edge, and then any layer."""
    random, axes = np.random.RandomState(5), len(SHAPES[kind][1])
    points = np.zeros((ITEMS, 4), np.float32)
    points[:, :axes] = (random.randint(0, 16, (ITEMS, axes)) + 0.5) / 16
    if layers_of(kind):
        points[:, axes] = random.randint(0, LAYERS, ITEMS)
    return points


def texel_at(kind: int, texels: list[Array], level: int, point: Array) -> Array:
    scales = (*size_at(kind, level)[:len(SHAPES[kind][1])], *(1 for _ in layers_of(kind)))
    return np.array(texels[level][tuple(int(at * scale) for at, scale in zip(point, scales))[::-1]])


def sampled(kind: int, image: Any, given: Any, points: Array, extras: Array, operands: str,
            element: str = "float") -> Array:
    name, _, at = SHAPES[kind]
    out = np.zeros((ITEMS, 4), np.float32 if element == "float" else np.int32)
    launch(build(f"""{PRAGMAS} kernel void TEST(global {element}4 *out, global float4 *points,
                                      global float8 *extras, {name} image, sampler_t sampler) {{
        int i = get_global_id(0); float8 e = extras[i];
        out[i] = read_image{element[0]}(image, sampler, points[i].{at}, {operands}); }}"""),
           ITEMS, ITEMS, out, points, extras.astype(np.float32), image, given)
    return out


@test
def every_kind_is_sampled_at_a_level() -> None:
    levels = np.arange(ITEMS) % (LEVELS + 1)
    for kind, (name, _, _) in SHAPES.items():
        for element, channel in [("float", CHANNEL.FLOAT), ("int", CHANNEL.SIGNED_INT32)]:
            (image, texels), points = make_image(kind, channel), points_in(kind)
            expect(sampled(kind, image, sampler(cl.addressing_mode.CLAMP), points,
                           np.outer(levels, np.ones(8)), "e.s0", element),
                   [texel_at(kind, texels, min(level, LEVELS - 1), point)
                    for level, point in zip(levels, points)], f"{element} {name}")


@test
def levels_are_blended() -> None:
    kind, levels = KIND.IMAGE2D, np.arange(ITEMS) % 12 / 4
    (image, texels), points = make_image(kind, CHANNEL.FLOAT), points_in(kind)
    expect(sampled(kind, image, sampler(cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR), points,
                   np.outer(levels, np.ones(8)), "e.s0"),
           [(1 - level % 1) * texel_at(kind, texels, int(level), point) +
            level % 1 * texel_at(kind, texels, int(level) + 1, point)
            for level, point in zip(levels, points)])


@test
def gradients_choose_the_level() -> None:
    for kind, (name, size, _) in SHAPES.items():
        if kind == KIND.IMAGE2D_ARRAY and not USES_SPVGEN and not uses_debian_driver():
            continue  # the current IGC cannot link it
        (image, texels), points = make_image(kind, CHANNEL.FLOAT), points_in(kind)
        levels, gradients = np.arange(ITEMS) % LEVELS, np.zeros((ITEMS, 8))
        for i, level in enumerate(levels):
            axis = i // 8 % len(size)
            gradients[i, i // 4 % 2 * 4 + axis] = 2**level / size[axis]
        operands = ["e.s0, e.s4", "e.s01, e.s45", "e.lo, e.hi"][len(size) - 1]
        expect(sampled(kind, image, sampler(cl.addressing_mode.CLAMP_TO_EDGE), points, gradients,
                       operands),
               [texel_at(kind, texels, level, point) for level, point in zip(levels, points)], name)


@test
def every_kind_is_written_at_a_level() -> None:
    for kind, (name, _, at) in SHAPES.items():
        image, texels = make_image(kind, CHANNEL.SIGNED_INT32)
        program = build(f"""{PRAGMAS} kernel void TEST(write_only {name} image, int level) {{
            int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
            write_imagei(image, at.{at}, level, (int4)(at.xyz, get_image_num_mip_levels(image)));
            }}""")
        for level in (1, 3):
            size = (*size_at(kind, level), 1, 1)[:3]
            launch(program, size, None, image, np.int32(level))
            texels[level] = np.reshape([(x, y, z, LEVELS) for z, y, x in np.ndindex(size[::-1])],
                                       texels[level].shape)
        for level, expected in enumerate(texels):
            found = np.zeros(expected.shape, np.int32)
            transfer("clEnqueueReadImage", image, kind, level, found)
            expect(found, expected, f"level {level} of {name}")


@test
def the_only_sample_is_read() -> None:
    """Only OpenGL makes images of several samples, but the driver binds a plain one instead."""
    require(has_extension("cl_khr_gl_msaa_sharing"))
    for kind, name in [(KIND.IMAGE2D, "image2d_msaa_t"),
                       (KIND.IMAGE2D_ARRAY, "image2d_array_msaa_t")]:
        image, (texels,) = make_image(kind, CHANNEL.SIGNED_INT32, 1)
        for width in sub_group_sizes():
            out = np.zeros_like(texels)
            launch(build(f"""{PRAGMAS} __attribute__((intel_reqd_sub_group_size({width})))
                kernel void TEST(global int4 *out, {name} image, int sample) {{
                    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
                    out[get_global_linear_id()] = read_imagei(image, at.{SHAPES[kind][2]}, sample)
                        + get_image_num_samples(image) + get_image_width(image); }}"""),
                   size_at(kind, 0), None, out, image, np.int32(0))
            expect(out, texels + size_at(kind, 0)[0], f"{name} at SIMD{width}")
