"""What must hold of memory accesses once every pass has run, and running them cannot show."""

import re

import pytest
from assembly import ir_of, module

CLASSES = ["Function", "CrossWorkgroup", "UniformConstant", "Workgroup"]


def variable(storage, is_generic=False, **parts):
    """The body has $q, a pointer to the first of four integers."""
    value = "%table" if storage != "Workgroup" else ""
    definition = f"%v = OpVariable %to_all {storage} {value}"
    is_private = storage == "Function"
    return module(
        f"""{definition if is_private else ""} $first = OpAccessChain %to %v %zero
            $q = {"OpPtrCastToGeneric %any" if is_generic else "OpCopyObject %to"} $first
            {parts.pop("body")}""",
        declare=f"""%four = OpConstant %int 4 %all = OpTypeArray %int %four
            %table = OpConstantComposite %all %one %seven %one %seven
            %to_all = OpTypePointer {storage} %all %to = OpTypePointer {storage} %int
            %any = OpTypePointer Generic %int {"" if is_private else definition}""",
        **parts,
    )


def volatile_accesses(path, operation):
    return len(re.findall(rf"\b{operation} .*\bvolatile\b", ir_of(path, after="motion")))


@pytest.mark.parametrize("is_generic", [False, True])
@pytest.mark.parametrize("storage", CLASSES)
def test_volatile_loads_are_not_folded_merged_or_dropped(storage, is_generic):
    body = """$a = OpLoad %int $q Volatile $b = OpLoad %int $q Volatile
        $unused = OpLoad %int $q Volatile $sum = OpIAdd %int $a $b OpStore $p $sum
        OpCopyMemory $p $q Volatile"""
    assert volatile_accesses(variable(storage, is_generic, body=body), "load") == 4


@pytest.mark.parametrize("is_generic", [False, True])
@pytest.mark.parametrize("storage", ["Function", "CrossWorkgroup", "Workgroup"])
def test_volatile_stores_stay_though_nothing_reads_them(storage, is_generic):
    body = "OpStore $q $x Volatile OpStore $q $x Volatile OpCopyMemory $q $p Volatile"
    assert volatile_accesses(variable(storage, is_generic, body=body), "store") == 3


@pytest.mark.parametrize("storage", CLASSES)
def test_volatile_load_stays_in_its_loop(storage):
    body = """OpBranch $loop $loop = OpLabel $v = OpLoad %int $q Volatile
        $again = OpIEqual %bool $v $x OpBranchConditional $again $loop $done $done = OpLabel"""
    blocks = re.split(r"^\w+:", ir_of(variable(storage, body=body), after="motion"), flags=re.M)
    assert "volatile" not in blocks[1] and any("volatile" in block for block in blocks[2:])


@pytest.mark.parametrize("storage", CLASSES)
def test_volatile_decoration_covers_the_accesses(storage):
    path = variable(
        storage, body="$a = OpLoad %int $q $b = OpLoad %int $q", notes="OpDecorate %v Volatile"
    )
    assert volatile_accesses(path, "load") == 2


def test_volatile_member_covers_the_accesses():
    path = module(
        "$s = OpBitcast %to $p $q = OpAccessChain %global $s %one $a = OpLoad %int $q",
        notes="OpMemberDecorate %s 1 Volatile",
        declare="%s = OpTypeStruct %int %int %to = OpTypePointer CrossWorkgroup %s",
    )
    assert volatile_accesses(path, "load") == 1


def copy_of(size, declare=""):
    body = f"$q = OpPtrAccessChain %global $p %seven {size} OpCopyMemorySized $p $q $size"
    return ir_of(module(body, declare=declare))


def test_copy_counts_chunks_with_the_high_half_of_its_size():
    ir = copy_of("$size = OpCopyObject %long %large", f"%large = OpConstant %long {5 * 2**31 + 9}")
    assert re.search(r"ule bool %\w+, 5\b|ult bool %\w+, 6\b", ir)
    assert re.search(r"select i32 %\w+, 9, (2147483648|0x80000000|-2147483648)", ir)


def test_copy_with_a_narrow_size_needs_no_chunks():
    assert "phi" in copy_of("$size = OpSConvert %long $x")
    assert "phi" not in copy_of("$size = OpUConvert %long $x")


@pytest.mark.parametrize("distance, can_wrap", [(2048, False), (2049, True)])
def test_step_between_surface_addresses_may_wrap_past_8_kib(distance, can_wrap):
    """A surface may end 8 KiB below 4 GiB."""
    path = module(
        """$q = OpPtrAccessChain %global $p $x $a = OpLoad %int $q
        $i = OpIAdd %int $x %far $r = OpPtrAccessChain %global $p $i OpStore $r $a""",
        declare=f"%far = OpConstant %int {distance}",
    )
    (step,) = re.findall(rf"add .*, {4 * distance}\b", ir_of(path, after="memory"))
    assert ("nuw" not in step) == can_wrap


@pytest.mark.parametrize("bits, expected", [(5, 29), (24, 0xFFFFFD), (100, 0xFFFFFFFD)])
def test_specialization_keeps_the_bits_that_an_odd_integer_has(bits, expected):
    path = module(
        f"""$high = OpShiftRightLogical %odd %chosen %past $both = OpIAdd %odd %chosen $high
        $v = OpUConvert %int {"$both" if bits > 64 else "%chosen"} OpStore $p $v""",
        notes="OpDecorate %chosen SpecId 3",
        declare=f"""%odd = OpTypeInt {bits} 0 %past = OpConstant %int 64
            %chosen = OpSpecConstant %odd {"!7 " * ((bits + 31) // 32)}""",
    )
    stored = re.search(r"store i32 global .*, (\S+)", ir_of(path, f"--constant=3={2**64 - 3}"))
    assert int(stored[1], 0) % 2**32 == expected
