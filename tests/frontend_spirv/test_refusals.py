"""What is invalid, unsupported or too large gets a message that says so."""

import re
import struct

import pytest
from assembly import error_of, helper, ir_of, kernel, module
from command import spvgen

DIAMOND = """OpBranchConditional %true $left $join
    $left = OpLabel $v = OpIAdd %int $x %one OpBranch $join $join = OpLabel"""
PIPE = "%pipe = OpTypePipe ReadOnly %no_pipe = OpUndef %pipe"


def doubled_types(depth):
    return "%t0 = OpTypeStruct %int " + "".join(
        f"%t{i + 1} = OpTypeStruct %t{i} %t{i} " for i in range(depth)
    )


def using_image(access, body):
    return dict(
        declare=f"%image = OpTypeImage %void 1D 0 0 0 0 Unknown {access} %i = OpUndef %image",
        body=body,
    )


INVALID = {
    "is not a value that is defined before": dict(body="OpStore $p $late $late = OpNot %int $x"),
    "does not dominate": dict(body=f"{DIAMOND} OpStore $p $v"),
    "lacks a value": dict(body=f"{DIAMOND} $m = OpPhi %int $v $left"),
    "has no value for the predecessor": dict(body=f"{DIAMOND} $m = OpPhi %int $v $left $v $left"),
    "does not branch to this block": dict(body=f"{DIAMOND} $m = OpPhi %int $v $left $x $join"),
    "must start a block": dict(body=f"{DIAMOND} OpStore $p $x $m = OpPhi %int $v $left $x $entry"),
    "branch to the entry block": dict(body="OpBranch $entry $next = OpLabel"),
    "has no terminator": dict(body="$next = OpLabel"),
    "is not a block of this function": dict(
        body="OpBranch %f_entry $b = OpLabel", functions=helper("f")
    ),
    "OpIAdd: the operand": dict(body="$v = OpIAdd %int $x %real"),
    "the result has the wrong type": dict(body="$v = OpFAdd %int $x $x"),
    "is listed twice": dict(body="OpSwitch $x $b 1 $b 1 $b $b = OpLabel"),
    "out of range": dict(body="$v = OpUndef %int2 $e = OpCompositeExtract %int $v 2"),
    "more indices": dict(body="$q = OpAccessChain %global $p %one"),
    "differ in size": dict(body="$v = OpBitcast %long $x"),
    "two named address spaces": dict(body="$q = OpBitcast %private $p"),
    "constant memory cannot be written": dict(
        body="OpStore %c $x", declare="%c = OpVariable %constant UniformConstant %one"
    ),
    "read-only image cannot be written": using_image("ReadOnly", "OpImageWrite %i $x %real"),
    "write-only image cannot be read": using_image("WriteOnly", "$v = OpImageRead %float %i $x"),
    "does not match the type of": dict(body="$v = OpFunctionCall %int %f", functions=helper("f")),
    "argument 0": dict(body="$v = OpFunctionCall %int %f %real", functions=helper("f")),
    "return type": dict(body="$v = OpFunctionCall %int %f $x", functions=helper("f", "OpReturn")),
    "is not a constant or": dict(declare="%c = OpSpecConstantOp %int IAdd %c %one"),
    "is not a type": dict(declare="%s = OpTypeStruct %s"),
    "not a power of two": dict(notes="OpDecorate %k_p Alignment 3"),
    "more than once": dict(kernels=("k", "k")),
    "initialiser's type": dict(
        notes="OpDecorate %packed CPacked",
        declare="""%loose = OpTypeStruct %int %long %packed = OpTypeStruct %int %long
            %to = OpTypePointer Function %packed %wider = OpConstantNull %loose""",
        body="$v = OpVariable %to Function %wider",
    ),
    "is not a pointer": dict(
        declare="%v = OpVariable %int UniformConstant %c = OpConstantComposite %int2 %v %v"
    ),
    "no size to step by": dict(
        declare="%to = OpTypePointer CrossWorkgroup %void",
        body="$q = OpBitcast %to $p $r = OpPtrAccessChain %to $q $x",
    ),
    "has other parts": dict(
        declare="%pair = OpTypeStruct %int %float",
        body="$v = OpUndef %int2 $c = OpCopyLogical %pair $v",
    ),
}
UNSUPPORTED = {
    "device-side enqueue": dict(
        declare="%queue = OpTypeQueue", body="$q = OpGetDefaultQueue %queue"
    ),
    "more than 32 named barriers": dict(notes="""OpExecutionMode %k !6417 33
        OpDecorate %k VectorComputeFunctionINTEL"""),
    "matrix types": dict(
        declare="%column = OpTypeVector %float 2 %matrix = OpTypeMatrix %column 2",
        body="$v = OpUndef %matrix",
    ),
    "opcode 60000 is not supported; the module declares capability 60001, SPV_XYZ_new": dict(
        head='OpCapability !60001 OpExtension "SPV_XYZ_new"', body="OpNop !0x0001ea60"
    ),
    "decoration 60002 is not supported; the module declares SPV_XYZ_new": dict(
        head='OpExtension "SPV_XYZ_new"', notes="OpDecorate %k_x !60002"
    ),
    "memory operands 0x800": dict(body="OpStore $p $x !0x800"),
    "instruction set GLSL.std.450": dict(
        head='%glsl = OpExtInstImport "GLSL.std.450"', body="$v = OpExtInst %int %glsl SAbs $x"
    ),
    "Offset 4 is not supported": dict(
        notes="OpMemberDecorate %s 1 Offset 4", declare="%s = OpTypeStruct %int %long"
    ),
    "ArrayStride 16 is not supported": dict(
        notes="OpDecorate %s ArrayStride 16", declare="%s = OpTypeArray %int %seven"
    ),
    "ArrayStride 8 is not supported": dict(notes="OpDecorate %global ArrayStride 8"),
    "pipes are not": dict(declare=PIPE, body="$q = OpCopyObject %pipe %no_pipe"),
    "more than 128": dict(declare="%odd = OpTypeInt 129 0", body="$v = OpUConvert %odd $x"),
    "more than 16384": dict(declare="%many = OpTypeVector %int 16385", body="$v = OpUndef %many"),
    "pointers into a vector of integers of 24 bits": dict(
        declare="""%odd = OpTypeInt 24 0 %odd2 = OpTypeVector %odd 2
            %to = OpTypePointer Function %odd2 %into = OpTypePointer Function %odd""",
        body="$v = OpVariable %to Function $q = OpAccessChain %into $v %one",
    ),
    "vectors of 17 components": dict(
        declare="%many = OpTypeVector %int 17 %c = OpVariable %constant UniformConstant %one",
        body="$v = OpUndef %many $n = OpExtInst %int %std printf %c $v",
    ),
    "OpAtomicLoad: integers of 24 bits": dict(
        declare="%odd = OpTypeInt 24 0", body="$v = OpAtomicLoad %odd $p %one %zero"
    ),
    "OpSubgroupShuffleINTEL: integers of 100 bits": dict(
        declare="%odd = OpTypeInt 100 0",
        body="$v = OpUConvert %odd $x $s = OpSubgroupShuffleINTEL %odd $v %one",
    ),
    "OpGroupIAdd: integers of 24 bits": dict(
        declare="%odd = OpTypeInt 24 0 %group = OpConstant %int 3",
        body="$v = OpUConvert %odd $x $s = OpGroupIAdd %odd %group Reduce $v",
    ),
    "OpSubgroupBlockReadINTEL: integers of 24 bits": dict(
        declare="%odd = OpTypeInt 24 0", body="$v = OpSubgroupBlockReadINTEL %odd $p"
    ),
    "OpSubgroupBlockWriteINTEL: integers of 48 bits": dict(
        declare="%odd = OpTypeInt 48 0",
        body="$v = OpUConvert %odd $x OpSubgroupBlockWriteINTEL $p $v",
    ),
    "__devicelib_exit, with which": dict(
        notes='OpDecorate %exit LinkageAttributes "__devicelib_exit" Import',
        declare="%bare = OpTypeFunction %void",
        functions="%exit = OpFunction %void None %bare OpFunctionEnd",
        body="$v = OpFunctionCall %void %exit",
    ),
    "ESIMD kernels": dict(notes="OpExecutionMode %k SubgroupSize 1"),
    "sub-group size 4": dict(notes="OpExecutionMode %k SubgroupSize 4"),
    "SubgroupsPerWorkgroup": dict(notes="OpExecutionMode %k SubgroupsPerWorkgroup 2"),
    "only the Subgroup scope": dict(
        declare="%group = OpConstant %int 2",
        body="$v = OpGroupNonUniformIAdd %int %group Reduce $x",
    ),
    "on a decoration group": dict(notes="OpDecorate %g SpecId 1 %g = OpDecorationGroup"),
}
TOO_LARGE = {
    "nested deeper": dict(
        declare="%t0 = OpTypeStruct "
        + "".join(f"%t{i + 1} = OpTypeStruct %t{i} " for i in range(256))
    ),
    "the type is larger": dict(declare=doubled_types(47)),
    "16384 scalars": dict(declare=doubled_types(15), body="$v = OpUndef %t15"),
    "the variable is larger": dict(
        declare=doubled_types(27) + "%to = OpTypePointer Function %t27",
        body="$v = OpVariable %to Function",
    ),
    "aggregates split": dict(
        declare=doubled_types(14), body="".join(f"$v{i} = OpUndef %t14 " for i in range(80))
    ),
    "1024 parameters": dict(declare="%wide = OpTypeFunction %void" + " %int" * 1025),
    "the alignment": dict(notes="OpDecorate %k_p Alignment 131072"),
}
CASES = INVALID | UNSUPPORTED | TOO_LARGE


@pytest.mark.parametrize("cause", CASES)
def test_message_names_the_cause_and_the_word(cause):
    message = error_of(module(**CASES[cause]))
    assert cause in message
    assert re.search(r"word \d+", message)
    assert ("kernel k" in message) or "body" not in CASES[cause]


def test_id_bound_has_a_limit():
    path = module()
    words = path.read_bytes()
    path.write_bytes(words[:12] + struct.pack("<I", 2**22 + 1) + words[16:])
    assert "id bound" in error_of(path)


def test_one_body_cannot_serve_endless_kernels():
    entries = "".join(f'OpEntryPoint Kernel %k "k{i}" ' for i in range(2000))
    assert "share one body" in error_of(module("OpStore $p $x " * 1000, notes=entries))


def test_id_bounds_of_linked_modules_add_up():
    path = module(kernels=())
    words = path.read_bytes()
    path.write_bytes(words[:12] + struct.pack("<I", 2**22) + words[16:])
    assert "id bounds are together" in error_of(module(name="first"), path, path)


@pytest.mark.parametrize(
    "shared",
    [
        "OpExecutionMode %k VecTypeHint 0 " * 1000 + "OpExecutionMode %k ContractionOff",
        f'OpName %k_p "{"p" * 60000}"',
    ],
    ids=["modes", "names"],
)
def test_what_kernels_share_is_counted_for_each(shared):
    entries = "".join(f'OpEntryPoint Kernel %k "k{i}" ' for i in range(2000))
    assert "share one body" in error_of(module(notes=entries + shared))


def test_every_truncation_is_refused():
    path = module("OpStore $p %one")
    whole = path.read_bytes()
    for length in range(whole.index(b"k\0") + 4, len(whole), 12):
        path.write_bytes(whole[:length])
        assert "truncated" in error_of(path)


def test_faults_in_unreachable_code_do_not_count():
    path = module(
        "OpReturn $dead = OpLabel $v = OpIAdd %int %real %real",
        declare=PIPE,
        functions=helper("f", "$q = OpCopyObject %pipe %no_pipe OpReturn"),
    )
    assert "kernel @k" in ir_of(path)


@pytest.mark.parametrize(
    "declared, use, cause",
    [
        ("1D 0 0 0 0 Unknown ReadOnly", "OpImageWrite %cast %one %real", "is written"),
        ("1D 0 0 0 0 Unknown WriteOnly", "%v = OpImageRead %float %cast %one", "is read"),
        ("2D 0 0 0 0 Unknown ReadWrite", "%v = OpImageRead %float %cast %one", "another shape"),
    ],
)
def test_an_image_is_used_as_the_kernel_declares_it(declared, use, cause):
    path = module(
        kernels=("main",),
        declare=f"""%given = OpTypeImage %void {declared} %to = OpTypePointer CrossWorkgroup %float
            %takes = OpTypeFunction %void %given %to
            %used = OpTypeImage %void 1D 0 0 0 0 Unknown ReadWrite""",
        functions=f"""%main = OpFunction %void None %takes %image = OpFunctionParameter %given
            %out = OpFunctionParameter %to %entry = OpLabel %cast = OpBitcast %used %image {use}
            {"OpStore %out %v" if "%v" in use else ""} OpReturn OpFunctionEnd""",
    )
    assert re.search(f"argument 0 .*{cause}", error_of(path))


def test_address_of_a_built_in_cannot_leave_a_library():
    path = module(
        "$n = OpConvertPtrToU %int %v OpStore $p $n",
        notes='OpName %v "dimensions" OpDecorate %v BuiltIn WorkDim',
        declare="%input = OpTypePointer Input %int %v = OpVariable %input Input",
    )
    assert "variable dimensions can only be loaded from" in error_of(path, "-library-compilation")


def test_declarations_alone_are_not_refused():
    capabilities = "Shader Matrix Pipes DeviceEnqueue VectorComputeINTEL AsmINTEL !5696 !60001"
    path = module(
        "OpStore $p %one",
        head="".join(f"OpCapability {name} " for name in capabilities.split())
        + """OpExtension "SPV_INTEL_inline_assembly" OpExtension "SPV_XYZ_new"
            %glsl = OpExtInstImport "GLSL.std.450" """,
        notes="""OpMemberDecorate %s 1 Offset 8 OpDecorate %a ArrayStride 16
            OpDecorate %global ArrayStride 4""",
        declare=PIPE
        + """ %target = OpAsmTargetINTEL %void "x" %s = OpTypeStruct %int %long
            %a = OpTypeArray %s %seven""",
    )
    assert "store i32 global" in ir_of(path)


def test_symbols_without_names_are_given_by_id():
    path = module(
        "$v = OpLoad %int %v",
        notes="OpDecorate %v BuiltIn FragDepth",
        declare="%input = OpTypePointer Input %int %v = OpVariable %input Input",
    )
    assert re.search(r"the built-in variable %\d+ \(BuiltIn 22\) is not", error_of(path))


def test_keep_going_leaves_out_every_user_of_a_refused_function():
    call = "$v = OpFunctionCall %int %outer $x OpStore $p $v"
    path = module(
        "OpStore $p %one",
        head="OpCapability Pipes",
        declare=PIPE,
        kernels=("a", "k", "b"),
        functions=helper("inner", "$q = OpCopyObject %pipe %no_pipe OpReturnValue $a")
        + helper("outer", "$v = OpFunctionCall %int %inner $a OpReturnValue $v")
        + kernel(call, "a")
        + " "
        + kernel(call, "b"),
    )
    done = spvgen(path, "-d", "tgllp", "-o", "out.bin", "--keep-going", "--dump-after=read")
    assert re.findall(r"kernel @(\w+)", done.stdout) == ["k"]
    assert re.findall(r"pipes are not supported.*kernel (\w+)", done.stderr) == ["a", "b"]
