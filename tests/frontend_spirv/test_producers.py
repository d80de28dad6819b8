"""Modules from producers other than the OpenCL translator. These need clang-22."""

import pytest
from command import BUILD, run, spvgen

HIP = """
#define DEVICE __attribute__((device))
extern "C" DEVICE unsigned long _Z12get_local_idj(unsigned);
struct Scale { float factor; int row; float *out; };
template <class T> DEVICE T twice(T x) { return x + x; }
DEVICE int launches;

extern "C" __attribute__((global)) void reverse(Scale scale, const float *in) {
    __attribute__((shared)) float tile[64];
    int i = _Z12get_local_idj(0), bias[5] = {1, 2, 3, 4, 5};
    tile[i] = in[i];
    scale.out[i] = twice(tile[63 - i]) * scale.factor + bias[scale.row];
    launches++;
}
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_hip(level):
    run(
        "clang-22",
        "-x",
        "hip",
        "--offload=spirv64",
        "--offload-device-only",
        "-nogpulib",
        "-nogpuinc",
        level,
        "-c",
        "-emit-llvm",
        "-",
        "-o",
        "hip.bc",
        input=HIP,
    )
    run("clang-22", "--target=spirv64", "-w", level, "-c", "hip.bc", "-o", "hip.spv")
    ir = spvgen("hip.spv", "-d", "tgllp", "--verify", "-o", "hip.bin", "--dump-after=read").stdout
    assert "kernel @reverse(%a0: value size=16" in ir
    run(BUILD / "spvgen-check", "hip.bin")
