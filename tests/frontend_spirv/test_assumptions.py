"""An id keeps its 64 bits unless the module assumes that it fits in 32."""

import pytest
from assembly import ir_of, module

ID = """%long3 = OpTypeVector %long 3 %input = OpTypePointer Input %long3
    %ids = OpVariable %input Input %shift = OpConstant %long 32 %bound = OpConstant %long {}"""
TEST = """$ids = OpLoad %long3 %ids $id = OpCompositeExtract %long $ids 0
    $fits = OpULessThan %bool $id %bound """
ASSUME = "OpAssumeTrueKHR $fits "
IN_A_BRANCH = f"""$asks = OpIEqual %bool $x %one OpBranchConditional $asks $then $end
    $then = OpLabel {ASSUME} OpBranch $end $end = OpLabel """
STORE_HIGH_HALF = """$high = OpShiftRightLogical %long $id %shift $word = OpUConvert %int $high
    OpStore $p $word"""


@pytest.mark.parametrize(
    ("bound", "assumption", "is_needed"),
    [
        (2**31, ASSUME, False),
        (2**32, ASSUME, False),
        (2**32 + 1, ASSUME, True),
        (2**31, "", True),
        (2**31, IN_A_BRANCH, True),
    ],
)
def test_high_half_of_an_id(bound, assumption, is_needed):
    path = module(
        TEST + assumption + STORE_HIGH_HALF,
        head='OpCapability ExpectAssumeKHR OpExtension "SPV_KHR_expect_assume"',
        notes="OpDecorate %ids BuiltIn GlobalInvocationId",
        declare=ID.format(bound),
    )
    assert ("global_id" in ir_of(path)) == is_needed
