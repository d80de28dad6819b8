"""bfloat16, TF32 and the floats of 8 and 4 bits, against tables of all their values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Callable

import numpy as np
from assembled import run
from support import (USES_SPVGEN, Array, build, expect, has_extension, launch, require,
                     sub_group_sizes, test)

np.seterr(all="ignore")
ROUNDINGS = ("RTE", "RTZ", "RTP", "RTN")
SATURATED = "OpDecorate $r !4216"
EVERY_SHORT = np.arange(2**16).astype(np.uint16)


@dataclass(frozen=True)
class Format:
    name: str
    exponent_bits: int
    fraction_bits: int
    largest: int  # its code
    overflow: float | None  # None: it always saturates

    @cached_property
    def ladder(self) -> Array:
        """Every magnitude in order, and then the one that would come next."""
        field, fraction = divmod(np.arange(self.largest + 2), 2**self.fraction_bits)
        exponent = np.maximum(field, 1) - 2**(self.exponent_bits - 1) + 1 - self.fraction_bits
        return np.ldexp(fraction + (field > 0) * 2.0**self.fraction_bits, exponent)

    def decode(self, codes: Array) -> Array:
        sign, code = divmod(codes.astype(int), 2**(self.exponent_bits + self.fraction_bits))
        size = np.append(self.ladder[:-1], [self.overflow or 0, np.nan])
        return np.copysign(size[np.minimum(code, self.largest + 2)], -sign)

    def round(self, x: Array, rounding: str = "RTE", saturates: bool = False) -> Array:
        size = abs(x.astype(np.longdouble))
        low = np.minimum(np.searchsorted(self.ladder, size, "right") - 1, self.largest)
        middle = (self.ladder[low] + self.ladder[low + 1]) / 2
        grows = {"RTE": (size > middle) | (size == middle) & (low % 2 == 1), "RTZ": False,
                 "RTP": x > 0, "RTN": x < 0}[rounding] & (size != self.ladder[low])
        last = self.ladder[-2] if saturates or self.overflow is None else self.overflow
        result = np.append(self.ladder[:-1], last)[low + (grows | np.isinf(size))]
        nan = self.ladder[-2] if self.overflow is None else np.nan
        return np.copysign(np.where(np.isnan(size), nan, result), x.astype(float))


BFLOAT, HALF = Format("bfloat", 8, 7, 0x7F7F, np.inf), Format("half", 5, 10, 0x7BFF, np.inf)
TF32 = Format("tf32", 8, 10, 0x3FBFF, np.inf)
E5M2, E4M3 = Format("e5m2", 5, 2, 0x7B, np.inf), Format("e4m3", 4, 3, 0x7E, np.nan)
E2M1 = Format("e2m1", 2, 1, 7, None)
MINIS = (E5M2, E4M3, E2M1)


def expect_same(actual: Array, expected: Array, what: str) -> None:
    """Tells the zeros apart, but not the NaNs."""
    def bits(values: Array) -> Array:
        return np.where(np.isnan(values), np.nan, values).astype(float).view(np.uint64)

    wrong = np.flatnonzero(bits(actual) != bits(expected))
    assert actual.size and not wrong.size, (f"{what}[{wrong[0]}] is {actual[wrong[0]]}, not "
                                            f"{expected[wrong[0]]} ({wrong.size} differ)")


def around_ties(form: Format, dtype: Any, step: int = 1) -> Array:
    """Each number and each tie, with their neighbours in a wider type, and the special values."""
    points = np.concatenate([form.ladder, (form.ladder[1:] + form.ladder[:-1]) / 2])
    points = np.append(points[::step], form.ladder[-1] / 2 + form.ladder[-2] / 2).astype(dtype)
    sizes = np.concatenate([points, np.nextafter(points, dtype(0)), [np.inf, np.nan, 1e38],
                            np.nextafter(points, dtype(np.inf))]).astype(dtype)
    return np.resize(np.concatenate([sizes, -sizes]), -(-2 * sizes.size // 512) * 512)


def floats_with_odd_nans(form: Format, step: int) -> Array:
    nans = np.resize(np.array([0x7F800001, 0x7FFFFFFF, 0xFFFFFFFF, 0xFF80F000], np.uint32), 512)
    return np.concatenate([around_ties(form, np.float32, step), nans.view(np.float32)])


@test
def floats_round_to_bfloat() -> None:
    require(USES_SPVGEN or has_extension("cl_intel_bfloat16_conversions"))
    x = floats_with_odd_nans(BFLOAT, 1)
    narrow, wide, uniform = np.zeros(x.size, np.uint16), np.zeros_like(x), np.zeros(3, np.uint16)
    launch(build("""short __builtin_IB_ftobf_1(float); float8 __builtin_IB_bftof_8(short8);
        short8 __builtin_IB_ftobf_8(float8); int __builtin_IB_2fto2bf_1(float, float);
        kernel void TEST(global float8 *x, global short8 *narrow, global float8 *wide,
                         global short *uniform, float tie) {
            int i = get_global_id(0);
            narrow[i] = __builtin_IB_ftobf_8(x[i]);
            wide[i] = __builtin_IB_bftof_8(__builtin_IB_ftobf_8(-x[i]));
            *(global int *)uniform = __builtin_IB_2fto2bf_1(tie, 1.00390625f);
            uniform[2] = __builtin_IB_ftobf_1(-tie);
        }""", "-w"), x.size // 8, 64, x, narrow, wide, uniform, np.float32(1 + 3 / 256))
    expect_same(BFLOAT.decode(narrow), BFLOAT.round(x), "narrowed")
    expect_same(wide, BFLOAT.round(-x), "widened")
    expect(uniform, [0x3F82, 0x3F80, 0xBF82])


@test
def bfloats_go_straight_into_blocks() -> None:
    """The same conversions serve two blocks, one of them twice, and arithmetic."""
    require(USES_SPVGEN or has_extension("cl_intel_bfloat16_conversions"))
    x = around_ties(BFLOAT, np.float32, 509)[:256]
    for width in sub_group_sizes()[:None if USES_SPVGEN else -1]:  # IGC lacks these at SIMD32
        out = np.zeros((3, x.size), np.uint16)
        launch(build(f"""short4 __builtin_IB_ftobf_4(float4);
            __attribute__((intel_reqd_sub_group_size({width})))
            kernel void TEST(global float4 *x, global ushort *out) {{
                int i = get_global_id(0), first = 4 * (i - get_sub_group_local_id());
                ushort4 narrow = as_ushort4(__builtin_IB_ftobf_4(x[i]));
                intel_sub_group_block_write_us4(out + first, narrow);
                intel_sub_group_block_write_us4(out + 256 + first, narrow.wxxy);
                out[512 + i] = narrow.z ^ 0x8000;
            }}""", "-w"), 64, 64, x, out)
        rows = BFLOAT.round(x).reshape(-1, width, 4).transpose(0, 2, 1)
        expect_same(BFLOAT.decode(out[0]), rows.ravel(), "in order")
        expect_same(BFLOAT.decode(out[1]), rows[:, [3, 0, 0, 1]].ravel(), "shuffled")
        expect_same(BFLOAT.decode(out[2, :64]), BFLOAT.round(-x[2::4]), "negated")


@test
def floats_round_to_tf32() -> None:
    require(USES_SPVGEN or has_extension("cl_intel_subgroup_matrix_multiply_accumulate_tf32"))
    x = floats_with_odd_nans(TF32, 37)
    x[abs(x) < 2.0**-126] = 0  # the device may flush them
    rounded, folded = run(
        [("float", x)], [("float", "$r = OpRoundFToTF32INTEL %float %a"),
                         ("float", "$r = OpRoundFToTF32INTEL %float %tie")],
        head='OpCapability !6425 OpExtension "SPV_INTEL_tensor_float32_conversion"',
        declare="%tie = OpConstant %float 0x1.006p0")
    expect_same(rounded, TF32.round(x), "rounded")
    expect(rounded.view(np.uint32) % 2**13, 0, "dropped bits")
    expect(folded, 1 + 2.0**-9, "folded")


def check_narrowings(source: str, given: Array, exact: Array, forms: tuple[Format, ...],
                     roundings: tuple[str, ...] = ROUNDINGS, opcode: str = "OpFConvert") -> None:
    cases = [(form, rounding, saturates) for form in forms for rounding in roundings
             for saturates in ((False, True) if form in (E5M2, E4M3) else (False,))]
    rows = [(form.name, f"""$r = {opcode} %{form.name} %a; OpDecorate $r FPRoundingMode {rounding}
             {SATURATED * saturates}""") for form, rounding, saturates in cases]
    for (form, rounding, saturates), codes in zip(cases, run([(source, given)], rows)):
        expect_same(form.decode(codes), form.round(exact, rounding, saturates),
                    f"{source} to {form.name}, {rounding}{', saturated' * saturates}")


@test
def every_small_float_widens() -> None:
    require(USES_SPVGEN)
    for form in (*MINIS, BFLOAT):
        codes = (EVERY_SHORT if form == BFLOAT else
                 np.arange(16 if form == E2M1 else 256).astype(np.uint8))
        rows = [(to, f"$r = OpFConvert %{to} %a") for to in ("half", "float", "bfloat")]
        half, single, bfloat, whole = run([(form.name, codes)], [*rows, (
            "i32", "$r = OpConvertFToS %i32 %a; OpDecorate $r SaturatedConversion")])
        exact = form.decode(codes)
        expect_same(half, HALF.round(exact), f"{form.name} as half")
        expect_same(single, exact, f"{form.name} as float")
        expect_same(BFLOAT.decode(bfloat), exact, f"{form.name} as bfloat")
        expect(whole.view(np.int32), np.trunc(np.nan_to_num(exact).clip(-2**31, 2**31 - 1)))


@test
def every_half_and_bfloat_narrows() -> None:
    require(USES_SPVGEN)
    check_narrowings("half", EVERY_SHORT, HALF.decode(EVERY_SHORT), (*MINIS, BFLOAT), ("RTE",))
    check_narrowings("bfloat", EVERY_SHORT, BFLOAT.decode(EVERY_SHORT), MINIS, ("RTE",))


@test
def wide_numbers_round_once_in_every_mode() -> None:
    require(USES_SPVGEN)
    for name, dtype in (("float", np.float32), ("double", np.float64)):
        x = np.concatenate([around_ties(form, dtype, 1 + 210 * (form == BFLOAT))
                            for form in (*MINIS, BFLOAT)])
        check_narrowings(name, x, x, (*MINIS, BFLOAT), ROUNDINGS if name == "float" else ("RTE",))
    near = np.array([(tie << shift) + step for tie in (257, 259, -257, 17) for shift in range(32)
                     for step in (-1, 0, 1, 2)])
    check_narrowings("i64", near, near, (BFLOAT, E4M3), opcode="OpConvertSToF")


@test
def clamping_instructions() -> None:
    require(USES_SPVGEN)
    x = around_ties(HALF, np.float32, 61)
    half, e4m3, whole = run([("float", x)], [
        ("half", "$r = OpClampConvertFToFINTEL %half %a"),
        ("e4m3", "$r = OpClampConvertFToFINTEL %e4m3 %a"),
        ("i8", "$n = OpClampConvertFToSINTEL %i4 %a; $r = OpSConvert %i8 $n")])
    expect_same(half, HALF.round(x, saturates=True), "half")
    expect_same(E4M3.decode(e4m3), E4M3.round(x, saturates=True), "E4M3")
    expect(whole.view(np.int8), np.rint(np.nan_to_num(x).clip(-8, 7)))


@test
def stochastic_rounding_is_unbiased() -> None:
    require(USES_SPVGEN)
    points = np.array([1, 1.1, -2.7, 5.9, 0.3, 0.001, -0.0001, 1e6], np.float32)
    x, seeds = np.repeat(points, 2048), np.tile(np.arange(2048, dtype=np.uint32), points.size)
    forms = (*MINIS, BFLOAT, HALF)
    *results, whole, first, second = run([("float", x), ("i32", seeds)], [
        *((form.name, f"$r = OpStochasticRoundFToFINTEL %{form.name} %a %b; {SATURATED}")
          for form in forms),
        ("i8", "$n = OpClampStochasticRoundFToSINTEL %i4 %a %b; $r = OpSConvert %i8 $n"),
        ("e5m2", """%next = OpVariable %private_i32 Function
            $r = OpClampStochasticRoundFToFINTEL %e5m2 %a %b %next"""),
        ("e5m2", "$s = OpLoad %i32 %next; $r = OpClampStochasticRoundFToFINTEL %e5m2 %a $s")])
    cases = [(form.name, form.decode(codes.view(f"u{codes.itemsize}")), form.round(x, "RTN", True),
              form.round(x, "RTP", True)) for form, codes in zip(forms, results)]
    cases.append(("i4", whole.view(np.int8), np.floor(x).clip(-8, 7), np.ceil(x).clip(-8, 7)))
    for name, got, low, high in cases:
        expect((got == low) | (got == high), True, f"{name} is a neighbour")
        bias = np.where(low == high, 0, (got - x) / (high - low)).reshape(points.size, -1).mean(1)
        expect(bias, 0, f"{name}'s bias in last places", 0.04)
    expect(first, results[0], "with the same seed")
    assert (first != second).any(), "the next seed gives the same results"


def imported(name: str, result: str, *parameters: str) -> dict[str, str]:
    return dict(
        notes=f'OpDecorate %f LinkageAttributes "{name}" Import',
        declare=f"%takes = OpTypeFunction %{result} %{' %'.join(parameters)}",
        functions="%f = OpFunction %" + result + " None %takes " + "".join(
            f"%p{i} = OpFunctionParameter %{x} " for i, x in enumerate(parameters))
        + "OpFunctionEnd")


def call(name: str, result: str, *inputs: tuple[str, Array]) -> Array:
    arguments = " ".join(f"%{x}" for x in "abc"[:len(inputs)])
    parts = imported(name, result, *(x for x, _ in inputs))
    row = f"$r = OpFunctionCall %{result} %f {arguments}"
    return run(list(inputs), [(result, row)], **parts)[0]


@test
def conversions_that_arrive_as_calls() -> None:
    require(USES_SPVGEN)
    codes, halves = np.arange(256).astype(np.uint8), around_ties(E4M3, np.float16)
    nibbles = np.stack([codes % 16, codes // 16], 1).ravel()
    signed = (nibbles ^ 8).astype(int) - 8
    got = call("_Z38__builtin_spirv_ConvertE2M1ToBF16INTELi", "bfloatx8",
               ("i32", codes.view(np.uint32)))
    expect_same(BFLOAT.decode(got), E2M1.decode(nibbles), "packed E2M1")
    got = call("__builtin_spirv_ConvertInt4ToE4M3INTEL", "i8x4", ("i8x2", codes))
    expect_same(E4M3.decode(got), signed, "packed Int4")
    got = call("__builtin_spirv_ConvertInt4ToInt8INTEL", "i8x2", ("i8", codes))
    expect(got.view(np.int8), signed)
    got = call("__builtin_spirv_ConvertFP16ToE2M1EXT", "i16", ("halfx4", halves)).view(np.uint8)
    expect_same(E2M1.decode(np.stack([got % 16, got // 16], 1).ravel()), E2M1.round(halves), "E2M1")
    got = call("__builtin_spirv_ClampConvertFP16ToE4M3INTEL", "i8x16", ("halfx16", halves))
    expect_same(E4M3.decode(got), E4M3.round(halves, saturates=True), "clamped")
    got = call("__builtin_IB_hftohf8_2_sat", "i8x2", ("halfx2", halves))
    clamped = E4M3.round(halves, saturates=True)
    expect_same(E4M3.decode(got), np.where(np.isinf(halves), np.nan, clamped), "saturated")
    expect_same(call("__builtin_IB_bf8tohf_1", "half", ("i8", codes)), E5M2.decode(codes), "bf8")


@test
def conversions_of_the_device_library() -> None:
    require(USES_SPVGEN)
    x = around_ties(BFLOAT, np.float32, 509)
    narrow, wide = np.zeros(x.size, np.uint16), np.zeros_like(x)
    launch(build("""ushort __devicelib_ConvertFToBF16INTEL(const float *);
        float __devicelib_ConvertBF16ToFINTEL(const ushort *);
        void __devicelib_ConvertFToBF16INTELVec3(const float *, ushort *);
        void __devicelib_ConvertBF16ToFINTELVec3(const ushort *, float *);
        kernel void TEST(global float *x, global ushort *narrow, global float *wide) {
            int i = 4 * get_global_id(0);
            narrow[i] = __devicelib_ConvertFToBF16INTEL(x + i);
            __devicelib_ConvertFToBF16INTELVec3(x + i + 1, narrow + i + 1);
            wide[i + 3] = __devicelib_ConvertBF16ToFINTEL(narrow + i + 3);
            __devicelib_ConvertBF16ToFINTELVec3(narrow + i, wide + i);
        }"""), x.size // 4, 64, x, narrow, wide)
    expect_same(BFLOAT.decode(narrow), BFLOAT.round(x), "narrowed")
    expect_same(wide, BFLOAT.round(x), "widened")


def bfloat_operands() -> list[Array]:
    """Mostly of like sizes, after the special values in all pairs."""
    chance = np.random.RandomState(2)
    special = np.array([0, 0x8000, 1, 0x3F80, 0xBF80, 0x7F7F, 0x7F80, 0xFF80, 0x7FC0, 0xB000])
    starts = np.repeat(special, special.size), np.tile(special, special.size), special
    return [np.concatenate([start, chance.randint(0x3D00, 0x4200, 1024)
                            | chance.randint(0, 2, 1024) << 15])[:1024].astype(np.uint16)
            for start in starts]


BFLOAT_HEAD = """OpCapability !6226 OpCapability !5117 OpExtension "SPV_KHR_bfloat16"
    OpExtension "SPV_INTEL_bfloat16_arithmetic" """


@test
def bfloat_arithmetic() -> None:
    require(USES_SPVGEN or has_extension("cl_intel_subgroup_matrix_multiply_accumulate"))
    codes = bfloat_operands()
    a, b, c = map(BFLOAT.decode, codes)
    rows = {"OpFAdd %bfloat %a %b": a + b, "OpFSub %bfloat %a %b": a - b,
            "OpFMul %bfloat %a %b": a * b, "OpFNegate %bfloat %a": -a,
            "OpExtInst %bfloat %std fabs %a": abs(a),
            "OpExtInst %bfloat %std floor %a": np.floor(a)}
    tests = {"OpFOrdLessThan %bool %a %b": a < b, "OpFUnordNotEqual %bool %a %b": a != b,
             "OpIsNan %bool %a": np.isnan(a), "OpIsInf %bool %a": np.isinf(a)}
    results = run([("bfloat", x) for x in codes],
                  [*(("bfloat", f"$r = {row}") for row in rows),
                   *(("i32", f"$t = {row}; $r = OpSelect %i32 $t %n1 %n0") for row in tests)],
                  head=BFLOAT_HEAD)
    for (row, exact), got in zip(rows.items(), results):
        expect_same(BFLOAT.decode(got), BFLOAT.round(exact), row)
    for (row, truth), got in zip(tests.items(), results[len(rows):]):
        expect(got, truth, row)


@test
def bfloat_functions() -> None:
    require(USES_SPVGEN)
    codes = bfloat_operands()
    a, b, c = map(BFLOAT.decode, codes)
    step = np.where((a == 0) | ((a < b) == (a > 0)), 1, -1)
    after = BFLOAT.decode(np.where(a == 0, codes[1] & 0x8000, codes[0]) + step & 0xFFFF)
    std = "$r = OpExtInst %bfloat %std"
    slot = "$p = OpVariable %private_bfloat Function"
    exact = {"$r = OpFDiv %bfloat %a %b": a / b, "$r = OpFRem %bfloat %a %b": np.fmod(a, b),
             f"{std} sqrt %a": np.sqrt(a), f"{std} copysign %a %b": np.copysign(a, b),
             f"{std} nextafter %a %b": np.where(np.isnan(a + 0 * np.sign(b)), np.nan,
                                                np.where(a == b, b, after)),
             f"{slot}; {std} fract %a $p": np.where(
                 np.isinf(a) | (a == 0), np.copysign(0, a), np.minimum(a - np.floor(a), 255 / 256)),
             f"{slot}; $f = OpExtInst %bfloat %std modf %a $p; $r = OpLoad %bfloat $p": np.trunc(a),
             f"$n = OpUConvert %i16 %n5; {std} nan $n": np.full(a.size, np.nan)}
    close = {f"{std} exp %a": np.exp(a), f"{std} tanh %a": np.tanh(a),
             f"{std} mad %a %b %c": a * b + c,
             """$u = OpCompositeConstruct %bfloatx2 %a %b; $v = OpCompositeConstruct %bfloatx2 %c %b
                $r = OpDot %bfloat $u $v""": a * c + b * b}
    results = run([("bfloat", x) for x in codes], [("bfloat", row) for row in exact | close])
    for (row, value), got in zip((exact | close).items(), map(BFLOAT.decode, results)):
        rounded = BFLOAT.round(value)
        if row in close:
            got = np.where(abs(got - value) <= abs(value) * 2.0**-8, rounded, got)
        expect_same(got, rounded, row)


@test
def bfloat_fma_rounds_once() -> None:
    require(USES_SPVGEN)
    chance = np.random.RandomState(3)
    codes = [(chance.randint(least, most, 2048) & mask | chance.randint(0, 2, 2048) << 15)
             .astype(np.uint16) for least, most, mask in
             ((0x3F80, 0x4000, ~7), (0x3F80, 0x4000, ~7), (0x2C00, 0x4100, ~0))]
    a, b, c = map(BFLOAT.decode, codes)  # a double holds a * b + c exactly
    assert (BFLOAT.round((a * b + c).astype(np.float32)) != BFLOAT.round(a * b + c)).any()
    for got in run([("bfloat", x) for x in codes],
                   [("bfloat", "$r = OpExtInst %bfloat %std fma %a %b %c"),
                    ("bfloat", "$r = OpFmaKHR %bfloat %a %b %c")]):
        expect_same(BFLOAT.decode(got), BFLOAT.round(a * b + c), "fma")


@test
def bfloat_functions_of_igc() -> None:
    require(USES_SPVGEN or has_extension("cl_intel_subgroup_matrix_multiply_accumulate"))
    codes = [x[128:] for x in bfloat_operands()]
    a, b, c = map(BFLOAT.decode, codes)
    models: dict[str, Callable[[], Array]] = {
        "add(a, b)": lambda: a + b, "sub(a, b)": lambda: a - b, "mul(a, b)": lambda: a * b,
        "min(a, b)": lambda: np.minimum(a, b), "max(a, b)": lambda: np.maximum(a, b),
        "select(__builtin_bf16_isless(a, b), c, b)": lambda: np.where(a < b, c, b),
        "add(__builtin_bf16_mulf(a, b), c)": lambda: a * b + c}
    declarations = "".join(
        f"{result} __attribute__((overloadable)) __builtin_bf16_{name}({parameters});"
        for result, names, parameters in (
            ("ushort2", "add sub mul min max", "ushort2, ushort2"),
            ("float2", "mulf", "ushort2, ushort2"), ("int2", "isless", "ushort2, ushort2"),
            ("ushort2", "add", "float2, ushort2"), ("ushort2", "select", "int2, ushort2, ushort2"))
        for name in names.split())
    stores = "".join(f"out[{k * a.size // 2} + i] = __builtin_bf16_{text};"
                     for k, text in enumerate(models))
    out = np.zeros((len(models), a.size), np.uint16)
    launch(build(f"""{declarations} kernel void TEST(global ushort2 *out, global ushort2 *in) {{
        int i = get_global_id(0), n = get_global_size(0);
        ushort2 a = in[i], b = in[n + i], c = in[2 * n + i]; {stores} }}""", "-w"),
        a.size // 2, 64, out, np.concatenate(codes))
    for (text, model), got in zip(models.items(), out):
        expect_same(BFLOAT.decode(got), BFLOAT.round(model()), text)


@test
def small_floats_in_memory_and_between_lanes() -> None:
    require(USES_SPVGEN)
    codes = np.arange(256).astype(np.uint8)
    swapped, first, loaded = run([("i8x4", codes)], [
        ("i8x4", """$v = OpBitcast %e2m1x8 %a; $p = OpVariable %private_e2m1x8 Function
            OpStore $p $v; $w = OpLoad %e2m1x8 $p
            $s = OpVectorShuffle %e2m1x8 $w $w 1 0 3 2 5 4 7 6; $r = OpBitcast %i8x4 $s"""),
        ("bfloatx2", """$v = OpBitcast %bfloatx2 %a
            $r = OpGroupNonUniformShuffleXor %bfloatx2 %n3 $v %n1"""),
        ("e4m3x4", """$p = OpBitcast %global_e4m3 %in0
            $r = OpExtInst %e4m3x4 %std vloadn %i $p 4""")])
    expect(swapped, codes << 4 | codes >> 4)
    expect(first.view(np.uint32), codes.view(np.uint32)[np.arange(64) ^ 1])
    expect(loaded, codes)
