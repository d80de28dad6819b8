"""Binaries that the driver links agree on how to call, or fail in a way that says so."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BUILD, CACHE, Setup

PROGRAM = Path(__file__).with_name("programs") / "linked_modules.py"
LARGE = "-ze-opt-large-register-file"
LIBRARY = "int twice(volatile int *x) { barrier(CLK_LOCAL_MEM_FENCE); return 2 * *x; }"
CALLEES = {"by-name": "twice", "by-pointer": "((int (*)(volatile int *))pointer)"}
RIGHT = "64 of 64 are right"


def caller(how, width=0):
    return f"""#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
        int twice(volatile int *x);
        {f"__attribute__((intel_reqd_sub_group_size({width})))" if width else ""}
        kernel void k(global int *out, ulong pointer) {{
            volatile int x = get_global_id(0);
            out[x] = {CALLEES[how]}(&x) + 1; }}"""


def binary(path, device, source, options="", compiler=BUILD / "spvgen"):
    bitcode = subprocess.check_output(
        ["clang-15", "-target", "spir64", "-cl-std=CL2.0", "-O1", "-emit-llvm", "-c", "-x", "cl",
         "-", "-o", "-"], input=source.encode())
    module = path.with_suffix(".spv")
    subprocess.run(["llvm-spirv-15", "--spirv-ext=-all,+SPV_INTEL_function_pointers", "-o", module],
                   input=bitcode, check=True)
    subprocess.check_call([compiler, "compile", "-q", "-spirv_input", "-file", module, "-device",
                           device, "-exclude_ir", "-options", f"-library-compilation {options}",
                           "-o", path])
    return path


def run(device, how, kernel, library):
    return Setup(device, driver="current").run(sys.executable, "-B", PROGRAM, how, kernel, library)


@pytest.mark.parametrize("how", CALLEES)
@pytest.mark.parametrize("device, width, options", [
    ("tgllp", 0, ""), ("dg2", 8, "-spvgen-simd=8"), ("bmg", 32, f"-spvgen-simd=32 {LARGE}")])
def test_modules_that_agree(tmp_path, how, device, width, options):
    status, output = run(device, how, binary(tmp_path / "k", device, caller(how, width), options),
                         binary(tmp_path / "library", device, LIBRARY, options))
    assert status == 0 and RIGHT in output, output


def test_pointers_are_passed_alike_whatever_each_module_does_with_them(tmp_path):
    """Only the caller has function pointers, and makes pointers of integers."""
    signature = "int twice(private int *x, local int *high, int factor)"
    kernel = f"""#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
        {signature};
        kernel void k(global int *out, ulong pointer) {{
            int x = get_global_id(0), i = x;
            if (pointer) ((void (*)(void))pointer)();
            out[i] = twice(&x, (local int *)((ulong)i << 32), 2); }}"""
    library = f"{signature} {{ return (factor - 1) * *x + ((ulong)(high + 1) >> 32) + 1; }}"
    status, output = run("bmg", "by-name", binary(tmp_path / "k", "bmg", kernel),
                         binary(tmp_path / "library", "bmg", library))
    assert status == 0 and RIGHT in output, output


def test_an_overflow_ends_the_barriers_of_another_module(tmp_path):
    library = """uint down(uint depth) { return depth ? down(depth - 1) * 5 ^ depth : 1; }
        int twice(volatile int *x) {
            const int deep = down(*x == 5 ? ~0u : 0);
            barrier(CLK_LOCAL_MEM_FENCE);
            return deep; }"""
    status, output = run("bmg", "by-name", binary(tmp_path / "k", "bmg", caller("by-name")),
                         binary(tmp_path / "library", "bmg", library))
    assert status != 0 and "stack overflow" in output and "run: kernel" not in output, output


@pytest.mark.parametrize("device, fence", [("tgllp", "0x0219E0FE"), ("bmg", "send.slm")])
def test_local_writes_of_another_module_are_fenced_at_the_end(tmp_path, device, fence):
    """W3 and W27. The checker sees one binary at a time, so it cannot know of those writes."""
    binary(tmp_path / "k", device, """void fill(local int *cells);
        kernel void k(local int *cells) { fill(cells); }""")
    listing = subprocess.check_output([BUILD / "spvgen", tmp_path / "k.spv", "-d", device, "-S",
                                       "--options=-library-compilation"], text=True)
    ending = listing[listing.rindex("sync.bar"):listing.index("EOT")]
    assert fence.lower() in ending.lower(), ending


@pytest.mark.parametrize("width, options, suffix", [
    (32, "", "simd32.grf128"), (0, LARGE, "simd16.grf256")])
def test_another_convention_does_not_link(tmp_path, width, options, suffix):
    status, output = run("bmg", "by-name",
                         binary(tmp_path / "k", "bmg", caller("by-name", width), options),
                         binary(tmp_path / "library", "bmg", LIBRARY))
    assert status != 0 and f"Unresolved Symbol <twice.{suffix}.spvgen_" in output, output


def test_another_build_does_not_link(tmp_path):
    library = binary(tmp_path / "library", "bmg", LIBRARY)
    library.write_bytes(re.sub(rb"\.spvgen_\w{8}", b".spvgen_previous", library.read_bytes()))
    status, output = run("bmg", "by-name", binary(tmp_path / "k", "bmg", caller("by-name")),
                         library)
    assert status != 0 and "Unresolved Symbol <twice.simd16.grf128.spvgen_" in output, output


@pytest.mark.parametrize("width, options", [(32, ""), (0, LARGE)])
def test_a_pointer_of_another_convention_aborts(tmp_path, width, options):
    status, output = run("bmg", "by-pointer",
                         binary(tmp_path / "k", "bmg", caller("by-pointer", width), options),
                         binary(tmp_path / "library", "bmg", LIBRARY))
    assert status != 0 and "another sub-group size" in output and "are right" not in output, output


@pytest.mark.parametrize("how, igc_builds, words", [
    ("by-name", "library", "Unresolved Symbol <twice.simd16"),
    ("by-pointer", "library", "by another compiler"),
    ("by-name", "k", "unknown opcode")])
def test_code_from_igc_is_never_mixed_in(tmp_path, how, igc_builds, words):
    ocloc = CACHE / "intel-current" / "bin" / "ocloc"
    binaries = [binary(tmp_path / name, "bmg", source,
                       compiler=ocloc if name == igc_builds else BUILD / "spvgen")
                for name, source in (("k", caller(how)), ("library", LIBRARY))]
    status, output = run("bmg", how, *binaries)
    assert status != 0 and words in output and RIGHT not in output, output


def test_a_module_with_imports_needs_no_option(tmp_path):
    library, kernel = binary(tmp_path / "library", "bmg", LIBRARY), tmp_path / "k"
    module = binary(kernel, "bmg", caller("by-name")).with_suffix(".spv")
    subprocess.check_call([BUILD / "spvgen", module, "-d", "bmg", "-o", kernel])
    status, output = run("bmg", "by-name", kernel, library)
    assert status == 0 and RIGHT in output, output
