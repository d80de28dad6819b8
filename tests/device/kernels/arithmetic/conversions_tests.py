"""Conversions of values that all work-items share, which run on a single lane."""

import numpy as np
from support import GROUP, SIZE, build, expect, has_extension, launch, require, test

HALF = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"


@test
def uniform_floats_narrow_to_halves():
    source = HALF + """kernel void TEST(global half *data, float a, float b, int c) {
        size_t i = get_global_id(0);
        data[i] = data[i] * (half)a + (half)b + (half)c; }"""
    data = np.arange(SIZE, dtype=np.float16)
    launch(build(source), SIZE, GROUP, data, np.float32(2.0001), np.float32(-0.5), np.int32(7))
    expect(data, np.arange(SIZE) * 2 + 6.5)


@test
def uniform_doubles_narrow_to_dwords():
    require(has_extension("cl_khr_fp64"))
    source = """kernel void TEST(global float *reals, global int *wholes, double a, double b) {
        size_t i = get_global_id(0);
        reals[i] = reals[i] * (float)a + (float)b;
        wholes[i] = wholes[i] * (int)a + (int)b; }"""
    reals, wholes = np.arange(SIZE, dtype=np.float32), np.arange(SIZE, dtype=np.int32)
    launch(build(source), SIZE, GROUP, reals, wholes, np.float64(3.5), np.float64(-9.25))
    expect(reals, np.arange(SIZE) * 3.5 - 9.25)
    expect(wholes, np.arange(SIZE) * 3 - 9)
