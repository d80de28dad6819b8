"""Ordinary variations of the input give the same code, and other files are told apart."""

import array
import os
import re
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from command import (
    CONSTANTS,
    ROOT,
    SAXPY,
    SPVGEN,
    VARIED,
    assemble,
    binary_of,
    files_here,
    run,
    section,
    spvgen,
    translate,
)

KERNELS = re.findall(r"kernel void (\w+)", (ROOT / "tests/modules/varied.cl").read_text())


def code_of(module):
    binary = binary_of(module)
    code = [section(binary, f".text.{name}") for name in KERNELS]
    assert all(code)
    return code


def big_endian():
    words = array.array("I", VARIED.read_bytes())
    words.byteswap()
    Path("module.spv").write_bytes(words.tobytes())
    return "module.spv"


def padded():
    Path("module.spv").write_bytes(VARIED.read_bytes() + bytes(4099))
    return "module.spv"


def without_names():
    text = run("spirv-dis", "--raw-id", VARIED).stdout
    return assemble(re.sub(r"(?m)^ *OpName .*\n", "", text))


def renumbered():
    text = run("spirv-dis", "--raw-id", VARIED).stdout
    backwards = re.sub(r"%(\d+)", lambda number: f"%{9000 - 3 * int(number[1])}", text)
    return assemble(backwards, "--preserve-numeric-ids")


def with_debug_information():
    return translate((ROOT / "tests/modules/varied.cl").read_text(), "-g")


def oddly_named():
    return shutil.copy(VARIED, "größe über 'alles'.spv")


@pytest.mark.parametrize(
    "variant", [big_endian, padded, without_names, renumbered, with_debug_information, oddly_named]
)
def test_variant_gives_the_same_code(variant):
    assert code_of(variant()) == code_of(VARIED)


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\n\0", b"\r\n" * 3])
def test_line_ends_may_follow_a_module(end):
    Path("module.spv").write_bytes(SAXPY.read_bytes() + end)
    assert binary_of("module.spv") == binary_of(SAXPY)


@pytest.mark.parametrize("name", ["saxpy.ll", "saxpy.spv"])
def test_llvm_text_gets_a_command_that_works(name):
    run("llvm-spirv-15", "-r", SAXPY, "-o", "saxpy.tmp")
    run("llvm-dis-15", "saxpy.tmp", "-o", name)
    message, command = spvgen(name, "-d", "tgllp", status=1).stderr.splitlines()
    assert "LLVM IR text" in message
    run("sh", "-c", command)
    assert section(binary_of(command.split()[-1]), ".text.saxpy")


def test_stdin_and_pipes():
    content, expected = VARIED.read_bytes(), binary_of(VARIED)
    assert subprocess.check_output([SPVGEN, "-", "-d", "tgllp"], input=content) == expected
    os.mkfifo("pipe")
    writer = threading.Thread(target=Path("pipe").write_bytes, args=[content], daemon=True)
    writer.start()
    assert binary_of("pipe") == expected


@pytest.mark.parametrize(
    "start, end", [("", "\n"), ("\ufeff", "\r\n"), ("\n \n", "\n\n"), ("", "\r")]
)
def test_text_files(start, end):
    Path("constants").write_bytes(f"{start}7: 1234{end} 9 : 0x10".encode())
    Path("options").write_bytes(f"{start}-spvgen-simd=8{end}-cl-opt-disable{end}".encode())
    expected = binary_of(CONSTANTS, "--constant=7=1234", "--constant=9=16", "--simd=8", "-O0")
    assert binary_of(CONSTANTS, "--constants=constants", "--options-file=options") == expected


def test_bad_line_of_constants_is_located():
    Path("constants").write_text("7: 1\n\n9: one\n")
    assert "constants:3" in spvgen(CONSTANTS, "-d=tgllp", "--constants=constants", status=2).stderr


def bitcode():
    source = ROOT / "examples/saxpy.cl"
    run("clang-15", "-c", "-target", "spir64", "-emit-llvm", source, "-o", "kernel.bc")
    return Path("kernel.bc").read_bytes()


def shader():
    return assemble(
        """OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        %void = OpTypeVoid
        %type = OpTypeFunction %void
        %main = OpFunction %void None %type
        %entry = OpLabel
        OpReturn
        OpFunctionEnd"""
    ).read_bytes()


def narrow_pointers():
    return translate("kernel void k(global int *p) { *p = 1; }", "-target", "spir").read_bytes()


@pytest.mark.parametrize(
    "content, message",
    [
        (bytes, "empty"),
        (lambda: SAXPY.read_bytes()[:10], "truncated"),
        (lambda: SAXPY.read_bytes()[:-8], "truncated"),
        (lambda: SAXPY.read_bytes()[:-1], "truncated"),
        (bitcode, "LLVM bitcode"),
        (lambda: binary_of(SAXPY), "zebin"),
        (shader, "Vulkan"),
        (narrow_pointers, "32-bit"),
    ],
)
def test_other_files_are_named(content, message):
    Path("input.spv").write_bytes(content())
    before = files_here()
    error = spvgen("input.spv", "-d", "tgllp", status=1).stderr
    assert error.startswith("input.spv: error: ") and message in error
    assert files_here() == before


def test_missing_file_and_folder():
    assert "absent.spv: No such file" in spvgen("absent.spv", "-d", "tgllp", status=1).stderr
    assert "Is a directory" in spvgen(".", "-d", "tgllp", status=1).stderr


def test_assembly_text_gets_a_command_that_works():
    path = shutil.copy(ROOT / "tests/modules/constants.spvasm", "my kernel.spvasm")
    advice = spvgen(path, "-d", "tgllp", status=1).stderr
    run("sh", "-c", advice.splitlines()[-1])
    assert b".ze_info" in binary_of("my kernel.spv")
