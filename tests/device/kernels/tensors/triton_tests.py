"""What only Triton emits: predicated accesses, and IGC's intrinsics for 2D blocks and dpas."""

from functools import partial

import numpy as np
from assembled import run
from tensors.blocks_2d_tests import (KERNEL, MATRIX, PITCH, RAW_PLACE, ROWS, loaded, paste,
                                     require_blocks)
from support import (USES_SPVGEN, build, build_error, expect, has_extension, launch, queue, require,
                     test, translate)

PLACE = "long, int, int, int, int, int, int, int, int, int, bool, bool, int"


def with_intrinsics(source: str) -> bytes:
    """No identifier has dots, so Q stands for them until the module is made."""
    module = translate(source)
    for name in {word for word in source.replace("(", " ").split() if word.startswith("llvmQ")}:
        module = module.replace(name.encode(), name.replace("Q", ".").encode())
    return module


@test
def triton_predicated_accesses_skip_masked_lanes() -> None:
    require(USES_SPVGEN)
    chance = np.random.RandomState(6)
    data = chance.randint(1000, size=256).astype(np.uint32)
    indices = np.where(chance.randint(3, size=64), chance.permutation(64), 2**30).astype(np.uint32)
    start = "$on = OpULessThan %bool %b %n64; $at = OpPtrAccessChain %global_i32x4 %in0 %b"
    plain, aligned, stored = run([("i32x4", data), ("i32", indices)], [
        ("i32x4", f"{start}; $r = OpPredicatedLoadINTEL %i32x4 $at $on %a"),
        ("i32", f"""{start}; $first = OpBitcast %global_i32 $at
            $r = OpPredicatedLoadINTEL %i32 $first $on %n7 !2 !16"""),
        ("i32", f"""{start}; OpPredicatedStoreINTEL %out2_at %b $on !2 !4
            $r = OpLoad %i32 %out2_at""")],
        head='OpCapability !6257 OpExtension "SPV_INTEL_predicated_io"')
    rows, is_on = data.reshape(64, 4), indices < 64
    expect(plain, np.where(is_on[:, None], rows[indices % 64], rows).ravel(), "vectors")
    expect(aligned, np.where(is_on, rows[indices % 64, 0], 7), "with memory operands")
    expect(stored, np.where(is_on, indices, 0), "stored")


@test
def triton_predicated_accesses_as_imports() -> None:
    data, out = np.arange(32, dtype=np.int32), np.full(32, -5, np.int32)
    launch(build(translate("""
        int __attribute__((overloadable)) __spirv_PredicatedLoadINTEL(global int *, bool, int);
        void __attribute__((overloadable)) __spirv_PredicatedStoreINTEL(global int *, int, bool,
                                                                        uint, uint);
        kernel void TEST(global int *out, global int *in) {
            int i = get_global_id(0);
            int value = __spirv_PredicatedLoadINTEL(in + (i % 3 ? 31 - i : 1 << 29), i % 3, -1);
            __spirv_PredicatedStoreINTEL(out + i, value, i % 4, 2, 4); }""")), 32, 32, out, data)
    expect(out, np.where(data % 4, np.where(data % 3, 31 - data, -1), -5))


@test
def triton_2d_intrinsics() -> None:
    require_blocks()
    for lanes in 16, 32:
        read, write = (f"llvmQgenxQGenISAQLSC2DBlock{name}Qv4i32" for name in ("Read", "Write"))
        prefetch = "llvmQgenxQGenISAQLSC2DBlockPrefetchQisVoid"
        rows, at = lanes // 4, f"(long)in, {RAW_PLACE}, 12, ROW"
        out, matrix = np.zeros((3, 4, lanes), np.uint32), np.zeros((ROWS, PITCH), np.uint8)
        launch(build(with_intrinsics(f"""#define ROW {ROWS - 3}
            uint4 {read}({PLACE}); void {write}({PLACE}, uint4); void {prefetch}({PLACE});
            {KERNEL.format(lanes)}(global uint *out, global uchar *m, global uchar *in) {{
                {prefetch}({at}, 16, 32, 8, 1, false, false, 4);
                uint4 blocks[] = {{ {read}({at}, 32, 16, {rows}, 1, false, false, 0),
                                    {read}({at}, 32, 4, {lanes}, 1, true, false, 2),
                                    {read}({at}, 16, 16, {2 * rows}, 1, false, true, 0) }};
                for (int i = 0; i < 12; i++)
                    out[i * {lanes} + get_local_id(0)] = blocks[i / 4][i % 4];
                {write}((long)m, {RAW_PLACE}, 10, 1, 32, 16, {rows}, 1, false, false, 0, *blocks);
            }}""")), lanes, lanes, out, matrix, MATRIX.copy())
        shapes = [("", 4, 16, rows), ("transpose", 4, 4, lanes), ("transform", 2, 16, 2 * rows)]
        expect(out, [loaded(*shape, 1, 4, 12, ROWS - 3, lanes) for shape in shapes], f"{lanes}")
        expected = np.zeros_like(matrix)
        paste(expected, out[0].reshape(rows, 16), 10, 1)
        expect(matrix, expected, f"stored by {lanes}")


def product(arguments: str) -> bytes:
    name = "llvmQgenxQGenISAQsubQgroupQdpasQv2i32Qv2i32Qv2i16Qv8i32"
    return with_intrinsics(f"""int2 {name}(int2, ushort2, uint8, int, int, int, int, bool);
        {KERNEL.format(16)}(global int2 *c, global ushort2 *a, global uint8 *b) {{
            int i = get_local_id(0); c[i] = {name}(c[i], a[i], b[i], {arguments}); }}""")


@test
def triton_dpas_intrinsic() -> None:
    require_blocks()
    chance = np.random.RandomState(3)
    a = chance.randint(256, size=(2, 32)).astype(np.uint8)
    b = chance.randint(-128, 128, (32, 16)).astype(np.int8)
    c = chance.randint(1000, size=(16, 2)).astype(np.int32)
    expected = c + (a.astype(int) @ b).T
    launch(build(product("1, 4, 8, 2, false")), 16, 16, c, a.view(np.uint16).T.copy(), b.T.copy())
    expect(c, expected)
    for arguments, words in [("7, 7, 8, 2, false", "the precision of A, 7"),
                             ("1, 4, 4, 2, false", "depth")] * USES_SPVGEN:
        assert words in build_error(partial(build, product(arguments)))


@test
def triton_asks_where_a_thread_runs() -> None:
    """A barrier keeps all 64 threads on the device, and 56 fill a subslice of Gen12LP."""
    require(has_extension("cl_intel_subgroup_local_block_io")
            and not has_extension("cl_intel_create_buffer_with_properties"))  # from Xe-HPG on
    require(queue().device.max_work_group_size >= 512)
    places = np.full((64, 3), 99, np.uint32)
    launch(build(f"""uint __builtin_IB_slice_id(void), __builtin_IB_dual_subslice_id(void),
            __builtin_IB_subslice_id(void);
        {KERNEL.format(8)}(global uint *places) {{
            barrier(CLK_GLOBAL_MEM_FENCE);
            vstore3((uint3)(__builtin_IB_slice_id(), __builtin_IB_dual_subslice_id(),
                            __builtin_IB_subslice_id()), get_sub_group_id(), places); }}"""),
           512, 512, places)
    expect(places, [(0, 0, thread // 56) for thread in range(64)])
