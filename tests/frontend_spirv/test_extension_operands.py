"""The operands of media blocks, image samples, prefetches, named barriers and vload."""

import re

import pytest
from assembly import error_of, ir_of, module
from command import spvgen


def with_image(body, form="2D 0 0 0"):
    """The body has the %image and the coordinates %at, and gives %v."""
    return module(
        kernels=("main",),
        declare=f"""%picture = OpTypeImage %void {form} 0 Unknown ReadWrite
            %takes = OpTypeFunction %void %picture %global %at = OpConstantNull %int2
            %eight = OpConstant %int 8 %nine = OpConstant %int 9""",
        functions=f"""%main = OpFunction %void None %takes %image = OpFunctionParameter %picture
            %p = OpFunctionParameter %global %entry = OpLabel %x = OpLoad %int %p {body}
            OpStore %p %v OpReturn OpFunctionEnd""")


def listing(path, device):
    return spvgen(path, "-d", device, "--verify", "--simd=16", "-S", "-o", "-").stdout


@pytest.mark.parametrize("sizes, cause", [
    ("%x %one", "not a constant"), ("%zero %one", "multiple of 4 bytes"),
    ("%nine %one", "up to 32"), ("%eight %nine", "1 to 8 rows"), ("%one %zero", "1 to 64 rows")])
def test_a_media_block_has_a_size_that_the_hardware_takes(sizes, cause):
    read = f"%v = OpSubgroupImageMediaBlockReadINTEL %int %image %at {sizes}"
    assert cause in error_of(with_image(read))


@pytest.mark.parametrize("form, operands, cause", [
    ("2D 0 0 1", "", "takes just a sample"), ("2D 0 0 0", "Sample %x", "takes just a sample"),
    ("2D 0 0 0", "ConstOffset %at", "which OpenCL lacks"), ("2D 0 0 0", "Lod %real", "wrong type")])
def test_image_operands_suit_the_image(form, operands, cause):
    assert cause in error_of(with_image(f"%v = OpImageRead %int %image %at {operands}", form))


@pytest.mark.parametrize("device, lane_bytes, descriptors", [
    ("bmg", 1, ["b580"]), ("bmg", 8, ["e580"]), ("pvc", 16, ["e580"] * 2), ("tgllp", 8, [])])
def test_a_block_prefetch_is_a_load_without_a_result(device, lane_bytes, descriptors):
    """IGC's descriptors are these: 4 and 32 dwords, transposed, with the default caching."""
    path = module("OpNop !0x3184d $p %bytes", declare=f"%bytes = OpConstant %int {lane_bytes}")
    assert re.findall(r"0x0?200(\w580)\b", listing(path, device).lower()) == descriptors


def test_named_barriers_poll_unless_threads_are_fused():
    path = module("$b = OpNamedBarrierInitialize %named $x OpMemoryNamedBarrier $b %two %order",
                  declare="%named = OpTypeNamedBarrier %two = OpConstant %int 2 "
                          "%order = OpConstant %int 0x108")
    ir = spvgen(path, "-d", "pvc", "--verify", "--dump-after=read", "-o", "out.bin").stdout
    assert re.search(r"atomic.* local.* add", ir) and re.search(r"atomic.* local.* or", ir), ir
    assert "named barriers are not supported on tgllp" in error_of(path)


def test_a_vload_of_length_zero_loads_one_element():
    def loading(length):
        return module(f"$at = OpUConvert %long $x $v = OpExtInst %int %std vloadn $at $p {length} "
                      "OpStore $p $v")

    assert ir_of(loading(0)) == ir_of(loading(1))
    assert "wrong number of components" in error_of(loading(2))
