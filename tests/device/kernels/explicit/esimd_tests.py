"""ESIMD kernels in assembly: random regions, casts, masks and accesses, against NumPy."""

import re
from typing import Callable

import numpy as np
from esimd_cases import CASES, media_blocks
from esimd_kernel import ROOM, THREADS, Case, Kernel, number
from images.image_blocks_tests import BYTES, contents, image_of
from host.printf_tests import output_of
from spirv_text import TYPES
from support import (
    USES_SPVGEN,
    Array,
    build,
    build_error,
    expect,
    has_extension,
    launch,
    queue,
    require,
    sub_group_sizes,
    test,
    with_name,
)


def run(kernel: Kernel, a: Array, b: Array) -> list[Array]:
    """Through invoke_simd, rows of the other widths must give the same."""
    results, given = [np.zeros_like(a) for _ in kernel.results], np.array([a, b])
    launch(build(kernel.module(with_name("TEST")), "-vc-codegen"), THREADS, 2, a, b, *results)
    for lanes in set(sub_group_sizes()) - {16} if USES_SPVGEN and kernel.can_be_invoked() else []:
        others = np.zeros_like(results)
        launch(build(kernel.module(with_name("TEST"), lanes)), THREADS * lanes, lanes,
               *given.copy(), *others)
        expect(others, results, f"invoked at {lanes}, results")
    return results


def inputs(chance: np.random.RandomState, element: str) -> tuple[Array, Array]:
    kind = np.dtype(TYPES[element][1])
    data = chance.bytes(2 * THREADS * ROOM * kind.itemsize)
    a, b = np.frombuffer(data, kind).reshape(2, -1, ROOM)
    return a.copy(), b.copy()


def padded(values: Array) -> Array:
    return np.pad(values, ((0, 0), (0, ROOM - values.shape[1])))


def check_regions(seed: int, element: str, count: int) -> None:
    """Each region is read from %a, and then written there changed, at offsets of three kinds."""
    chance, kernel = np.random.RandomState(seed), Kernel(element, count)
    a, b = inputs(chance, element)
    b[:, 0] = [1, 0, 2, 1]
    expected = []
    for step in 0, 0, 0, 1, 3, 16, 16:
        width, lines = int(chance.choice([1, 3, 8, 16])), int(chance.choice([1, 1, 2]))
        stride = 1 if step == 16 or width == 16 else chance.randint(1, 4)
        line_stride = width * stride + (step != 16) * chance.randint(3)
        places = (np.arange(lines)[:, None] * line_stride + np.arange(width) * stride).ravel()
        start = 0 if step == 16 else chance.randint(count - places[-1] - 2 * step)
        at = start + step * b[:, :1].astype(int) + places
        part = element + (f"x{places.size}" if places.size > 1 else "")
        bools = "bool" + part[len(element):]
        steps = kernel.add("i32", "OpIMul", f"%k %n{step * a.itemsize}")
        offset = kernel.add("i16", "OpUConvert",
                            kernel.add("i32", "OpIAdd", f"{steps} %n{start * a.itemsize}"))
        shape = [*map(number, [line_stride, width, stride]), ("i16", offset), number(0)]
        old, new = (kernel.call(part, "rdregioni", (kernel.type, x), *shape) for x in ["%a", "%b"])
        is_masked = chance.randint(2)
        mask = (bools, kernel.add(bools, "OpULessThan", f"{old} {new}"))
        total = kernel.add(part, "OpIAdd", f"{old} {new}")
        kernel.keep(part, total, a.itemsize)
        kernel.keep(kernel.type, kernel.call(kernel.type, "wrregioni", (kernel.type, "%a"),
                                             (part, total), *shape,
                                             mask if is_masked else ("bool", "%true")), 16)
        x, y = np.take_along_axis(a, at, 1), np.take_along_axis(b, at, 1)
        whole = a[:, :count].copy()
        np.put_along_axis(whole, at, np.where((x < y) | (not is_masked), x + y, x), 1)
        expected += [x + y, whole]
    for i, found in enumerate(run(kernel, a, b)):
        expect(found, padded(expected[i]), f"result {i} of {kernel.type}")


@test
def esimd_regions_at_constant_and_variable_offsets() -> None:
    require(USES_SPVGEN)
    for seed, (element, count) in enumerate([("i32", 72), ("i8", 100), ("i16", 67), ("i64", 64)]):
        check_regions(seed, element, count)


@test
def esimd_casts_of_shuffled_vectors() -> None:
    require(USES_SPVGEN)
    chance, kernel = np.random.RandomState(1), Kernel("i16", 40)
    a, b = inputs(chance, "i16")
    order = chance.permutation(80)[:40]
    mixed = kernel.add("i16x40", "OpVectorShuffle", f"%a %b {' '.join(map(str, order))}")
    kinds = {"i8x80": "u1", "i32x20": "u4", "i64x10": "u8"}
    for kind in kinds:
        cast = kernel.add(kind, "OpBitcast", mixed)
        kernel.keep("i16x40", kernel.add("i16x40", "OpBitcast",
                                         kernel.add(kind, "OpIMul", f"{cast} {cast}")), 4)
    shuffled = np.hstack([a[:, :40], b[:, :40]])[:, order].copy()
    for found, kind in zip(run(kernel, a, b), kinds.values()):
        expect(found, padded((shuffled.view(kind) * shuffled.view(kind)).view("u2")), kind)


@test
def esimd_loops_carry_vectors_and_see_their_own_stores() -> None:
    """Each round reads what other lanes stored in the last, one element further on."""
    require(USES_SPVGEN)
    kernel = Kernel("i32", 20)
    a, b = inputs(np.random.RandomState(2), "i32")
    b[:, 0] = [1, 4, 2, 3]
    kernel.lines.append("""%next_at = OpPtrAccessChain %global_i32 %b_at %n1
        %next = OpBitcast %global_i32x20 %next_at OpBranch %loop
        %loop = OpLabel %sum = OpPhi %i32x20 %a %entry %more %loop
        %round = OpPhi %i32 %n0 %entry %done %loop
        OpStore %b_as_i32x20 %sum Aligned 4 %moved = OpLoad %i32x20 %next Aligned 1
        %more = OpIAdd %i32x20 %sum %moved %done = OpIAdd %i32 %round %n1
        %again = OpULessThan %bool %done %k OpBranchConditional %again %loop %end %end = OpLabel""")
    kernel.keep("i32x20", "%more", 4)
    sums = a[:, :20].copy()
    for thread in range(THREADS):
        for _ in range(b[thread, 0]):
            sums[thread] += np.append(sums[thread, 1:], b[thread, 20])
    expect(run(kernel, a, b)[0], padded(sums))


@test
def esimd_variables_hold_vectors() -> None:
    """One has only whole vectors. Another is also read across them, and scattered to."""
    require(USES_SPVGEN)
    kernel = Kernel("i32", 32)
    a, b = inputs(np.random.RandomState(3), "i32")
    b[:, :32] = [np.roll(np.arange(32), thread) for thread in range(THREADS)]
    for name in "xy":
        kernel.lines.append(f"""%{name} = OpVariable %private_i32x64 Function
            %{name}0 = OpBitcast %private_i32x32 %{name}
            %{name}1 = OpPtrAccessChain %private_i32x32 %{name}0 %n1
            OpStore %{name}0 %a Aligned 128 OpStore %{name}1 %b Aligned 128""")
    kernel.lines.append("""%odd = OpBitwiseAnd %i32 %k %n1
        %chosen = OpPtrAccessChain %private_i32x32 %x0 %odd
        %words = OpBitcast %private_i32 %y %word = OpPtrAccessChain %private_i32 %words %k
        %window = OpBitcast %private_i32x32 %word""")
    kernel.keep("i32x32", kernel.add("i32x32", "OpLoad", "%chosen Aligned 128"), 4)
    generic = kernel.add("generic_i32", "OpPtrCastToGeneric", "%words")
    start = kernel.add("i64", "OpConvertPtrToU", generic)
    fours = kernel.add("i32x32", "OpCompositeConstruct", "%n4 " * 32)
    offsets = kernel.add("i32x32", "OpIMul", f"%b {fours}")
    addresses = kernel.add("i64x32", "OpIAdd", kernel.add("i64x32", "OpUConvert", offsets) + " "
                           + kernel.add("i64x32", "OpCompositeConstruct", f"{start} " * 32))
    kernel.call("void", "svm.scatter", ("bool", "%true"), number(0), ("i64x32", addresses),
                ("i32x32", "%a"))
    kernel.keep("i32x32", kernel.add("i32x32", "OpLoad", "%window Aligned 4"), 4)
    both = np.hstack([a[:, :32], b[:, :32]])
    np.put_along_axis(both, b[:, :32].astype(int), a[:, :32], 1)
    chosen, window = run(kernel, a, b)
    expect(chosen, padded(np.where(b[:, :1] % 2, b, a)[:, :32]))
    expect(window, padded(np.take_along_axis(both, b[:, :1].astype(int) + np.arange(32), 1)))


def add_test(make: Callable[[], Case]) -> None:
    def check() -> None:
        case = make()
        require(USES_SPVGEN or "NamedBarrier" not in case.modes)  # IGC's signals break rule M7
        require(not case.needs_xe_hpc or has_extension("cl_intel_subgroup_2d_block_io"))
        for i, found in enumerate(run(case, case.a, case.b)):
            bits = f"u{case.expected[i].itemsize}"
            expect(found.view(bits)[:, : case.expected[i].shape[1]], case.expected[i].view(bits),
                   f"result {i}")

    check.__name__ = f"esimd_{make.__name__}"
    check.__code__ = check.__code__.replace(co_name=check.__name__)
    test(check)


for each in CASES:
    add_test(each)


@test
def esimd_two_threads_share_a_product() -> None:
    require(has_extension("cl_intel_subgroup_split_matrix_multiply_accumulate"))
    k = Case()
    (a, x), (b, y), (c, z) = k.load("a", "i32x32"), k.load("b", "i32x64"), k.load("a", "i32x64", 32)
    k.keep(*k.use(c[0], "dpasw", c, b, a, number(0x08080808)), 4)
    left = x.copy().view("i1").reshape(-1, 8, 32).repeat(2, axis=0).astype(int)
    right = y.copy().view("i1").reshape(-1, 8, 8, 4).transpose(0, 1, 3, 2).reshape(-1, 32, 8)
    expect(run(k, k.a, k.b)[0][:, :64], ((left @ right).reshape(-1, 64) + z).astype("u4"))


@test
def esimd_media_blocks() -> None:
    require(queue().device.image_support)
    shapes = [(32, 8), (64, 4), (44, 3), (12, 5), (4, 1), (6, 7)]
    case, target, written = media_blocks(shapes), image_of(), BYTES.copy()
    results = [np.zeros(4 * ROOM, "u1") for _ in shapes]
    launch(build(case.module(with_name("TEST")), "-vc-codegen"), 1, 1, case.a, case.b, *results,
           image_of(), target)
    for n, (width, height) in enumerate(shapes):
        block = BYTES[1:1 + height, 8:8 + width]
        found = results[n].reshape(-1, 1 << (width - 1).bit_length())
        expect(found[:height, :width], block, f"{width} by {height}")
        if width % 4 == 0:
            written[2:2 + height, 64 * n:64 * n + width] = block
    expect(contents(target), written, "the image")


@test
def esimd_prints_once_for_each_thread() -> None:
    require(USES_SPVGEN)
    kernel, text = Kernel("i32", 16), b"%d\n\0"
    kernel.notes = 'OpDecorate %fail LinkageAttributes "__devicelib_assert_fail" Import\n'
    kernel.declarations = f"""%text = OpTypeArray %i8 %n{len(text)}
        %to_text = OpTypePointer UniformConstant %text
        %letters = OpConstantComposite %text {" ".join(f"%i8_{letter}" for letter in text)}
        %format = OpVariable %to_text UniformConstant %letters
        %handler = OpTypeFunction %void %to_text %to_text %i32 %to_text {"%i64 " * 6}\n"""
    kernel.functions = "%fail = OpFunction %void None %handler OpFunctionEnd"
    kernel.add("i32", "OpExtInst", "%std printf %format %k")
    kernel.add("void", "OpFunctionCall", "%fail %format %format %k %format" + " %i" * 6)
    a = np.repeat(np.arange(THREADS, dtype="u4") + 70, ROOM)
    output = output_of(build(kernel.module(with_name("TEST")), "-vc-codegen"), THREADS, a, a)
    assert sorted(re.findall(r"^7\d$", output, re.MULTILINE)) == ["70", "71", "72", "73"], output
    assert sorted(re.findall(r":(7\d):", output)) == ["70", "71", "72", "73"], output


@test
def esimd_refuses_by_name() -> None:
    require(USES_SPVGEN)
    unknown, group = Kernel("i32", 16), Kernel("i32", 16)
    unknown.call("i32x16", "raw.send2", ("i32x16", "%a"))
    group.add("i32", "OpGroupIAdd", "%n2 Reduce %k")
    assert "llvm.genx.raw.send2 is not supported" in build_error(lambda: build(unknown.module()))
    assert "OpGroupIAdd" in build_error(lambda: build(group.module()))


@test
def products_fuse_unless_the_option_forbids() -> None:
    k = Case()
    k.modes = "OpExecutionMode %kernel ContractionOff"
    k.a[:], k.b[:] = np.array([1 + 2**-12, 1 + 2**-11], "f4").view("u4")
    (a, _), (b, _) = k.load("a", "floatx16"), k.load("b", "floatx16")
    k.keep(*k.do(a[0], "OpFSub", k.do(a[0], "OpFMul", a, a), b), 4)
    for option, expected in ("", 2**-24), ("-ffp-contract=off", 0):
        result = np.ones((THREADS, ROOM), "f4")
        program = build(k.module(with_name("TEST")), f"-vc-codegen {option}")
        launch(program, THREADS, 2, k.a, k.b, result)
        expect(result[:, :16], np.full((THREADS, 16), expected, "f4"), f"with '{option}'")
