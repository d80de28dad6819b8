"""What ESIMD regions become. tests/device/kernels runs them."""

import re
import sys
from pathlib import Path

import pytest
from command import ROOT, spvgen

sys.path.append(str(ROOT / "tests/device/kernels"))
from esimd_kernel import Kernel, number  # noqa: E402

TRUE = "bool", "%true"


def dump(kernel, after="scoreboard"):
    Path("kernel.spv").write_bytes(kernel.module("kernel"))
    return spvgen("kernel.spv", "-d", "bmg", "-o", "out.bin", "--verify",
                  f"--dump-after={after}").stdout


def region(kernel, width, stride, offset):
    return [*map(number, [0, width, stride]), ("i16", kernel.add("i16", "OpUConvert", offset)),
            number(0)]


def with_sum(kernel, whole, part, shape, addend):
    old = kernel.call(part, "rdregioni", (kernel.type, whole), *shape)
    total = kernel.add(part, "OpIAdd", f"{old} {addend}")
    return kernel.call(kernel.type, "wrregioni", (kernel.type, whole), (part, total), *shape, TRUE)


def counting():
    kernel, counts = Kernel("i32", 64), "%a"
    for lane in range(8):
        offset = kernel.add("i32", "OpCompositeExtract", f"%b {lane}")
        counts = with_sum(kernel, counts, "i32", region(kernel, 1, 0, offset), "%n1")
    kernel.keep(kernel.type, counts, 16)
    return kernel


def interleaving():
    kernel = Kernel("i32", 16)
    lanes = " ".join(str(i // 2 + i % 2 * 16) for i in range(16))
    kernel.keep(kernel.type, kernel.add(kernel.type, "OpVectorShuffle", f"%a %b {lanes}"), 16)
    return kernel


def test_an_element_is_updated_where_it_lies():
    code = dump(counting())
    assert len(re.findall(r"add \(1\|M0\) +r\[a0.0\]<1>:ud +r\[a0.0\]", code)) == 8
    assert code.count("a0.0<1>") == 8 and code.count(" sel ") == 1


def test_each_source_of_a_row_takes_one_move():
    assert len(re.findall(r"mov \(8\|M0\) +r\d+\.[01]<2>:ud", dump(interleaving()))) == 2


@pytest.mark.parametrize("count", [64, 1024])
def test_unrolling_leaves_no_indexing(count):
    kernel = Kernel("i32", count)
    kernel.lines.append(f"""OpBranch %loop %loop = OpLabel
        %in = OpPhi %{kernel.type} %a %entry %out %loop %at = OpPhi %i32 %n0 %entry %next %loop""")
    addend = kernel.add("i32x16", "OpCompositeConstruct", "%k " * 16)
    out = with_sum(kernel, "%in", "i32x16", region(kernel, 16, 1, "%at"), addend)
    kernel.lines.append(f"""%out = OpCopyObject %{kernel.type} {out} %next = OpIAdd %i32 %at %n64
        %more = OpULessThan %bool %next %n{4 * count}
        OpBranchConditional %more %loop %end %end = OpLabel""")
    kernel.keep(kernel.type, "%out", 16)
    ir = dump(kernel, "flatten")
    assert not re.search(r"pick|place|region|phi", ir) and ir.count("= add i32") >= count // 16


def test_neighbouring_rows_share_an_instruction():
    kernel = Kernel("i32", 64)
    kernel.keep(kernel.type, kernel.add(kernel.type, "OpBitwiseXor", "%a %b"), 16)
    assert re.findall(r"xor \((\d+)", dump(kernel)) == ["32", "32"]


def test_part_of_a_row_is_stored_under_a_predicate():
    kernel = Kernel("i32", 8)
    kernel.keep(kernel.type, "%a", 16)
    code = dump(kernel)
    assert re.search(r"\(f\d.\d\) +send", code) and not re.search("goto|join", code)


@pytest.mark.parametrize("kernel", [counting, interleaving])
@pytest.mark.parametrize("after, name", [("carry", "select"), ("broadcasts", "assign")])
def test_dumps_are_read_back(kernel, after, name):
    Path("dump").write_text(dump(kernel(), after))
    again = spvgen("dump", "-d", "bmg", "--verify", f"--run-pass={name}").stdout
    assert re.search("place .*count=1 adds=1|region .*cell=4 sources=2", again)


def test_arithmetic_reads_packed_bytes_where_they_lie():
    kernel = Kernel("i8", 64)
    masks = kernel.add("i32x64", "OpCompositeConstruct", "%n77 " * 64)
    wide = kernel.add("i32x64", "OpUConvert", "%a")
    kernel.keep("i32x64", kernel.add("i32x64", "OpIAdd", f"{wide} {masks}"), 16)
    readers = re.findall(r"(\w+) \(\d+\|M0\).*<1;1,0>:ub", dump(kernel))
    assert set(readers) == {"add"}
