"""Programs that we did not write, from Debian and conda-forge."""

import csv
import math
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from harness import ADAPTER, CACHE, from_conda_forge

PROGRAMS = Path(__file__).with_name("programs")
# Each filter is a kernel of FFmpeg's own, on images. Its results are rounded to 8 bits.
FILTERS = ["avgblur_opencl=2", "unsharp_opencl", "sobel_opencl", "transpose_opencl",
           "erosion_opencl", "convolution_opencl=0 -1 0 -1 5 -1 0 -1 0", "pad_opencl=64:80:8:8:red"]


# AMAX is left out because its test of halves fails with IGC too.
@pytest.mark.parametrize("routine", ["axpy", "dot", "gemv", "gemm", "nrm2", "ger", "trsv"])
def test_clblast(gpu, routine):
    # GEMM takes too long to simulate with emulated doubles.
    if routine != "gemm" and not gpu.drop_in:
        gpu = gpu.with_doubles()
    status, output = gpu.run(f"clblast_test_x{routine}", "-q", seconds=3600)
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


def check_opencv(gpu, pattern):
    # Without the first, a kernel that fails to build is quietly replaced by the CPU code.
    _, compilers = gpu.run_reporting(sys.executable, PROGRAMS / "opencv.py", pattern,
                                     OPENCV_OPENCL_RAISE_ERROR="1", OPENCV_OPENCL_CACHE_ENABLE="0")
    assert compilers == {gpu.compiler}


def test_opencv_matches_its_own_cpu_code(gpu):
    # Its gemm takes sub-groups of eight for granted, and without them is wrong with IGC too.
    lacks_simd8 = gpu.device in ("pvc", "bmg", "lnl", "ptl")
    check_opencv(gpu.with_doubles(), "^(?!gemm$)" if lacks_simd8 else "")


def test_pyopencl_algorithms(gpu):
    _, compilers = gpu.with_doubles().run_reporting(
        sys.executable, PROGRAMS / "pyopencl_algorithms.py", PYOPENCL_NO_CACHE="1")
    assert compilers == {gpu.compiler}


@pytest.mark.parametrize("precision", ["f16", "f32"])
@pytest.mark.parametrize(
    "model", ["attention", "causal-attention", "next-token", "feed-forward", "convolution"])
def test_openvino_matches_its_cpu_plugin(gpu, model, precision):
    library = from_conda_forge("openvino", "lib/libopenvino_c.so*", "libopenvino-intel-gpu-plugin",
                               "libopenvino-intel-cpu-plugin", "libopenvino-ir-frontend")
    # Where a GPU has matrix instructions, OpenVINO uses inline assembly and oneDNN's own code.
    _, compilers = replace(gpu, device="mtl").run_reporting(
        sys.executable, PROGRAMS / "openvino_models.py", library, model, precision)
    assert compilers == {gpu.compiler}


@pytest.mark.parametrize("precision", ["single", "mixed", "double"])
@pytest.mark.parametrize("system", ["mesh", "bonded"])
def test_openmm_matches_its_reference_platform(gpu, system, precision):
    if precision != "single":
        gpu = gpu.with_doubles()
    _, compilers = gpu.run_reporting(sys.executable, PROGRAMS / "openmm_systems.py", system,
                                     precision)
    assert compilers == {gpu.compiler}


# ggml's own faults: it runs a kernel for floats on halves, and reads past a matrix's last row.
FAULTY_GGML_CASES = r"SWIGLU_OAI\(type=f16|MUL_MAT\w*\(type_a=(q4_0|iq4_nl),(?!.*\bm=(16|32|64),)"


def small_ggml_cases(listing, most_elements=60_000):
    """For each operation and set of types, the largest supported case that is quick to simulate."""
    kinds = {}
    for row in csv.DictReader(line for line in listing.splitlines() if line.startswith('"')):
        case = f"{row['op_name']}({row['op_params']})"
        sizes = re.sub(r"\b(n_ctx|n_dims|hsv|per\w*)=(\[.*?\]|\d+)", "", case)
        elements = math.prod(map(int, re.findall(r"[=,[]([1-9]\d*)(?![\d.])", sizes)))
        if (row["supported"] == "1" and elements <= most_elements
                and not re.match(FAULTY_GGML_CASES, case)):
            kind = (row["op_name"], *re.findall(r"type\w*=(\w+)", case))
            kinds.setdefault(kind, []).append((elements, case))
    return [max(cases)[1] for cases in kinds.values()]


def test_ggml_passes_again_from_its_saved_binaries(gpu, tmp_path):
    program = CACHE / "ggml" / "bin" / "test-backend-ops"
    if not program.exists():
        subprocess.check_call([Path(__file__).with_name("build-ggml"), CACHE / "ggml"])
    # In this program Intel's front end crashes if it is loaded through the tests' cache.
    variables = {"LD_LIBRARY_PATH": str(ADAPTER) if gpu.drop_in else "",
                 "GGML_OPENCL_KERNEL_CACHE_DIR": str(tmp_path),
                 "GGML_OPENCL_KERNEL_CACHE_DEBUG": "1"}
    # With Debian 12's driver, IGC too lacks the dot products that quantised attention calls.
    gpu, command = replace(gpu, driver="current"), [program, "-b", "GPUOpenCL"]
    cases = small_ggml_cases(gpu.run(*command, "support", "--output", "csv", **variables)[1])
    for is_first_run in True, False:
        output, compilers = gpu.run_reporting(*command, "-o", ",".join(cases), **variables)
        assert compilers == {gpu.compiler} and ("MISS" in output) == is_first_run
        assert int(re.search(r"\b(\d+)/\1 tests passed", output)[1]) > 100, output
