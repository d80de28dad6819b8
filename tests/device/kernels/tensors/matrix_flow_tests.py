"""Matrices on their way through loops, branches and element-wise work, which keep them in runs."""

import os
import random

import numpy as np
from tensors.matrix_tests import HALF, encode, encode_b, native_width
from support import USES_SPVGEN, build, expect, launch, require, test

SUMS, FACTORS, TILES = 4, 2, 4


def prelude(width):
    a8, read = ("int8", "read8") if width == 8 else ("short8", "read_us8")
    return f"""{HALF}
        #define A8 {a8}
        #define TO_A convert_{a8}
        #define READ_A(tile) as_{a8}(intel_sub_group_block_{read}( \\
            (const global u{a8[:-1]} *)(in + (tile) * 8 * {width})))
        #define READ_B(tile) as_int8(intel_sub_group_block_read8(in + (tile) * 8 * {width}))
        #define WRITE(tile, sums) \\
            intel_sub_group_block_write8(out + (tile) * 8 * {width}, as_uint8(sums))
        __attribute__((intel_reqd_sub_group_size({width})))
        kernel void TEST(const global uint *in, global uint *out, int two)"""


class Program:
    """Makes random statements, each as OpenCL C and as Python on arrays of rows by lanes."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def name(self, kinds):
        kind = self.random.choice(kinds)
        return f"{kind}{self.random.randrange(SUMS if kind == 'c' else FACTORS)}"

    def product(self):
        c, a, b = self.name("c"), self.name("a"), self.name("bbbc")
        addend = self.random.choice([c, c, c, self.name("c"), "zero"])
        return (f"{c} = intel_sub_group_i8_i8_matrix_mad_k32({a}, {b}, {addend});",
                f"{c} = product({a}, {b}) + {addend}")

    def load(self):
        target, tile = self.name("aabbc"), f"({self.random.randrange(TILES)} + step++) % {TILES}"
        read = "A" if target[0] == "a" else "B"
        return (f"{target} = READ_{read}({tile});",
                f"{target} = READ_{read}({tile.replace('++', '')}); step += 1")

    def element_wise(self):
        c, other, a = self.name("cccb"), self.name("cb"), self.name("a")
        i, j = self.random.randrange(8), self.random.randrange(8)
        return self.random.choice([
            (f"{c} = {c} * 3 + lane;", f"{c} = {c} * 3 + lane"),
            (f"{c} *= {other}.s{i} | 1;", f"{c} = {c} * ({other}[{i}] | 1)"),
            (f"{c}.s{i} ^= {other}.s{j};", f"{c} = put({c}, {i}, {c}[{i}] ^ {other}[{j}])"),
            (f"{c} = {other};", f"{c} = {other}"),
            (f"{c} = {other}.s45670123;", f"{c} = np.roll({other}, 4, 0)"),
            (f"{a} = TO_A({c});", f"{a} = TO_A({c})"),
            (f"{c} += convert_int8({a});", f"{c} = {c} + {a}"),
        ])

    def divergent(self):
        c, other = self.name("c"), self.name("cb")
        return (f"for (int i = 0; i < lane % 3; i++) {c} += {other} & 255;",
                f"for i in range(2): {c} = {c} + ({other} & 255) * (i < lane % 3)")

    def nested(self, depth):
        (code, script), bit = self.block(depth - 1), self.random.randrange(2)
        if self.random.random() < 0.6:
            return (f"for (int i = 0; i < two - ((step & 3) == 3 && i == 0) * 2; i++) {code}",
                    f"for _ in range(0 if step & 3 == 3 else 2):\n{script}")
        other = self.block(depth - 1) if self.random.random() < 0.4 else ("{}", " pass")
        return (f"if ((step + two) >> {bit} & 1) {code} else {other[0]}",
                f"if step + 2 >> {bit} & 1:\n{script}\nelse:\n{other[1]}")

    def block(self, depth):
        makers = [self.product] * 4 + [self.load, self.element_wise] * 2 + [self.divergent]
        makers += [lambda: self.nested(depth)] * 4 * (depth > 0)
        made = [self.random.choice(makers)() for _ in range(self.random.randint(2, 3 + 2 * depth))]
        return ("{\n" + "\n".join(code for code, _ in made) + "\n}",
                "\n".join(" " + line for _, script in made for line in script.split("\n")))


def run_on_host(script, tiles, width):
    a_type = np.int32 if width == 8 else np.int16

    def product(a, b):
        columns = np.ascontiguousarray(b.T).view(np.int8).astype(np.int32)
        return np.ascontiguousarray(a).view(np.int8).astype(np.int32) @ columns.T

    def put(rows, index, row):
        return np.where(np.arange(8)[:, None] == index, row, rows)

    zero = np.zeros((8, width), np.int32)
    state = {"np": np, "product": product, "put": put, "zero": zero, "step": 0,
             "lane": np.arange(width, dtype=np.int32), "TO_A": lambda rows: rows.astype(a_type),
             "READ_B": lambda tile: tiles[tile],
             "READ_A": lambda tile: tiles[tile].ravel().view(a_type)[:8 * width].reshape(8, -1)}
    state |= {f"c{i}": zero for i in range(SUMS)}
    state |= {f"{kind}{i}": state[f"READ_{kind.upper()}"](i)
              for kind in "ab" for i in range(FACTORS)}
    exec(f"if True:\n{script}", state)
    return np.array([state[f"c{i}"] for i in range(SUMS)])


def check_random_program(seed, options=""):
    width = native_width()
    code, script = Program(seed).block(2)
    tiles = np.random.RandomState(seed).randint(-2**31, 2**31, (TILES, 8, width)).astype(np.int32)
    out = np.zeros((SUMS, 8, width), np.int32)
    starts = [f"A8 a{i} = READ_A({i}); int8 b{i} = READ_B({i});" for i in range(FACTORS)]
    starts += [f"int8 c{i} = 0;" for i in range(SUMS)]
    launch(build(f"""{prelude(width)} {{
            const int8 zero = 0;
            int lane = get_sub_group_local_id(), step = 0;
            {"".join(starts)} {code}
            {"".join(f"WRITE({i}, c{i});" for i in range(SUMS))}
        }}""", options), width, width, tiles, out, np.int32(2))
    expect(out, run_on_host(script, tiles, width), f"the sums of program {seed}")


@test
def random_matrix_programs():
    for seed in range(int(os.environ.get("MATRIX_PROGRAMS", 4))):
        check_random_program(seed, "-spvgen-registers=64" * (USES_SPVGEN and seed % 4 == 3))


@test
def half_sums_in_nested_loops():
    width = native_width()
    require(width == 16)
    numbers = np.random.RandomState(1)
    a, b = numbers.randint(-2, 3, (8, 16)), numbers.randint(-2, 3, (16, width))
    tiles = np.zeros((2, 32 * width), np.uint8)
    tiles[0, :256], tiles[1] = encode(a, "f16").ravel(), encode_b(b, "f16").ravel()
    out = np.zeros((8, width), np.float32)
    launch(build(f"""{prelude(width)} {{
            half8 sums = 1;
            for (int i = 0; i < two; i++) {{
                sums.s3 *= 2;
                for (int j = 0; j < two + i; j++)
                    sums = intel_sub_group_f16_f16_matrix_mad_k16(READ_A(0), READ_B(1), sums);
            }}
            WRITE(0, convert_float8(sums));
        }}"""), width, width, tiles, out, np.int32(2))
    doubled = 1 + (np.arange(8)[:, None] == 3)
    expect(out, (doubled + 2 * (a @ b)) * doubled + 3 * (a @ b))


@test
def rows_are_reduced_together():
    """After a product with every lane, then with some lanes off, and read past a ragged loop."""
    width = native_width()
    tiles = np.random.RandomState(1).randint(-99, 99, (2, 8, width)).astype(np.int32)
    out = np.zeros((3, 8, width), np.int32)
    launch(build(f"""{prelude(width)} {{
            int8 c = intel_sub_group_i8_i8_matrix_mad_k32((A8)0, READ_B(0), READ_B(1));
            int8 all, some = 0, last = 0;
            int lane = get_sub_group_local_id();
            {"".join(f"all.s{i} = sub_group_reduce_max((float)c.s{i});" for i in range(8))}
            if (lane % 3) {{
                {"".join(f"some.s{i} = sub_group_non_uniform_reduce_add(c.s{i});"
                         for i in range(5))}
            }}
            for (int i = 0; i <= lane / 4; i++) {{
                last.s0 = sub_group_non_uniform_reduce_min(c.s0);
                last.s1 = sub_group_non_uniform_reduce_min(c.s1);
            }}
            WRITE(0, all); WRITE(1, some); WRITE(2, last);
        }}"""), width, width, tiles, out, np.int32(2))
    c, lanes, wanted = tiles[1], np.arange(width), np.zeros_like(out)
    wanted[0] = c.max(1, keepdims=True)
    wanted[1, :5] = c[:5, lanes % 3 > 0].sum(1, keepdims=True) * (lanes % 3 > 0)
    wanted[2, :2] = np.array([c[:2, lane // 4 * 4:].min(1) for lane in lanes]).T
    expect(out, wanted)


@test
def products_in_a_subroutine_and_on_the_stack():
    require(USES_SPVGEN)
    width = native_width()
    tiles = np.random.RandomState(1).randint(-2**31, 2**31, (TILES, 8, width)).astype(np.int32)
    definitions, head = prelude(width).split("__attribute__")
    script = " c0 = product(a0, b0) + b1\n c0 = product(a1, c0) + c0"
    for control in ("subroutine", "stack-call"):
        out = np.zeros((8, width), np.int32)
        launch(build(f"""{definitions}
            __attribute__((noinline)) int8 mad8(A8 a, int8 b, int8 c) {{
                return intel_sub_group_i8_i8_matrix_mad_k32(a, b, c);
            }}
            __attribute__{head} {{
                const int8 c = mad8(READ_A(0), READ_B(0), READ_B(1));
                WRITE(0, mad8(READ_A(1), c, c));
            }}""", f"-spvgen-function-control={control}"), width, width, tiles, out, np.int32(2))
        expect(out, run_on_host(script, tiles, width)[0], control)
