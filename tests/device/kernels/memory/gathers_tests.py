"""Vectors of pointers, masked gathers and scatters."""

import numpy as np
from assembled import run
from support import USES_SPVGEN, Array, expect, require, test

HEAD = 'OpCapability !6427 OpExtension "SPV_INTEL_masked_gather_scatter"'
VECTORS = "%pointers = OpTypeVector %global_i32 4"
# A component that is masked off points nowhere.
POINTERS = """$base = OpBitcast %global_i32 %in0
    $many = OpCompositeConstruct %pointers $base $base $base $base
    $limit = OpCompositeConstruct %i32x4 %n256 %n256 %n256 %n256
    $mask = OpULessThan %boolx4 %b $limit; $at = OpPtrAccessChain %pointers $many %b"""


def inputs() -> tuple[Array, Array]:
    chance = np.random.RandomState(6)
    indices = np.where(chance.randint(3, size=256), chance.permutation(256), 2**30)
    return chance.randint(1000, size=256).astype(np.uint32), indices.astype(np.uint32)


@test
def gathers_and_scatters_skip_masked_components() -> None:
    require(USES_SPVGEN)
    data, indices = inputs()
    is_on = indices < 256
    by_vector, by_scalar, scattered = run([("i32x4", data), ("i32x4", indices)], [
        ("i32x4", f"{POINTERS}; $r = OpMaskedGatherINTEL %i32x4 $at 4 $mask %a"),
        ("i32x4", f"{POINTERS}; $r = OpMaskedGatherINTEL %i32x4 $at 0 $mask %n7"),
        ("i32x4", f"""{POINTERS}; $slot = OpVariable %private_i32x4 Function; OpStore $slot $limit
            $cell = OpBitcast %private_i32 $slot; $to = OpPtrAccessChain %privates $cell %order
            OpMaskedScatterINTEL %a $to 4 $mask; $r = OpLoad %i32x4 $slot""")],
        head=HEAD, declare=f"""{VECTORS} %privates = OpTypeVector %private_i32 4
            %order = OpConstantComposite %i32x4 %n3 %n0 %n0 %n1""")
    expect(by_vector, np.where(is_on, data[indices % 256], data), "filled by a vector")
    expect(by_scalar, np.where(is_on, data[indices % 256], 7), "filled by a scalar")
    expected = np.full((64, 4), 256)
    for k, to in enumerate((3, 0, 0, 1)):
        expected[:, to] = np.where(is_on[k::4], data[k::4], expected[:, to])
    expect(scattered, expected.ravel(), "scattered")


@test
def vectors_of_pointers_are_cast_compared_and_stored() -> None:
    require(USES_SPVGEN)
    data, indices = inputs()
    gathered, steps, is_first = run([("i32x4", data), ("i32x4", indices)], [
        ("i32x4", f"""{POINTERS}; $n = OpConvertPtrToU %i64x4 $at; $p = OpConvertUToPtr %pointers $n
            $g = OpPtrCastToGeneric %generics $p; $slot = OpVariable %to_generics Function
            OpStore $slot $g Volatile; $h = OpLoad %generics $slot Volatile
            $r = OpMaskedGatherINTEL %i32x4 $h 4 $mask %n0"""),
        ("i32x4", f"{POINTERS}; $r = OpPtrDiff %i32x4 $at $many"),
        ("i32x4", f"""{POINTERS}; $t = OpPtrEqual %boolx4 $at $many
            $r = OpSelect %i32x4 $t $limit %a""")],
        head=HEAD, declare=f"""{VECTORS} %generics = OpTypeVector %generic_i32 4
            %to_generics = OpTypePointer Function %generics""")
    expect(gathered, np.where(indices < 256, data[indices % 256], 0), "gathered")
    expect(steps, indices, "differences")
    expect(is_first, np.where(indices == 0, 256, data), "comparisons")
