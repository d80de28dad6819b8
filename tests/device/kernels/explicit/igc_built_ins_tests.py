"""IGC's __builtin_IB_ functions, declared as applications declare them, and prefetches."""

import numpy as np
from support import (GROUP, INPUTS, SIZE, USES_SPVGEN, build, build_error, check, expect,
                     has_extension, is_64_bit, launch, neighbour, require, test)

TYPES = {"i32": ("int", np.int32), "u32": ("uint", np.uint32), "i64": ("long", np.int64),
         "f32": ("float", np.float32)}
MODELS = {"add": lambda start, x: start + x.sum(), "sub": lambda start, x: start - x.sum(),
          "min": lambda start, x: min(start, x.min()), "max": lambda start, x: max(start, x.max()),
          "and": lambda start, x: start & np.bitwise_and.reduce(x),
          "or": lambda start, x: start | np.bitwise_or.reduce(x),
          "xor": lambda start, x: start ^ np.bitwise_xor.reduce(x),
          "inc": lambda start, x: start + len(x), "dec": lambda start, x: start - len(x)}


def require_lsc():
    """spvgen has these functions everywhere."""
    require(USES_SPVGEN or has_extension("cl_intel_subgroup_2d_block_io"))


def check_atomics(kind, operations, call):
    """call(operation, memory, pointer, value) gives a block that declares and calls a function."""
    name, dtype = TYPES[kind]
    values = (np.array(INPUTS[:GROUP]) - 300).astype(dtype)
    memories = ["global"] if kind == "i64" else ["global", "local"]
    cases = [(operation, memory) for operation in operations.split() for memory in memories]
    calls = "".join(call(operation, memory, f"{'out' if memory == 'global' else 'shared'} + {n}",
                         "" if operation in ("inc", "dec") else ", in[l]")
                    for n, (operation, memory) in enumerate(cases))
    out = np.full(len(cases), 77, dtype)
    launch(build(f"""kernel void TEST(global {name} *out, global {name} *in) {{
        local {name} shared[{GROUP}]; int l = get_local_id(0); shared[l] = 77;
        barrier(CLK_LOCAL_MEM_FENCE); {calls} barrier(CLK_LOCAL_MEM_FENCE);
        if (l < {len(cases)} && l % {len(memories)}) out[l] = shared[l]; }}"""),
           GROUP, GROUP, out, values)
    expected = [MODELS[operation](77, values.astype(np.int64)) for operation, _ in cases]
    expect(out, np.array(expected).astype(dtype), kind)


@test
def igc_atomics():
    require(is_64_bit())
    for kind, operations in [("i32", " ".join(MODELS)), ("u32", "min max"), ("i64", "add min"),
                             ("f32", "min max" + " add" * USES_SPVGEN)]:
        def call(operation, memory, pointer, value, kind=kind):
            function, name = f"__builtin_IB_atomic_{operation}_{memory}_{kind}", TYPES[kind][0]
            return f"""{{ {name} {function}({memory} {name} *{f', {name}' * bool(value)});
                          {function}({pointer}{value}); }}"""

        check_atomics(kind, operations, call)


@test
def igc_lsc_atomics():
    """Where IGC sees that the address is uniform, it updates it for one lane only."""
    require_lsc()
    for kind, operations in [("u32", "add sub xor inc max"), ("i32", "min"), ("f32", "max")]:
        def call(operation, memory, pointer, value, name=TYPES[kind][0]):
            function = f"__builtin_IB_lsc_atomic_{operation}_{memory}_{name}"
            hinted = memory == "global"
            return f"""{{ {name} {function}(volatile {memory} {name} *, int
                              {f', {name}' * bool(value)} {', int' * hinted});
                          {function}({pointer} + 2 + (in[l] == 9999), -8{value}
                              {', 0' * hinted}); }}"""

        check_atomics(kind, operations, call)


@test
def igc_exchanges_give_the_old_value():
    check("""int __builtin_IB_atomic_cmpxchg_global_i32(global int *, int, int);
             int __builtin_IB_atomic_xchg_global_i32(global int *, int);""",
          """r = __builtin_IB_atomic_xchg_global_i32(out + i, x & 3);
             r += 10 * __builtin_IB_atomic_cmpxchg_global_i32(out + i, 2, 7);
             r += 100 * __builtin_IB_atomic_xchg_global_i32(out + i, 0);""",
          lambda i, x: -1 + 10 * (x & 3) + 100 * (7 if x & 3 == 2 else x & 3))


@test
def igc_lsc_loads_and_stores():
    require_lsc()
    check("""uint __builtin_IB_lsc_load_global_uchar_to_uint(const global uchar *, int, int);
             uint2 __builtin_IB_lsc_load_global_uint2(const global uint2 *, int, int);
             uint __builtin_IB_lsc_load_local_uint(const local uint *, int);
             void __builtin_IB_lsc_store_local_ushort_from_uint(local ushort *, int, uint);
             void __builtin_IB_lsc_store_global_uint(global uint *, int, uint, int);
             void __builtin_IB_lsc_fence_global_untyped(int, int);
             void __builtin_IB_lsc_fence_local(void);
             void __builtin_IB_thread_group_barrier(void);""",
          f"""local uint shared[{GROUP}];
              uint2 pair =
                  __builtin_IB_lsc_load_global_uint2((global uint2 *)in + i / 2 + 3, -3, 2);
              local ushort *own = (local ushort *)(shared + l);
              __builtin_IB_lsc_store_local_ushort_from_uint(own, 0, pair.x);
              __builtin_IB_lsc_store_local_ushort_from_uint(own, 1, pair.y);
              __builtin_IB_lsc_fence_local();
              __builtin_IB_thread_group_barrier();
              __builtin_IB_lsc_store_global_uint((global uint *)out + i - 1, 1,
                  __builtin_IB_lsc_load_global_uchar_to_uint((global uchar *)(in + i), 1, 6), 7);
              __builtin_IB_lsc_fence_global_untyped(3, 0);
              r = out[i] + __builtin_IB_lsc_load_local_uint(shared + (l + 2) % {GROUP}, 0);""",
          lambda i, x: (x >> 8) + neighbour(i & ~1, 2) + (neighbour(i | 1, 2) << 16))


@test
def igc_split_barriers_beside_recursion():
    """A kernel that checks its stack cannot split its barriers."""
    require(USES_SPVGEN)
    check("""void __builtin_IB_thread_group_barrier_signal(void);
             void __builtin_IB_thread_group_barrier_wait(void);
             int ways(int n) { return n < 2 ? 1 : ways(n - 1) + ways(n - 2); }""",
          f"""local int seen[{GROUP}]; seen[l] = x; mem_fence(CLK_LOCAL_MEM_FENCE);
              __builtin_IB_thread_group_barrier_signal();
              r = ways(x & 3);
              __builtin_IB_thread_group_barrier_wait();
              r += seen[(l + 17) % {GROUP}];""", lambda i, x: max(x & 3, 1) + neighbour(i, 17))


@test
def igc_block_reads_and_writes():
    source = np.arange(16 * 8, dtype=np.uint64) * 0x100010003
    longs, shorts = np.zeros_like(source), np.zeros(16 * 16, np.uint16)
    launch(build("""ulong8 __builtin_IB_simd_block_read_8_global_l(const global ulong *);
        ushort16 __builtin_IB_simd_block_read_16_global_h(const global ushort *);
        void __builtin_IB_simd_block_write_8_global_l(global ulong *, ulong8);
        void __builtin_IB_simd_block_write_16_global_h(global ushort *, ushort16);
        __attribute__((intel_reqd_sub_group_size(16)))
        kernel void TEST(global ulong *longs, global ushort *shorts, global ulong *in) {
            __builtin_IB_simd_block_write_8_global_l(longs,
                __builtin_IB_simd_block_read_8_global_l(in) + get_local_id(0));
            __builtin_IB_simd_block_write_16_global_h(shorts,
                __builtin_IB_simd_block_read_16_global_h((global ushort *)in).sfedcba9876543210);
        }"""), 16, 16, longs, shorts, source)
    expect(longs, source + np.arange(16 * 8, dtype=np.uint64) % 16)
    expect(shorts.reshape(16, 16), source.view(np.uint16)[:256].reshape(16, 16)[::-1])


@test
def igc_lanes_and_ids():
    out = np.zeros((32, 4), np.uint32)
    launch(build("""int __builtin_IB_get_simd_id(void), __builtin_IB_get_simd_size(void);
        uint __builtin_IB_simd_shuffle(uint, uint), __builtin_IB_WaveBallot(bool);
        uint __builtin_IB_get_local_id_x(void);
        __attribute__((intel_reqd_sub_group_size(16))) kernel void TEST(global uint4 *out) {
            uint l = __builtin_IB_get_local_id_x(), lane = __builtin_IB_get_simd_id();
            out[l] = (uint4)(lane, __builtin_IB_get_simd_size(),
                             __builtin_IB_simd_shuffle(l, 15 - lane),
                             __builtin_IB_WaveBallot(l & 2));
        }"""), 32, 32, out)
    expect(out, [(i % 16, 16, i ^ 15, 0xcccc) for i in range(32)])


@test
def prefetches_change_no_result():
    require_lsc()
    check("""void __builtin_IB_lsc_prefetch_global_uchar(const global uchar *, int, int);
             void __builtin_IB_lsc_prefetch_global_uint8(const global uint8 *, int, int);
             void __builtin_IB_lsc_simd_block_prefetch_uint2(const global uint *, int);""",
          f"""prefetch(in + x + {SIZE}, 3); prefetch((global char *)in + x, x); prefetch(in, 100);
              __builtin_IB_lsc_prefetch_global_uchar((global uchar *)in + i, 1, 4);
              __builtin_IB_lsc_simd_block_prefetch_uint2((global uint *)in, 2);
              if (x & 1) __builtin_IB_lsc_prefetch_global_uint8((global uint8 *)in + l / 8, 1, 2);
              r = in[i ^ 1];""", lambda i, x: INPUTS[i ^ 1])


@test
def unknown_igc_functions_are_refused_by_name():
    require(USES_SPVGEN)
    for name in ["atomic_nand_global_i32", "atomic_and_global_f32", "lsc_load_global_uint99",
                 "simd_block_read_1_private", "get_simd_idx", "subgroup_block_read_flat_u12_m1k2"]:
        error = build_error(lambda name=name: build(f"""int __builtin_IB_{name}(global int *);
            kernel void TEST(global int *p) {{ *p = __builtin_IB_{name}(p); }}"""))
        assert f"the built-in function __builtin_IB_{name} is not supported" in error, error
    error = build_error(lambda: build("""
        int __builtin_IB_atomic_add_global_i32(global int *, float);
        kernel void TEST(global int *p) { __builtin_IB_atomic_add_global_i32(p, 1); }"""))
    assert "the value is not of the type" in error, error
