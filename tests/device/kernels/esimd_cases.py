"""A small ESIMD kernel for each family of intrinsics, with NumPy's results. They are also seeds for
the fuzzer. Lengths are mostly no whole number of rows."""

import itertools
from typing import Callable

import numpy as np
from esimd_kernel import Array, Case, Value, byte, number, word
from spirv_text import spell

CASES: list[Callable[[], Case]] = []
TRUE, SLM = ("bool", "%true"), number(254)
D32, D8_IN_32, D16_IN_32 = 3, 5, 6


def case(function: Callable[[], Case]) -> Callable[[], Case]:
    CASES.append(function)
    return function


def exact(values: Array, sign: str = "u") -> Array:
    """As Python's integers, taken as signed (s) or unsigned (u)."""
    return values.view(f"{'i' if sign == 's' else 'u'}{values.itemsize}").astype(object)


def wrapped(values: Array) -> Array:
    return np.array(values % 2**64, "u8")


def clamped(values: Array, sign: str, bits: int) -> Array:
    low = -(2 ** (bits - 1)) if sign == "s" else 0
    return wrapped(np.clip(values, low, low + 2**bits - 1))


@case
def bit_fields_and_scans() -> Case:
    k = Case()
    (a, x), (b, y), (c, z), (d, w) = (k.load(n, "i32x20", at) for n in "ab" for at in (0, 32))
    ones, offset = (1 << exact(x) % 32) - 1, exact(y) % 32
    mask, field = ones << offset, exact(z, "s") >> offset & ones
    k.expect(k.use(a[0], "bfi", a, b, c, d), wrapped(exact(z) << offset & mask | exact(w) & ~mask))
    k.expect(k.use(a[0], "ubfe", a, b, c), wrapped(exact(z) >> offset & ones))
    k.expect(k.use(a[0], "sbfe", a, b, c), wrapped(field - 2 * (field & (ones + 1) // 2)))
    for name, host in [("bfrev", lambda n: int(f"{n:032b}"[::-1], 2)),
                       ("cbit", lambda n: bin(n).count("1")),
                       ("lzd", lambda n: 32 - n.bit_length()),
                       ("fbl", lambda n: (n & -n).bit_length() - 1)]:
        k.expect(k.use(a[0], name, a), np.vectorize(host)(exact(x)))
    k.expect(k.use(a[0], "bfn", a, b, c, byte(0xCA)), z & y | ~z & x)
    k.expect(k.use(a[0], "ror", a, b), wrapped(exact(x) * (2**32 + 1) >> offset))
    return k


@case
def high_products_and_dot_products() -> Case:
    k = Case()
    k.a[:, 32:40] = [0, 5, 2**31 - 9, 2**31 + 9, 2**32 - 9, 2**31 - 1, 2**31, 2**32 - 1]
    (a, x), (b, y), (c, z) = k.load("a", "i32x20"), k.load("b", "i32x20"), k.load("a", "i32x20", 32)
    for sign in "su":
        k.expect(k.use(a[0], f"{sign}mulh", a, b), wrapped(exact(x, sign) * exact(y, sign) >> 32))
        p, q = (exact(values.copy().view("u1"), sign).reshape(-1, 20, 4) for values in (x, y))
        total = exact(z, sign) + (p * q).sum(2)
        for to in "su":
            k.expect(k.use(a[0], f"{to}{sign}dp4a", c, a, b), wrapped(total))
            k.expect(k.use(a[0], f"{to}{sign}dp4a.sat", c, a, b), clamped(total, to, 32))
    return k


@case
def saturating_shifts_and_truncations() -> Case:
    k = Case()
    k.b[:] = np.arange(k.b.size * 2, dtype="u2").view("u4").reshape(k.b.shape) & 0x000F000F
    (a, x), (b, y) = k.load("a", "i16x24"), k.load("b", "i16x24")
    for to, sign in itertools.product("su", repeat=2):
        shifted = exact(x, sign) << exact(y)
        k.expect(k.use("i32x24", f"{to}{sign}shl", a, b), wrapped(shifted))
        k.expect(k.use("i16x24", f"{to}{sign}shl.sat", a, b), clamped(shifted, to, 16))
        k.expect(k.use("i8x24", f"{to}{sign}trunc.sat", a), clamped(exact(x, sign), to, 8))
    return k


@case
def rounded_floats() -> Case:
    k = Case(needs_xe_hpc=True)
    k.a[:] = (k.a.view("i4") / 2**27).astype("f4").view("u4")
    k.a[:, 0] = np.float32(-1e-20).view("u4")
    a, x = k.load("a", "floatx20")
    for name, expected in ("rndd", np.floor(x)), ("rnde", np.rint(x)), ("sat", x.clip(0, 1)):
        k.expect(k.use(a[0], name, a), expected)
    wide = (x.astype("f8") - np.floor(x)).clip(0, 1 - 2**-53)
    k.expect(k.use(a[0], "frc", a), (wide.view("u8") >> 29 << 29).view("f8"))
    k.expect(k.use("i8x20", "fptoui.sat", a), x.clip(0, 255))
    bits = x.view("u4")
    k.expect(k.use("i32x20", "tf32.cvt", a), bits + 0xFFF + (bits >> 13 & 1) >> 13 << 13)
    return k


def lsc(mask: Value, operation: int, size: int, addresses: Value, count: int = 1) -> list[Value]:
    """The arguments that all start with. A block has one address."""
    return [mask, byte(operation), byte(0), byte(0), word(1), number(0), byte(size), byte(count),
            byte(1 if "x" in addresses[0] else 2), byte(0), addresses]


def own_local_memory(k: Case, offsets: Array) -> tuple[Value, Value]:
    """Where this thread's 512 bytes start, and the offsets from there."""
    k.modes = "OpExecutionMode %kernel SharedLocalMemorySizeINTEL 1024"
    odd = k.do("i32", "OpBitwiseAnd", k.do("i32", "OpUConvert", "%i"), "%n1")
    start, steps = k.do("i32", "OpIMul", odd, "%n512"), k.constants("i32", offsets)
    starts = k.do(steps[0], "OpCompositeConstruct", *[start] * len(offsets))
    return start, k.do(steps[0], "OpIAdd", starts, steps)


@case
def owords_and_scaled_accesses_in_local_memory() -> Case:
    k, order = Case(), np.random.RandomState(2).permutation(16)
    start, _ = own_local_memory(k, order)
    (a, x), (b, y), (mask, is_on) = k.load("a", "i32x32"), k.load("b", "i32x16"), k.mask(16)
    first = k.do("i32", "OpUDiv", start, "%n16")
    k.use("void", "oword.st", SLM, first, a)
    k.use("void", "oword.st", SLM, k.do("i32", "OpIAdd", first, "%n8"), a)
    memory, all_on = np.hstack([x, x]), k.do("boolx16", "OpIEqual", b, b)
    k.expect(k.use("i32x8", "oword.ld", number(0), SLM, k.do("i32", "OpIAdd", first, "%n3")),
             memory[:, 12:20])
    k.expect(k.use("i32x16", "oword.ld.unaligned", number(0), SLM,
                   k.do("i32", "OpIAdd", start, "%n20")), memory[:, 5:21])
    offsets = k.constants("i32", order * 16)
    k.use("void", "scatter.scaled", mask, number(1), word(0), SLM, start, offsets, b)
    words = memory.view("u2")
    words[:, order * 8] = np.where(is_on, y, words[:, order * 8])
    k.expect(k.use("i32x16", "gather.masked.scaled2", number(2), word(0), SLM, start, offsets,
                   all_on), memory[:, order * 4])
    k.use("void", "scatter4.scaled", all_on, number(0b0011), word(0), SLM, start, offsets, a)
    k.expect(k.use("i32x32", "gather4.masked.scaled2", number(0b1010), word(0), SLM, start, offsets,
                   all_on), np.hstack([x[:, 16:], memory[:, order * 4 + 3]]))
    return k


@case
def lsc_on_local_memory() -> Case:
    k, order = Case(), np.random.RandomState(3).permutation(16)
    start, offsets = own_local_memory(k, order * 8)
    (a, x), (b, y), (mask, is_on) = k.load("a", "i32x32"), k.load("b", "i32x16"), k.mask(16)
    k.use("void", "lsc.store.slm", *lsc(TRUE, 4, D32, start, 7), a, number(0))
    k.expect(k.use("i32x32", "lsc.load.merge.slm", *lsc(mask, 0, D32, offsets, 2), number(0), a),
             np.where(np.tile(is_on, 2), x[:, np.append(order * 2, order * 2 + 1)], x))
    k.use("void", "lsc.store.slm", *lsc(mask, 4, D8_IN_32, offsets), b, number(0))
    memory = x.copy()
    memory.view("u1")[:, order * 8] = np.where(is_on, y, memory.view("u1")[:, order * 8])
    k.use("void", "lsc.fence", TRUE, byte(3), byte(0), byte(0))
    k.expect(k.use("i32x32", "lsc.load.slm", *lsc(TRUE, 0, D32, start, 7), number(0)), memory)
    return k


@case
def gathers_with_channels() -> Case:
    k, order = Case(), np.random.RandomState(4).permutation(16)
    (b, y), (mask, is_on) = k.load("b", "i32x32"), k.mask(16)
    places, both = k.addresses("a", order * 16), np.append(order * 4 + 1, order * 4 + 3)
    where = [word(0), ("i64", "%i64_0"), places]
    k.expect(k.use(b[0], "svm.gather4.scaled", mask, number(0b1010), *where, b),
             np.where(np.tile(is_on, 2), k.a[:, both], y))
    k.use("void", "svm.scatter4.scaled", mask, number(0b0011), *where, b)
    k.use("void", "fence", byte(1))
    k.use("void", "dummy.mov", word(0))
    after, memory = k.load("a", "i32x64")
    both = np.append(order * 4, order * 4 + 1)
    memory[:, both] = np.where(np.tile(is_on, 2), y, memory[:, both])
    k.expect(after, memory)
    return k


def check_updates(k: Case, element: str, rows: list[tuple[int, int, Array]]) -> None:
    """Each row updates the next 16 elements of a: an operation, how many sources it takes from b,
    and what it leaves."""
    size, passed = {"i16": (D16_IN_32, "i32x16"), "i32": (D32, "i32x16")}[element]
    width, (mask, is_on) = int(element[1:]) // 8, k.mask(16)
    sources = [k.load("b", f"{element}x16", at)[0] for at in (0, 16)]
    sources = [x if x[0] == passed else k.do(passed, "OpUConvert", x) for x in sources]
    unused = k.do(passed, "OpUndef")
    for n, (operation, count, new) in enumerate(rows):
        places = k.addresses("a", (np.arange(16) + 16 * n) * width)
        found = k.use(passed, "lsc.xatomic.stateless", *lsc(mask, operation, size, places),
                      *sources[:count], *[unused] * (2 - count), number(0), sources[1])
        after, old = k.load("a", f"{element}x16", 4 * width * n)
        found = found if element == "i32" else k.do("i16x16", "OpUConvert", found)
        k.expect(found, np.where(is_on, old, k.b[:, 16:].copy().view(old.dtype)[:, :16]))
        k.expect(after, np.where(is_on, new.view(old.dtype), old))


@case
def atomics_on_words() -> Case:
    k = Case()
    k.b[:, :4] = k.a[:, 16:20]
    old, x, y = k.a.view("u2"), k.b.view("u2")[:, :16], k.b.view("u2")[:, 32:48]
    check_updates(k, "i16", [
        (0x08, 0, old[:, :16] + 1), (0x0E, 1, np.minimum(old[:, 16:32].view("i2"), x.view("i2"))),
        (0x12, 2, np.where(old[:, 32:48] == x, y, old[:, 32:48]))])
    return k


@case
def atomics_on_floats() -> Case:
    """Zeros of both signs are equal, and a NaN is not even equal to itself."""
    k = Case()
    old, x, y = k.a.view("f4"), k.b.view("f4")[:, :16], k.b.view("f4")[:, 16:32]
    old[:, :16], x[:] = np.resize([0.0, -0.0, np.nan, 2], 16), np.repeat([0.0, -0.0, np.nan, 2], 4)
    old[:, 16:32] = np.arange(16)
    k.a[0, 64:80], k.b[0, 64:80] = 0, 1  # so that one thread's mask is all on
    check_updates(k, "i32", [(0x17, 2, np.where(old[:, :16] == x, y, old[:, :16])),
                             (0x14, 1, old[:, 16:32] - x)])
    return k


@case
def older_atomics() -> Case:
    k = Case()
    k.b[:, 16:24] = k.a[:, :8]
    (b, y), (c, z), (mask, is_on) = k.load("b", "i32x16"), k.load("b", "i32x16", 16), k.mask(16)
    found = k.use(b[0], "svm.atomic.cmpxchg", mask, k.addresses("a", np.arange(16) * 4), b, c, b)
    after, old = k.load("a", "i32x16")
    k.expect(found, np.where(is_on, old, y))
    k.expect(after, np.where(is_on & (old == z), y, old))
    return k


@case
def descriptors_of_2d_blocks() -> Case:
    """A thread's part of a is 8 rows of 64 bytes."""
    k = Case(needs_xe_hpc=True)
    base = k.do("i32x2", "OpBitcast", k.do("i64", "OpConvertPtrToU", "%a_at"))
    halves = [k.do("i32", "OpCompositeExtract", base, half) for half in "01"]

    def move(name: str, data: Value, width: int, height: int, x: int, y: int) -> Value:
        shape = f"%n{width - 1 | height - 1 << 8}"
        descriptor = k.do("i32x16", "OpCompositeConstruct", *halves, "%n63 %n7 %n63 %n0 %n0",
                          shape, "%n0 " * 8)
        return k.use(data[0] if "load" in name else "void", f"lsc.{name}", TRUE,
                     k.constants("i8", [0, 0]), byte(1), word(width), word(height), descriptor,
                     number(x), number(y), data)

    (dwords, y), (words, _) = k.load("b", "i32x32"), k.load("b", "i16x64")
    k.expect(move("load.2d.ugm.desc.transpose", dwords, 4, 8, 8, 0),
             k.a.reshape(-1, 8, 16)[:, :, 8:12].transpose(0, 2, 1).reshape(-1, 32))
    pairs = k.a.view("u2").reshape(-1, 4, 2, 32)[:, 1:3, :, 16:]
    k.expect(move("load.2d.ugm.desc.vnni", words, 16, 4, 16, 2),
             pairs.transpose(0, 1, 3, 2).reshape(-1, 64))
    move("prefetch.2d.ugm.desc", dwords, 16, 2, 0, 0)
    move("store.2d.ugm.desc", dwords, 16, 2, 0, 1)
    k.expect(move("load.2d.ugm.desc", dwords, 16, 2, 0, 0), np.hstack([k.a[:, :16], y[:, :16]]))
    return k


@case
def products_of_bytes() -> Case:
    k, signed_bytes = Case(needs_xe_hpc=True), number(8)
    (a, x), (b, y), (c, z) = k.load("a", "i32x16"), k.load("b", "i32x128"), k.load("b", "i32x32")
    right = y.view("i1").reshape(-1, 8, 16, 4).transpose(0, 1, 3, 2).reshape(-1, 32, 16)
    product = x.copy().view("i1").reshape(-1, 2, 32).astype(int) @ right
    k.expect(k.use(c[0], "dpas2", c, b, a, signed_bytes, signed_bytes, number(8), number(2),
                   number(1), number(1)), product.reshape(-1, 32) + z)
    return k


@case
def a_thread_updates_memory_once() -> Case:
    k = Case()
    (a, x), (b, y) = k.load("a", "i32"), k.load("b", "i32")
    own = k.do("private_i32", "OpVariable", "Function")
    k.lines.append(f"OpStore {own[1]} {a[1]}")
    for pointer in "%a_at", k.do("generic_i32", "OpPtrCastToGeneric", own)[1]:
        old = k.do("i32", "OpAtomicIAdd", pointer, "%n1 %n0", b)
        both = k.do("i32x20", "OpCompositeConstruct", *[old, k.do("i32", "OpLoad", pointer)] * 10)
        k.expect(both, np.tile(np.hstack([x, x + y]), 10))
    return k


@case
def carries_and_borrows() -> Case:
    k = Case()
    k.declarations = "%pair = OpTypeStruct %i32x32 %i32x32"
    (a, x), (b, y) = k.load("a", "i32x32"), k.load("b", "i32x32")
    for name, high in ("IAddCarry", x + y < x), ("ISubBorrow", x < y):
        k.expect(k.do(a[0], "OpCompositeExtract", k.do("pair", f"Op{name}", a, b), "1"), high)
    return k


@case
def inline_assembly() -> Case:
    k = Case()
    k.head = 'OpCapability AsmINTEL OpExtension "SPV_INTEL_inline_assembly"'
    k.declarations = f"""{spell('OpAsmTargetINTEL %target "spir64"')}
        %pair = OpTypeStruct %i32x8 %i32x8
        %one_result = OpTypeFunction %i32x32 %i32x32 %i32x32 %i32 %i32x32
        %two_results = OpTypeFunction %pair %i32x32
        %choose = OpAsmINTEL %i32x32 %one_result %target "{{
            .decl P99 v_type=P num_elts=32
            cmp.lt (M1, 32) P99 $1 $2
            (P99) add (M1, 32) $0 $1 $3
        }}" "=r,r,r,r,0"
        %split = OpAsmINTEL %pair %two_results %target "mov (M1, 8) $0 $2(0,0)<4;1,0>
            mov (M1, 8) $1 $2(0,1)<2;1,0>" "=&r,=&r,^rw"
    """
    (a, x), (b, y), (c, z) = k.load("a", "i32x32"), k.load("b", "i32x32"), k.load("a", "i32x32", 32)
    k.expect(k.do(a[0], "OpAsmCallINTEL", "%choose", a, b, "%k", c),
             np.where(x.view("i4") < y.view("i4"), x + y[:, :1], z))
    pair = k.do("pair", "OpAsmCallINTEL", "%split", a)
    k.expect(k.do("i32x8", "OpCompositeExtract", pair, "0"), x[:, ::4])
    k.expect(k.do("i32x8", "OpCompositeExtract", pair, "1"), x[:, 1:16:2])
    return k


def media_blocks(shapes: list[tuple[int, int]]) -> Case:
    """Reads each block, of so many bytes and rows, at (8, 1), and writes it further on if it has
    whole dwords. Its test brings the images."""
    k = Case()
    k.head = "OpCapability ImageBasic"
    k.more_parameters = {"%from": "%ReadOnly", "%to": "%WriteOnly"}
    k.parameter_types = "".join(f"{name} = OpTypeImage %void 2D 0 0 0 0 Unknown {name[1:]}\n"
                                for name in k.more_parameters.values())
    source, target = (k.do("i32", "OpConvertPtrToU", name) for name in k.more_parameters)
    for n, (width, height) in enumerate(shapes):
        size = max(4, 1 << (width - 1).bit_length()) * height
        block = k.use(f"i8x{size}", "media.ld", number(0), source, *map(number, [0, width, 8, 1]))
        k.keep(*block, 4)
        if width % 4 == 0:
            k.use("void", "media.st", number(0), target, *map(number, [0, width, 64 * n, 2]), block)
    return k


@case
def named_barriers() -> Case:
    """Each odd thread produces a vector for its even neighbour, at a barrier that data names."""
    k = Case(needs_xe_hpc=True)
    k.b[:, 0] = [2, 2, 1, 1]
    k.modes = """OpExecutionMode %kernel SharedLocalMemorySizeINTEL 256
        OpExecutionMode %kernel NamedBarrierCountINTEL 3"""
    (a, x), name = k.load("a", "i32x16"), k.do("i8", "OpUConvert", "%k")
    odd = k.do("i8", "OpBitwiseAnd", k.do("i8", "OpUConvert", "%i"), "%i8_1")
    place = k.do("i32", "OpIMul", k.do("i32", "OpUConvert", odd), "%n64")
    k.use("void", "lsc.store.slm", *lsc(TRUE, 4, D32, place, 6), a, number(0))
    k.use("void", "fence", byte(0x21))
    k.use("void", "nbarrier.arrive", name, k.do("i8", "OpISub", "%i8_2", odd), byte(1), byte(1))
    k.lines.append(f"""%consumes = OpIEqual %bool {odd[1]} %i8_0
        OpBranchConditional %consumes %wait %go_on %wait = OpLabel""")
    k.use("void", "nbarrier", byte(0), name, byte(0))
    k.lines.append("OpBranch %go_on %go_on = OpLabel")
    k.expect(k.use(a[0], "lsc.load.slm", *lsc(TRUE, 0, D32, number(64), 6), number(0)),
             x[[1, 1, 3, 3]])
    for signals in 1, 0:
        k.use("void", "nbarrier", byte(signals), byte(3), byte(2))
    k.expect(k.use(a[0], "lsc.load.slm", *lsc(TRUE, 0, D32, number(0), 6), number(0)),
             x[[0, 0, 2, 2]])
    return k


@case
def private_globals() -> Case:
    """A function adds to both. One is used only whole, and the other also through its address."""
    k = Case()
    k.notes = """OpDecorate %accumulate VectorComputeFunctionINTEL
        OpDecorate %whole VectorComputeVariableINTEL
        OpDecorate %parts VectorComputeVariableINTEL\n"""
    k.declarations = """%zeros = OpConstantNull %i32x20
        %takes_vector = OpTypeFunction %void %i32x20
        %whole = OpVariable %private_i32x20 Private %zeros
        %parts = OpVariable %private_i32x20 Private %zeros\n"""
    k.functions = """%accumulate = OpFunction %void DontInline %takes_vector
        %addend = OpFunctionParameter %i32x20 %start = OpLabel""" + "".join(f"""
        %{name}_old = OpLoad %i32x20 %{name} %{name}_new = OpIAdd %i32x20 %{name}_old %addend
        OpStore %{name} %{name}_new""" for name in ["whole", "parts"]) + " OpReturn OpFunctionEnd"
    (a, x), (b, y) = k.load("a", "i32x20"), k.load("b", "i32x20")
    k.use("void", "vstore", a, ("private_i32x20", "%whole"))
    k.do("void", "OpFunctionCall", "%accumulate", b)
    third = k.do("private_i32", "OpAccessChain", "%parts %n2")
    k.lines.append(f"OpStore {third[1]} %n0")
    k.do("void", "OpFunctionCall", "%accumulate", a)
    k.expect(k.use(a[0], "vload", ("private_i32x20", "%whole")), x + y + x)
    k.expect(k.use(a[0], "vload", ("private_i32x20", "%parts")), x + y * (np.arange(20) != 2))
    return k


@case
def a_function_for_each_element() -> Case:
    k = Case()
    k.notes = """OpDecorate %square VectorComputeFunctionINTEL OpDecorate %square SIMTCallINTEL 8
        OpDecorate %lane_id LinkageAttributes "llvm.genx.lane.id" Import\n"""
    k.declarations = """%gives_number = OpTypeFunction %i32
        %takes_pointer = OpTypeFunction %void %private_i32x8\n"""
    k.functions = """%lane_id = OpFunction %i32 None %gives_number OpFunctionEnd
        %square = OpFunction %void DontInline %takes_pointer
        %place = OpFunctionParameter %private_i32x8 %start = OpLabel
        %lane = OpFunctionCall %i32 %lane_id %old = OpLoad %i32x8 %place
        %own = OpVectorExtractDynamic %i32 %old %lane %product = OpIMul %i32 %own %own
        %new = OpVectorInsertDynamic %i32x8 %old %product %lane OpStore %place %new
        OpReturn OpFunctionEnd"""
    (a, x), variable = k.load("a", "i32x8"), k.do("private_i32x8", "OpVariable", "Function")
    k.lines.append(f"OpStore {variable[1]} {a[1]}")
    k.do("void", "OpFunctionCall", "%square", variable)
    k.expect(k.do(a[0], "OpLoad", variable), x * x)
    return k
