"""Arithmetic that the compiler recognises or shortens, at the values where that could go wrong."""

import itertools

import numpy as np
from support import USES_SPVGEN, build, expect, has_extension, launch, require, test

TYPES = {"char": np.int8, "uchar": np.uint8, "short": np.int16, "ushort": np.uint16,
         "int": np.int32, "uint": np.uint32, "long": np.int64, "ulong": np.uint64,
         "half": np.float16, "float": np.float32, "double": np.float64}
PRAGMAS = {"half": "cl_khr_fp16", "double": "cl_khr_fp64"}


def compute(result, kind, texts, rows, options=""):
    """Yields each expression's values. Its operands a, b and c come from each row."""
    columns = np.array(rows, TYPES[kind]).T.copy()
    names, count = "abc"[:len(columns)], len(rows)
    source = "".join(f"#pragma OPENCL EXTENSION {PRAGMAS[name]} : enable\n"
                     for name in {result, kind} & PRAGMAS.keys())
    source += f"kernel void TEST(global {result} *out, global const {kind} *in) {{\n"
    source += "int i = get_global_id(0);\n"
    source += "".join(f"{kind} {name} = in[i + {k * count}];\n" for k, name in enumerate(names))
    source += "".join(f"out[i + {k * count}] = {text};\n" for k, text in enumerate(texts))
    out = np.zeros((len(texts), count), TYPES[result])
    launch(build(source + "}", options), count, None, out, columns)
    yield from out


def check(result, kind, models, rows):
    for (text, model), got in zip(models.items(), compute(result, kind, models, rows)):
        wanted = np.array([model(*row) % 2**64 for row in rows], np.uint64)
        expect(got, wanted.astype(TYPES[result]), f"{text} of {kind}")


def edges(kind):
    info = np.iinfo(TYPES[kind])
    return [info.min, info.min + 1, info.min // 2 + 5, 0, 1, 3, info.max // 2, info.max]


def signed_byte(x):
    return (x + 128 & 255) - 128


BYTES = {
    "as_char4($).s@": lambda x, k: signed_byte(x >> 8 * k),
    "as_uchar4($).s@": lambda x, k: x >> 8 * k & 255,
    "((int)($ << (24 - 8 * @)) >> 24)": lambda x, k: signed_byte(x >> 8 * k),
    "(int)($ >> (8 * @ + 4) & 15)": lambda x, k: x >> 8 * k + 4 & 15,
    "(int)($ >> (8 * @ + 3) & 255)": lambda x, k: x >> 8 * k + 3 & 255,
    "(int)($ & 2 ? as_char4($) : (char4)-3).s@":
        lambda x, k: signed_byte(x >> 8 * k) if x & 2 else -3,
    "(@ ? (int)(char)($ >> 8 * @) : (int)(uchar)$)":
        lambda x, k: signed_byte(x >> 8 * k) if k else x & 255,
}


def written_out(first, second, term):
    def model(a, b, c):
        products = (BYTES[first](a, k) * BYTES[second](b, k) for k in range(4))
        return c + sum((p + 2**15) % 2**16 - 2**15 if "short" in term else p for p in products)

    product = term.format(first.replace("$", "a"), second.replace("$", "b"))
    return "c + " + " + ".join(product.replace("@", k) for k in "2031"), model


@test
def written_out_dot_products_keep_their_signs():
    words = [0, 0x80808080, 0xFFFFFFFF, 0x7F80FF01, 0x12F4A638]
    models = dict(written_out(*form) for form in
                  itertools.product(BYTES, BYTES, ["{} * {}", "(short)({} * {})"]))
    check("uint", "uint", models, list(itertools.product(words, words, [7, 0xFFFFFFF0])))


@test
def narrow_integers_are_exact():
    for kind in "char", "uchar", "short", "ushort":
        info = np.iinfo(TYPES[kind])

        def limit(x, info=info):
            return min(max(x, info.min), info.max)

        def rotate(a, b, c, bits=info.bits):
            return a % 2**bits * (2**bits + 1) << b % bits >> bits

        check(kind, kind, {
            "hadd(a, b)": lambda a, b, c: a + b >> 1,
            "sub_sat(a, b)": lambda a, b, c: limit(a - b),
            "mad_sat(a, b, c)": lambda a, b, c: limit(a * b + c),
            "rotate(a, b)": rotate,
            "(uint)a * b - (~c << 3)": lambda a, b, c: a * b - (~c << 3),
            "(a < b ? a + c : b ^ 300) >> 1": lambda a, b, c: (a + c if a < b else b ^ 300) >> 1,
        }, list(itertools.product(edges(kind), repeat=3)))


@test
def bounds_are_tested_together():
    check("int", "int", {
        "(a >= 0) & (a < 3)": lambda a, b: 0 <= a < 3,
        "(b == 1) | (a < 0) | (a > (b & 7))": lambda a, b: b == 1 or not 0 <= a <= b & 7,
        "(a > -1) & (a <= b)": lambda a, b: 0 <= a <= b,
        "(a < 0) & (a < 3)": lambda a, b: a < 0,
        "(a < 0) | (a < 3)": lambda a, b: a < 3,
    }, list(itertools.product(edges("int") + [-1, 2, 4], repeat=2)))


@test
def sums_and_magnitudes_keep_their_signs():
    check("int", "int", {
        "(uint)a - b + c": lambda a, b, c: a - b + c,
        "(uint)c + b - (ushort)a": lambda a, b, c: c + b - a % 2**16,
        "70000u - a - (short)c": lambda a, b, c: 70000 - a - ((c + 2**15) % 2**16 - 2**15),
        "((uint)a << 17) + b": lambda a, b, c: (a << 17) + b,
        "a < 0 ? -(uint)a : a": lambda a, b, c: abs(a),
        "b > 0 ? b : -(uint)b": lambda a, b, c: abs(b),
        "c < 0 ? c : -(uint)c": lambda a, b, c: -abs(c),
        "a / 2 ^ b / 16384": lambda a, b, c: int(a / 2) ^ int(b / 16384),
    }, list(itertools.product(edges("int"), repeat=3)))


@test
def longs_divide_by_words():
    divisors = [1, 3, 65535, 65537, 2**24 + 1, 2**31 - 1, 2**31, 2**32 - 1, 2**40 + 1]
    quotients = [1, 65535, 2**32 - 1, 2**32, 0x1FFFF0000, 2**64]
    rows = [(min(q * b + rest, 2**64 - 1), b)
            for q in quotients for b in divisors for rest in (-1, 0, b - 1)]
    check("ulong", "ulong", {"a / b": lambda a, b: a // b, "a % (b | 1)": lambda a, b: a % (b | 1)},
          rows)


def near_ties():
    """Numbers on and beside the ties of floats, at each size."""
    return [(2**24 + odd << shift) + rest
            for shift in range(39) for odd in (1, 3) for rest in (-1, 0, 1)]


@test
def longs_round_to_floats_once():
    for kind, numbers in ("long", [-x for x in near_ties()]), ("ulong", [2**63 + 2**39 + 1]):
        numbers = numbers + near_ties() + edges(kind)
        got, = compute("float", kind, ["a"], [[x] for x in numbers])
        expect(got, np.array(numbers, TYPES[kind]).astype(np.float32), kind)


@test
def long_counters_convert():
    source = """kernel void TEST(global float *out, global const long *in, long step, int count) {
        long i = get_global_id(0), a = in[i], b = a; float sum = 0;
        for (int k = 0; k < count; k++, a += step, b = (ulong)b << 9) sum += (float)a - (float)b;
        out[i] = sum + (a ^ b) % 8 + (long)(float)step; }"""
    starts = np.arange(-8, 8, dtype=np.int64) * 16
    out, a, b = np.zeros(16, np.float32), starts.copy(), starts.copy()
    wanted = out.copy()
    launch(build(source), 16, None, out, starts, np.int64(-2**31), np.int32(5))
    for _ in range(5):
        wanted += a.astype(np.float32) - b.astype(np.float32)
        a, b = a - 2**31, b << 9
    expect(out, wanted - np.float32(2**31))


def check_rounding(kind, options=""):
    """Beside powers of two lie the quotients and roots that come closest to a tie."""
    unit = float(np.finfo(TYPES[kind]).eps)
    numbers = [x for k in range(8) for x in (1 + k * unit, 2 - k * unit, 4 - 2 * k * unit)]
    rows = list(itertools.product(numbers, numbers + [-3, 7]))
    a, b = np.array(rows, TYPES[kind]).T
    quotients, roots = compute(kind, kind, ["a / b", "sqrt(a)"], rows, options)
    expect(quotients, a / b, "quotient")
    expect(roots, np.sqrt(a), "root")


@test
def doubles_divide_and_root_correctly_rounded():
    require(has_extension("cl_khr_fp64"))
    check_rounding("double")
    extremes = [0, 5e-324, 3e-310, 1e-300, 3, -7, 1.7e308, np.inf]
    rows = [(a, b) for a in extremes for b in extremes if a != b]
    a, b = np.array(rows).T
    quotients, roots = compute("double", "double", ["a / b", "sqrt(fabs(a))"], rows)
    with np.errstate(all="ignore"):
        expect(quotients, a / b, "quotient")
    expect(roots, np.sqrt(abs(a)), "root")


@test
def floats_divide_and_root_correctly_rounded():
    check_rounding("float", "-cl-fp32-correctly-rounded-divide-sqrt")


@test
def halves_divide_correctly_rounded():
    require(USES_SPVGEN)
    halves = np.concatenate([np.arange(1, 512), np.arange(0x3C00, 0x4000)]).astype(np.uint16)
    a = halves.view(np.float16)
    texts = {"1 / a": (1, a), **{f"a / (half){b}f": (a, b) for b in (7.0, 14.0, 2047.0, 0.875)}}
    for (text, (x, y)), got in zip(texts.items(), compute("half", "half", texts, a[:, None])):
        with np.errstate(over="ignore"):
            expect(got, (np.float64(x) / np.float64(y)).astype(np.float16), text)
