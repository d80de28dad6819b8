"""A SYCL program from DPC++, compiled ahead of time with spvgen as its ocloc, and when it runs."""

import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from harness import BUILD, CACHE

SOURCE = Path(__file__).with_name("programs") / "sycl.cpp"


def find_icpx():
    """Takes the user's DPC++, or puts conda-forge's into the cache."""
    folder = CACHE / "dpcpp"
    found = shutil.which("icpx") or shutil.which(folder / "bin" / "icpx")
    if found:
        return Path(found)
    if not shutil.which("micromamba"):
        pytest.exit("this needs DPC++ (icpx), or micromamba to install it")
    subprocess.check_call(["micromamba", "create", "-y", "-p", folder, "-c", "conda-forge",
                           "dpcpp_impl_linux-64"])
    return folder / "bin" / "icpx"


def build(folder, *options):
    icpx = find_icpx()
    (folder / "ocloc").symlink_to((BUILD / "spvgen").resolve())
    subprocess.check_call(
        [icpx, "-fsycl", "-O2", *options, SOURCE, f"-Wl,-rpath,{icpx.parents[1] / 'lib'}", "-o",
         folder / "program"], env=os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"})
    return folder / "program"


def check_on_both_back_ends(gpu, program):
    gpu, right = replace(gpu, driver="current"), "0 results are wrong\n"
    assert gpu.run_reporting(program, ONEAPI_DEVICE_SELECTOR="opencl:gpu") == (right, {"spvgen"})
    assert gpu.run(program, ONEAPI_DEVICE_SELECTOR="level_zero:gpu") == (0, right)


def test_ahead_of_time(gpu, tmp_path):
    for_ocloc = f"-device {gpu.device} -exclude_ir"
    program = build(tmp_path, "-fsycl-targets=spir64_gen", "-Xs", for_ocloc)
    check_on_both_back_ends(gpu.with_igc(), program)


def test_just_in_time(gpu, tmp_path):
    check_on_both_back_ends(gpu, build(tmp_path))
