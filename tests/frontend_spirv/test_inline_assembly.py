"""What inline vISA becomes, and what is refused. tests/device/kernels runs it."""

import re

import pytest
from assembly import error_of, helper, ir_of, module
from command import spvgen

ROW = "(0,0)<1;1,0>"
PIN = """.decl C v_type=G type=ud num_elts=8
    .implicit_PSEUDO_INPUT C offset={} size=32\n"""
MARK = "fence_sw\nadd (M1,1) C(0,0)<1> C(0,0)<0;1,0> 0xcafefade:ud\n"


def declared(text, constraints="=rw,rw"):
    text = text.replace('"', '\\"')
    return f'''%target = OpUndef %int
        %asm = OpAsmINTEL %int %helper %target "{text}" "{constraints}"'''


def with_assembly(text, constraints="=rw,rw", **more):
    return module("$r = OpAsmCallINTEL %int %asm $x OpStore $p $r",
                  declare=declared(text, constraints), **more)


REFUSED = {
    "raw_sends.15.1.0.1 (M1, 16) 0x0:ud": "instruction raw_sends is not supported",
    "goto (M1, 16) DONE": "instruction goto is not supported",
    "DONE:": "labels are not supported",
    ".kernel_attr NBarrierCnt=2": "directive kernel_attr is not supported",
    ".decl A v_type=A num_elts=1": "kind of variable A is not supported",
    ".decl A v_type=G type=e2m1 num_elts=1": "type e2m1 is not supported",
    ".decl A v_type=G type=ud": "needs a type and elements",
    ".decl A v_type=G type=uq num_elts=4096": "more than 16384 bytes",
    ".decl A v_type=G type=ud num_elts=1 alias=<$0,2>": "not aligned",
    "}": "no scope is open",
    "/* mov": "comment does not end",
    f"mov (M1, 16) $0(0,0)<1> %r0{ROW}": "%r0 is neither an operand nor declared",
    f"mov (M1, 16) $0(0,0)<1> $2{ROW}": "$2 is neither an operand nor declared",
    f"mov (M1, 16) $0(0,1)<1> $1{ROW}": "$0 is used past its end",
    f"mov (M5, 16) $0(0,0)<1> $1{ROW}": "channels that a sub-group of 16 lacks",
    f"mov (M2, 16) $0(0,0)<1> $1{ROW}": "no such group of channels",
    f"mov $0(0,0)<1> $1{ROW}": "execution size is missing",
    f"mov (M1, 16) $0(0,0)<0> $1{ROW}": "must have one stride",
    "mov (M1, 16) $0(0,0)<1> $1(0,0)<1;3,0>": "no power of two",
    "mov (M1, 16) $0(0,0)<1> r[A0(0),0]<1;1,0>:d": "only flat addresses",
    "mov (M1, 16) $0(0,0)<1> 5": "':' is missing",
    f"add (M1, 16) $0(0,0)<1> $1{ROW}": "takes 3 operands",
    f"add (M1, 16) $0(0,0)<1> $1{ROW} 1.0:f": "sources of those types",
    f"add (M1, 16) $0(0,0)<1> (~)$1{ROW} 1:d": "does not take that modifier",
    f"cmp.o (M1, 16) $0(0,0)<1> $1{ROW} 1:d": "suffix .o is not supported",
    f"($1) mov (M1, 16) $0(0,0)<1> $1{ROW}": "$1 is no predicate",
    f"(P.any) mov (M1, 16) $0(0,0)<1> $1{ROW}": ".any or .all",
    "lsc_load.ugm (M1, 16) $0:d32 bti(1)[$1]:a32": "missing",
    "lsc_load.ugm (M1, 16) $0:d32 flat[$1]:a32": "must be flat[...]:a64",
    "lsc_load.slm (M1, 16) $0:d16x2 flat[$1]:a32": "shape is not supported",
    "lsc_load.slm.ri.uc (M1, 16) $0:d32 flat[$1]:a32": "no such pair of cache controls",
    "lsc_load_block2d.ugm (M1, 1) $0:d16.3x16x8nn flat[$1+(0,0)]": "Block Count",
    "dpas.hf.hf.8.1 (M1, 16) $0.0 $0.0 $1.0 $1(0,0)": "dpas has 8 channels",
    ".implicit_PSEUDO_INPUT $0 offset=256 size=32": "has 64 bytes",
    ".implicit_PSEUDO_INPUT $0 offset=0 size=64": "in r1 to r255",
    ".implicit_PSEUDO_INPUT $0 offset=256 size=64": "need both marks",
}


@pytest.mark.parametrize("statement", REFUSED)
def test_refusal_quotes_the_statement(statement):
    message = error_of(with_assembly(f"fence_sw\n  {statement}\nfence_sw"))
    assert REFUSED[statement] in message and f'in "{statement}"' in message


@pytest.mark.parametrize("constraints, reason", [
    ("=r,r", 'constraint "r" is not supported'),
    ("=rw,P", "operand 1 is no constant"),
    ("=rw,1", "tied to no output"),
    ("=rw", "more operands than constraints"),
    ("=rw,rw,rw", "more constraints than operands"),
    ("=rw,=rw,rw", "outputs do not match"),
])
def test_constraints_must_suit_the_operands(constraints, reason):
    assert reason in error_of(with_assembly("", constraints))


def test_only_a_shim_may_stand_between_marks():
    message = error_of(with_assembly(PIN.format(256) + f"{MARK}not (M1, 16) $0(0,0)<1> $1{ROW}"))
    assert "no such statement between its marks" in message and "not (M1, 16)" in message


def test_pins_must_fit_the_register_file():
    assert "pins leave too few registers" in error_of(with_assembly(PIN.format(6400) + 2 * MARK))


def test_a_loop_keeps_its_values_clear_of_its_splice():
    pins = ".decl C v_type=G type=ud num_elts=512\n.implicit_PSEUDO_INPUT C offset=128 size=2048\n"
    path = module(
        """$first = OpAtomicIIncrement %int $p %one %zero OpBranch $loop $loop = OpLabel
        $sum = OpPhi %int $first $entry $next $loop $r = OpAsmCallINTEL %int %asm $sum
        $next = OpIMul %int $r $first $again = OpINotEqual %bool $next %one
        OpBranchConditional $again $loop $end $end = OpLabel OpStore $p $next""",
        declare=declared(pins + 2 * MARK, "=rw,0"))
    with open("in.mir", "w") as file:
        file.write(ir_of(path, after="assign"))
    mir = spvgen("in.mir", "-d", "tgllp", "--verify", "--run-pass=leave-ssa").stdout
    loop = mir[mir.index(" = phi"):]
    assert "splice" in loop and "move" not in loop


def test_a_broadcast_from_a_lane_that_becomes_constant_is_direct():
    path = module("$v = OpFunctionCall %int %f %seven OpStore $p $v", functions=helper(
        "f", """$id = OpLoad %int %lane $v = OpGroupBroadcast %int %three $id $a
        OpReturnValue $v"""), notes="OpDecorate %lane BuiltIn SubgroupLocalInvocationId",
        declare="""%three = OpConstant %int 3 %input = OpTypePointer Input %int
        %lane = OpVariable %input Input""")
    assert ir_of(path, after="motion").count("shuffle") == 1


def test_kernels_of_two_widths_share_assembly():
    call = "$r = OpFunctionCall %int %f $x OpStore $p $r"
    second = """%j = OpFunction %void None %kernel %q = OpFunctionParameter %global
        %start = OpLabel %r = OpFunctionCall %int %f %one OpStore %q %r OpReturn OpFunctionEnd"""
    text = ir_of(module(
        call, kernels=("k", "j"), declare=declared(f"not (M1, 8) $0(0,0)<1> $1{ROW}"),
        notes="OpExecutionMode %k SubgroupSize 8 OpExecutionMode %j SubgroupSize 16",
        functions=helper("f", "$r = OpAsmCallINTEL %int %asm $a OpReturnValue $r") + second))
    assert re.findall(r"need_width\D*(\d+)", text) == ["8", "16"]


def test_booleans_are_predicates_and_bytes():
    text = f"($1) add (M1, 16) $0(0,0)<1> $1{ROW} 4:w"
    assert "select" in ir_of(module(
        "$b = OpULessThan %bool $x %seven $r = OpAsmCallINTEL %int %asm $b OpStore $p $r",
        declare=declared(text)))


def test_moves_and_aliases_cost_nothing():
    ir = ir_of(with_assembly(f""".decl T v_type=G type=uw num_elts=32
        .decl W v_type=G type=uw num_elts=32 alias=<$1,0>
        .decl D v_type=G type=d num_elts=16 alias=<T,0>
        mov (M1_NM, 32) T(0,0)<1> W{ROW}
        add (M1, 16) $0(0,0)<1> D{ROW} 5:w"""))
    assert "add i32 %0, 5" in ir and "region" not in ir and "shuffle" not in ir


def test_a_read_across_lanes_is_one_region():
    ir = ir_of(with_assembly("mov (M1, 16) $0(0,0)<1> $1(0,1)<2;2,0>"))
    assert ir.count("region") == 1 and "0x40004, 0xc000c, 0x140014" in ir
