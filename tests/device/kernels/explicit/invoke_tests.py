"""Where ordinary and ESIMD code meet, in assembly: invoke_simd, pointers and mixed modules."""

import subprocess
from functools import partial

import numpy as np
from esimd_kernel import Kernel
from explicit.esimd_tests import inputs, padded
from explicit.esimd_tests import run as run_threads
from host.printf_tests import output_of
from spirv_text import declare_types
from support import (USES_SPVGEN, Array, build, build_error, expect, launch, require,
                     sub_group_sizes, test, with_name)

SIZE = 64
INVOKE = "_Z33__regcall3____builtin_invoke_simdILb1EE"


def function(name: str, kinds: str, body: str = "") -> str:
    """Its type, "@", and its code. The kinds are of the result, and then of %NAME0 and on."""
    result, *parameters = kinds.split()
    return (f"%{name}_type = OpTypeFunction {kinds} @ "
            f"%{name} = OpFunction {result} None %{name}_type "
            + "".join(f"%{name}{i} = OpFunctionParameter {x} " for i, x in enumerate(parameters))
            + (body and f"%{name}_entry = OpLabel {body}") + " OpFunctionEnd")


def module(body: str, invoked: str, size: int = 0, notes: str = "", declare: str = "",
           **callees: tuple[str, str]) -> bytes:
    """The kernel has the buffer %kernel0 and its own element %x, which it replaces with %y.
    `invoked` has the kinds that it passes to %invoke, besides the callee. Callees are ESIMD."""
    result, *passed = invoked.split()
    parts = [function("invoke", " ".join([result, "%private_i8", *passed])),
             *(function(name, *callee) for name, callee in callees.items()),
             function("kernel", "%void %global_i32", f"""
                 %ids = OpLoad %i64x3 %id %i = OpCompositeExtract %i64 %ids 0
                 %at = OpPtrAccessChain %global_i32 %kernel0 %i %x = OpLoad %i32 %at
                 {body} OpStore %at %y OpReturn""")]
    types, code = zip(*(part.split("@") for part in parts))
    rest = f"""%input = OpTypePointer Input %i64x3 %id = OpVariable %input Input
        %record = OpTypeStruct %i8 %i32 {" ".join(types)} {declare} {" ".join(code)}"""
    text = f"""OpCapability Addresses OpCapability Kernel OpCapability Linkage OpCapability Int8
        OpCapability Int64 OpCapability SubgroupDispatch OpCapability GenericPointer
        OpCapability VectorComputeINTEL OpCapability VectorAnyINTEL
        OpCapability FunctionPointersINTEL OpExtension "SPV_INTEL_function_pointers"
        OpExtension "SPV_INTEL_vector_compute" OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %kernel "TEST" %id {notes}
        {f"OpExecutionMode %kernel SubgroupSize {size}" if size else ""}
        {" ".join(f"OpDecorate %{name} VectorComputeFunctionINTEL" for name in callees)}
        OpDecorate %id BuiltIn GlobalInvocationId
        OpDecorate %invoke LinkageAttributes "{INVOKE}" Import
        {declare_types(rest)} {rest}"""
    return subprocess.check_output("spirv-as --target-env spv1.4 - -o -".split(),
                                   input=with_name(text).encode())


def run(code: bytes, options: str = "") -> tuple[Array, Array]:
    """Returns the buffer as it was, and as it is."""
    before = np.random.RandomState(1).randint(1000, size=SIZE).astype(np.int32)
    after = before.copy()
    launch(build(code, options), SIZE, 32, after)
    return before, after


def numbers(values: Array) -> str:
    return " ".join(map(str, values))


def reversal(lanes: int, size: int) -> bytes:
    """The callee reverses its vector by way of a longer one, and adds the mask's elements."""
    row, wide, order = f"%i32x{lanes}", f"%i32x{3 * lanes}", np.arange(lanes)
    return module(
        """%is_large = OpUGreaterThan %bool %x %n500
           %y = OpFunctionCall %i32 %invoke %f %x %is_large""", "%i32 %i32 %bool", size,
        f=(f"{row} {row} %i8x{lanes}", f"""
           %ones = OpUConvert {row} %f1
           %spread = OpVectorShuffle {wide} %f0 %ones {numbers(np.arange(3 * lanes) * 2 // 3)}
           %twice = OpFunctionCall {wide} %g %spread
           %back = OpVectorShuffle {row} %twice %twice {numbers((3 * order[::-1] + 1) // 2)}
           %sum = OpIAdd {row} %back %ones OpReturnValue %sum"""),
        g=(f"{wide} {wide}", f"%doubled = OpIAdd {wide} %g0 %g0 OpReturnValue %doubled"))


@test
def invoke_simd_at_each_sub_group_size() -> None:
    require(USES_SPVGEN)
    for lanes in sub_group_sizes():
        for size, options in (lanes, ""), (0, "-cl-opt-disable"):
            x, y = run(reversal(lanes, size), options)
            expect(y, 2 * x.reshape(-1, lanes)[:, ::-1].ravel() + (x > 500), f"{lanes} {options}")


@test
def invoke_simd_takes_uniform_values_from_the_first_work_item() -> None:
    """The callee also changes a variable of its caller's, and gives a mask."""
    require(USES_SPVGEN)
    x, y = run(module(
        """%own = OpVariable %private_i32 Function OpStore %own %n7
           %lent = OpPtrCastToGeneric %generic_i32 %own %flat = OpPtrCastToGeneric %generic_i32 %at
           %byte = OpUConvert %i8 %n3 %pair = OpCompositeConstruct %record %byte %x
           %is_odd = OpFunctionCall %bool %invoke %f %pair %lent %flat
           %kept = OpLoad %i32 %own %y = OpSelect %i32 %is_odd %kept %n0""",
        "%bool %record %generic_i32 %generic_i32",
        f=("%i32x16 %record %generic_i32 %generic_i32", f"""
           %first = OpCompositeExtract %i32 %f0 1 %old = OpLoad %i32 %f1
           %new = OpIAdd %i32 %old %first OpStore %f1 %new
           %start = OpBitcast %generic_i32x16 %f2 %all = OpLoad %i32x16 %start Aligned 4
           %ones = OpCompositeConstruct %i32x16 {"%n1 " * 16}
           %odd = OpBitwiseAnd %i32x16 %all %ones OpReturnValue %odd""")))
    expect(y, x % 2 * (7 + np.repeat(x[::16], 16)))


@test
def invoke_simd_reports_a_sub_group_that_is_not_full() -> None:
    require(USES_SPVGEN)
    program = build(reversal(16, 16))
    assert output_of(program, 32, np.zeros(32, np.int32)) == ""
    assert output_of(program, 20, np.zeros(20, np.int32)).count("sub-group that is not full") == 1


@test
def invoke_simd_needs_no_full_sub_group_where_lanes_stay_apart() -> None:
    """What counts is all that the callee reaches, but for its own variables."""
    require(USES_SPVGEN)
    for turn in 0, 1:
        program = build(module(
            "%y = OpFunctionCall %i32 %invoke %f %x", "%i32 %i32",
            f=("%i32x16 %i32x16", """%own = OpVariable %private_i32 Function OpStore %own %n1
               %got = OpFunctionCall %i32x16 %g %f0 OpReturnValue %got"""),
            g=("%i32x16 %i32x16", f"""
               %other = OpVectorShuffle %i32x16 %g0 %g0 {numbers(np.arange(16) + turn)}
               %first = OpVectorShuffle %i32x16 %g0 %g0 {"0 " * 16}
               %product = OpIMul %i32x16 %first %other OpReturnValue %product""")))
        data = np.arange(20, dtype=np.int32)
        assert ("not full" in output_of(program, 20, data)) == bool(turn)
        expect(data[16:], 0 if turn else 16 * np.arange(16, 20))


@test
def esimd_elements_at_a_variable_index() -> None:
    """Each thread moves one element of a vector of 40 to the place that it names."""
    require(USES_SPVGEN)
    kernel = Kernel("i16", 40)
    a, b = inputs(np.random.RandomState(4), "i16")
    a %= 40
    b[:, 0] = [0, 15, 16, 39]
    element = kernel.add("i16", "OpVectorExtractDynamic", "%a %k")
    kernel.keep("i16x40", kernel.add("i16x40", "OpVectorInsertDynamic", f"%b {element} {element}"))
    moved, expected = np.take_along_axis(a, b[:, :1].astype(int), 1), b[:, :40].copy()
    np.put_along_axis(expected, moved.astype(int), moved, 1)
    expect(run_threads(kernel, a, b)[0], padded(expected))


def choice(second: str) -> bytes:
    """Sub-groups that start with an even number call %up, and the others `second`."""
    kinds = "%i32x16 %i32x16"
    return module(
        f"""%low = OpBitwiseAnd %i32 %x %n1 %is_even = OpIEqual %bool %low %n0
            %large = OpUConvert %i64 %n4096 %stray = OpConvertUToPtr %private_i8 %large
            %chosen = OpSelect %private_i8 %is_even %to_up {second}
            %y = OpFunctionCall %i32 %invoke %f %chosen %x""", "%i32 %private_i8 %i32",
        declare="""%to_up = OpConstantFunctionPointerINTEL %private_i8 %up
                   %to_down = OpConstantFunctionPointerINTEL %private_i8 %down""",
        up=(kinds, "%square = OpIMul %i32x16 %up0 %up0 OpReturnValue %square"),
        down=(kinds, "%negative = OpSNegate %i32x16 %down0 OpReturnValue %negative"),
        f=("%i32x16 %private_i8 %i32x16",
           "%got = OpFunctionPointerCallINTEL %i32x16 %f0 %f1 OpReturnValue %got"))


@test
def esimd_calls_through_pointers() -> None:
    require(USES_SPVGEN)
    x, y = run(choice("%to_down"))
    assert len(set(x[::16] % 2)) == 2
    expect(y, np.where(np.repeat(x[::16], 16) % 2, -x, x * x))
    program = build(choice("%stray"))
    assert output_of(program, 16, np.zeros(16, np.int32)) == ""
    assert "pointer to no ESIMD function" in output_of(program, 16, np.ones(16, np.int32))


@test
def invoke_simd_of_a_recursive_function() -> None:
    require(USES_SPVGEN)
    x, y = run(module(
        "%y = OpFunctionCall %i32 %invoke %f %x %n3", "%i32 %i32 %i32",
        f=("%i32x16 %i32x16 %i32", f"""
           %is_last = OpIEqual %bool %f1 %n0 OpBranchConditional %is_last %end %more
           %more = OpLabel %fewer = OpISub %i32 %f1 %n1
           %turned = OpVectorShuffle %i32x16 %f0 %f0 {numbers(np.arange(1, 17))}
           %rest = OpFunctionCall %i32x16 %f %turned %fewer
           %sum = OpIAdd %i32x16 %f0 %rest OpReturnValue %sum
           %end = OpLabel OpReturnValue %f0""")))
    expect(y, np.sum([np.roll(x.reshape(-1, 16), -n, 1) for n in range(4)], 0).ravel())


@test
def esimd_and_ordinary_kernels_share_a_module() -> None:
    require(USES_SPVGEN)
    program = build(module(
        "%y = OpIMul %i32 %x %n3", "%void",
        notes="""OpEntryPoint Kernel %threads "threads" %id
                 OpExecutionMode %threads SubgroupSize 1""",
        threads=("%void %global_i32x16", f"""
            %where = OpLoad %i64x3 %id %thread = OpCompositeExtract %i64 %where 0
            %row_at = OpPtrAccessChain %global_i32x16 %threads0 %thread
            %row = OpLoad %i32x16 %row_at
            %back = OpVectorShuffle %i32x16 %row %row {numbers(np.arange(16)[::-1])}
            OpStore %row_at %back OpReturn""")))
    data = np.arange(SIZE, dtype=np.int32)
    launch(program, SIZE, 32, data)
    launch(program, SIZE // 16, 2, data, name="threads")
    expect(data, 3 * (np.arange(SIZE) ^ 15))


@test
def invoke_simd_refuses_by_name() -> None:
    require(USES_SPVGEN)
    call, same = "%y = OpFunctionCall %i32 %invoke %f %x", ("%i32x16 %i32x16", "OpReturnValue %f0")
    cases = {
        "a vector of 32 in sub-groups of 16": reversal(32, 16),
        "does not match the type": module(call, "%i32 %i32", f=("%i32 %i8", "OpReturnValue %n0")),
        "as uniform values only": module(
            "%v = OpUndef %i32x16 %y = OpFunctionCall %i32 %invoke %f %v", "%i32 %i32x16",
            f=("%i32 %i32x16", "OpReturnValue %n0")),
        "no input defines": module(call, "%i32 %i32", f=("%i32 %i32", ""),
                                   notes='OpDecorate %f LinkageAttributes "f" Import'),
        "not by ordinary calls": module(
            "%v = OpUndef %i32x16 %w = OpFunctionCall %i32x16 %f %v %y = OpCopyObject %i32 %x",
            "%void", f=same),
        "in a function that invoke_simd calls": module(
            call, "%i32 %i32", f=("%i32 %i32", "%own = OpLoad %i64x3 %id OpReturnValue %f0")),
    }
    for message, code in cases.items():
        assert message in build_error(partial(build, code)), message
