"""What the driver asks of a kernel's code, and learns from its metadata."""

from pathlib import Path

import pytest
from command import ROOT, binary_of, run, section, spvgen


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
