"""Rounding modes, denormal modes and FPMaxError, against exact fractions."""

import math
from fractions import Fraction
from typing import Any, Callable

import numpy as np
from assembled import run
from arithmetic.small_floats_tests import BFLOAT, bfloat_operands, expect_same
from spirv_text import TYPES
from support import USES_SPVGEN, Array, build_error, expect, require, test

DIRECTED = ("RTZ", "RTP", "RTN")
# The host's result, and something with the sign of the exact result less r.
OPERATIONS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "OpFAdd %T %a %b": (lambda a, b, c: a + b, lambda a, b, c, r: a + b - r),
    "OpFSub %T %a %b": (lambda a, b, c: a - b, lambda a, b, c, r: a - b - r),
    "OpFMul %T %a %b": (lambda a, b, c: a * b, lambda a, b, c, r: a * b - r),
    "OpFDiv %T %a %b": (lambda a, b, c: a / b, lambda a, b, c, r: a / b - r),
    "OpExtInst %T %std sqrt %a": (lambda a, b, c: np.sqrt(a), lambda a, b, c, r: a - r * abs(r)),
    "OpExtInst %T %std fma %a %b %c": (lambda a, b, c: a * b + c,
                                       lambda a, b, c, r: a * b + c - r),
}


def operands(dtype: Any) -> list[Array]:
    facts, chance = np.finfo(dtype), np.random.RandomState(4)
    special = np.array([0, -0.0, 1, -1, 3, np.inf, np.nan, facts.max, -facts.max, facts.tiny,
                        facts.smallest_subnormal, -5 * facts.smallest_subnormal], dtype)
    starts = np.repeat(special, special.size), np.tile(special, special.size), special[::-1]
    return [np.append(start, chance.normal(size=192)).astype(dtype)[:192] for start in starts]


def directed(row: str, rounding: str, *given: Array) -> Array:
    """Walks from the host's result to the two numbers around the exact one."""
    estimate, excess = OPERATIONS[row]
    wide = estimate(*(x.astype(np.longdouble) for x in given))
    results, dtype = wide.astype(given[0].dtype), given[0].dtype.type
    used = [x if f"%{name}" in row else np.ones_like(x) for name, x in zip("abc", given)]
    for i, numbers in enumerate(zip(*used)):
        if not np.isfinite([wide[i], *numbers]).all():
            continue
        exact = [Fraction(float(x)) for x in numbers]
        near = np.clip(results[i], np.finfo(dtype).min, np.finfo(dtype).max)
        side = excess(*exact, Fraction(float(near)))
        rises = rounding == "RTP" or rounding == "RTZ" and excess(*exact, 0) < 0
        if side != 0 and (side > 0) == rises:
            near = np.nextafter(near, dtype(np.inf if rises else -np.inf))
        if excess(*exact, 0) == 0 and rounding == "RTN" and row[3:6] in ("Add", "Sub"):
            near = -estimate(*(-x for x in numbers))
        elif excess(*exact, 0) == 0 and rounding == "RTN" and "fma" in row:
            near = -estimate(-numbers[0], numbers[1], -numbers[2])
        results[i] = near
    return np.asarray(results)


@test
def arithmetic_in_every_direction() -> None:
    require(USES_SPVGEN)
    for name in "float", "half", "double":
        given = operands(TYPES[name][1])
        cases = [(row, rounding) for rounding in DIRECTED for row in OPERATIONS]
        rows = [(name, f"$r = {row.replace('%T', f'%{name}')}; OpDecorate $r FPRoundingMode {mode}")
                for row, mode in cases]
        try:
            results = run([(name, x) for x in given], rows)
        except RuntimeError as error:
            assert name == "double" and "which emulates them" in str(error), error
            continue
        for (row, rounding), got in zip(cases, results):
            expect_same(got, directed(row, rounding, *given), f"{row} of {name}, {rounding}")


@test
def bfloat_arithmetic_in_every_direction() -> None:
    require(USES_SPVGEN)
    codes = bfloat_operands()[:2]
    a, b = map(BFLOAT.decode, codes)
    rows = [("bfloat", f"$r = OpFMul %bfloat %a %b; OpDecorate $r FPRoundingMode {rounding}")
            for rounding in DIRECTED]
    for rounding, got in zip(DIRECTED, run([("bfloat", x) for x in codes], rows)):
        expect_same(BFLOAT.decode(got), BFLOAT.round(a * b, rounding), rounding)


def function(name: str, body: str, control: str = "None") -> str:
    return f"""%{name} = OpFunction %float {control} %binary $x = OpFunctionParameter %float
        $y = OpFunctionParameter %float $entry = OpLabel
        {body}
        OpReturnValue $r OpFunctionEnd;""".replace("$", f"%{name}_")


BINARY = "%binary = OpTypeFunction %float %float %float"
PRODUCT = "OpFMul %T %a %b"


@test
def modes_reach_callees_and_constants() -> None:
    """%times is called in three modes."""
    require(USES_SPVGEN)
    given = operands(np.float32)
    for control in "None", "DontInline":
        calls = "$r = OpFunctionCall %float %times $x $y"
        own, inherited, down, nearest, folded, converted, narrowed, other_width = run(
            [("float", x) for x in given],
            [("float", "$r = OpFMul %float %a %b"),
             *(("float", f"$r = OpFunctionCall %float %{name} %a %b")
               for name in ("times", "down", "even")),
             ("float", "$r = OpFunctionCall %float %times %above_one %above_one"),
             ("float", "$r = OpConvertUToF %float %n16777217"),
             ("half", "$r = OpFConvert %half %above_one"),
             ("half", "$h = OpConvertUToF %half %n1025; $r = OpFMul %half $h %third")],
            notes="""OpExecutionMode %kernel RoundingModeRTPINTEL 32
                OpDecorate %down FunctionRoundingModeINTEL 32 RTN
                OpDecorate %even FunctionRoundingModeINTEL 32 RTE""",
            declare=f"""{BINARY} %above_one = OpConstant %float 0x1.000002p0
                %third = OpConstant %half 0x1.554p-2""",
            functions=function("times", "$r = OpFMul %float $x $y", control)
            + function("down", calls, control) + function("even", calls, control))
        expect_same(own, directed(PRODUCT, "RTP", *given), "in the kernel")
        expect_same(inherited, own, "inherited")
        expect_same(down, directed(PRODUCT, "RTN", *given), "decorated")
        expect_same(nearest, given[0] * given[1], "back to nearest")
        expect(folded, 1 + 3 * 2.0**-23, "of constants")
        expect(converted, 2**24 + 2, "converted")
        expect(narrowed, 1, "narrowed")
        expect(other_width, np.float16(1025) * np.float16(1 / 3), "of halves")


def kept(x: Array) -> Array:
    return x


def flushed(x: Array) -> Array:
    return np.where(abs(x) < np.finfo(x.dtype).tiny, np.copysign(0, x), x).astype(x.dtype)


@test
def denormals_are_flushed_by_width() -> None:
    require(USES_SPVGEN)
    for name, bits in ("half", 16), ("float", 32), ("double", 64):
        a, b, _ = operands(TYPES[name][1])
        for width in bits, 48 - min(bits, 32):
            mode = flushed if width == bits else kept
            product, total, root, is_equal = run([(name, a), (name, b)], [
                (name, f"$r = OpFMul %{name} %a %b"), (name, f"$r = OpFAdd %{name} %a %b"),
                (name, f"$r = OpExtInst %{name} %std sqrt %a; OpDecorate $r FPRoundingMode RTE"),
                ("i32", "$t = OpFOrdEqual %bool %a %b; $r = OpSelect %i32 $t %n1 %n0")],
                notes=f"OpExecutionMode %kernel DenormFlushToZero {width}")
            expect_same(product, mode(mode(a) * mode(b)), f"product of {name}")
            expect_same(total, mode(mode(a) + mode(b)), f"sum of {name}")
            expect_same(root, np.sqrt(mode(a)), f"root of {name}")
            expect(is_equal, mode(a) == mode(b), f"comparison of {name}")


@test
def denormal_modes_of_functions_and_options() -> None:
    require(USES_SPVGEN)
    a, b, _ = operands(np.float32)

    def products(options: str, notes: str) -> list[Array]:
        return run([("float", a), ("float", b)], [
            ("float", "$r = OpFMul %float %a %b"), ("float", "$r = OpFunctionCall %float %f %a %b"),
            ("float", "$r = OpFunctionCall %float %f %least %one_half")], options, notes=notes,
            declare=f"""{BINARY} %least = OpConstant %float 0x1p-126
                %one_half = OpConstant %float 0.5""",
            functions=function("f", "$r = OpFMul %float $x $y"))

    option, decorate = "-cl-denorms-are-zero", "OpDecorate %f FunctionDenormModeINTEL 32"
    for options, notes in ("", ""), (option, "OpExecutionMode %kernel DenormPreserve 32"):
        own, lost, folded = products(options, f"{notes} {decorate} FlushToZero")
        expect_same(own, a * b, "in the kernel")
        expect_same(lost, flushed(flushed(a) * flushed(b)), "in the function")
        expect(folded, 0, "of constants")
    assert "only if the kernel does too" in build_error(
        lambda: products(option, f"{decorate} Preserve"))


@test
def errors_stay_within_fp_max_error() -> None:
    require(USES_SPVGEN)
    x = np.append(np.random.RandomState(5).uniform(0.01, 9, 254), [1e-40, 80]).astype(np.float32)
    exact, y = x.astype(float), x[::-1].clip(0.1, 9)
    models = {"OpExtInst %float %std exp %a": np.exp(exact),
              "OpExtInst %float %std log %a": np.log(exact),
              "OpExtInst %float %std atan %a": np.arctan(exact),
              "OpExtInst %float %std erf %a": np.vectorize(math.erf)(exact),
              "OpExtInst %float %std sqrt %a": np.sqrt(exact), "OpFDiv %float %a %b": exact / y}
    cases = [(row, ulps) for row in models for ulps in (0.6, 4, 8192)]
    rows = [("float", f"$r = {row}; OpDecorate $r !6170 !{np.float32(ulps).view(np.uint32)}")
            for row, ulps in cases]
    results = run([("float", x), ("float", y)], rows, "-cl-fast-relaxed-math")
    for (row, ulps), got in zip(cases, results):
        errors = (got - models[row]) / np.spacing(abs(models[row]).astype(np.float32))
        expect(errors, 0, f"the error of {row}", ulps)
