"""Operations that some devices do in one instruction: at each width, varying and uniform."""

from arithmetic.instructions_tests import Extension, Model, check, clamp, signed, unsigned
from support import USES_SPVGEN, require, test

DOTS = "DotProduct DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked " \
       "SPV_KHR_integer_dot_product"
PACKED = "PackedVectorFormat4x8Bit"
SIGNS: dict[str, tuple[Extension, Extension]] = {
    "S": (signed, signed), "U": (unsigned, unsigned), "SU": (signed, unsigned)}
TYPES = {8: "%char", 16: "%short", 32: "%int", 64: "%long"}
# The second work-item has a = 1. Loaded from there, these are the same in all lanes.
UNIFORM = "$p = OpPtrAccessChain %global %inputs %n1; $one = OpLoad %int $p; " \
          "$k = OpIMul %int $one %mixed; $m = OpNot %int $k;"
MIXED = 0x80FF7F03
CONSTANTS = f"%mixed = OpConstant %int {MIXED}"


def dot(a: int, b: int, sign: str, bits: int = 32) -> int:
    first, other = SIGNS[sign]
    return sum(first(a >> shift, 8) * other(b >> shift, 8) for shift in range(0, bits, 8))


def saturated(value: int, is_signed: bool, bits: int = 32) -> int:
    return clamp(value, -is_signed << bits - 1, 2**(bits - is_signed) - 1)


def at_width(bits: int, opcode: str, model: Model, more: str = "") -> dict[str, Model]:
    """Makes operands of %a and %b. A 64-bit result is folded to 32 bits."""
    kind = TYPES[bits]
    if bits == 32:
        return {f"$r = {opcode} %int %a %b {more}": model}
    if bits == 64:
        return {
            "$v = OpCompositeConstruct %int2 %c %a; $w = OpCompositeConstruct %int2 %a %b; "
            f"$x = OpBitcast %long $v; $y = OpBitcast %long $w; $z = {opcode} %long $x $y {more}; "
            "$t = OpShiftRightLogical %long $z %n16; $u = OpShiftRightLogical %long $z %n32; "
            "$s = OpBitwiseXor %long $t $u; $r = OpUConvert %int $s":
                lambda a, b, c: (z := model(a << 32 | unsigned(c), b << 32 | unsigned(a), c)) >> 16
                ^ z >> 32}
    return {f"$x = OpUConvert {kind} %a; $y = OpUConvert {kind} %b; "
            f"$z = {opcode} {kind} $x $y {more}; $r = OpUConvert %int $z":
                lambda a, b, c: unsigned(model(a, b, c), bits)}


def dot_rows(sign: str) -> dict[str, Model]:
    extend, is_signed = SIGNS[sign][0], sign != "U"
    return {
        f"$r = Op{sign}Dot %int %a %b {PACKED}": lambda a, b, c: dot(a, b, sign),
        f"$d = Op{sign}Dot %int %c %b {PACKED}; $r = OpIAdd %int %a $d":
            lambda a, b, c: dot(c, b, sign) + a,
        f"$r = Op{sign}DotAccSat %int %c %b %a {PACKED}":
            lambda a, b, c: saturated(dot(c, b, sign) + extend(a, 32), is_signed),
        f"$r = Op{sign}DotAccSat %int %a %n129 %n7 {PACKED}":
            lambda a, b, c: dot(a, 129, sign) + 7,
        f"{UNIFORM} $r = Op{sign}DotAccSat %int $k $m $one {PACKED}":
            lambda a, b, c: dot(MIXED, ~MIXED, sign) + 1,
        f"{UNIFORM} $r = Op{sign}Dot %int %a $k {PACKED}": lambda a, b, c: dot(a, MIXED, sign),
        f"$d = Op{sign}Dot %long %a %b {PACKED}; $h = OpShiftRightLogical %long $d %n8; "
        "$r = OpUConvert %int $h": lambda a, b, c: dot(a, b, sign) >> 8,
        "$v = OpCompositeConstruct %int2 %b %c; $w = OpCompositeConstruct %int2 %c %a; "
        "$x = OpBitcast %char8 $v; $y = OpBitcast %char8 $w; "
        f"$r = Op{sign}DotAccSat %int $x $y %a":
            lambda a, b, c: saturated(dot(b, c, sign) + dot(c, a, sign) + extend(a, 32), is_signed),
        f"$x = OpBitcast %short2 %a; $y = OpBitcast %short2 %b; $r = Op{sign}Dot %int $x $y":
            lambda a, b, c: sum(extend(a >> s, 16) * SIGNS[sign][1](b >> s, 16) for s in (0, 16)),
    }


@test
def dot_products_of_every_sign_and_shape() -> None:
    require(USES_SPVGEN)
    check({row: model for sign in SIGNS for row, model in dot_rows(sign).items()},
          DOTS + " Vector16",
          f"%int2 = OpTypeVector %int 2 %char8 = OpTypeVector %char 8 {CONSTANTS}")


def sum_rows(bits: int, is_signed: bool) -> dict[str, Model]:
    extend, prefix = (signed, "OpI") if is_signed else (unsigned, "OpU")
    return (
        at_width(bits, f"{prefix}AddSatINTEL",
                 lambda a, b, c: saturated(extend(a, bits) + extend(b, bits), is_signed, bits))
        | at_width(bits, f"{prefix}SubSatINTEL",
                   lambda a, b, c: saturated(extend(a, bits) - extend(b, bits), is_signed, bits))
        | at_width(bits, f"{prefix}AverageRoundedINTEL",
                   lambda a, b, c: extend(a, bits) + extend(b, bits) + 1 >> 1))


@test
def saturating_sums_and_averages_of_every_width() -> None:
    require(USES_SPVGEN)
    rows: dict[str, Model] = {
        f"{UNIFORM} $r = OpIAddSatINTEL %int $k $k": lambda a, b, c: -2**31,
        "$r = OpUAddSatINTEL %int %a %mixed": lambda a, b, c: min(unsigned(a) + MIXED, 2**32 - 1),
        "$r = OpIAverageRoundedINTEL %int %mixed %a": lambda a, b, c: a + signed(MIXED) + 1 >> 1,
    }
    for bits in TYPES:
        rows |= sum_rows(bits, True) | sum_rows(bits, False)
    check(rows, "IntegerFunctions2INTEL SPV_INTEL_shader_integer_functions2",
          f"%int2 = OpTypeVector %int 2 {CONSTANTS}")


def field_rows(bits: int) -> dict[str, Model]:
    def place(c: int) -> tuple[int, int]:
        count = unsigned(c) % (bits + 1)
        return (unsigned(c) >> 8) % (bits + 1 - count), count

    def insert(a: int, b: int, c: int) -> int:
        offset, count = place(c)
        mask = 2**count - 1 << offset
        return a & ~mask | b << offset & mask

    def extraction(opcode: str, extend: Extension) -> dict[str, Model]:
        rows = at_width(bits, opcode, lambda a, b, c: extend(a >> place(c)[0], place(c)[1]),
                        "$o $n")
        return {row.replace(" $y $o", " $o").replace(" %b $o", " $o"): rows[row] for row in rows}

    start = f"$n = OpUMod %int %c %n{bits + 1}; $left = OpISub %int %n{bits + 1} $n; " \
            "$high = OpShiftRightLogical %int %c %n8; $o = OpUMod %int $high $left;"
    rows = (extraction("OpBitFieldSExtract", signed) | extraction("OpBitFieldUExtract", unsigned)
            | at_width(bits, "OpBitFieldInsert", insert, "$o $n"))
    return {start + row: model for row, model in rows.items()}


@test
def bit_fields_of_every_width_and_place() -> None:
    require(USES_SPVGEN)
    rows: dict[str, Model] = {
        "$r = OpBitFieldSExtract %int %a %n5 %n9": lambda a, b, c: signed(a >> 5, 9),
        f"{UNIFORM} $r = OpBitFieldSExtract %int $k $one %n7":
            lambda a, b, c: signed(MIXED >> 1, 7),
        f"{UNIFORM} $r = OpBitFieldUExtract %int %a $one %n7": lambda a, b, c: a >> 1 & 127,
        f"{UNIFORM} $r = OpBitFieldInsert %int %a %n5 $one %n3": lambda a, b, c: a & ~14 | 10,
        f"{UNIFORM} $r = OpBitFieldInsert %int $m $k %n1 $one": lambda a, b, c: ~MIXED | 2,
    }
    for bits in TYPES:
        rows |= field_rows(bits)
    check(rows, "BitInstructions SPV_KHR_bit_instructions",
          f"%int2 = OpTypeVector %int 2 {CONSTANTS}")


@test
def bitwise_functions_of_narrow_constant_and_uniform_operands() -> None:
    require(USES_SPVGEN)

    def function(kind: str, operands: str) -> str:
        """The assembler does not know OpBitwiseFunctionINTEL."""
        return f"OpNop; !{7 << 16 | 6242} {kind} $z {operands} %n74;"

    def model(a: int, b: int, c: int) -> int:
        return a & ~c | ~a & b & c

    narrowed = "$x = OpUConvert %short %a; $y = OpUConvert %short %b; $w = OpUConvert %short %c;"
    check({
        f"{narrowed} {function('%short', '$x $y $w')} $r = OpSConvert %int $z":
            lambda a, b, c: signed(model(a, b, c), 16),
        f"{function('%int', '%n5 %mixed %c')} $r = OpCopyObject %int $z":
            lambda a, b, c: model(5, MIXED, c),
        f"{UNIFORM} {function('%int', '$k $m $one')} $r = OpCopyObject %int $z":
            lambda a, b, c: model(MIXED, ~MIXED, 1),
    }, "", CONSTANTS)
