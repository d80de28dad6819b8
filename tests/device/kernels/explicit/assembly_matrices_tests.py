"""Inline vISA's dpas and 2D blocks."""

import numpy as np
from explicit.assembly_tests import LANES, Cases, numbers, random, run_on_memory
from support import build, expect, has_extension, launch, require, sub_group_sizes, test


@test
def assembly_multiplies_matrices():
    require(has_extension("cl_intel_subgroup_matrix_multiply_accumulate"))
    cases, lanes = Cases(), min(sub_group_sizes())
    a, b = random.randint(-4, 5, (8, 16)), random.randint(-4, 5, (16, lanes))
    c = random.randint(-99, 99, (8, lanes))
    sources = f""".decl B v_type=G type=ud num_elts={8 * lanes} alias=<%2,0>
        .decl A v_type=G type=ud num_elts=64 alias=<%1,0>\n"""
    cases.add(f"{sources}dpas.hf.hf.8.8 (M1, {lanes}) %0.0 %0.0 B.0 A(0,0)",
              (c + a @ b).astype(np.float32).ravel(), a.astype(np.float16).ravel(),
              b.astype(np.float16).reshape(8, 2, lanes).transpose(0, 2, 1).ravel().view(np.int32),
              old=c.astype(np.float32).ravel(), lanes=lanes)
    a, b = random.randint(0, 255, (8, 32)), random.randint(-128, 127, (32, lanes))
    cases.add(f"{sources}dpas.s8.u8.8.8 (M1, {lanes}) %0.0 V0.0 B.0 A(0,0)",
              (a @ b).astype(np.int32).ravel(), a.astype(np.uint8).ravel().view(np.int16),
              b.astype(np.int8).reshape(8, 4, lanes).transpose(0, 2, 1).ravel().view(np.int32),
              lanes=lanes)
    cases.run()


@test
def assembly_moves_2d_blocks():
    require(has_extension("cl_intel_subgroup_2d_block_io"))
    data = numbers("uw", 16 * 32).reshape(16, 32)
    out = np.zeros((24, 32), np.uint16)
    run_on_memory("""
        int *__builtin_IB_subgroup_createBlock2DAddressPayload(long, int, int, int, int, int, int,
                                                               int, int);
        int *payload = __builtin_IB_subgroup_createBlock2DAddressPayload((long)in, 63, 15, 63, 0, 2,
                                                                         16, 8, 1);
        ushort8 plain; uint4 paired;
        __asm__("lsc_load_block2d.ugm.ca.ca (M1, 1) %%null:d16.16x8nn flat[%0+(0,0)]"
                :: "rw.u"(payload));
        __asm__("lsc_load_block2d.ugm (M1, 1) %0:d%2.1x16x8nn flat[%1+(16,1)]"
                : "=rw"(plain) : "rw.u"(payload), "P"(16));
        __asm__("lsc_load_block2d.ugm (M1, 1) %0:d16.1x16x8nt flat[%1+(0,0)]"
                : "=rw"(paired) : "rw.u"(payload));
        payload = __builtin_IB_subgroup_createBlock2DAddressPayload((long)out, 63, 7, 63, 16, 0,
                                                                    16, 8, 1);
        __asm__("lsc_store_block2d.ugm (M1, 1) flat[%1+(0,0)] %0:d16.16x8nn"
                :: "rw"(plain), "rw.u"(payload));
        for (int n = 0; n < 4; n++) out[128 + 16 * n + i] = paired[n];
        """, LANES, out, data)
    expect(out[:8], np.c_[np.zeros((8, 16)), data[3:11, 16:]])
    expect(out[8:12], data[2:10, :16].reshape(4, 2, 16).transpose(0, 2, 1).reshape(4, 32))


@test
def assembly_addresses_2d_blocks_by_six_parts():
    require(has_extension("cl_intel_subgroup_2d_block_io"))
    data, out = numbers("ud", 8 * 32).reshape(8, 32), np.zeros((8, 32), np.uint32)
    run_on_memory("""uint4 rows; int x = 20 + get_group_id(0);
        __asm__("lsc_load_block2d.ugm (M1_NM, 1) %0:d32.1x16x4nn flat[%1,%2,%3,%2,%4,%5]"
                : "=rw"(rows) : "rw.u"((long)in), "rw.u"(127), "rw.u"(7), "rw.u"(x), "rw.u"(2));
        __asm__("lsc_store_block2d.ugm (M1_NM, 1) flat[%1,%2,%3,%2,%4,%5] %0:d32.16x4nn"
                :: "rw"(rows + 1), "rw.u"((long)out), "rw.u"(127), "rw.u"(3), "rw.u"(4), "rw.u"(1));
        """, LANES, out, data)
    expected = np.zeros_like(out)
    expected[1:4, 4:20] = np.pad(data[2:5, 20:], ((0, 0), (0, 4))) + 1
    expect(out, expected)


@test
def assembly_splits_a_product_between_two_threads():
    require(has_extension("cl_intel_subgroup_split_matrix_multiply_accumulate"))
    a, b = random.randint(0, 255, (8, 32)), random.randint(-128, 127, (2, 32, 8))
    out = np.zeros((2, 8, 8), np.int32)
    launch(build("""__attribute__((intel_reqd_sub_group_size(8)))
        kernel void TEST(global int8 *out, global int4 *a, global int8 *b) {
            int i = get_local_id(0);
            __asm__("dpasw.s8.u8.8.8 (M1, 8) %0.0 V0.0 %2.0 %1(0,0)"
                    : "=rw"(out[i]) : "rw"(a[i]), "rw"(b[i])); }"""), 16, 16, out,
           a.astype(np.uint8).view(np.int32).reshape(2, 4, 8).transpose(0, 2, 1).copy(),
           b.astype(np.int8).transpose(0, 2, 1).copy())
    expect(out, (a @ b).transpose(0, 2, 1))
