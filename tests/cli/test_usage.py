"""spvgen's own command line: its options, messages and exit statuses."""

import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from command import (
    CALLEE,
    CALLER,
    CONSTANTS,
    ELF_MAGIC,
    REFUSED,
    SAXPY,
    SPVGEN,
    VARIED,
    binary_of,
    files_here,
    section,
    spvgen,
)


def test_success_is_silent_and_output_is_named_after_the_input():
    done = spvgen(SAXPY, "-d", "tgllp")
    assert done.stdout + done.stderr == ""
    assert files_here() == ["saxpy.bin"]
    binary = Path("saxpy.bin").read_bytes()
    assert binary.startswith(ELF_MAGIC) and section(binary, ".text.saxpy")
    assert section(binary, ".spv") is None


def test_version_and_help():
    assert re.match(r"spvgen \d+\.\d+\.\d+\n", spvgen("--version").stdout)
    assert spvgen("--help").stdout.startswith("Usage: ")


def test_released_options_stay():
    """Scripts use these, so the list only grows. A trailing = means that one takes a value."""
    released = """-d --device= -o --output= -S --batch -k --keep-going -w -O0 -O2 -g --simd=
        --options= --options-file= --constant= --constants= --function-control=
        --keep-stack-call-linkage --stack-size= -j --jobs= --memory-limit= --cache-dir=
        --cache-size= --stats --report= --time-passes --dump-after= --disable-pass= --verify
        --registers= --list-devices --list-passes --list-constants -h --help --version"""
    listed = re.findall(r"(?m)(?:^  |, )(-[\w-]+=?)", spvgen("--help").stdout)
    assert set(released.split()) <= set(listed)


@pytest.mark.parametrize(
    "words, message",
    [
        ([], "no input file"),
        ([SAXPY], "no device"),
        ([SAXPY, "-d"], "-d needs a value"),
        ([SAXPY, "-d", "tglpp"], "nearest known are tgllp"),
        ([SAXPY, "-d", "tgllp", "--fast"], "unknown option --fast"),
        ([SAXPY, "-d", "tgllp", "--simd=12"], "8, 16 or 32"),
        ([SAXPY, "-d", "tgllp", "-j", "0"], "'0' is not a valid"),
        ([SAXPY, "-d", "tgllp", "--dump-after=nothing"], "no pass is called 'nothing'"),
        ([SAXPY, "-d", "tgllp", "--disable-pass=linkage"], "cannot be disabled"),
        ([SAXPY, "-d", "tgllp", "--function-control=often"], "not 'often'"),
        ([SAXPY, "-d", "tgllp", "--constant", "7=1.5"], "given by its bits"),
        ([SAXPY, SAXPY, "-d", "tgllp", "--batch"], "would both be written"),
    ],
)
def test_bad_usage(words, message):
    done = spvgen(*words, status=2)
    assert message in done.stderr and "internal" not in done.stderr
    assert done.stdout == "" and files_here() == []


def test_option_spellings():
    forced = binary_of(VARIED, "--simd=8")
    assert forced != binary_of(VARIED)
    assert forced == binary_of("--simd", "8", VARIED)
    assert binary_of(VARIED, "-O0") == binary_of(VARIED, "--options", "-cl-opt-disable")
    assert binary_of(VARIED, "-O0") == binary_of(VARIED, "-ze-opt-disable")
    assert binary_of(VARIED, "-O0", "-O3") == binary_of(VARIED, "-j4")


def test_listed_devices_and_passes():
    devices = [line.split()[0] for line in spvgen("--list-devices").stdout.splitlines()[1:]]
    assert {"skl", "tgllp", "dg1", "pvc"} <= set(devices)
    passes = dict(line.split() for line in spvgen("--list-passes").stdout.splitlines())
    assert [passes[name] for name in ["linkage", "purge", "slm"]] == ["required"] * 3
    assert [passes[name] for name in ["workitem", "empty-blocks"]] == ["optional"] * 2


def test_several_inputs_are_linked():
    assert "no input defines the function triple" in spvgen(CALLER, "-d", "tgllp").stderr
    assert "has no kernel" in spvgen(CALLEE, "-d", "tgllp").stderr
    assert section(binary_of(CALLER, CALLEE), ".text.apply")


def test_constants():
    listed = spvgen(CONSTANTS, "--list-constants").stdout
    assert listed == "constant 7: 4 bytes\nconstant 9: 8 bytes\n"
    assert binary_of(CONSTANTS, "--constant", "7=42") == binary_of(CONSTANTS)
    assert binary_of(CONSTANTS, "--constant", "7=43") != binary_of(CONSTANTS)
    assert binary_of(CONSTANTS, "--constant=7=-1") == binary_of(
        CONSTANTS, "--constant=7=0xffffffff"
    )
    done = spvgen(CONSTANTS, "-d", "tgllp", "--constant", "8=1")
    assert "no specialization constant 8" in done.stderr


def test_keep_going_leaves_out_only_the_refused_kernel():
    assert "kernel huge" in spvgen(REFUSED, "-d", "tgllp", status=1).stderr
    assert "kernel huge" in spvgen(REFUSED, "-d", "tgllp", "--keep-going").stderr
    binary = Path("refused.bin").read_bytes()
    assert section(binary, ".text.good") and section(binary, ".text.huge") is None


def test_memory_limit():
    done = spvgen(VARIED, "-d", "tgllp", "--memory-limit=4K", status=1)
    assert "memory limit of 4096 bytes" in done.stderr and files_here() == []


def test_batch_goes_on_after_a_bad_module():
    Path("bad.spv").write_bytes(SAXPY.read_bytes()[:100])
    done = spvgen("--batch", SAXPY, "bad.spv", VARIED, "-d", "tgllp", "-o", "out", status=1)
    assert "bad.spv: error" in done.stderr and "1 of 3 modules failed" in done.stderr
    assert "\r" not in done.stderr and "[1/3]" not in done.stderr
    assert files_here("out") == ["saxpy.bin", "varied.bin"]
    assert Path("out/varied.bin").read_bytes() == binary_of(VARIED)


def on_terminal(*words):
    controller, terminal = pty.openpty()
    status = subprocess.call([SPVGEN, *words], stdout=terminal, stderr=terminal)
    text = os.read(controller, 4096).decode()
    os.close(terminal)
    os.close(controller)
    return status, text


def test_terminal_gets_progress_but_no_binary():
    shutil.copy(SAXPY, "a.spv")
    status, text = on_terminal("--batch", "a.spv", SAXPY, "-d", "tgllp")
    assert status == 0 and "[1/2] a.spv" in text
    status, text = on_terminal(SAXPY, "-d", "tgllp", "-o", "-")
    assert status == 2 and "terminal" in text
