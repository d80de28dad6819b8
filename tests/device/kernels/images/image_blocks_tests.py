"""Rectangles that a sub-group moves to and from images, and blocks that it prefetches."""

import itertools
from typing import Any

import numpy as np
import pyopencl as cl
from support import (USES_SPVGEN, Array, build, expect, has_extension, launch, queue, require,
                     sub_group_sizes, test)

ROWS, ROW_BYTES = 20, 320
TYPES = {"uc": ("uchar", np.uint8), "us": ("ushort", np.uint16), "ui": ("uint", np.uint32)}
BYTES = np.random.RandomState(6).randint(0, 256, (ROWS, ROW_BYTES)).astype(np.uint8)


def image_of(pixel_bytes: int = 4) -> Any:
    order = cl.channel_order.RGBA if pixel_bytes == 4 else cl.channel_order.R
    return cl.Image(queue().context, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR,
                    cl.ImageFormat(order, cl.channel_type.UNSIGNED_INT8),
                    (ROW_BYTES // pixel_bytes, ROWS), hostbuf=BYTES)


def contents(image: Any) -> Array:
    out = np.zeros_like(BYTES)
    cl.enqueue_copy(queue(), out, image, origin=(0, 0), region=(image.width, ROWS))
    return out


@test
def longs_move_in_rows() -> None:
    require(queue().device.image_support)
    for width in sub_group_sizes():
        if width == 32 and not USES_SPVGEN:
            continue  # IGC mixes up the halves of the sub-group
        target, out = image_of(), np.zeros((width, 4), np.uint64)
        launch(build(f"""__attribute__((intel_reqd_sub_group_size({width})))
            kernel void TEST(global ulong4 *out, image2d_t from, write_only image2d_t to, int x) {{
                ulong4 rows = intel_sub_group_block_read_ul4(from, (int2)(x, 1));
                out[get_global_id(0)] = rows;
                intel_sub_group_block_write_ul2(to, (int2)(2 * x, 3), rows.wy); }}"""),
               width, width, out, image_of(), target, np.int32(12))
        rows, expected = BYTES[1:5, 12:12 + 8 * width].copy(), BYTES.copy()
        expected[3:5, 24:24 + 8 * width] = rows[[3, 1]]
        expect(out, rows.view(np.uint64).T, f"SIMD{width}: read")
        expect(contents(target), expected, f"SIMD{width}: written")


@test
def media_blocks_move() -> None:
    """Rows are padded to a power of two of bytes, and dealt out to the lanes one after another."""
    require(has_extension("cl_intel_media_block_io"))
    shapes = [("uc", 16, 16), ("uc", 4, 8), ("uc", 12, 8), ("us", 6, 4), ("us", 16, 8),
              ("ui", 1, 16), ("ui", 8, 8), ("ui", 3, 3)]
    for (suffix, columns, rows), width in itertools.product(shapes, sub_group_sizes()):
        name, dtype = TYPES[suffix]
        size, pitch = np.dtype(dtype).itemsize, 1 << (columns - 1).bit_length()
        count = 1 << ((pitch * rows - 1) // width).bit_length()
        if count > 16:
            continue
        n, target = str(count) * (count > 1), image_of(size if size == 1 else 4)
        out = np.zeros((width, count), dtype)
        launch(build(f"""__attribute__((intel_reqd_sub_group_size({width})))
            kernel void TEST(global {name} *out, image2d_t from, write_only image2d_t to, int x) {{
                int lane = get_sub_group_local_id();
                {name}{n} block = intel_sub_group_media_block_read_{suffix}{n}(
                    (int2)(x, 1), {columns}, {rows}, from);
                for (int i = 0; i < {count}; i++) {{
                    int at = i * {width} + lane;
                    if (at % {pitch} < {columns} && at / {pitch} < {rows})
                        out[lane * {count} + i] = (({name} *)&block)[i];
                }}
                intel_sub_group_media_block_write_{suffix}{n}(
                    (int2)(x + 8, 3), {columns}, {rows}, ~block, to); }}"""),
               width, width, out, image_of(size if size == 1 else 4), target, np.int32(200))
        block, expected = BYTES[1:1 + rows, 200:200 + columns * size].copy(), BYTES.copy()
        expected[3:3 + rows, 208:208 + columns * size] = ~block
        what = f"{columns} by {rows} of {name} at SIMD{width}"
        expect(out.T.reshape(-1, pitch)[:rows, :columns], block.view(dtype), f"{what}: read")
        expect(contents(target), expected, f"{what}: written")


@test
def prefetches_change_nothing() -> None:
    require(has_extension("cl_intel_subgroup_buffer_prefetch"))
    for width in sub_group_sizes():
        values = np.arange(2 * width, dtype=np.uint32)
        launch(build(f"""__attribute__((intel_reqd_sub_group_size({width})))
            kernel void TEST(global uint *p) {{
                intel_sub_group_block_prefetch_ui2(p);
                intel_sub_group_block_prefetch_uc((global uchar *)p + 4 * get_sub_group_id());
                if (p[get_sub_group_id()] == 0)
                    intel_sub_group_block_prefetch_ul8((global ulong *)p);
                barrier(CLK_GLOBAL_MEM_FENCE);
                p[get_global_id(0)] += 5; }}"""), 2 * width, 2 * width, values)
        expect(values, np.arange(2 * width) + 5)
