"""Integers of any width and vectors of any length, in assembly, against Python's integers."""

import math
import random
import subprocess
from fractions import Fraction
from typing import Callable

import numpy as np
from support import (USES_SPVGEN, build, has_extension, has_global_variables, launch, require, test,
                     with_name)

# Of three unsigned operands. None: the result is undefined. Otherwise it is taken modulo the width.
Model = Callable[[int, int, int], int | None]
ITEMS, SLOT_BYTES, FILLER = 56, 16, 0xA5
FLOATS = {"half": (16, 10), "float": (32, 23), "double": (64, 52)}


def words(value: int, bits: int) -> str:
    return " ".join(f"!{value % 2**bits >> shift & 0xFFFFFFFF}" for shift in range(0, bits, 32))


def signed(value: int, bits: int) -> int:
    return (value + 2**(bits - 1)) % 2**bits - 2**(bits - 1)


def clamp(value: int, bits: int, is_signed: bool) -> int:
    least = -2**(bits - 1) if is_signed else 0
    return max(least, min(value, least + 2**bits - 1))


def numbers(bits: int, chance: random.Random) -> list[int]:
    def draw() -> int:
        length = chance.randint(1, bits)
        value = chance.choice([chance.getrandbits(bits), chance.getrandbits(length),
                               2**length + chance.randint(-1, 1),
                               chance.choice([0, 1, 2**(bits - 1), 2**(bits - 1) - 1])])
        return int(chance.choice([value, value, -value]) % 2**bits)
    return [draw() for _ in range(ITEMS)]


def run(bits: int, rows: list[str], inputs: list[list[int]], declarations: str = "",
        decorations: str = "", functions: str = "", slots: int = 1) -> list[list[int]]:
    """Returns, for each row and work-item, the bytes at $out as a number.

    A row is instructions, split by `;`, in which `$` starts a name of its own. %T has `bits` bits,
    %a, %b and %c have that type, and %pa, %pb and %pc point at their bytes. %iN is a type, and %nN
    a constant of 32 bits.
    """
    size = slots * SLOT_BYTES
    body = "".join(f"""
        %p{name} = OpPtrAccessChain %bytes %own_in %at{index}
        %{name}_at = OpBitcast %to_T %p{name} %{name} = OpLoad %T %{name}_at Aligned 16"""
                   for index, name in enumerate("abc"))
    for index, row in enumerate(rows):
        steps = f"$out = OpPtrAccessChain %bytes %own_out %at{index}; {row}"
        body += "\n" + steps.replace("$", f"%row{index}_").replace(";", "\n")
    text = with_name(f"""
        OpCapability Addresses OpCapability Kernel OpCapability Linkage OpCapability Int64
        OpCapability ArbitraryPrecisionIntegersINTEL OpCapability VectorAnyINTEL
        %std = OpExtInstImport "OpenCL.std" OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %kernel "TEST" %id
        OpDecorate %id BuiltIn GlobalInvocationId {decorations}
        %void = OpTypeVoid %bool = OpTypeBool
        {"".join(f"%i{width} = OpTypeInt {width} 0 " for width in range(1, 129))}
        {"".join(f"%{name} = OpTypeFloat {width} " for name, (width, _) in FLOATS.items())}
        {"".join(f"%n{number} = OpConstant %i32 {number} " for number in range(130))}
        {"".join(f"%at{i} = OpConstant %i32 {i * ITEMS * size} " for i in range(len(rows) + 3))}
        %stride = OpConstant %i64 {size} %long3 = OpTypeVector %i64 3
        %zero = OpConstant %T {words(0, bits)} %one = OpConstant %T {words(1, bits)}
        %width = OpConstant %T {words(bits, bits)}
        %bytes = OpTypePointer CrossWorkgroup %i8 %to_T = OpTypePointer CrossWorkgroup %T
        %to_whole = OpTypePointer CrossWorkgroup %i128 %pair = OpTypeStruct %T %T
        %input = OpTypePointer Input %long3 %id = OpVariable %input Input
        %signature = OpTypeFunction %void %bytes %bytes
        {declarations} {functions}
        %kernel = OpFunction %void None %signature
        %results = OpFunctionParameter %bytes %inputs = OpFunctionParameter %bytes
        %entry = OpLabel %ids = OpLoad %long3 %id %i = OpCompositeExtract %i64 %ids 0
        %own = OpIMul %i64 %i %stride
        %own_in = OpPtrAccessChain %bytes %inputs %own
        %own_out = OpPtrAccessChain %bytes %results %own
        {body}
        OpReturn OpFunctionEnd""").replace("%T", f"%i{bits}")
    module = subprocess.check_output("spirv-as --target-env spv1.4 - -o -".split(),
                                     input=text.encode())
    given = b"".join(value.to_bytes(size, "little") for column in inputs for value in column)
    out = np.full((len(rows), ITEMS, size), FILLER, np.uint8)
    launch(build(module), ITEMS, ITEMS // 2, out, np.frombuffer(given, np.uint8).copy())
    return [[int.from_bytes(item.tobytes(), "little") for item in row] for row in out]


def compare(bits: int, rows: dict[str, Model], results: list[list[int]], inputs: list[list[int]],
            modulus: int) -> None:
    for (row, model), found in zip(rows.items(), results, strict=True):
        cases = [(operands, got, wanted % modulus) for got, *operands in zip(found, *inputs)
                 if (wanted := model(*operands)) is not None]
        assert cases, f"{row} is never defined"
        for operands, got, wanted in cases:
            assert got == wanted, (f"{bits} bits: {' '.join(row.split())} of "
                                   f"{list(map(hex, operands))} is {got:#x}, not {wanted:#x}")


def check(bits: int, rows: dict[str, Model], inputs: list[list[int]] | None = None,
          result_bits: int = 0, **parts: str) -> None:
    """Each row makes an integer $r, which is extended to show any stray bit above its width."""
    require(USES_SPVGEN)  # IGC crashes on most of these
    chance = random.Random(bits)
    inputs = inputs or [numbers(bits, chance) for _ in range(3)]
    padded = [[value | chance.getrandbits(128 - bits) << bits for value in column]
              for column in inputs]
    ending = """; $whole = OpUConvert %i128 $r; $to = OpBitcast %to_whole $out
        OpStore $to $whole"""
    results = run(bits, [row + ending for row in rows], padded, **parts)  # type: ignore[arg-type]
    compare(bits, rows, results, inputs, 2**(result_bits or bits))


def truncated_quotient(a: int, b: int) -> int:
    return math.trunc(Fraction(a, b))


def core_rows(bits: int) -> dict[str, Model]:
    def s(value: int) -> int:
        return signed(value, bits)

    def divided(model: Callable[[int, int], int]) -> Model:
        return lambda a, b, c: model(a, b) if b else None

    def field(base: int, b: int, c: int) -> tuple[int, int]:
        return (base >> b % bits) % 2**(count := c % (bits - b % bits + 1)), count

    binary: dict[str, Model] = {
        "IAdd": lambda a, b, c: a + b, "ISub": lambda a, b, c: a - b, "IMul": lambda a, b, c: a * b,
        "BitwiseAnd": lambda a, b, c: a & b, "BitwiseOr": lambda a, b, c: a | b,
        "BitwiseXor": lambda a, b, c: a ^ b,
        "UDiv": divided(lambda a, b: a // b), "UMod": divided(lambda a, b: a % b),
        "SDiv": divided(lambda a, b: truncated_quotient(s(a), s(b))),
        "SRem": divided(lambda a, b: s(a) - s(b) * truncated_quotient(s(a), s(b))),
        "SMod": divided(lambda a, b: s(a) % s(b)),
    }
    tests: dict[str, Model] = {
        "IEqual": lambda a, b, c: a == b, "INotEqual": lambda a, b, c: a != b,
        "ULessThan": lambda a, b, c: a < b, "UGreaterThanEqual": lambda a, b, c: a >= b,
        "SGreaterThan": lambda a, b, c: s(a) > s(b), "SLessThanEqual": lambda a, b, c: s(a) <= s(b),
    }
    shifts: dict[str, Model] = {
        "LeftLogical": lambda a, b, c: a << b % bits, "RightLogical": lambda a, b, c: a >> b % bits,
        "RightArithmetic": lambda a, b, c: s(a) >> b % bits,
    }
    halves: dict[str, Model] = {
        "IAddCarry": lambda a, b, c: a + b >> bits, "ISubBorrow": lambda a, b, c: a < b,
        "UMulExtended": lambda a, b, c: a * b >> bits,
        "SMulExtended": lambda a, b, c: s(a) * s(b) >> bits,
    }
    where = f"""$wide = OpUConvert %i128 %c; $o = OpUMod %T %b %width; $at = OpUConvert %i32 $o
        $room = OpISub %i32 %n{bits + 1} $at; $most = OpUConvert %i128 $room
        $n = OpUMod %i128 $wide $most"""
    return {
        **{f"$r = Op{name} %T %a %b": model for name, model in binary.items()},
        **{f"$t = Op{name} %bool %a %b; $r = OpSelect %T $t %one %zero": model
           for name, model in tests.items()},
        **{f"$n = OpUMod %T %b %width; $r = OpShift{name} %T %a $n": model
           for name, model in shifts.items()},
        **{f"$p = Op{name} %pair %a %b; $r = OpCompositeExtract %T $p 1": model
           for name, model in halves.items()},
        "$r = OpSNegate %T %a": lambda a, b, c: -a,
        "$r = OpNot %T %a": lambda a, b, c: ~a,
        "$r = OpBitCount %T %a": lambda a, b, c: a.bit_count(),
        "$r = OpBitReverse %T %a": lambda a, b, c: int(f"{a:0{bits}b}"[::-1], 2),
        f"{where}; $r = OpBitFieldUExtract %T %a $o $n": lambda a, b, c: field(a, b, c)[0],
        f"{where}; $r = OpBitFieldSExtract %T %a $o $n":
            lambda a, b, c: signed(*field(a, b, c)) if field(a, b, c)[1] else 0,
        f"{where}; $r = OpBitFieldInsert %T %a %c $o $n":
            lambda a, b, c: a ^ (field(a, b, c)[0] ^ c % 2**field(a, b, c)[1]) << b % bits,
    }


def function_rows(bits: int) -> dict[str, Model]:
    def both(letter: str) -> dict[str, Model]:
        def n(value: int) -> int:
            return signed(value, bits) if letter == "s" else value

        def sat(value: int) -> int:
            return clamp(value, bits, letter == "s")

        models: dict[str, Model] = {
            "abs %a": lambda a, b, c: abs(n(a)), "abs_diff %a %b": lambda a, b, c: abs(n(a) - n(b)),
            "add_sat %a %b": lambda a, b, c: sat(n(a) + n(b)),
            "sub_sat %a %b": lambda a, b, c: sat(n(a) - n(b)),
            "hadd %a %b": lambda a, b, c: n(a) + n(b) >> 1,
            "rhadd %a %b": lambda a, b, c: n(a) + n(b) + 1 >> 1,
            "clamp %a %b %c": lambda a, b, c: min(max(n(a), n(b)), n(c)),
            "mad_hi %a %b %c": lambda a, b, c: (n(a) * n(b) >> bits) + c,
            "mad_sat %a %b %c": lambda a, b, c: sat(n(a) * n(b) + n(c)),
        }
        return {f"{letter}_{call}": model for call, model in models.items()}

    calls: dict[str, Model] = both("s") | both("u") | {
        "clz %a": lambda a, b, c: bits - a.bit_length(),
        "ctz %a": lambda a, b, c: (a & -a).bit_length() - 1 if a else bits,
        "rotate %a %b": lambda a, b, c: (a << bits | a) << b % bits >> bits,
        "bitselect %a %b %c": lambda a, b, c: a & ~c | b & c,
        "select %a %b %c": lambda a, b, c: b if c else a,
    }
    rows = {f"$r = OpExtInst %T %std {call}": model for call, model in calls.items()}
    if bits % 2 == 0:
        half = bits // 2
        rows[f"""$x = OpUConvert %i{half} %a; $y = OpUConvert %i{half} %b
            $r = OpExtInst %T %std u_upsample $x $y"""] = lambda a, b, c: a << half | b % 2**half
    return rows


def operations(*widths: int) -> None:
    for bits in widths:
        check(bits, core_rows(bits) | function_rows(bits))


@test
def operations_within_a_word() -> None:
    operations(1, 5, 24, 31)


@test
def operations_within_two_words() -> None:
    operations(33, 48, 63)


@test
def operations_above_64_bits() -> None:
    operations(65, 100, 128)


@test
def constant_expressions() -> None:
    """In an initialiser, where they must fold, and whose bytes they become."""
    require(has_global_variables())
    for bits in (13, 33, 72, 128):
        x, y = numbers(bits, random.Random(bits))[0] | 2**(bits - 1) | 5, 3**(bits // 4)
        models = {row.split()[2][2:]: model for row, model in core_rows(bits).items()
                  if row.endswith("%T %a %b")}
        declarations = f"""%x = OpSpecConstant %T {words(x, bits)}
            %y = OpConstant %T {words(y, bits)} %table = OpTypeArray %T %n{len(models)}
            %to_table = OpTypePointer CrossWorkgroup %table
            {"".join(f"%{name} = OpSpecConstantOp %T {name} %x %y " for name in models)}
            %all = OpSpecConstantComposite %table %{" %".join(models)}
            %v = OpVariable %to_table CrossWorkgroup %all"""
        check(bits, {f"$p = OpAccessChain %to_T %v %n{index}; $r = OpLoad %T $p":
                     lambda a, b, c, value=model(x, y, 0): value  # type: ignore[misc]
                     for index, model in enumerate(models.values())}, declarations=declarations)


@test
def conversions_between_widths() -> None:
    for bits in (7, 16, 33, 64, 90, 128):
        rows: dict[str, Model] = {}
        decorations = ""
        for to in {3, 8, 24, 32, 40, 64, 65, 128} - {bits}:
            for name, is_signed, is_to_signed in (
                    ("UConvert", False, None), ("SConvert", True, None), ("SConvert", True, True),
                    ("UConvert", False, False), ("SatConvertSToU", True, False),
                    ("SatConvertUToS", False, True)):
                def model(a: int, b: int, c: int, bits: int = bits, to: int = to,
                          is_signed: bool = is_signed, limit: bool | None = is_to_signed) -> int:
                    value = signed(a, bits) if is_signed else a
                    return int((value if limit is None else clamp(value, to, limit)) % 2**to)
                if is_signed == is_to_signed:
                    decorations += f"OpDecorate %row{len(rows)}_r SaturatedConversion "
                rows[f"$r = Op{name} %i{to} %a" + " " * len(rows)] = model
        check(bits, rows, result_bits=128, decorations=decorations)


ROUNDINGS: dict[str, Callable[[Fraction], int]] = {
    "RTE": round, "RTZ": math.trunc, "RTP": math.ceil, "RTN": math.floor}


def float_types() -> list[str]:
    return [name for name in FLOATS if name != "double" or has_extension("cl_khr_fp64")]


def float_of(value: int, name: str, mode: str) -> int:
    """Returns the float's bits."""
    width, fraction = FLOATS[name]
    bias, spare = 2**(width - fraction - 2) - 1, abs(value).bit_length() - 1 - fraction
    steps = abs(ROUNDINGS[mode](Fraction(value) / Fraction(2)**spare))
    infinity = 2 * bias + 1 << fraction
    limit = infinity - (mode in ("RTZ", "RTP" if value < 0 else "RTN"))
    magnitude = min((spare + fraction + bias - 1 << fraction) + steps, limit) if value else 0
    return magnitude | (value < 0) << width - 1


@test
def conversions_to_floats() -> None:
    for bits in (11, 33, 65, 128):
        rows: dict[str, Model] = {}
        decorations = ""
        for name in float_types():
            for mode in ROUNDINGS:
                for letter in "SU":
                    def model(a: int, b: int, c: int, bits: int = bits, name: str = name,
                              mode: str = mode, letter: str = letter) -> int:
                        return float_of(signed(a, bits) if letter == "S" else a, name, mode)
                    decorations += f"OpDecorate %row{len(rows)}_{mode} FPRoundingMode {mode} "
                    rows[f"""${mode} = OpConvert{letter}ToF %{name} %a
                        $r = OpBitcast %i{FLOATS[name][0]} ${mode}"""] = model
        inputs = numbers(bits, random.Random(bits))
        # Just above, at and below a tie, with the difference in the lowest bit.
        inputs[:6] = [(2**bits + (2**bits >> fraction + 1) >> 2) + step
                      for fraction in (23, 52) for step in (-1, 0, 1)]
        check(bits, rows, [inputs] * 3, result_bits=128, decorations=decorations)


@test
def conversions_from_floats() -> None:
    for name in float_types():
        width, chance = FLOATS[name][0], random.Random(name)
        values = [0, -0.5, 1.5, 2.5, math.inf, -math.inf, math.nan, 2.0**127, -2.0**127, 2.0**64]
        values += [chance.uniform(-1, 1) * 2.0**chance.choice([4, 12, 34, 66, 100, 128])
                   for _ in range(ITEMS - len(values))]
        with np.errstate(over="ignore"):
            floats = np.array(values, f"f{width // 8}")
        inputs = floats.view(f"u{width // 8}").tolist()
        value_of = dict(zip(inputs, floats.tolist()))
        rows: dict[str, Model] = {}
        decorations = ""
        for to in (11, 33, 70, 128):
            for mode, saturates in (("RTZ", False), ("RTE", True), ("RTP", True), ("RTN", False)):
                for letter in "SU":
                    def model(a: int, b: int, c: int, to: int = to, mode: str = mode,
                              saturates: bool = saturates, is_signed: bool = letter == "S",
                              value_of: dict[int, float] = value_of) -> int | None:
                        x = value_of[a]
                        if math.isnan(x):
                            return 0 if saturates else None
                        whole = ROUNDINGS[mode](Fraction(max(-2.0**200, min(x, 2.0**200))))
                        kept = clamp(whole, to, is_signed)
                        return int(kept % 2**to) if saturates or kept == whole else None
                    target = f"OpDecorate %row{len(rows)}_{mode}"
                    decorations += f"{target} FPRoundingMode {mode} "
                    decorations += f"{target} SaturatedConversion " * saturates
                    rows[f"""$f = OpBitcast %{name} %a; ${mode} = OpConvertFTo{letter} %i{to} $f
                        $r = OpCopyObject %i{to} ${mode}"""] = model
        check(width, rows, [inputs] * 3, result_bits=128, decorations=decorations)


@test
def control_flow_and_calls() -> None:
    for bits in (3, 33, 80, 128):
        inputs = [numbers(bits, random.Random(bits + k)) for k in range(3)]
        cases = sorted(set(inputs[0][:9]))
        labels = " ".join(f"{words(case, bits)} $case{i % 2}" for i, case in enumerate(cases))
        check(bits, {
            f"""OpBranch $top; $top = OpLabel; OpSwitch %a $join {labels}
                $case0 = OpLabel; OpBranch $join; $case1 = OpLabel; OpBranch $join; $join = OpLabel
                $r = OpPhi %T %a $top %b $case0 %c $case1""":
                lambda a, b, c, cases=cases:  # type: ignore[misc]
                    (b, c)[cases.index(a) % 2] if a in cases else a,
            """$m = OpUConvert %i3 %c; $count = OpUConvert %i32 $m; OpBranch $top; $top = OpLabel
                OpBranch $loop; $loop = OpLabel; $x = OpPhi %T %a $top $r $loop
                $k = OpPhi %i32 %n0 $top $next $loop; $y = OpIMul %T $x %b; $r = OpIAdd %T $y %one
                $next = OpIAdd %i32 $k %n1; $more = OpULessThan %bool $k $count
                OpBranchConditional $more $loop $done; $done = OpLabel""":
                lambda a, b, c: a * b**(c % 8 + 1) + sum(b**k for k in range(c % 8 + 1)),
            "$r = OpFunctionCall %T %f %a %b": lambda a, b, c: a - b,
        }, inputs, declarations="%takes = OpTypeFunction %T %T %T",
              functions="""%f = OpFunction %T DontInline %takes %x = OpFunctionParameter %T
                %y = OpFunctionParameter %T %f_entry = OpLabel %z = OpISub %T %x %y
                OpReturnValue %z OpFunctionEnd""")


def stored(value: int, bits: int, slots: int = 1) -> int:
    """What a slot holds after a store, which leaves the bytes past the value's alone."""
    size = (bits + 7) // 8
    return int(value % 2**bits) | int.from_bytes(
        bytes(size) + bytes([FILLER]) * (slots * SLOT_BYTES - size), "little")


@test
def layout_in_memory() -> None:
    require(USES_SPVGEN)
    # The sizes of { i8, T } and of a vector of three, by LLVM's rules for spir64.
    for bits, outer, vector in ((3, 2, 2), (12, 4, 8), (17, 8, 8), (40, 16, 16), (72, 24, 32),
                                (128, 24, 64)):
        def size_row(name: str) -> str:
            return f"""$p = OpBitcast %to_{name} $out; $n = OpSizeOf %i128 $p
                $to = OpBitcast %to_whole $out; OpStore $to $n"""

        rows: dict[str, Model] = {
            "$p = OpBitcast %to_T $out; OpStore $p %a":
                lambda a, b, c, bits=bits: stored(a, bits),  # type: ignore[misc]
            size_row("outer"): lambda a, b, c, size=outer: size,  # type: ignore[misc]
            size_row("three"): lambda a, b, c, size=vector: size,  # type: ignore[misc]
            """$v = OpVariable %own_packed Function; $s = OpCompositeConstruct %packed %byte %a %b
                OpStore $v $s Volatile; $t = OpLoad %packed $v Volatile
                $r = OpCompositeExtract %T $t 2; $p = OpBitcast %to_T $out; OpStore $p $r""":
                lambda a, b, c, bits=bits: stored(b, bits),  # type: ignore[misc]
        }
        inputs = [numbers(bits, random.Random(bits + k)) for k in range(3)]
        compare(bits, rows, run(bits, list(rows), inputs, """
            %outer = OpTypeStruct %i8 %T %to_outer = OpTypePointer CrossWorkgroup %outer
            %three = OpTypeVector %T 3 %to_three = OpTypePointer CrossWorkgroup %three
            %packed = OpTypeStruct %i8 %T %T %own_packed = OpTypePointer Function %packed
            %byte = OpConstant %i8 1""", "OpDecorate %packed CPacked"), inputs, 2**128)


def vector_rows(bits: int, count: int, slots: int) -> dict[str, Model]:
    def split(value: int) -> list[int]:
        return [value >> i * bits & 2**bits - 1 for i in range(count)]

    def row(steps: str,
            model: Callable[[list[int], list[int], int], list[int]]) -> dict[str, Model]:
        text = f"""$pu = OpBitcast %to_V %pa; $u = OpLoad %V $pu Aligned 16
            $pv = OpBitcast %to_V %pb; $v = OpLoad %V $pv Aligned 16
            $pk = OpBitcast %to_word %pc; $any = OpLoad %i32 $pk; $k = OpUMod %i32 $any %n{count}
            {steps}; $to = OpBitcast %to_V $out; OpStore $to $r Aligned 16"""
        return {text: lambda a, b, c: stored(
            sum(x % 2**bits << i * bits
                for i, x in enumerate(model(split(a), split(b), c % 2**32 % count))),
            bits * count, slots)}

    mixed = [(7 * i + 1) % (2 * count) for i in range(count)]
    return (
        row("$r = OpIMul %V $u $v", lambda u, v, k: [x * y for x, y in zip(u, v)])
        | row("$t = OpSLessThan %B $u $v; $r = OpSelect %V $t $v $u",
              lambda u, v, k: [max(signed(x, bits), signed(y, bits)) for x, y in zip(u, v)])
        | row("$r = OpExtInst %V %std u_add_sat $u $v",
              lambda u, v, k: [clamp(x + y, bits, False) for x, y in zip(u, v)])
        | row(f"$r = OpVectorShuffle %V $u $v {' '.join(map(str, mixed))}",
              lambda u, v, k: [(u + v)[i] for i in mixed])
        | row("$e = OpVectorExtractDynamic %T $v $k; $r = OpVectorInsertDynamic %V $u $e $k",
              lambda u, v, k: [*u[:k], v[k], *u[k + 1:]])
        | row("$w = OpBitcast %W $u; $x = OpNot %W $w; $r = OpBitcast %V $x",
              lambda u, v, k: [~x for x in u])
        | row(f"""$t = OpULessThan %B $u $v; $m = OpBitcast %i{count} $t; $n = OpNot %i{count} $m
                  $s = OpBitcast %B $n; $r = OpSelect %V $s $v $u""",
              lambda u, v, k: [min(x, y) for x, y in zip(u, v)])
        | row("$r = OpFunctionCall %V %f $u $v", lambda u, v, k: [x - y for x, y in zip(u, v)])
        | row("$r = OpLoad %V %table", lambda u, v, k: [i % 2 for i in range(count)]))


def vectors(*shapes: tuple[int, int]) -> None:
    require(USES_SPVGEN)
    for bits, count in shapes:
        chance, slots = random.Random(bits * count), bits * count // (8 * SLOT_BYTES) + 1
        rows = vector_rows(bits, count, slots)
        inputs = [[chance.getrandbits(8 * SLOT_BYTES * slots) for _ in range(ITEMS)]
                  for _ in range(3)]
        # The length as an id is OpTypeVectorIdEXT, which the assembler does not know.
        results = run(bits, list(rows), inputs, f"""OpNoLine !{4 << 16 | 5288} %V %T %n{count}
            %B = OpTypeVector %bool {count} %W = OpTypeVector %i{count} {bits}
            %to_V = OpTypePointer CrossWorkgroup %V %to_word = OpTypePointer CrossWorkgroup %i32
            %takes = OpTypeFunction %V %V %V
            %odds = OpConstantComposite %V {" ".join((["%zero", "%one"] * count)[:count])}
            %table = OpVariable %to_V CrossWorkgroup %odds""", functions="""
            %f = OpFunction %V DontInline %takes %x = OpFunctionParameter %V
            %y = OpFunctionParameter %V %f_entry = OpLabel %z = OpISub %V %x %y
            OpReturnValue %z OpFunctionEnd""", slots=slots)
        compare(bits, rows, results, inputs, 2**(8 * SLOT_BYTES * slots))


@test
def vectors_of_odd_integers() -> None:
    require(has_global_variables())
    vectors((4, 8), (24, 3), (33, 2), (100, 3))


@test
def vectors_of_any_length() -> None:
    require(has_global_variables())
    vectors((32, 1), (16, 7), (32, 32), (8, 70))


def intrinsic_rows(bits: int) -> dict[str, Model]:
    rows: dict[str, Model] = {
        "$r = OpFunctionCall %T %fshl %a %b %c":
            lambda a, b, c: (a << bits | b) << c % bits >> bits,
        "$r = OpFunctionCall %T %fshr %a %b %c": lambda a, b, c: (a << bits | b) >> c % bits,
        "$r = OpFunctionCall %T %fshl %a %a %c":
            lambda a, b, c: (a << bits | a) << c % bits >> bits,
        "$r = OpFunctionCall %T %fshr %a %a %c": lambda a, b, c: (a << bits | a) >> c % bits,
        "$r = OpFunctionCall %T %fshl %a %b %width": lambda a, b, c: a,
        "$r = OpFunctionCall %T %fshr %a %b %zero": lambda a, b, c: b,
        "$p = OpFunctionCall %checked %umul_with_overflow %a %b; $r = OpCompositeExtract %T $p 0":
            lambda a, b, c: a * b,
        """$p = OpFunctionCall %checked %umul_with_overflow %a %b
            $t = OpCompositeExtract %bool $p 1; $r = OpSelect %T $t %one %zero""":
            lambda a, b, c: a * b >> bits != 0,
    }
    if bits % 16 == 0:
        rows["$r = OpFunctionCall %T %bswap %a"] = (
            lambda a, b, c: int.from_bytes(a.to_bytes(bits // 8, "little"), "big"))
    return rows


@test
def helpers_for_intrinsics_at_every_width() -> None:
    """They are only declared here; intrinsics_tests.py has the translator's own."""
    helpers = {"fshl": ("%T", 3), "fshr": ("%T", 3), "bswap": ("%T", 1),
               "umul_with_overflow": ("%checked", 2)}
    for bits in (8, 16, 24, 32, 48, 64, 96, 128):
        check(bits, intrinsic_rows(bits),
              decorations="".join(
                  f'OpDecorate %{name} LinkageAttributes "spirv.llvm_{name}_i{bits}" Import '
                  for name in helpers),
              declarations="%checked = OpTypeStruct %T %bool " + "".join(
                  f"%{name}_type = OpTypeFunction {result} {'%T ' * count}"
                  for name, (result, count) in helpers.items()),
              functions="".join(
                  f"%{name} = OpFunction {result} None %{name}_type "
                  + "".join(f"%{name}_{k} = OpFunctionParameter %T " for k in range(count))
                  + "OpFunctionEnd " for name, (result, count) in helpers.items()))
