"""What the driver asks of a kernel's code, and learns from its metadata."""

from pathlib import Path

import pytest
from command import ROOT, assemble, binary_of, run, section, spvgen


def module(source):
    Path("k.cl").write_text(source)
    run(ROOT / "tools/opencl-to-spirv", "k.cl", "k.spv")
    return "k.spv"


@pytest.mark.parametrize("option, divides", [
    ("", True), ("-cl-intel-force-emu-sp-int32divrem", False),
    ("-ze-intel-force-emu-int32divrem", False)])
def test_early_steppings_avoid_the_divider(option, divides):
    path = module("kernel void k(global int *a, global uchar *b) { a[0] /= a[1]; b[0] %= b[1]; }")
    listing = spvgen(path, "-d", "tgllp", "-S", "--verify", f"--options={option}").stdout
    assert ("math.iqot" in listing, "math.irem" in listing) == (divides, divides)


@pytest.mark.parametrize("arguments, samples", [("s, out->xy", True), ("(int2)1", False)])
def test_sampling_is_declared(arguments, samples):
    path = module(f"""kernel void k(global float4 *out, read_only image2d_t image, sampler_t s) {{
        *out = read_imagef(image, {arguments}); }}""")
    assert (b"has_sample: true" in section(binary_of(path, device="ptl"), ".ze_info")) == samples


@pytest.mark.parametrize("access, reads", [
    ("%texel = OpImageRead %int4 %image %x OpStore %out %texel", True),
    ("%texel = OpLoad %int4 %out OpImageWrite %image %x %texel", False)])
def test_reading_by_a_handle_is_declared(access, reads):
    convert_handle = 4 << 16 | 6529
    path = assemble(f"""OpCapability Addresses OpCapability Kernel OpCapability Int64
        OpMemoryModel Physical64 OpenCL OpEntryPoint Kernel %k "k"
        %void = OpTypeVoid %int = OpTypeInt 32 0 %long = OpTypeInt 64 0 %int4 = OpTypeVector %int 4
        %row = OpTypeImage %void 1D 0 0 0 0 Unknown ReadWrite
        %global = OpTypePointer CrossWorkgroup %int4 %type = OpTypeFunction %void %global %long %int
        %k = OpFunction %void None %type %out = OpFunctionParameter %global
        %handle = OpFunctionParameter %long %x = OpFunctionParameter %int %entry = OpLabel
        !{convert_handle} %row %image %handle {access} OpReturn OpFunctionEnd""")
    metadata = section(binary_of(path, device="bmg"), ".ze_info")
    assert (b"has_bindless_image_read: true" in metadata) == reads
