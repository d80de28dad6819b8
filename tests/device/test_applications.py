"""Programs that we did not write, from Debian's packages."""

import re
import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).with_name("programs")
# Each filter is a kernel of FFmpeg's own, on images. Its results are rounded to 8 bits.
FILTERS = ["avgblur_opencl=2", "unsharp_opencl", "sobel_opencl", "transpose_opencl",
           "erosion_opencl", "convolution_opencl=0 -1 0 -1 5 -1 0 -1 0", "pad_opencl=64:80:8:8:red"]


# AMAX is left out because its test of halves fails with IGC too.
@pytest.mark.parametrize("routine", ["axpy", "dot", "gemv", "gemm", "nrm2", "ger", "trsv"])
def test_clblast(gpu, routine):
    # GEMM takes too long to simulate with emulated doubles.
    variables = {"OverrideDefaultFP64Settings": "0"} if routine == "gemm" else {}
    status, output = gpu.run(f"clblast_test_x{routine}", "-q", seconds=3600, **variables)
    output = re.sub(r"\x1b\[\d+m", "", output)
    passed = {precision: int(count) for precision, count in re.findall(
        r"tests for the '(\w)\w+' routine\. Legend.*?(\d+) test\(s\) passed", output, re.DOTALL)}
    assert status == 0 and not re.search(r"[1-9]\d* test\(s\) failed", output), output
    # A kernel that does not compile counts as skipped, and is marked so in the row of results.
    assert not re.search(r"^   [:.o-]*\\[:.o\\-]*$", output, re.MULTILINE), output
    assert any(passed.values()), output
    if routine in ("axpy", "dot", "gemv", "gemm"):
        assert passed["S"] and passed["H"], output


def filtered_video(gpu, path):
    chain = ",".join(["format=yuv420p", "hwupload", *FILTERS, "hwdownload", "format=yuv420p"])
    _, compilers = gpu.run_reporting(
        "ffmpeg", "-v", "error", "-init_hw_device", "opencl=gpu", "-filter_hw_device", "gpu",
        "-f", "lavfi", "-i", "testsrc2=size=64x48:rate=1:duration=2", "-vf", chain, path)
    assert compilers == {gpu.compiler}
    return path.read_bytes()


def test_ffmpeg_matches_the_run_with_igc(gpu, tmp_path):
    if gpu.device == "pvc":
        pytest.skip("pvc has no images")
    expected = filtered_video(gpu.with_igc(), tmp_path / "igc.yuv")
    assert len(set(expected)) > 100, "the picture has too little in it to compare"
    assert filtered_video(gpu, tmp_path / "spvgen.yuv") == expected


def test_opencv_matches_its_own_cpu_code(gpu):
    # Without the first, a kernel that fails to build is quietly replaced by the CPU code.
    _, compilers = gpu.run_reporting(sys.executable, PROGRAMS / "opencv.py",
                                     OPENCV_OPENCL_RAISE_ERROR="1", OPENCV_OPENCL_CACHE_ENABLE="0")
    assert compilers == {gpu.compiler}


def test_pyopencl_algorithms(gpu):
    _, compilers = gpu.run_reporting(sys.executable, PROGRAMS / "pyopencl_algorithms.py",
                                     PYOPENCL_NO_CACHE="1")
    assert compilers == {gpu.compiler}
