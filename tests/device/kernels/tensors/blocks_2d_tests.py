"""2D block loads, stores and prefetches, in each of their spellings, against a model of the
hardware's layout. Blocks hang over every edge of the matrix."""

import numpy as np
from support import USES_SPVGEN, build, build_error, expect, has_extension, launch, require, test

ROWS, ROW_BYTES, PITCH = 40, 96, 128
TYPES = {1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}
MATRIX = np.random.RandomState(2).randint(1, 256, (ROWS, PITCH)).astype(np.uint8)
PLACE = f"{ROW_BYTES}, {ROWS}, {PITCH}"
RAW_PLACE = f"{ROW_BYTES - 1}, {ROWS - 1}, {PITCH - 1}"
KERNEL = "__attribute__((intel_reqd_sub_group_size({}))) kernel void TEST"
SPIRV_FORMS = "".join(
    f"void __attribute__((overloadable)) __spirv_Subgroup2DBlock{name}INTEL(int, int, int, int, "
    f"{parameters});\n" for name, parameters in [
        *((name, "const global void *, int, int, int, int2, private void *")
          for name in ["Load", "LoadTransform", "LoadTranspose"]),
        ("Prefetch", "const global void *, int, int, int, int2"),
        ("Store", "const private void *, global void *, int, int, int, int2")])
PAYLOADS = """
int *__builtin_IB_subgroup_createBlock2DAddressPayload(long, int, int, int, int, int,
    int, int, int);
int *__builtin_IB_subgroup_copyBlock2DAddressPayload(int *);
void __builtin_IB_subgroup_addBlock2DAddressPayloadBlockX(int *, int);
void __builtin_IB_subgroup_addBlock2DAddressPayloadBlockY(int *, int);
void __builtin_IB_subgroup_setBlock2DAddressPayloadBlockX(int *, int);
void __builtin_IB_subgroup_setBlock2DAddressPayloadBlockY(int *, int);
void __builtin_IB_subgroup_setBlock2DAddressPayloadBase(int *, long);
void __builtin_IB_subgroup_setBlock2DAddressPayloadWidth(int *, int);
void __builtin_IB_subgroup_setBlock2DAddressPayloadHeight(int *, int);
void __builtin_IB_subgroup_setBlock2DAddressPayloadPitch(int *, int);
ushort8 __builtin_IB_subgroup_block_read_ap_u16_m8k16v1(int *, int, int, int);
void __builtin_IB_subgroup_block_read_ap_prefetch_u16_m8k16v1(int *, int, int, int);
void __builtin_IB_subgroup_block_write_ap_u16_m8k16v1(int *, int, int, ushort8, int);
"""


def require_blocks():
    require(has_extension("cl_intel_subgroup_2d_block_io"))


def block(size, x, y, width, height):
    padded = np.pad(MATRIX[:, :ROW_BYTES].copy().view(f"u{size}"), 700)
    return padded[700 + y:700 + y + height, 700 + x:700 + x + width]


def loaded(layout, size, width, height, count, item, x, y, lanes=16):
    """Each lane's items, as a row for each."""
    rows = []
    for index in range(count):
        data = block(size, x + index * width, y, width, height)
        if layout == "transpose":
            data = data.T
        elif layout == "transform":
            data = data.reshape(-1, 4 // size, width).transpose(0, 2, 1)
        items = data.copy().reshape(-1).view(f"u{item}")
        rows.append(np.pad(items, (0, -len(items) % lanes)).reshape(-1, lanes))
    return np.concatenate(rows)


def corners(size, width):
    return [(0, 3), (ROW_BYTES // size - max(width // 2, 4), ROWS - 3), (-4, -1)]


def check_loads(shapes, call, before="", lanes=16):
    """A shape is (layout, element bytes, width, height, count, item bytes). `call` gives the
    statement that fills `data` from the coordinates `at`."""
    require_blocks()
    body, expected, places = "", [], []
    for shape in shapes:
        results = [loaded(*shape, x, y, lanes) for x, y in corners(shape[1], shape[2])]
        count = len(results[0])
        body += f"""{{ {TYPES[shape[5]]} data[{count}] __attribute__((aligned(128)));
            int2 at = places[{len(places)} + get_group_id(0)]; {call(*shape, count)}
            for (int i = 0; i < {count}; i++) {{ *out = data[i]; out += {3 * lanes}; }} }}\n"""
        places += corners(shape[1], shape[2])
        expected.append(np.hstack(results).astype(np.uint64))
    wanted = np.concatenate(expected)
    out = np.full_like(wanted, 7)
    launch(build(f"""{before} {KERNEL.format(lanes)}(global ulong *out, global uchar *in,
                     global int2 *places) {{ out += get_global_id(0); {body} }}"""),
           3 * lanes, lanes, out, MATRIX.copy(), np.array(places, np.int32))
    for shape, part in zip(shapes, expected):
        expect(out[:len(part)], part, str(shape))
        out = out[len(part):]


@test
def blocks_2d_of_opencl():
    def call(layout, size, width, height, count, item, _):
        name = f"{8 * size}b_{height}r{width}x{count}c"
        return (f"intel_sub_group_2d_block_read_{layout}{'_' * bool(layout)}{name}"
                f"(in, {PLACE}, at, data);")

    check_loads([("", 1, 32, 8, 1, 2), ("", 1, 32, 1, 2, 2), ("", 1, 16, 8, 4, 1),
                 ("", 2, 16, 1, 1, 2), ("", 2, 16, 1, 2, 2), ("", 2, 16, 32, 2, 2),
                 ("", 4, 8, 1, 2, 4), ("", 4, 8, 8, 2, 4), ("", 4, 16, 32, 1, 4),
                 ("transform", 1, 16, 32, 2, 4), ("transform", 2, 16, 16, 1, 4),
                 ("transpose", 4, 8, 16, 1, 4)], call)


def call_spirv(layout, size, width, height, count, *_):
    return (f"__spirv_Subgroup2DBlockLoad{layout.title()}INTEL({size}, {width}, {height}, {count}, "
            f"in, {PLACE}, at, data);")


@test
def blocks_2d_of_spirv():
    check_loads([("", 1, 64, 2, 1, 4), ("", 2, 32, 4, 1, 4), ("", 2, 8, 4, 4, 2),
                 ("", 8, 8, 4, 1, 8), ("transform", 2, 8, 8, 2, 4), ("transpose", 4, 2, 32, 1, 4),
                 ("transpose", 8, 4, 8, 1, 8)], call_spirv, SPIRV_FORMS)


@test
def blocks_2d_with_32_lanes():
    check_loads([("", 1, 32, 4, 2, 1), ("", 2, 16, 8, 2, 2), ("", 4, 16, 8, 1, 4),
                 ("transform", 2, 16, 16, 1, 4), ("transpose", 4, 8, 16, 1, 4),
                 *[("", 4, 16, 7, 1, 4)] * USES_SPVGEN], call_spirv, SPIRV_FORMS, 32)


@test
def blocks_2d_of_igc():
    names = {("", 2, 32, 4, 1, 2): "flat_u16_m4k32v1", ("", 1, 32, 1, 2, 2): "flat_u8_m1k32v2",
             ("", 4, 8, 8, 1, 4): "cacheopts_u32_m8k8v1",
             ("transform", 1, 16, 32, 1, 4): "flat_transform_u8_k32",
             ("transform", 2, 16, 16, 2, 4): "flat_transform_u16_k16v2",
             ("transpose", 4, 4, 16, 1, 4): "flat_transpose_u32_k4",
             ("transpose", 8, 4, 16, 1, 8): "flat_transpose_u64_k4",
             ("transpose", 1, 8, 32, 1, 2): "cacheopts_transpose_u8_m32k8",
             ("transpose", 2, 4, 16, 1, 2): "cacheopts_transpose_u16_m16k4"}

    if USES_SPVGEN:  # the hardware has no message for these
        names |= {("transpose", 4, 16, 16, 1, 4): "flat_transpose_u32_k16",
                  ("transpose", 8, 8, 16, 1, 8): "flat_transpose_u64_k8"}

    def call(*shape):
        name, vector = names[shape[:-1]], f"{TYPES[shape[5]]}{shape[6]}"
        hint = "cacheopts" in name
        return f"""{vector} __builtin_IB_subgroup_block_read_{name}(long, int, int, int, int2
                       {', int' * hint});
                   *({vector} *)data = __builtin_IB_subgroup_block_read_{name}((long)in,
                       {RAW_PLACE}, at {', 4' * hint});"""

    check_loads(list(names), call)


@test
def blocks_2d_of_the_extended_block_read():
    names = {("", 2, 16, 4, 2, 2): "u16_m4k16v2",
             ("transform", 1, 16, 32, 1, 4): "transform_u8_k32"}
    check_loads(list(names), lambda *shape: f"""vstore8(intel_subgroup_block_read_{
        names[shape[:-1]]}(in, {PLACE}, at), 0, data);""")


def paste(matrix, values, x, y):
    """What a store leaves: nothing outside the matrix changes."""
    elements = matrix.view(values.dtype)
    for (row, column), value in np.ndenumerate(values):
        if 0 <= y + row < ROWS and 0 <= x + column < ROW_BYTES // values.itemsize:
            elements[y + row, x + column] = value


@test
def blocks_2d_stored():
    require_blocks()
    opencl = f"intel_sub_group_2d_block_write_{{}}(m, {PLACE}, at, data);"
    stores = [(1, 16, 8, 1, opencl.format("8b_8r16x1c")),
              (1, 32, 4, 2, opencl.format("8b_4r32x1c")),
              (2, 16, 1, 2, opencl.format("16b_1r16x1c")),
              (4, 16, 8, 4, opencl.format("32b_8r16x1c")),
              (8, 8, 4, 8, f"__spirv_Subgroup2DBlockStoreINTEL(8, 8, 4, 1, data, m, {PLACE}, at);"),
              (2, 32, 4, 2, f"""void __builtin_IB_subgroup_block_write_flat_u16_m4k32v1(long, int,
                   int, int, int2, ushort8); __builtin_IB_subgroup_block_write_flat_u16_m4k32v1(
                   (long)m, {RAW_PLACE}, at, vload8(0, data));""")]
    source = MATRIX.reshape(-1)
    body, places, expected = "", [], np.zeros((len(stores), 3, ROWS, PITCH), np.uint8)
    for index, (size, width, height, item, call) in enumerate(stores):
        count = size * width * height // item // 16
        body += f"""{{ {TYPES[item]} data[{count}] __attribute__((aligned(128)));
            for (int i = 0; i < {count}; i++)
                data[i] = ((global {TYPES[item]} *)in)[16 * i + get_local_id(0)];
            int n = {3 * index} + get_group_id(0); int2 at = places[n];
            global uchar *m = out + n * {ROWS * PITCH}; {call} }}\n"""
        places += corners(size, width)
        for matrix, (x, y) in zip(expected[index], corners(size, width)):
            paste(matrix, source.view(f"u{size}")[:width * height].reshape(height, width), x, y)
    out = np.zeros_like(expected)
    launch(build(f"""{SPIRV_FORMS} {KERNEL.format(16)}(global uchar *out, global uchar *in,
                     global int2 *places) {{ {body} }}"""),
           48, 16, out, source.copy(), np.array(places, np.int32))
    expect(out, expected)


def check_sums(source, visits, *arguments, options="", sub_group="get_local_id(0) / 16"):
    """The kernel adds up blocks of 8 by 16 words, each times its number. visits(s) gives their
    corners for sub-group s."""
    require_blocks()
    out = np.zeros((2, 8, 16), np.uint32)
    launch(build(f"""{PAYLOADS}
        #define ADD(block) sum += ++number * convert_uint8(block)
        #define READ(x, y) {{ ushort data[8]; intel_sub_group_2d_block_read_16b_8r16x1c( \\
            in, {PLACE}, (int2)(x, y), data); ADD(vload8(0, data)); }}
        {KERNEL.format(16)}(global uint *out, global uchar *in, int n) {{
            uint8 sum = 0; uint number = 0; int s = {sub_group};
            {source}
            intel_sub_group_block_write8(out + 128 * s, sum); }}""", options),
           32, 32, out, MATRIX.copy(), *map(np.int32, arguments))
    expect(out, [sum(number * block(2, x, y, 16, 8).astype(np.uint32)
                     for number, (x, y) in enumerate(visits(s), 1)) for s in range(2)])


@test
def blocks_2d_share_payloads_in_loops():
    """There are more than get a payload each, with offsets that no descriptor holds."""
    offsets = [(0, 0), (16, 0), (0, 8), (-2, -3), (600, 0), (0, -520), (10, 27)] + [
        (2 * i, i) for i in range(1, 18)]
    reads = "".join(f"READ(k + {x}, 5 * s + {y})" for x, y in offsets)
    check_sums(f"""for (int j = 0; j < n; j++) for (int k = 0; k < 8 * n; k += 8) {{
        intel_sub_group_2d_block_prefetch_16b_8r16x2c(in, {PLACE}, (int2)(k + 32, j));
        READ(4, j) READ(k, k) {reads} READ(2 * j, k + 1) }} READ(2 * n, 1) READ(2 * n + 16, 1)""",
               lambda s: [corner for j in range(2) for k in (0, 8) for corner in
                          [(4, j), (k, k), *((k + x, 5 * s + y) for x, y in offsets),
                           (2 * j, k + 1)]] + [(4, 1), (20, 1)], 2)


@test
def blocks_2d_in_loops_that_differ_by_sub_group():
    check_sums("""int k = 0; for (; k < n + s; k++) { if (k == 1) READ(2 * k, s) else READ(6, k) }
                  READ(2 * k, k)""",
               lambda s: [(2, s) if k == 1 else (6, k) for k in range(3 + s)] +
               [(6 + 2 * s, 3 + s)], 3)


@test
def blocks_2d_through_address_payloads():
    for options in ["", "-cl-opt-disable"] if USES_SPVGEN else [""]:
        check_sums(f"""
            #define IB(name) __builtin_IB_subgroup_##name
            int *a = IB(createBlock2DAddressPayload)((long)in, {RAW_PLACE}, 0, s, 16, 8, 1);
            int *b = IB(createBlock2DAddressPayload)(0, 63, 0, 63, 0, 0, 16, 8, 1);
            IB(setBlock2DAddressPayloadBase)(b, (long)in);
            IB(setBlock2DAddressPayloadWidth)(b, {ROW_BYTES - 1});
            IB(setBlock2DAddressPayloadHeight)(b, {ROWS - 1});
            IB(setBlock2DAddressPayloadPitch)(b, {PITCH - 1});
            IB(setBlock2DAddressPayloadBlockX)(b, 40);
            int *c = IB(copyBlock2DAddressPayload)(b);
            for (int k = 0; k < n; k++) {{
                IB(block_read_ap_prefetch_u16_m8k16v1)(a, 16, 0, 4);
                ADD(IB(block_read_ap_u16_m8k16v1)(a, 0, 0, 0));
                ADD(IB(block_read_ap_u16_m8k16v1)(a, 4, 30, 2));
                IB(addBlock2DAddressPayloadBlockX)(a, 18);
                IB(addBlock2DAddressPayloadBlockY)(a, 2);
                IB(setBlock2DAddressPayloadBlockY)(b, 3 * k);
                ADD(IB(block_read_ap_u16_m8k16v1)(b, 0, n, 0));
            }}
            ADD(IB(block_read_ap_u16_m8k16v1)(c, 0, 0, 0));""",
                   lambda s: [corner for k in range(3) for corner in
                              [(18 * k, s + 2 * k), (18 * k + 4, s + 2 * k + 30), (40, 3 * k + 3)]]
                   + [(40, 0)], 3, options=options, sub_group="get_sub_group_id()")


@test
def blocks_2d_keep_their_order_with_other_accesses():
    require_blocks()
    matrix = np.arange(8 * 32, dtype=np.uint32).reshape(8, 32)
    expected = matrix.copy()
    expected[1:3, :16] = matrix[1, :16] + 100
    expected[3, :16] = matrix[2, :16] + expected[2, :16]
    launch(build(f"""{KERNEL.format(16)}(global uint *m) {{
        uint l = get_local_id(0), data[1], before = m[64 + l];
        m[32 + l] += 100;
        intel_sub_group_2d_block_read_32b_1r16x1c(m, 128, 8, 128, (int2)(0, 1), data);
        intel_sub_group_2d_block_write_32b_1r16x1c(m, 128, 8, 128, (int2)(0, 2), data);
        m[96 + l] = before + m[64 + l]; }}"""), 16, 16, matrix)
    expect(matrix, expected)


@test
def blocks_2d_of_bad_shapes_are_refused():
    require(USES_SPVGEN)
    cases = [("Load", "2, 16, 8, 1", "has no 2D block")]
    if has_extension("cl_intel_subgroup_2d_block_io"):
        cases = [("Load", "3, 16, 8, 1", "Element Size must"),
                 ("Load", "2, 32, 8, 2", "Block Width times Block Count"),
                 ("Load", "2, 16, 64, 1", "Block Height must"),
                 ("Load", "2, 16, n, 1", "Block Height, %"),
                 ("LoadTranspose", "2, 16, 16, 1", "Element Size must be 4 or 8"),
                 ("LoadTransform", "4, 16, 16, 1", "Element Size must be 1 or 2")]
    for name, shape, words in cases:
        error = build_error(lambda name=name, shape=shape: build(f"""{SPIRV_FORMS}
            kernel void TEST(global uint *m, int n) {{ uint data[64];
                __spirv_Subgroup2DBlock{name}INTEL({shape}, m, {PLACE}, (int2)0, data);
                *m = *data; }}"""))
        assert words in error, error


@test
def blocks_2d_in_a_function_that_two_sub_group_sizes_share():
    require_blocks()
    require(USES_SPVGEN)  # IGC shapes the function for one of them
    kernels = "".join(f"{KERNEL.format(lanes)}_{lanes}(global uint *out, global uchar *in) "
                      "{ copy(out, in); }" for lanes in (16, 32))
    program = build(f"""{SPIRV_FORMS}
        __attribute__((noinline)) void copy(global uint *out, global uchar *in) {{
            uint data[4], lanes = get_max_sub_group_size();
            __spirv_Subgroup2DBlockLoadINTEL(4, 16, 4, 1, in, {PLACE}, (int2)(2, 3), data);
            for (uint i = 0; i < 64 / lanes; i++) out[i * lanes + get_local_id(0)] = data[i]; }}
        {kernels}""")
    for lanes in 16, 32:
        out = np.zeros((4, 16), np.uint32)
        launch(program, lanes, lanes, out, MATRIX.copy(), name=f"TEST_{lanes}")
        expect(out, block(4, 2, 3, 16, 4), f"{lanes} lanes")
