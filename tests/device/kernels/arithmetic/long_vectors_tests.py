"""Vectors longer than OpenCL C's, in functions and between lanes."""

import numpy as np
from assembled import run
from support import USES_SPVGEN, expect, require, test

ITEMS, WIDTH = 32, 16
HEAD = "OpCapability VectorAnyINTEL"


@test
def functions_take_any_length() -> None:
    require(USES_SPVGEN)
    for count in 5, 40:
        x = np.random.RandomState(count).randint(1, 200, (ITEMS, count)).astype(np.uint32)
        ints, floats = f"i32x{count}", f"floatx{count}"
        real = f"$f = OpConvertUToF %{floats} %a"
        rows = {
            (floats, f"{real}; $r = OpExtInst %{floats} %std fma $f $f $f"): x * x + x,
            ("float", f"{real}; $r = OpDot %float $f $f"): (x * x).sum(1),
            ("i32", "$r = OpUDot %i32 %a %a"): (x * x).sum(1),
            (ints, f"$r = OpExtInst %{ints} %std clz %a"): 31 - np.log2(x).astype(int),
            (ints, f"""$p = OpBitcast %global_i32 %in0
                $r = OpExtInst %{ints} %std vloadn %n0 $p {count}"""): np.tile(x[0], ITEMS),
            (floats, f"""{real}; $b = OpFConvert %bfloatx{count} $f
                $r = OpFConvert %{floats} $b"""): x,
            ("i32", f"""$z = OpExtInst %{ints} %std popcount %a; $t = OpIEqual %boolx{count} $z %a
                $any = OpAny %bool $t; $r = OpSelect %i32 $any %n1 %n0"""): (x == 1).any(1),
        }
        padded = np.pad(x, ((0, 0), (0, (1 << (count - 1).bit_length()) - count)))
        results = run([(ints, padded)], list(rows), head=HEAD)
        for ((_, row), expected), got in zip(rows.items(), results):
            expect(got.reshape(ITEMS, -1)[:, :count].ravel(), np.ravel(expected), row)


@test
def sub_groups_take_32_components() -> None:
    require(USES_SPVGEN)
    count = 32
    x, ints = np.arange(ITEMS * count, dtype=np.uint32).reshape(ITEMS, count), f"i32x{count}"
    groups = x.reshape(-1, WIDTH, count)
    shuffled, summed, block = run([(ints, x)], [
        (ints, f"$r = OpSubgroupShuffleXorINTEL %{ints} %a %n1"),
        (ints, f"$r = OpGroupIAdd %{ints} %n3 Reduce %a"),
        (ints, f"$p = OpBitcast %global_i32 %in0; $r = OpSubgroupBlockReadINTEL %{ints} $p")],
        head=HEAD, notes=f"OpExecutionMode %kernel SubgroupSize {WIDTH}")
    expect(shuffled, x[np.arange(ITEMS) ^ 1].ravel(), "shuffled")
    expect(summed, np.repeat(groups.sum(1), WIDTH, 0).ravel(), "summed")
    expect(block, np.tile(groups[0].reshape(count, WIDTH).T.ravel(), len(groups)), "block")
