"""What no input defines is left for the driver to link, unless it is one of IGC's built-ins."""

import pytest
from assembly import error_of, helper, module
from command import spvgen

CALL = "$v = OpFunctionCall %int %f $x OpStore $p $v"


def importing(name, body=CALL):
    return module(body, notes=f'OpDecorate %f LinkageAttributes "{name}" Import',
                  functions=helper("f", None))


def test_an_import_builds_with_one_warning(tmp_path):
    twice = f"{CALL} $w = OpFunctionCall %int %f $v OpStore $p $w"
    log = spvgen(importing("far", twice), "-d", "tgllp", "-o", "out.bin", "--verify").stderr
    assert log.count("no input defines the function far") == 1
    assert b"far.simd" in (tmp_path / "out.bin").read_bytes()


def test_a_library_imports_silently():
    assert not spvgen(importing("far"), "-library-compilation", "-d", "tgllp", "-o", "o").stderr


@pytest.mark.parametrize("name, shown", [
    ("__builtin_IB_eu_id", "__builtin_IB_eu_id"), ("_Z10intel_lfsrj", "intel_lfsr"),
    ("_Z13__spirv_Magicj", "__spirv_Magic")])
def test_an_unknown_built_in_is_refused_by_name(name, shown):
    assert f"the built-in function {shown} is not supported" in error_of(importing(name))


def test_a_pointer_that_a_library_would_misread_is_refused():
    path = module(
        "$l = OpUConvert %long $x $a = OpConvertUToPtr %private $l $v = OpFunctionCall %int %f $a",
        notes='OpDecorate %f LinkageAttributes "far" Import',
        declare="%takes = OpTypeFunction %int %private",
        functions="""%f = OpFunction %int None %takes %a = OpFunctionParameter %private
            OpFunctionEnd""")
    assert "can import it only with -library-compilation" in error_of(path)
