"""SPIR-V that OpenCL C does not produce, written in assembly."""

import math
import subprocess
from typing import Callable

import numpy as np
from support import SIZE, USES_SPVGEN, build, expect, launch, require, test, with_name, wrapped

Model = Callable[[int, int, int], int]
Extension = Callable[[int, int], int]
EDGES = [0, 1, -1, 2**31 - 1, -2**31, 0x7F80FF01, 0x8000, 0x7FC00001, 0x3F818000, 0x3F808000]
TYPES = """
    %void = OpTypeVoid
    %bool = OpTypeBool
    %char = OpTypeInt 8 0
    %short = OpTypeInt 16 0
    %int = OpTypeInt 32 0
    %long = OpTypeInt 64 0
    %half = OpTypeFloat 16
    %float = OpTypeFloat 32
    %char4 = OpTypeVector %char 4
    %short2 = OpTypeVector %short 2
    %long3 = OpTypeVector %long 3
    %pair = OpTypeStruct %int %int
    %global = OpTypePointer CrossWorkgroup %int
    %input = OpTypePointer Input %long3
    %signature = OpTypeFunction %void %global %global
    %id = OpVariable %input Input
"""


def check(rows: dict[str, Model], needs: str = "", declarations: str = "", decorations: str = "",
          functions: str = "") -> None:
    """Each key is instructions, split by `;`, that make $r of the integers %a, %b and %c.

    In a row, `$` starts a name of its own. %nN is the integer N, and $out points at the result.
    """
    chance = np.random.RandomState(2)
    inputs = chance.randint(-2**31, 2**31, (3, SIZE)).astype(np.int32)
    inputs[:2, :100] = np.reshape(np.meshgrid(EDGES, EDGES), (2, 100))
    numbers = {*range(130), *range(0, SIZE * 40, SIZE)}
    body = "".join(f"""
        %{name}_at = OpPtrAccessChain %global %own_in %n{index * SIZE}
        %{name} = OpLoad %int %{name}_at""" for index, name in enumerate("abc"))
    for index, row in enumerate(rows):
        steps = f"$out = OpPtrAccessChain %global %own_out %n{index * SIZE}; {row}; OpStore $out $r"
        body += "\n" + steps.replace("$", f"%row{index}_").replace(";", "\n")
    capabilities = "Addresses Kernel Linkage Int8 Int16 Int64 Float16 GenericPointer " + needs
    text = "".join(f'OpExtension "{need}"\n' if need.startswith("SPV_")
                   else f"OpCapability {need}\n" for need in capabilities.split()) + with_name(f"""
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %kernel "TEST" %id
        OpDecorate %id BuiltIn GlobalInvocationId
        {decorations} {TYPES}
        {"".join(f"%n{number} = OpConstant %int {number} " for number in sorted(numbers))}
        {declarations} {functions}
        %kernel = OpFunction %void None %signature
        %results = OpFunctionParameter %global
        %inputs = OpFunctionParameter %global
        %entry = OpLabel
        %ids = OpLoad %long3 %id
        %i = OpCompositeExtract %long %ids 0
        %own_in = OpPtrAccessChain %global %inputs %i
        %own_out = OpPtrAccessChain %global %results %i
        {body}
        OpReturn
        OpFunctionEnd""")
    module = subprocess.check_output("spirv-as --target-env spv1.4 - -o -".split(),
                                     input=text.encode())
    out = np.zeros((len(rows), SIZE), np.int32)
    launch(build(module), SIZE, 40, out, inputs)
    for results, (row, model) in zip(out, rows.items()):
        expect(results, wrapped(model(*abc) for abc in inputs.T.tolist()), " ".join(row.split()))


def unsigned(value: int, bits: int = 32) -> int:
    return value % 2**bits


def signed(value: int, bits: int = 32) -> int:
    return unsigned(value + 2**(bits - 1), bits) - 2**(bits - 1) if bits else 0


def clamp(value: int, low: int = -2**31, high: int = 2**31 - 1) -> int:
    return max(low, min(value, high))


def as_float(bits: int) -> float:
    return float(np.int32(bits).view(np.float32))


@test
def remainders_carries_and_wide_products() -> None:
    require(USES_SPVGEN)  # IGC cannot compile it

    def second(opcode: str) -> str:
        return f"$p = {opcode} %pair %a %b; $r = OpCompositeExtract %int $p 1"

    divisor = "$s = OpShiftRightArithmetic %int %b %n20; $t = OpBitwiseOr %int $s %n2; " \
              "$d = OpIMul %int $t %n3;"
    check({
        f"{divisor} $r = OpSMod %int %a $d": lambda a, b, c: a % ((b >> 20 | 2) * 3),
        second("OpIAddCarry"): lambda a, b, c: unsigned(a) + unsigned(b) >> 32,
        second("OpISubBorrow"): lambda a, b, c: unsigned(a) < unsigned(b),
        second("OpUMulExtended"): lambda a, b, c: unsigned(a) * unsigned(b) >> 32,
        second("OpSMulExtended"): lambda a, b, c: a * b >> 32,
        "$r = OpSatConvertSToU %int %a": lambda a, b, c: max(a, 0),
        "$s = OpSatConvertUToS %short %a; $r = OpSConvert %int $s":
            lambda a, b, c: min(unsigned(a), 0x7FFF),
    })


@test
def bit_fields() -> None:
    field = "$o = OpBitwiseAnd %int %b %n15; $u = OpUMod %int %c %n17;"

    def mask(b: int, c: int) -> int:
        return 2**(unsigned(c) % 17) - 1 << (b & 15)

    check({
        f"{field} $r = OpBitFieldUExtract %int %a $o $u":
            lambda a, b, c: (a & mask(b, c)) >> (b & 15),
        f"{field} $r = OpBitFieldSExtract %int %a $o $u":
            lambda a, b, c: signed(a >> (b & 15), unsigned(c) % 17),
        f"{field} $r = OpBitFieldInsert %int %a %c $o $u":
            lambda a, b, c: a & ~mask(b, c) | c << (b & 15) & mask(b, c),
        "$r = OpBitFieldInsert %int %a %c %n0 %n32": lambda a, b, c: c,
        "$r = OpBitReverse %int %a": lambda a, b, c: int(f"{unsigned(a):032b}"[::-1], 2),
    }, "BitInstructions SPV_KHR_bit_instructions")


@test
def integer_dot_products() -> None:
    def dot(a: int, b: int, first: Extension, other: Extension) -> int:
        return sum(first(a >> shift, 8) * other(b >> shift, 8) for shift in range(0, 32, 8))

    packed = "PackedVectorFormat4x8Bit"
    check({
        f"$r = OpSDot %int %a %b {packed}": lambda a, b, c: dot(a, b, signed, signed),
        f"$r = OpSUDot %int %a %b {packed}": lambda a, b, c: dot(a, b, signed, unsigned),
        "$x = OpBitcast %char4 %a; $y = OpBitcast %char4 %b; $r = OpUDot %int $x $y":
            lambda a, b, c: dot(a, b, unsigned, unsigned),
        f"$r = OpSDotAccSat %int %c %b %a {packed}":
            lambda a, b, c: clamp(dot(c, b, signed, signed) + a),
        f"$r = OpUDotAccSat %int %c %b %a {packed}":
            lambda a, b, c: clamp(dot(c, b, unsigned, unsigned) + unsigned(a), 0, 2**32 - 1),
    }, "DotProduct DotProductInput4x8Bit DotProductInput4x8BitPacked SPV_KHR_integer_dot_product")


@test
def intel_integer_functions() -> None:
    require(USES_SPVGEN)
    check({
        "$r = OpAbsISubINTEL %int %a %b": lambda a, b, c: abs(a - b),
        "$r = OpIAddSatINTEL %int %a %b": lambda a, b, c: clamp(a + b),
        "$r = OpISubSatINTEL %int %a %b": lambda a, b, c: clamp(a - b),
        "$r = OpUSubSatINTEL %int %a %b": lambda a, b, c: max(unsigned(a) - unsigned(b), 0),
        "$r = OpIAverageRoundedINTEL %int %a %b": lambda a, b, c: a + b + 1 >> 1,
        "$r = OpUAverageINTEL %int %a %b": lambda a, b, c: unsigned(a) + unsigned(b) >> 1,
        "$r = OpIMul32x16INTEL %int %a %b": lambda a, b, c: a * signed(b, 16),
        "$r = OpUCountLeadingZerosINTEL %int %a": lambda a, b, c: 32 - unsigned(a).bit_length(),
    }, "IntegerFunctions2INTEL SPV_INTEL_shader_integer_functions2")


@test
def instructions_newer_than_the_assembler() -> None:
    require(USES_SPVGEN)

    def raw(opcode: int, operands: str) -> str:
        return f"!{len(operands.split()) + 1 << 16 | opcode} {operands}"

    def to_bfloat(a: int) -> int:
        bits = unsigned(a)
        return bits >> 16 | 0x40 if math.isnan(as_float(a)) else round(bits / 2**16)

    # A line of raw words must follow an instruction that cannot take more operands.
    check({
        f"OpNop; {raw(6242, '%int $r %a %b %c %n74')}": lambda a, b, c: a & ~c | ~a & b & c,
        f"$f = OpBitcast %float %a; {raw(6116, '%short $h $f')}; $r = OpUConvert %int $h":
            lambda a, b, c: to_bfloat(a),
        f"$h = OpUConvert %short %a; {raw(6117, '%float $f $h')}; $r = OpBitcast %int $f":
            lambda a, b, c: a << 16,
        f"OpNop; {raw(4423, '%untyped $p %short2 %a_at %n120 %n1')}; $h = OpLoad %short $p; "
        "$r = OpSConvert %int $h": lambda a, b, c: b >> 16,
    }, declarations=raw(4417, "%untyped !5"))


@test
def every_float_comparison() -> None:
    relations: dict[str, Callable[[float, float], bool]] = {
        "Equal": float.__eq__, "NotEqual": float.__ne__, "LessThan": float.__lt__,
        "GreaterThan": float.__gt__, "LessThanEqual": float.__le__,
        "GreaterThanEqual": float.__ge__}

    def model(relation: Callable[[float, float], bool], if_unordered: bool) -> Model:
        return lambda a, b, c: (if_unordered if math.isnan(as_float(a)) or math.isnan(as_float(b))
                                else relation(as_float(a), as_float(b)))

    check({f"$x = OpBitcast %float %a; $y = OpBitcast %float %b; "
           f"$t = OpF{order}{name} %bool $x $y; "
           "$r = OpSelect %int $t %n1 %n0": model(relation, order == "Unord")
           for name, relation in relations.items() for order in ("Ord", "Unord")})


@test
def pointer_instructions() -> None:
    near = "$k = OpBitwiseAnd %int %a %n3; $p = OpPtrAccessChain %global $out $k;"
    check({
        f"{near} $d = OpPtrDiff %long $out $p; $r = OpSConvert %int $d": lambda a, b, c: -(a & 3),
        f"{near} $e = OpPtrEqual %bool $p $out; $r = OpSelect %int $e %n1 %n0":
            lambda a, b, c: a & 3 == 0,
        "OpCopyMemory $out %b_at; $r = OpLoad %int $out": lambda a, b, c: b,
    })


@test
def constant_expressions_reach_phis_and_lengths() -> None:
    check({"""$t = OpSLessThan %bool %a %b; OpBranchConditional $t $one $two;
              $one = OpLabel; OpBranch $join; $two = OpLabel; OpBranch $join;
              $join = OpLabel; $p = OpPhi %constant %second $one %last $two; $r = OpLoad %int $p""":
           lambda a, b, c: 20 if a < b else 30},
          declarations="""
            %one = OpSpecConstant %int 1
            %length = OpSpecConstantOp %int IAdd %one %n2
            %array = OpTypeArray %int %length
            %constant = OpTypePointer UniformConstant %int
            %to_array = OpTypePointer UniformConstant %array
            %values = OpConstantComposite %array %n10 %n20 %n30
            %table = OpVariable %to_array UniformConstant %values
            %second = OpSpecConstantOp %constant InBoundsPtrAccessChain %table %n0 %one
            %last = OpSpecConstantOp %constant PtrAccessChain %second %one""")


@test
def remainders_of_constants_initialise_variables() -> None:
    require(USES_SPVGEN)
    check({f"$f = OpLoad %float %{name}; $r = OpConvertFToS %int $f": model
           for name, model in {"rem": lambda a, b, c: 3, "mod": lambda a, b, c: -2}.items()},
          declarations="""
            %x = OpSpecConstant %float 13
            %y = OpSpecConstant %float -5
            %by_dividend = OpSpecConstantOp %float FRem %x %y
            %by_divisor = OpSpecConstantOp %float FMod %x %y
            %constant = OpTypePointer UniformConstant %float
            %rem = OpVariable %constant UniformConstant %by_dividend
            %mod = OpVariable %constant UniformConstant %by_divisor""")


@test
def split_barriers_order_local_memory() -> None:
    require(USES_SPVGEN)
    arrive, wait = (f"OpNop; !{4 << 16 | opcode} %n2 %n2" for opcode in (6142, 6143))

    def exchange(value: str) -> str:
        """Gives %a if the work-item opposite has written its index times the value."""
        return f"""$l = OpUConvert %int %i; $k = OpUMod %int $l %n40; $o = OpISub %int %n39 $k;
            $own = OpAccessChain %local %cells $k; $other = OpAccessChain %local %cells $o;
            $sent = OpIMul %int $k {value}; OpStore $other $sent; {arrive} %release;
            $less = OpIMul %int $o {value}; {wait} %acquire; $got = OpLoad %int $own;
            {arrive} %release; $d = OpISub %int $got $less; $r = OpIAdd %int $d %a;
            {wait} %acquire"""

    check({exchange(factor): lambda a, b, c: a for factor in ("%n3", "%n5")},
          "!6141 SPV_EXT_split_barrier",
          declarations="""
            %release = OpConstant %int 0x104
            %acquire = OpConstant %int 0x102
            %array = OpTypeArray %int %n40
            %local = OpTypePointer Workgroup %int
            %to_array = OpTypePointer Workgroup %array
            %cells = OpVariable %to_array Workgroup""")


@test
def wide_atomic_loads_can_wait_for_another_thread() -> None:
    require(USES_SPVGEN)
    check({"""$l = OpUConvert %int %i; $k = OpUMod %int $l %n40; $last = OpIEqual %bool $k %n39;
              OpBranchConditional $last $write $wait;
              $write = OpLabel; OpAtomicStore %cell %n2 %n0 %signal; OpBranch $wait;
              $wait = OpLabel; OpBranch $spin;
              $spin = OpLabel; $v = OpAtomicLoad %long %cell %n2 %n0;
              $none = OpIEqual %bool $v %nothing; OpBranchConditional $none $spin $done;
              $done = OpLabel; $h = OpShiftRightLogical %long $v %n30; $r = OpUConvert %int $h""":
           lambda a, b, c: 0x5_8000_0000 >> 30},
          "Int64Atomics",
          declarations="""
            %nothing = OpConstantNull %long
            %signal = OpConstant %long 0x580000000
            %local = OpTypePointer Workgroup %long
            %cell = OpVariable %local Workgroup %nothing""")


@test
def large_aggregates_are_passed_and_returned() -> None:
    require(USES_SPVGEN)  # IGC cannot compile it
    check({"""$x = OpCompositeInsert %large %a %blank 70; $y = OpFunctionCall %large %swap $x %b;
              $p = OpCompositeExtract %int $y 3; $q = OpCompositeExtract %int $y 99;
              $z = OpCompositeExtract %int $y 50; $s = OpISub %int $p $q; $r = OpIAdd %int $s $z""":
           lambda a, b, c: a - b},
          declarations="""
            %large = OpTypeArray %int %n100
            %blank = OpConstantNull %large
            %swapping = OpTypeFunction %large %large %int""",
          functions="""
            %swap = OpFunction %large DontInline %swapping
            %given = OpFunctionParameter %large
            %extra = OpFunctionParameter %int
            %start = OpLabel
            %moved = OpCompositeExtract %int %given 70
            %first = OpCompositeInsert %large %moved %given 3
            %both = OpCompositeInsert %large %extra %first 99
            OpReturnValue %both
            OpFunctionEnd""")


@test
def switches_on_ranges_and_wide_selectors() -> None:
    targets = {value: value // 3 % 4 for value in (*range(2, 14), 20, 21, 25, 31)}

    def row(selector: str, shift: int) -> str:
        cases = " ".join(f"{value << shift} $to{target}" for value, target in targets.items())
        blocks = "".join(f"$to{n} = OpLabel; OpBranch $join;" for n in range(4))
        sources = "".join(f" %n{n} $to{n}" for n in range(4))
        return (f"OpBranch $top; $top = OpLabel; $k = OpBitwiseAnd %int %c %n31; {selector}; "
                f"OpSwitch $s $join {cases}; {blocks} $join = OpLabel; "
                f"$r = OpPhi %int %a $top{sources}")

    check({row(selector, shift): lambda a, b, c: targets.get(c & 31, a) for selector, shift in [
        ("$s = OpUConvert %char $k", 0),
        ("$w = OpUConvert %long $k; $s = OpShiftLeftLogical %long $w %n31", 31)]})


@test
def narrow_atomics_leave_their_neighbours() -> None:
    require(USES_SPVGEN)
    check({"""OpStore $out %a; $h = OpBitcast %halves $out; $p = OpPtrAccessChain %halves $h %n1;
              $old = OpAtomicExchange %half $p %n1 %n0 %two;
              $sum = OpAtomicFAddEXT %half $p %n1 %n0 %two;
              $max = OpAtomicFMaxEXT %half $p %n1 %n0 $sum; $r = OpLoad %int $out""":
           lambda a, b, c: a & 0xFFFF | 0x4400 << 16},
          declarations="%halves = OpTypePointer CrossWorkgroup %half %two = OpConstant %half 2")


@test
def private_constants_at_program_scope() -> None:
    check({"""$k = OpBitwiseAnd %int %a %n1; $p = OpInBoundsAccessChain %private %table $k;
              $r = OpLoad %int $p""": lambda a, b, c: 7 + 2 * (a & 1)},
          decorations="OpDecorate %table Constant",
          declarations="""
            %array = OpTypeArray %int %n2
            %private = OpTypePointer Function %int
            %to_array = OpTypePointer Function %array
            %values = OpConstantComposite %array %n7 %n9
            %table = OpVariable %to_array Function %values""")


@test
def local_variables_with_null_initialisers_start_as_zeros() -> None:
    require(USES_SPVGEN)
    own = "$l = OpUConvert %int %i; $k = OpUMod %int $l %n40;"
    check({f"{own} $m = OpIAdd %int $k %n60; $r = OpFunctionCall %int %swap $m %a":
               lambda a, b, c: 0,
           f"{own} $m = OpIAdd %int $k %n60; $r = OpFunctionCall %int %swap $m %b":
               lambda a, b, c: a,
           f"{own} $p = OpAccessChain %local_char %bytes $k; $v = OpLoad %char $p; "
           "$r = OpUConvert %int $v": lambda a, b, c: 0},
          declarations="""
            %int_array = OpTypeArray %int %n100
            %char_array = OpTypeArray %char %n41
            %local_int = OpTypePointer Workgroup %int
            %local_char = OpTypePointer Workgroup %char
            %local_ints = OpTypePointer Workgroup %int_array
            %local_chars = OpTypePointer Workgroup %char_array
            %no_ints = OpConstantNull %int_array
            %no_chars = OpConstantNull %char_array
            %words = OpVariable %local_ints Workgroup %no_ints
            %bytes = OpVariable %local_chars Workgroup %no_chars
            %swapping = OpTypeFunction %int %int %int""",
          functions="""
            %swap = OpFunction %int DontInline %swapping
            %index = OpFunctionParameter %int
            %new = OpFunctionParameter %int
            %start = OpLabel
            %word = OpAccessChain %local_int %words %index
            %old = OpLoad %int %word
            OpStore %word %new
            OpReturnValue %old
            OpFunctionEnd""")


@test
def members_of_packed_structures_need_no_alignment() -> None:
    require(USES_SPVGEN)
    check({"""$v = OpVariable %to_packed Function; $w = OpBitcast %private $v;
              $k = OpBitwiseAnd %int %c %n1; $x = OpPtrAccessChain %private $w $k;
              $j = OpBitwiseXor %int $k %n1; $y = OpPtrAccessChain %private $w $j;
              OpStore $x %a; OpStore $y %b; $m = OpAccessChain %private $v %n1;
              $n = OpCopyLogical %loose %numbers; $e = OpCompositeExtract %int $n 1;
              $u = OpLoad %int $m; $r = OpIAdd %int $u $e""":
           lambda a, b, c: 5 + (unsigned(b) >> 8 | a << 24 if c & 1 else
                                unsigned(a) >> 8 | b << 24)},
          decorations="OpDecorate %packed CPacked OpDecorate %row0_v Alignment 4",
          declarations="""
            %packed = OpTypeStruct %char %int %char %short
            %loose = OpTypeStruct %char %int %char %short
            %no_char = OpConstantNull %char
            %no_short = OpConstantNull %short
            %numbers = OpConstantComposite %packed %no_char %n5 %no_char %no_short
            %private = OpTypePointer Function %int
            %to_packed = OpTypePointer Function %packed""")


@test
def nothing_fuses_through_an_arithmetic_fence() -> None:
    require(USES_SPVGEN)

    def difference(fenced: str) -> str:
        return ("$s = OpShiftRightArithmetic %int %c %n12; $f = OpConvertSToF %float $s; "
                f"$p = OpFMul %float $f $f; {fenced}; $w = OpSConvert %long $s; "
                "$q = OpIMul %long $w $w; $g = OpConvertSToF %float $q; "
                "$d = OpFSub %float $h $g; $r = OpConvertFToS %int $d")

    check({difference(f"!{4 << 16 | 6145} %float $h $p"): lambda a, b, c: 0,
           difference("$h = OpCopyObject %float $p"):
               lambda a, b, c: (c >> 12)**2 - int(np.float32((c >> 12)**2))})


@test
def functions_that_llvm_leaves_as_imports() -> None:
    imports = {"inc": ("_Z10atomic_incPU3AS1Vi", "%int", "%global"),
               "min": ("_Z10atomic_minPU3AS1Vii", "%int", "%global %int"),
               "max": ("_Z8atom_maxPU3AS1Vjj", "%int", "%global %int"),
               "narrow": ("_Z18convert_ushort_sati", "%short", "%int"),
               "round": ("_Z17convert_float_rtzj", "%float", "%int"),
               "item": ("_Z12get_local_idj", "%long", "%int")}

    def updated(call: str) -> str:
        return f"OpStore $out %a; $old = OpFunctionCall %int {call}; $r = OpLoad %int $out"

    def declaration(name: str, result: str, parameters: str) -> str:
        return f"%{name} = OpFunction {result} None %{name}_type " + "".join(
            f"%{name}{n} = OpFunctionParameter {kind} "
            for n, kind in enumerate(parameters.split()))

    def top_bits(value: int) -> int:
        dropped = max(0, value.bit_length() - 24)
        return value >> dropped << dropped

    check({updated("%inc $out"): lambda a, b, c: a + 1,
           updated("%min $out %b"): lambda a, b, c: min(a, b),
           updated("%max $out %b"): lambda a, b, c: max(unsigned(a), unsigned(b)),
           "$s = OpFunctionCall %short %narrow %a; $r = OpUConvert %int $s":
               lambda a, b, c: clamp(a, 0, 0xFFFF),
           "$f = OpFunctionCall %float %round %a; $r = OpConvertFToU %int $f":
               lambda a, b, c: top_bits(unsigned(a)),
           "$l = OpFunctionCall %long %item %n0; $d = OpISub %long %i $l; $w = OpUConvert %int $d; "
           "$r = OpUMod %int $w %n40": lambda a, b, c: 0},
          decorations="".join(f'OpDecorate %{name} LinkageAttributes "{mangled}" Import '
                              for name, (mangled, _, _) in imports.items()),
          declarations="".join(f"%{name}_type = OpTypeFunction {result} {parameters} "
                               for name, (_, result, parameters) in imports.items()),
          functions="".join(declaration(name, result, parameters) + "OpFunctionEnd "
                            for name, (_, result, parameters) in imports.items()))
