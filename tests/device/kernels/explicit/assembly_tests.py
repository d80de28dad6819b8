"""Inline vISA. Each kernel has one sub-group, and its inputs and outputs are vISA's own arrays."""

import numpy as np
import pyopencl as cl
from support import (USES_SPVGEN, build, expect, has_extension, launch, require, sub_group_sizes,
                     test)

LANES = 16
TYPES = {"ub": np.uint8, "b": np.int8, "uw": np.uint16, "w": np.int16, "ud": np.uint32,
         "d": np.int32, "uq": np.uint64, "q": np.int64, "hf": np.float16, "f": np.float32}
C_NAMES = dict(zip(TYPES.values(),
                   "uchar char ushort short uint int ulong long half float".split()))
ROW = "(0,0)<1;1,0>"
random = np.random.RandomState(2)


def grf_bytes():
    return 4 * min(sub_group_sizes())


def has_lsc():
    return has_extension("cl_intel_bfloat16_conversions")


def at(index, kind):
    """The row and column of an element."""
    return "({},{})".format(*divmod(index, grf_bytes() // np.dtype(TYPES[kind]).itemsize))


def numbers(kind, count=LANES):
    if "f" in kind:
        return (random.randint(-999, 999, count) / 16).astype(TYPES[kind])
    return np.frombuffer(random.bytes(count * np.dtype(TYPES[kind]).itemsize), TYPES[kind]).copy()


def quoted(text):
    return "\n".join(f'"{line.strip()}\\n"' for line in ["{", *text.strip().splitlines(), "}"])


def kernel_for(name, text, result, inputs, lanes=LANES, tied=False):
    """%0 is the result, and %1 on the inputs. Component n of lane i is element n * lanes + i."""
    arrays, lines, parameters = [result, *inputs], [], []
    for index, array in enumerate(arrays):
        scalar, count = C_NAMES[array.dtype.type], array.size // lanes
        parts = ", ".join(f"p{index}[{n * lanes} + i]" for n in range(count))
        kind = scalar + (str(count) if count > 1 else "")
        parameters.append(f"global {scalar} *p{index}")
        lines.append(f"{kind} v{index} = ({kind})({parts});")
    operands = ", ".join(f'"rw"(v{index})' for index in range(1, len(arrays)))
    count = result.size // lanes
    stores = "".join(f"p0[{n * lanes} + i] = v0{f'.s{n:x}' * (count > 1)};" for n in range(count))
    return f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        __attribute__((intel_reqd_sub_group_size({lanes})))
        kernel void {name}({", ".join(parameters)}) {{
            int i = get_local_id(0); {" ".join(lines)}
            __asm__({quoted(text)} : "{"=+"[tied]}rw"(v0) : {operands});
            {stores} }}\n"""


class Cases:
    """Many small kernels in one program."""

    def __init__(self):
        self.cases = []

    def add(self, text, expected, *inputs, old=None, lanes=LANES, tolerance=0):
        result = np.zeros_like(expected) if old is None else old.copy()
        source = kernel_for(f"TEST{len(self.cases)}", text, result, inputs, lanes, old is not None)
        self.cases.append((source, text, expected, result, inputs, lanes, tolerance))

    def simple(self, operation, expected, *inputs, tolerance=0, mask="M1"):
        """One instruction. Its sources have their arrays' types, which for C's are all signed."""
        kinds = [next(kind for kind in TYPES if TYPES[kind] == array.dtype)
                 for array in (expected, *inputs)]
        text = "".join(f".decl A{index} v_type=G type={kind} num_elts=16 alias=<%{index},0>\n"
                       for index, kind in enumerate(kinds))
        name, _, sources = operation.partition(" ")
        sources = sources or " ".join("{}" for _ in inputs)
        sources = sources.format(*(f"A{index + 1}{ROW}" for index in range(len(inputs))))
        self.add(f"{text}{name} ({mask}, 16) A0(0,0)<1> {sources}", expected, *inputs,
                 tolerance=tolerance)

    def run(self):
        program = build("".join(case[0] for case in self.cases))
        for index, (_, text, expected, result, inputs, lanes, tolerance) in enumerate(self.cases):
            launch(program, lanes, lanes, result, *inputs, name=f"TEST{index}")
            expect(result, expected, text.strip().splitlines()[-1].strip() + " ", tolerance)


def wide(array):
    return array.astype(np.int64)


def clamped(values, kind):
    limits = np.iinfo(TYPES[kind])
    return np.clip(values, limits.min, limits.max).astype(TYPES[kind])


@test
def assembly_computes_with_integers():
    cases, a, b, u, v = Cases(), numbers("d"), numbers("d"), numbers("ud"), numbers("ud")
    word, byte, count = numbers("w"), numbers("ub"), numbers("ud") % 32
    cases.simple("add (-){} (abs){}", abs(b) - a, a, b)
    cases.simple("add.sat", clamped(wide(a) + b, "d"), a, b)
    cases.simple("add.sat {} -100:w", clamped(wide(byte) - 100, "uw"), byte)
    cases.simple("mul", a * word, a, word)
    cases.simple("mad", a * word + b, a, word, b)
    cases.simple("mulh", (u.astype(np.uint64) * v >> np.uint64(32)).astype(np.uint32), u, v)
    cases.simple("avg", ((wide(a) + b + 1) >> 1).astype(np.int32), a, b)
    cases.simple("min", np.minimum(u, v), u, v)
    cases.simple("max", np.maximum(word, byte), word, byte)
    cases.simple("shl", u << count, u, count)
    cases.simple("shr", u >> count, u, count)
    cases.simple("shr {} (abs){}", u >> (abs(wide(word)) % 32).astype(np.uint32), u, word)
    cases.simple("shl.sat", clamped(wide(byte) << wide(word) % 32, "uw"), byte, word)
    cases.simple("asr {} 3:uw", word >> 3, word)
    cases.simple("and {} (~){}", u & ~v, u, v)
    cases.simple("or {} 0x6400:uw", byte.astype(np.uint16) | 0x6400, byte)
    cases.simple("xor", u ^ v, u, v)
    cases.simple("not", ~u, u)
    cases.simple("cbit", np.array([bin(x).count("1") for x in u], np.uint32), u)
    cases.simple("lzd", np.array([32 - int(x).bit_length() for x in count], np.uint32), count)
    cases.simple("bfrev", np.array([int(f"{x:032b}"[::-1], 2) for x in u], np.uint32), u)
    cases.simple("cmp.lt", -(a < b).astype(np.int32), a, b)
    cases.simple("cmp.ge", -(u >= v).astype(np.int32), u, v)
    cases.simple("mov.sat", clamped(word, "ub"), word)
    cases.simple("mov", wide(word), word)
    if has_lsc():
        cases.simple("add3", a + b + word, a, b, word)
        cases.simple("bfn.xCA {} {} 0xF0F:uw", u & ~np.uint32(0xf0f) | v & 0xf0f, u, v)
        cases.simple("rol {} 8:ud", u << 8 | u >> 24, u)
    cases.run()


@test
def assembly_computes_with_floats():
    cases, x, y, h, g = Cases(), numbers("f"), numbers("f"), numbers("hf"), numbers("hf")
    whole, positive = numbers("d"), abs(x) + 1
    cases.simple("add {} (-abs){}", x - abs(y), x, y)
    cases.simple("mul.sat {} 0.125:f", np.clip(x / 8, 0, 1), x)
    cases.simple("mad", x * y + x, x, y, x)
    cases.simple("add {} 0xE400:hf", h - np.float16(1024), h)
    cases.simple("max", np.maximum(h, g), h, g)
    cases.simple("cmp.le", -(x <= y).astype(np.int32), x, y)
    cases.simple("mov", (x / 3).astype(np.float16), x / 3)
    cases.simple("mov", whole.astype(np.float32), whole)
    cases.simple("mov", clamped(np.trunc(x * 5), "ub"), x * 5)
    for name, model in ("rndd", np.floor), ("rndu", np.ceil), ("rndz", np.trunc), ("rnde", np.rint):
        cases.simple(name, model(x), x)
    cases.simple("frc", x - np.floor(x), x)
    for name, model in (("inv", np.reciprocal), ("sqrt", np.sqrt), ("log", np.log2),
                        ("rsqrt", lambda z: z ** -0.5)):
        cases.simple(name, model(positive), positive, tolerance=1e-5)
    cases.simple("exp", np.exp2(x / 64), x / 64, tolerance=1e-5)
    cases.run()


@test
def assembly_computes_with_bfloat16():
    require(has_extension("cl_intel_subgroup_matrix_multiply_accumulate"))
    cases, x = Cases(), numbers("f") / 3
    bits = x.view(np.uint32)
    rounded = ((bits + 0x7fff + (bits >> 16 & 1)) >> 16).astype(np.uint16)
    cases.add(f""".decl B v_type=G type=bf num_elts=16 alias=<%0,0>
              mov (M1, 16) B(0,0)<1> %1{ROW}""", rounded, x)
    cases.add(f""".decl B v_type=G type=bf num_elts=16 alias=<%0,0>
              mul (M1, 16) B(0,0)<1> B{ROW} 0x40800000:f""", rounded + 0x100, old=rounded)
    cases.run()


@test
def assembly_converts_small_floats():
    require(has_extension("cl_intel_subgroup_2d_block_io"))
    cases, halves = Cases(), numbers("hf")
    bits = halves.view(np.uint16)
    rounded = ((bits + 0x7f + (bits >> 8 & 1)) >> 8).astype(np.uint8)
    cases.simple("fcvt", rounded, halves, mask="M1_NM")
    cases.simple("fcvt", (rounded.astype(np.uint16) << 8).view(np.float16), rounded, mask="M1_NM")
    if USES_SPVGEN:  # IGC has E4M3 only on later devices
        # E4M3: 1.5, -0.4375, the least denormal and the largest number.
        small = np.tile(np.array([0x3c, 0xae, 0x01, 0x7e], np.uint8).view(np.int8), 4)
        exact = np.tile(np.array([1.5, -0.4375, 2 ** -9, 448], np.float16), 4)
        cases.simple("fcvt", exact, small, mask="M1_NM")
        cases.simple("fcvt", small, exact * np.float16(1.02), mask="M1_NM")
    cases.run()


@test
def assembly_reads_and_writes_regions():
    cases, lane = Cases(), np.arange(LANES)
    for kind in "ub", "uw", "ud":
        data = numbers(kind, 4 * LANES)
        for first, rows, width, stride in ((0, 2, 1, 0), (5, 0, 1, 0), (1, 2, 2, 0), (2, 0, 2, 1),
                                           (14, 1, 1, 0), (0, 8, 4, 1), (16, 1, 2, 0)):
            cases.add(f"mov (M1_NM, 16) %0(0,0)<1> %1{at(first, kind)}<{rows};{width},{stride}>",
                      data[first + lane // width * rows + lane % width * stride], data)
        old = numbers(kind, 2 * LANES)
        expected = old.copy()
        expected[1:17:2] = data[3:11]
        cases.add("mov (M1_NM, 8) %0(0,1)<2> %1(0,3)<1;1,0>", expected, data, old=old)
    cases.run()


@test
def assembly_views_bytes_through_aliases():
    cases, words, dwords, longs = Cases(), numbers("uw", 32), numbers("ud"), numbers("uq")
    view = ".decl V v_type=G type={} num_elts={} alias=<%1,{}>\nmov (M1_NM, {}) %0(0,0)<1> V" + ROW
    cases.add(view.format("ud", 16, 0, 16), words.view(np.uint32), words)
    cases.add(view.format("uw", 32, 0, 32), dwords.view(np.uint16), dwords)
    cases.add(view.format("ub", 16, 32, 16), dwords.view(np.uint8)[32:48], dwords)
    cases.add(view.format("ud", 16, 64, 16), longs.view(np.uint32)[16:], longs)
    # Nibbles to halves, as SYCL-TLA does it.
    packed = numbers("ub")
    nibbles = np.stack([packed & 15, packed >> 4], 1).ravel()
    cases.add(f"""
        .decl IN v_type=G type=UB num_elts=16 alias=<%1,0>
        .decl OUT v_type=G type=UW num_elts=32 alias=<%0,0>
        .decl SHIFTS v_type=G type=UD num_elts=1
        .decl PAIR v_type=G type=UW num_elts=2 alias=<SHIFTS,0>
        mov (M1_NM, 1) SHIFTS(0,0)<1> 0x40000:ud
        shr (M1_NM, 32) OUT(0,0)<1> IN(0,0)<1;2,0> PAIR(0,0)<0;2,1>
        and (M1_NM, 32) OUT(0,0)<1> OUT{ROW} 0xF:uw
        or (M1_NM, 32) OUT(0,0)<1> OUT{ROW} 0x6400:uw  // 1024 + n
        add (M1_NM, 32) %0(0,0)<1> %0{ROW} 0xE400:hf""", nibbles.astype(np.float16), packed)
    cases.run()


@test
def assembly_follows_masks_and_predicates():
    cases, a, b, old, lane = Cases(), numbers("d"), numbers("d"), numbers("d"), np.arange(LANES)
    flags = ".decl P v_type=P num_elts=16\n.decl Q v_type=P num_elts=16\n"
    cases.add(f"add (M3, 8) %0{at(8, 'd')}<1> %1{ROW} 1:w",
              np.r_[old[:8], a[:8] + 1].astype(np.int32), a, old=old)
    cases.add("add (M1_NM, 1) %0(0,5)<1> %1(0,2)<0;1,0> %1(0,7)<0;1,0>",
              np.where(lane == 5, a[2:3] + a[7:8], old), a, old=old)
    cases.add("mov (M1_NM, 8) %0(0,0)<1> 0xFEDC3210:v",
              np.r_[0, 1, 2, 3, -4, -3, -2, -1, old[8:]].astype(np.int32), old=old)
    cases.add(f"""{flags}cmp.gt (M1, 16) P %1{ROW} %2{ROW}
              (!P) mov (M1, 16) %0(0,0)<1> 7:d""", np.where(a > b, old, 7), a, b, old=old)
    cases.add(f"""{flags}cmp.gt (M1, 16) P %1{ROW} 0:d
              setp (M1_NM, 16) Q 0x0FF1:uw
              and (M1_NM, 16) P P Q
              (P) sel (M1, 16) %0(0,0)<1> %1{ROW} %2{ROW}""",
              np.where((a > 0) & (0xff1 >> lane & 1 == 1), a, b), a, b)
    # One round of SYCL-TLA's reduction across lanes.
    cases.add(f"""{flags}.decl T v_type=G type=d num_elts=32 align=GRF
              setp (M1_NM, 16) P 0x5555:uw
              (!P) sel (M1_NM, 16) T(0,0)<1> %2(0,0)<2;2,0> %1{ROW}
              (P) sel (M1_NM, 16) T{at(16, 'd')}<1> %1(0,1)<2;2,0> %2{ROW}
              add (M1_NM, 16) %0(0,0)<1> T{ROW} T{at(16, 'd')}<1;1,0>""",
              np.stack([a[::2] + a[1::2], b[::2] + b[1::2]], 1).ravel(), a, b)
    # With 32-byte registers IGC keeps SIMD32 as two halves, and gives assembly only the first.
    for lanes in {min(sub_group_sizes()), 32 if USES_SPVGEN or grf_bytes() == 64 else LANES}:
        data = numbers("w", 2 * lanes)
        cases.add(f"add (M1, {lanes}) %0(0,0)<1> %1(0,0)<2;1,0> %1(0,1)<2;1,0>",
                  data[::2] + data[1::2], data, lanes=lanes)
    cases.run()


@test
def assembly_takes_each_constraint():
    out, data = np.zeros((3, LANES), np.int32), numbers("d")
    launch(build(f"""
        __attribute__((noinline)) int twice(int x) {{
            __asm__("shl (M1, 16) %0(0,0)<1> %0{ROW} %1" : "+rw"(x) : "i"(1));
            return x; }}
        __attribute__((intel_reqd_sub_group_size(16)))
        kernel void TEST(global int *out, global const int *in, int n) {{
            int i = get_local_id(0), x = in[i], sum, difference, y = x;
            __asm__ volatile("" :: "rw.u"(in));
            __asm__("add (M1, 16) %0(0,0)<1> %2{ROW} %3(0,0)<0;1,0>\\n"
                    "add (M1, 16) %1(0,0)<1> %1{ROW} (-)%2(0,%4)<0;1,0>"
                    : "=rw"(sum), "=rw"(difference) : "rw"(x), "rw.u"(n), "P"(3), "1"(i));
            if (i % 3) y = twice(x);
            out[i] = sum, out[16 + i] = difference, out[32 + i] = y; }}"""),
           LANES, LANES, out, data, np.int32(9))
    lane = np.arange(LANES, dtype=np.int32)
    expect(out, [data + 9, lane - data[3], np.where(lane % 3, data * 2, data)])


def run_on_memory(body, size, *arrays, parameters=""):
    launch(build(f"""__attribute__((intel_reqd_sub_group_size(16)))
        kernel void TEST(global uint *out, global uint *in{parameters}) {{
            int i = get_local_id(0); {body} }}"""), size, size, *arrays)


@test
def assembly_loads_and_stores():
    require(has_lsc())
    out, data = np.zeros((7, LANES), np.uint32), numbers("ud", 128)
    block = f""".decl A v_type=G type=uq num_elts=1 align=GRF
        mov (M1_NM, 1) A(0,0)<1> %1{ROW}\n"""
    few = f"""{block}.decl T v_type=G type=ud num_elts=16 align=GRF
        lsc_load.ugm (M1_NM, 1) T:d32x4t flat[A]:a64
        mov (M1, 16) %0(0,0)<1> T(0,0)<0;4,1>"""
    gather = f""".decl P v_type=P num_elts=16
        cmp.lt (M1, 16) P %2{ROW} 5:d
        (P) lsc_load.ugm.uc.ca (M1, 16) %0:d16u32 flat[%1+6]:a64"""
    run_on_memory(f"""uint2 pair, rows; uint some = 77, one;
        __asm__ volatile("lsc_load.ugm.ca.ca (M1, 16) %%null:d32x2 flat[%0]:a64" :: "rw"(in + i));
        __asm__("lsc_load.ugm (M1, 16) %0:d32x%2 flat[%1-8]:a64"
                : "=rw"(pair) : "rw"(in + 2 + 3 * i), "P"(2));
        __asm__({quoted(gather)} : "+rw"(some) : "rw"(i < 5 ? in + i : 0), "rw"(i));
        __asm__({quoted(block + "lsc_load.ugm (M1_NM, 1) %0:d32x32t flat[A]:a64")}
                : "=rw"(rows) : "rw.u"(in + 16));
        __asm__({quoted(few)} : "=rw"(one) : "rw.u"(in + 8));
        __asm__ volatile("lsc_store.ugm.wb.wb (M1, 16) flat[%1]:a64 %0:d32x2"
                         :: "rw"(pair), "rw"(out + 2 * i));
        __asm__ volatile({quoted(block + "lsc_store.ugm (M1_NM, 1) flat[A]:a64 %0:d32x32t")}
                         :: "rw"(rows), "rw.u"(out + 32));
        __asm__ volatile("lsc_store.ugm (M1, 8) flat[%1]:a64 %0:d8u32"
                         :: "rw"(i), "rw"(out + 96 + i));
        out[64 + i] = some, out[80 + i] = one;""", LANES, out, data)
    expect(out[:2].ravel(), data[:48].reshape(-1, 3)[:, :2].ravel())
    expect(out[2:4].ravel(), data[16:48])
    expect(out[4], np.r_[data[1:6] >> 16, [77] * 11])
    expect(out[5], np.tile(data[8:12], 4))
    expect(out[6], np.r_[0:8, [0] * 8])


@test
def assembly_gathers_from_uniform_vectors():
    """As Triton does."""
    require(has_lsc())
    out, data = np.zeros(LANES, np.uint32), numbers("ud", 64)
    text = f""".decl ADDRESSES v_type=G type=uq num_elts=16 align=wordx32 alias=<%1, 0>
        .decl P v_type=P num_elts=16
        cmp.eq (M1_NM, 16) P 0x1:b %2{ROW}
        (P) lsc_load.ugm (M1_NM, 16)  %0:d32  flat[ADDRESSES]:a64"""
    run_on_memory(f"""ulong16 addresses = (ulong)in + convert_ulong16(vload16(0, in) % 64) * 4;
        char16 wanted = convert_char16(vload16(1, in) % 2);
        uint x = 7;
        __asm__({quoted(text)} : "+rw"(x) : "rw.u"(addresses), "rw.u"(wanted));
        out[i] = x;""", LANES, out, data)
    expect(out, np.where(data[16:32] % 2, data[data[:16] % 64], 7))


@test
def assembly_shares_local_memory():
    require(has_lsc())
    out, data = np.zeros(64, np.uint32), numbers("ud", 64)
    run_on_memory("""uint x = in[i];
        __asm__ volatile("lsc_store.slm (M1, 16) flat[%1]:a32 %0:d32\\n"
                         "lsc_fence.slm.none.group\\nbarrier\\nfence_sw"
                         :: "rw"(x), "rw"((uint)(size_t)(shared + i)) : "memory");
        __asm__ volatile("lsc_load.slm (M1, 16) %0:d32 flat[%1]:a32"
                         : "=rw"(x) : "rw"((uint)(size_t)(shared + 63 - i)));
        x += shared[i ^ 16];
        __asm__ volatile("lsc_fence.slm.none.group\\nsbarrier.signal" ::: "memory");
        out[i] = x;
        __asm__ volatile("sbarrier.wait" ::: "memory");
        shared[i] = 0;""", 64, out, data, cl.LocalMemory(256),
                  parameters=", local uint *shared")
    expect(out, data[::-1] + data[np.arange(64) ^ 16])


@test
def assembly_updates_atomically():
    require(has_lsc())
    out, data = np.zeros((2, LANES), np.uint32), np.r_[0, 0, 0, 5, 0:16].astype(np.uint32)
    run_on_memory("""uint old, seen;
        __asm__ volatile("lsc_atomic_iinc.ugm (M1, 16) %0:d32 flat[%1]:a64 %%null %%null\\n"
                         "lsc_atomic_umax.ugm (M1, 16) %%null:d32 flat[%1+4]:a64 %2 %%null\\n"
                         "lsc_atomic_iadd.ugm (M1, 8) %%null:d32 flat[%1+8]:a64 %2 %%null\\n"
                         "lsc_atomic_idec.ugm (M1_NM, 1) %%null:d32 flat[%1+12]:a64 V0 V0\\n"
                         "lsc_fence.ugm.none.gpu" : "=rw"(old) : "rw"(in), "rw"(i));
        __asm__ volatile("lsc_atomic_icas.ugm (M1, 16) %0:d32 flat[%1]:a64 %2 %3"
                         : "=rw"(seen) : "rw"(in + 4 + i), "rw"(i & 7), "rw"(i + 100));
        out[i] = old, out[16 + i] = seen;""", LANES, out, data)
    expect([sorted(out[0]), out[1]], np.arange(LANES))
    expect(data, np.r_[16, 15, 28, 4, 100:108, 8:16])
