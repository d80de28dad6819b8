"""Linking, and what decorations and modes become in the IR."""

import re

import pytest
from assembly import error_of, helper, ir_of, module

CALL = "$v = OpFunctionCall %int %f $x OpStore $p $v"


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
    assert "unresolved symbol f" in error_of(caller())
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
    ],
)
def test_contraction(notes, options, contracts):
    path = module(
        "$f = OpBitcast %float $x $m = OpFMul %float $f %real $v = OpBitcast %int $m OpStore $p $v",
        notes=notes,
    )
    assert ("contract" in re.search(".*fmul.*", ir_of(path, *options))[0]) == contracts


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
