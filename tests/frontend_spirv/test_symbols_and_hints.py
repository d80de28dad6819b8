"""Linking, and what decorations and modes become in the IR."""

import re

import pytest
from assembly import error_of, helper, ir_of, module

CALL = "$v = OpFunctionCall %int %f $x OpStore $p $v"
FLOAT_CONTROLS_2 = "OpCapability !6029"


def linkage(name, kind):
    return f'OpDecorate %{name} LinkageAttributes "{name}" {kind} '


def caller(body=CALL):
    return module(body, notes=linkage("f", "Import"), functions=helper("f", None), name="caller")


def callee(name, kind="Export", factor="%seven", **more):
    return module(
        head='OpExtension "SPV_KHR_linkonce_odr"',
        notes=linkage("f", kind) + more.pop("notes", ""),
        functions=helper("f", f"$v = OpIMul %int $a {factor} OpReturnValue $v", **more),
        kernels=(),
        name=name,
    )


def header_of(ir, name):
    return re.search(rf"^\w+ @{name}\b.*", ir, re.M)[0]


def test_link_once_merges_and_yields_to_an_export():
    ir = ir_of(
        caller(), callee("a", "LinkOnceODR", "$a"), callee("b"), callee("c", "LinkOnceODR", "$a")
    )
    assert len(re.findall(r"^\w+ @f\b", ir, re.M)) == 1
    assert re.search(r"mul .*\b7\b", ir)


def test_bad_symbols_matter_only_when_reached():
    assert "symbol f is defined more than once" in error_of(caller(), callee("a"), callee("b"))
    variable = module(
        notes=linkage("f", "Export"), declare="%f = OpVariable %global CrossWorkgroup", kernels=()
    )
    assert "symbol f is used with another type" in error_of(caller(), variable)
    assert "@f" not in ir_of(caller(""), callee("a"), callee("b"), variable)


def test_exports_are_roots_only_in_a_library():
    assert "@f" not in ir_of(module(), callee("a"))
    assert "exported" in header_of(ir_of(callee("a"), "-library-compilation", after="purge"), "f")


def test_referenced_indirectly_counts_as_a_taken_address():
    marked = callee("a", notes="OpDecorate %f ReferencedIndirectlyINTEL")
    assert "stack_call" in header_of(ir_of(caller(), marked, after="linkage"), "f")
    assert "stack_call" not in header_of(ir_of(caller(), callee("b"), after="linkage"), "f")
    assert "@f" in ir_of(module(), marked, "--keep-stack-call-linkage", after="purge")
    assert "@f" not in ir_of(module(), marked, after="purge")


@pytest.mark.parametrize(
    "control, options, flag",
    [
        ("OptNoneINTEL", [], "no_optimise"),
        ("None", ["-O0"], "no_optimise"),
        ("None", ["-cl-opt-disable"], "no_optimise"),
        ("DontInline", [], "never_inline"),
        ("Inline", [], "always_inline"),
    ],
)
def test_function_controls(control, options, flag):
    assert flag in header_of(ir_of(caller(), callee("a", control=control), *options), "f")
    assert flag not in header_of(ir_of(caller(), callee("b")), "f")


@pytest.mark.parametrize(
    "notes, options, contracts",
    [
        ("", [], True),
        ("OpExecutionMode %k ContractionOff", [], False),
        ("OpExecutionMode %k ContractionOff", ["-cl-mad-enable"], True),
        ("OpExecutionMode %k ContractionOff OpDecorate %k_m FPFastMathMode Fast", [], True),
        ("OpDecorate %k_m NoContraction", ["-cl-mad-enable"], False),
        ("OpDecorate %k_m FPFastMathMode NotNaN", [], True),
        (f"{FLOAT_CONTROLS_2} OpDecorate %k_m FPFastMathMode NotNaN", [], False),
        (f"{FLOAT_CONTROLS_2} OpDecorate %k_m FPFastMathMode AllowContractFastINTEL", [], True),
    ],
)
def test_contraction(notes, options, contracts):
    path = module(
        "$f = OpBitcast %float $x $m = OpFMul %float $f %real $v = OpBitcast %int $m OpStore $p $v",
        notes=notes,
    )
    assert ("contract" in re.search(".*fmul.*", ir_of(path, *options))[0]) == contracts


@pytest.mark.parametrize("operation", ["OpFDiv %float %real $f", "OpExtInst %float %std sqrt $f"])
def test_a_stated_rounding_makes_division_and_roots_exact(operation):
    body = f"$f = OpBitcast %float $x $m = {operation} $v = OpBitcast %int $m OpStore $p $v"
    rounded = "OpDecorate %k_m FPRoundingMode RTE OpDecorate %k_m FPFastMathMode Fast"
    assert "exact" in ir_of(module(body, notes=rounded))
    assert "fast" not in ir_of(module(body, notes=rounded))
    assert "exact" not in ir_of(module(body))


def test_alignment_and_group_size_may_be_ids():
    def compiled(notes):
        path = module("$v = OpVariable %private Function OpStore $v $x Volatile", notes=notes,
                      declare="%wide = OpConstant %int 64")
        return ir_of(path)

    aligned = compiled("OpDecorate %k_v Alignment 64")
    assert compiled("OpDecorateId %k_v AlignmentId %wide") == aligned != compiled("")
    sized = compiled("OpExecutionMode %k LocalSize 64 1 1")
    for opcode in "OpExecutionModeId", "OpExecutionMode":
        assert compiled(f"{opcode} %k LocalSizeId %wide %one %one") == sized != compiled("")


@pytest.mark.parametrize(
    "decoration, access, is_written",
    [(6188, 1, False), (6188, 2, True), (6188, 3, True), (6147, 1, True), (6147, 3, False)],
)
def test_a_constant_that_the_host_writes_is_loaded(decoration, access, is_written):
    path = module(
        "$v = OpLoad %int %c OpStore $p $v",
        notes=f'OpDecorate %c !{decoration} !{access} "c"',
        declare="%c = OpVariable %constant UniformConstant %seven",
    )
    assert ("load" in ir_of(path, after="arithmetic")) == is_written


def test_a_failed_exchange_may_acquire():
    def fence_count(on_failure):
        body = f"$v = OpAtomicCompareExchange %int $p %one %zero {on_failure} $x %one"
        return ir_of(module(body, declare="%acquire = OpConstant %int 2")).count("fence")

    assert (fence_count("%zero"), fence_count("%acquire")) == (0, 1)


@pytest.mark.parametrize(
    "access", ["OpAtomicStore %cell %one %zero %wide", "$v = OpAtomicLoad %long %cell %one %zero"]
)
def test_a_wide_atomic_access_takes_the_lock_of_local_memory(access):
    def takes_lock(storage):
        declare = f"""%wide = OpConstant %long 5
            %to = OpTypePointer {storage} %long %cell = OpVariable %to {storage}"""
        return "atomic i32 local" in ir_of(module(access, declare=declare), after="atomics")

    assert takes_lock("Workgroup") and not takes_lock("CrossWorkgroup")


def test_an_empty_format_prints_no_argument():
    def printing(arguments):
        path = module(
            f"$n = OpExtInst %int %std printf %format {arguments}",
            declare="""%char = OpTypeInt 8 0 %text = OpTypeArray %char %one
                %to = OpTypePointer UniformConstant %text %empty = OpConstantNull %text
                %format = OpVariable %to UniformConstant %empty""",
        )
        return ir_of(path)

    assert printing("$x") == printing("")


def test_an_imported_array_may_be_defined_as_a_structure_of_its_size():
    def variable(kind, of, **more):
        return module(
            notes=linkage("v", kind),
            declare=f"""%two = OpConstant %int 2 %type = {of}
                %to = OpTypePointer CrossWorkgroup %type %v = OpVariable %to CrossWorkgroup""",
            name=kind,
            **more,
        )

    user = variable("Import", "OpTypeArray %int %two", body="$all = OpLoad %type %v Volatile")
    assert "@v" in ir_of(user, variable("Export", "OpTypeStruct %int %int", kernels=()))
    assert "another type" in error_of(user, variable("Export", "OpTypeStruct %int", kernels=()))


def test_an_imported_variable_may_be_opaque():
    def variable(kind, of, **more):
        return module(
            notes=linkage("v", kind),
            declare=f"""%type = {of}
                %to = OpTypePointer CrossWorkgroup %type %v = OpVariable %to CrossWorkgroup""",
            name=kind,
            **more,
        )

    opaque, body = 'OpTypeOpaque "s"', "$q = OpBitcast %global %v OpStore $q $x"
    user = variable("Import", opaque, body=body)
    linked = ir_of(user, variable("Export", "OpTypeStruct %int %int", kernels=()))
    assert linked == ir_of(variable("Export", "OpTypeStruct %int %int", body=body))
    assert "@v" in ir_of(user, "-library-compilation")
    assert "has no size" in error_of(user, variable("Export", opaque, kernels=()))


def test_a_cast_keeps_a_packed_member_unaligned():
    def load(operands):
        return module(
            f"""$s = OpBitcast %to $p $m = OpAccessChain %global $s %one
                $g = OpPtrCastToGeneric %generic $m $v = OpLoad %int $g {operands} OpStore $p $v""",
            notes="OpDecorate %packed CPacked",
            declare="""%char = OpTypeInt 8 0 %packed = OpTypeStruct %char %int
                %to = OpTypePointer CrossWorkgroup %packed %generic = OpTypePointer Generic %int""",
        )

    assert ir_of(load("")) == ir_of(load("Aligned 1")) != ir_of(load("Aligned 4"))


@pytest.mark.parametrize(("operand", "channel"), [("SignExtend", -2), ("ZeroExtend", 0xFFFE)])
def test_a_narrow_texel_is_extended_as_its_operand_says(operand, channel):
    def writing(texel):
        return module(
            notes='OpEntryPoint Kernel %w "w"',
            declare=f"""%short = OpTypeInt 16 0 %texel = OpConstant {texel}
                %image = OpTypeImage %void 1D 0 0 0 0 Unknown WriteOnly
                %writer = OpTypeFunction %void %image""",
            functions=f"""%w = OpFunction %void None %writer %i = OpFunctionParameter %image
                %start = OpLabel OpImageWrite %i %zero %texel {operand} OpReturn OpFunctionEnd""",
            kernels=(),
        )

    assert ir_of(writing("%short 0xFFFE")) == ir_of(writing(f"%int {channel % 2**32}"))


def test_hints_change_no_code():
    hinted = module(
        "$c = OpULessThan %bool $x %seven OpAssumeTrueKHR $c $v = OpExpectKHR %int $x %one "
        "OpStore $p $v Nontemporal",
        head='OpCapability ExpectAssumeKHR OpExtension "SPV_KHR_expect_assume"',
        notes='OpDecorateString %k UserSemantic "note" OpDecorate %k_p MaxByteOffset 4',
        name="hinted",
    )
    assert ir_of(hinted) == ir_of(module("OpStore $p $x"))


def test_decoration_groups_apply_to_their_targets():
    body = "$v = OpIAdd %int $x %seven OpStore $p $v"
    grouped = module(
        body,
        name="grouped",
        notes="OpDecorate %g NoSignedWrap %g = OpDecorationGroup OpGroupDecorate %g %k_v",
    )
    assert (
        ir_of(grouped)
        == ir_of(module(body, notes="OpDecorate %k_v NoSignedWrap"))
        != ir_of(module(body))
    )


def test_errors_give_the_source_line():
    path = module("OpLine %file 12 3 $v = OpFAdd %int $x $x", notes='%file = OpString "sum.cl"')
    assert "sum.cl:12" in error_of(path)
