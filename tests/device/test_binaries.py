"""Files from the command-line compiler, loaded through OpenCL and Level Zero."""

import re
import subprocess

import pytest
from harness import BUILD, Setup

SAXPY = BUILD / "examples" / "saxpy.spv"
RUN_SAXPY = BUILD / "examples" / "run_saxpy"
LEVEL_ZERO = BUILD / "tests" / "device" / "programs" / "level_zero"


def compile_saxpy(devices, path):
    """Without the module inside, so that the driver cannot rebuild it."""
    subprocess.check_call([BUILD / "spvgen", "compile", "-q", "-spirv_input", "-file", SAXPY,
                           "-device", devices, "-exclude_ir", "-o", path])
    return path


@pytest.mark.parametrize("device, driver", [
    ("skl", "system"), ("tgllp", "system"), ("tgllp", "current"), ("dg2", "current"),
    ("bmg", "current")])
def test_the_driver_picks_its_part_of_a_fat_binary(tmp_path, device, driver):
    archive = compile_saxpy("skl,tgllp,dg2,bmg", tmp_path / "saxpy.ar")
    output, compilers = Setup(device, "driver", driver).run_reporting(RUN_SAXPY, archive)
    assert "1024 of 1024" in output and compilers == {"spvgen"}


def test_a_binary_for_another_device_is_refused(tmp_path):
    status, output = Setup("tgllp").run(RUN_SAXPY, compile_saxpy("dg2", tmp_path / "saxpy.bin"))
    assert status == 1 and "loading the binary" in output


@pytest.mark.parametrize("device", ["tgllp", "dg2", "mtl", "arl-s", "pvc", "bmg", "lnl", "ptl"])
def test_level_zero_loads_spirv_and_native_code(tmp_path, device):
    native = compile_saxpy(device, tmp_path / "saxpy.bin")
    output, compilers = Setup(device, driver="current").run_reporting(LEVEL_ZERO, SAXPY, native)
    assert output.count("1024 of 1024") == 2 and compilers == {"spvgen"}


@pytest.mark.parametrize("devices, driver", [
    ("tgllp", "system"), ("skl,tgllp,dg2", "system"), ("skl,tgllp,dg2", "current")])
def test_a_run_applies_the_rules_that_span_instructions(tmp_path, devices, driver):
    path = compile_saxpy("tgllp", tmp_path / "saxpy.bin")
    sections = subprocess.check_output(["readelf", "-SW", path], text=True)
    start = int(re.search(r"\.text\.saxpy +PROGBITS +\w+ (\w+)", sections)[1], 16)
    plain = path.read_bytes()
    code = bytearray(compile_saxpy(devices, path).read_bytes())
    code[code.index(plain) + start + 1] = 0  # the scoreboard field of the write to cr0
    path.write_bytes(code)
    status, output = Setup(driver=driver).run(RUN_SAXPY, path)
    assert status == 1 and "kernel saxpy, offset 0, before it runs" in output
    assert Setup(driver=driver, run_options="--no-checks").run(RUN_SAXPY, path)[0] == 0
