"""A SYCL program from DPC++, compiled ahead of time with spvgen as its ocloc, and when it runs."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from applications import find_icpx, sycl_matrix_program
from harness import BUILD

SOURCE = Path(__file__).with_name("programs") / "sycl.cpp"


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


def test_small_floats_and_private_arrays(gpu, tmp_path):
    source = SOURCE.with_name("sycl_numerics.cpp")
    check_on_both_back_ends(gpu, build(tmp_path, "-fp-model=precise", source=source))


def test_a_refusal_reaches_the_exception(gpu, tmp_path):
    program = build(tmp_path, source=SOURCE.with_name("sycl_refused.cpp"))
    for back_end in "opencl", "level_zero":
        status, output = replace(gpu, driver="current").run(
            program, ONEAPI_DEVICE_SELECTOR=f"{back_end}:gpu")
        assert status == 1 and "the instruction no_such_instruction" in output, output


def test_the_kernel_compiler_calls_libocloc(gpu, tmp_path):
    """Intel's library would list cl_khr_icd, an extension of the API."""
    program = build(tmp_path, source=SOURCE.with_name("sycl_from_source.cpp"))
    settings = {"LD_LIBRARY_PATH": str((BUILD / "runtime/ocloc").resolve()),
                "ONEAPI_DEVICE_SELECTOR": "level_zero:gpu"}
    assert replace(gpu, driver="current").run(program, **settings) == (0, "189 1 0\n")


@pytest.mark.parametrize("device", ["dg2", "pvc", "bmg", "lnl", "ptl"])
def test_joint_matrix(gpu, device):
    gpu = replace(gpu, device=device, driver="current")
    for setup in gpu, gpu.with_igc():
        output, compilers = setup.run_reporting(sycl_matrix_program(device),
                                                ONEAPI_DEVICE_SELECTOR="level_zero:gpu")
        assert output == "0 results are wrong\n"
        assert ("spvgen" in compilers) == (setup.compiler == "spvgen") and len(compilers) == 1


@pytest.fixture(scope="module", params=["-O2", "-O0"])
def bindless_program(request, tmp_path_factory):
    return build(tmp_path_factory.mktemp("bindless"), request.param, "-fp-model=precise",
                 source=SOURCE.with_name("sycl_bindless.cpp"))


@pytest.mark.parametrize("device", ["dg2", "mtl", "bmg", "ptl"])
def test_bindless_images(gpu, device, bindless_program):
    gpu = replace(gpu, device=device, driver="current")
    for setup in gpu, gpu.with_igc():
        assert setup.run_reporting(bindless_program, ONEAPI_DEVICE_SELECTOR="level_zero:gpu") == (
            "0 results are wrong\n", {setup.compiler})


def test_bindless_images_ahead_of_time(gpu, tmp_path):
    """Here no option tells the compiler that the driver is in bindless mode."""
    program = build(tmp_path, "-fp-model=precise", "-fsycl-targets=spir64_gen", "-Xs",
                    "-device dg2 -exclude_ir", source=SOURCE.with_name("sycl_bindless.cpp"))
    assert replace(gpu.with_igc(), device="dg2", driver="current").run_reporting(
        program, ONEAPI_DEVICE_SELECTOR="level_zero:gpu") == ("0 results are wrong\n", {"spvgen"})
