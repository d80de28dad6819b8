"""A SYCL program from DPC++, compiled ahead of time with spvgen as its ocloc, and when it runs."""

import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

from harness import BUILD, from_conda_forge

SOURCE = Path(__file__).with_name("programs") / "sycl.cpp"


def find_icpx():
    """Takes the user's DPC++, or puts conda-forge's into the cache."""
    found = shutil.which("icpx")
    return Path(found) if found else from_conda_forge("dpcpp", "bin/icpx", "dpcpp_impl_linux-64")


def build(folder, *options, source=SOURCE):
    icpx = find_icpx()
    (folder / "ocloc").symlink_to((BUILD / "spvgen").resolve())
    subprocess.check_call(
        [icpx, "-fsycl", "-O2", *options, source, f"-Wl,-rpath,{icpx.parents[1] / 'lib'}", "-o",
         folder / "program"], env=os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"})
    return folder / "program"


def check_on_both_back_ends(gpu, program):
    gpu, right = replace(gpu, driver="current"), "0 results are wrong\n"
    for selector in "opencl:gpu", "level_zero:gpu":
        assert gpu.run_reporting(program, ONEAPI_DEVICE_SELECTOR=selector) == (right, {"spvgen"})


def test_ahead_of_time(gpu, tmp_path):
    for_ocloc = f"-device {gpu.device} -exclude_ir"
    program = build(tmp_path, "-fsycl-targets=spir64_gen", "-Xs", for_ocloc)
    check_on_both_back_ends(gpu.with_igc(), program)


def test_just_in_time(gpu, tmp_path):
    check_on_both_back_ends(gpu, build(tmp_path))


def test_a_refusal_reaches_the_exception(gpu, tmp_path):
    program = build(tmp_path, source=SOURCE.with_name("sycl_refused.cpp"))
    for back_end in "opencl", "level_zero":
        status, output = replace(gpu, driver="current").run(
            program, ONEAPI_DEVICE_SELECTOR=f"{back_end}:gpu")
        assert status == 1 and "error: inline assembly" in output, output


def test_the_kernel_compiler_calls_libocloc(gpu, tmp_path):
    """Intel's library would list cl_khr_icd, an extension of the API."""
    program = build(tmp_path, source=SOURCE.with_name("sycl_from_source.cpp"))
    settings = {"LD_LIBRARY_PATH": str((BUILD / "runtime/ocloc").resolve()),
                "ONEAPI_DEVICE_SELECTOR": "level_zero:gpu"}
    assert replace(gpu, driver="current").run(program, **settings) == (0, "189 1 0\n")
