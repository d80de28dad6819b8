"""Programs pass with only LD_LIBRARY_PATH set for the compiler, and again from the driver's caches.

Results are judged by the programs themselves, so the simulator's checks are left out for speed.
"""

import subprocess
from pathlib import Path

import pytest
import test_applications as applications
from harness import BUILD, Setup

# Each family under each driver that knows it. Under 22.43, adl needs a system routine.
GPUS = ["skl-system", "adl-system", "tgllp-current", "dg2-current", "mtl-current", "pvc-current",
        "bmg-current", "ptl-current"]
LEVEL_ZERO = BUILD / "tests" / "device" / "programs" / "level_zero"
SPVGEN_MARK = b"# spvgen\n"


def clinfo(gpu, _):
    status, output = gpu.run("clinfo")
    # It builds a kernel for this line.
    (line,) = (line for line in output.splitlines() if "size multiple (kernel)" in line)
    assert status == 0 and line.split()[-1].isdigit() and "spvgen" not in output, output


def level_zero(gpu, _):
    output, compilers = gpu.run_reporting(LEVEL_ZERO, BUILD / "examples" / "saxpy.spv")
    assert "1024 of 1024" in output and compilers == {"spvgen"}


def piglit(gpu, _):
    subprocess.check_call([Path(__file__).with_name("run-piglit"), "--device", gpu.device,
                           "--driver", gpu.driver, "--drop-in", gpu.drop_in, "--sample", "16",
                           f"--run-options={gpu.run_options}", "--jobs", "1"])


PROGRAMS = {
    "clinfo": clinfo,
    "level_zero": level_zero,
    "piglit": piglit,
    "clblast": lambda gpu, _: applications.test_clblast(gpu, "nrm2"),
    "ffmpeg": applications.test_ffmpeg_matches_the_run_with_igc,
    "opencv": lambda gpu, _: applications.check_opencv(gpu, "moments|template|denoise|fast"),
    "pyopencl": lambda gpu, _: applications.test_pyopencl_algorithms(gpu),
    "openmm": lambda gpu, _: applications.test_openmm_matches_its_reference_platform(
        gpu, "bonded", "single"),
    "openvino": lambda gpu, _: applications.test_openvino_matches_its_cpu_plugin(
        gpu, "feed-forward", "f32"),
    "ggml": applications.test_ggml_passes_again_from_its_saved_binaries,
}
# Debian 12 has no Level Zero driver. The test of OpenVINO chooses mtl, and ggml builds for minutes.
ONLY_ON = {"level_zero": "-current", "openvino": "mtl", "ggml": "adl"}
CASES = [(program, gpu) for program in PROGRAMS for gpu in GPUS if ONLY_ON.get(program, "") in gpu]


@pytest.mark.parametrize("program, name", CASES)
def test_twice_in_a_row(tmp_path, program, name):
    device, driver = name.split("-")
    cache = tmp_path / "cache"
    cache.mkdir()
    gpu = Setup(device, driver=driver, run_options="--no-checks --no-caches", drop_in=str(cache))

    def run(folder):
        folder.mkdir()
        PROGRAMS[program](gpu, folder)
        return {path: path.stat().st_mtime_ns for path in cache.rglob("*_cache*")}

    entries = run(tmp_path / "first")
    assert entries, "the driver cached nothing"
    assert run(tmp_path / "second") == entries, "the second run compiled something"
    assert all(SPVGEN_MARK in path.read_bytes() for path in entries), "IGC compiled something"
