"""The validator can fail, and it is allowed nothing that IGC's code does not need."""

import os
import subprocess
from pathlib import Path

import pytest
from validator import ALLOWANCES, MESA_NAMES, unexplained, validate

# isort: split
from machine_code import BUILD, DEVICES, iga, zebin

HERE = Path(__file__).parent
WITNESS = BUILD / "tests/mesa/witness.spv"
UNALIGNED_HALF = "(W) mov (1) r3.4<1>:hf r7.0<0;1,0>:f"


def assembled(device, code, folder):
    target = DEVICES["bmg" if device == "lnl" else device]
    result, machine_code = iga(target, code.encode(), "-a")
    assert result.returncode == 0, result.stderr
    (folder / "code.bin").write_bytes(zebin(target, machine_code))
    return folder / "code.bin"


@pytest.mark.parametrize("device", MESA_NAMES)
def test_igc_needs_each_allowance(device, tmp_path):
    ocloc = DEVICES["bmg" if device == "lnl" else device].ocloc
    subprocess.run([ocloc, "compile", "-q", "-spirv_input", "-file", WITNESS, "-device", device,
                    "-options", "-cl-fp32-correctly-rounded-divide-sqrt",
                    "--format", "zebin", "-exclude_ir", "-output_no_suffix", "-output", "igc"],
                   cwd=tmp_path, check=True)
    (binary,) = [path for path in tmp_path.iterdir() if path.name in ("igc", "igc.bin")]
    objections, _ = validate(device, binary)
    for allowance in ALLOWANCES:
        is_needed = any(allowance.covers(device, objection) for objection in objections)
        assert is_needed == (device in allowance.devices), allowance


@pytest.mark.parametrize("device", MESA_NAMES)
def test_an_unaligned_half_is_refused(device, tmp_path):
    code = f"{UNALIGNED_HALF.replace('<1>', '<2>')}\n{UNALIGNED_HALF}"
    objections, count = validate(device, assembled(device, code, tmp_path))
    (fault,) = unexplained(device, objections)
    assert count == 2 and fault.place.endswith("k+0x10") and "oword aligned" in fault.text


def test_an_allowance_covers_only_its_own_opcode(tmp_path):
    rotation = assembled("tgllp", "ror (8) r3<1>:ud r4<8;8,1>:ud 1:uw", tmp_path)
    objections, _ = validate("skl", rotation)  # which has no such opcode either
    assert objections[0].text == ALLOWANCES[0].text and unexplained("skl", objections)


def test_a_faulty_compiler_fails_the_run(tmp_path):
    faulty = assembled("dg2", UNALIGNED_HALF, tmp_path)
    (tmp_path / "tests").symlink_to(BUILD / "tests")
    (tmp_path / "spvgen").write_text(
        f'#!/bin/sh\nwhile [ "$1" != -o ]; do shift; done\ncp "{faulty}" "$2"\n')
    (tmp_path / "spvgen").chmod(0o755)
    done = subprocess.run([HERE / "run", "--device", "dg2", WITNESS], capture_output=True,
                          text=True, env=os.environ | {"SPVGEN_BUILD": str(tmp_path)})
    assert done.returncode == 1 and "oword aligned" in done.stdout
