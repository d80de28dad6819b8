"""OpenCL C input, through each front end."""

import shutil
from pathlib import Path

import pytest
from command import ROOT, SAXPY, SPVGEN, binary_of, files_here, run, section, spvgen

STORE = "kernel void k(global int *p) { *p = VALUE; }"


@pytest.fixture(params=["intel", "clang"])
def front_end(request, monkeypatch):
    monkeypatch.setenv("SPVGEN_OPENCL_C", request.param)


def stores(value, binary):
    return value.to_bytes(4, "little") in section(binary, ".text.k")


def test_macros_headers_and_other_options(front_end):
    for path, text in [("my src/a.h", "#define A 0x1000"), ("my inc/b.h", "#define B 0x200")]:
        Path(path).parent.mkdir()
        Path(path).write_text(text)
    text = f'\ufeff#include "a.h"\r\n#include <b.h>\r\n{STORE}'
    Path("my src/k.cl").write_bytes(text.encode())
    words = ["-I", "my inc", "-DVALUE=A + B + C", "-D", "C=0x34", "--simd=8", "-ze-opt-level=2"]
    assert stores(0x1234, binary_of("my src/k.cl", *words))


def test_errors_have_their_place_and_keep_the_output(front_end):
    Path("k.cl").write_text(f"\n{STORE}")
    Path("k.bin").write_text("old")
    assert "k.cl:2:37: error: use of undeclared" in spvgen("k.cl", "-d", "dg2", status=1).stderr
    assert Path("k.bin").read_text() == "old"


def test_each_device_has_its_own_language(front_end):
    lines = ["#if defined cl_khr_fp64 && defined __IMAGE_SUPPORT__", "#define VALUE 0x1111"]
    lines += ["#elif defined cl_khr_fp64", "#define VALUE 0x2222", "#else", "#define VALUE 0x3333"]
    Path("k.cl").write_text("\n".join([*lines, "#endif", STORE]))
    spvgen("-file", "k.cl", "-device", "dg2,pvc,20.1.0")
    run("ar", "x", "k.ar")
    for member, value in [("20.1.0", 0x1111), ("12.60.7", 0x2222), ("dg2", 0x3333)]:
        assert stores(value, Path(f"64.{member}").read_bytes())
    assert stores(0x1111, binary_of("k.cl", "-cl-fp64-gen-emu", device="dg2"))


def test_opencl_c_3_and_intels_built_ins(front_end):
    Path("k.cl").write_text(
        """kernel void k(global uint *p, global atomic_int *a) {
            generic uint *q = p;
            *q = intel_sub_group_block_read(p) + work_group_reduce_add(atomic_load(a));
        }"""
    )
    assert section(binary_of("k.cl", "-cl-std=CL3.0"), ".text.k")


def test_a_source_that_asks_for_dot_products_first_compiles(front_end):
    Path("k.cl").write_text(
        """kernel void k(global uint *p) {
        #ifdef cl_khr_integer_dot_product
            *p = dot(as_uchar4(p[1]), as_uchar4(p[2])) + dot_4x8packed_uu_uint(p[3], p[4]);
        #endif
        }"""
    )
    assert section(binary_of("k.cl", "-cl-std=CL3.0"), ".text.k")


def test_intels_front_end_comes_first_and_clang_serves_without_it(monkeypatch):
    """Only clang counts its warnings."""
    monkeypatch.delenv("SPVGEN_OPENCL_C", raising=False)
    Path("k.cl").write_text(f"#warning look\n{STORE}")
    words = ["k.cl", "-DVALUE=1", "-d", "bmg"]
    assert "1 warning generated" not in spvgen(*words).stderr
    for name in ["libigdfcl.so.1", "libigdfcl.so.2"]:
        Path(name).touch()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()))
    assert "1 warning generated" in spvgen(*words).stderr


def test_sources_link_with_modules_and_come_from_stdin():
    Path("value.cl").write_text("int value(void) { return 0x1234; }")
    text = f"int value(void);\n{STORE}"
    binary = binary_of("-", "value.cl", SAXPY, "-DVALUE=value()", input=text)
    assert stores(0x1234, binary) and section(binary, ".text.saxpy")


def test_cache_sees_a_changed_header():
    Path("k.cl").write_text(f'#include "value.h"\n{STORE}')
    for value in (0x1234, 0x5678):
        Path("value.h").write_text(f"#define VALUE {value}")
        assert stores(value, binary_of("k.cl", "--cache-dir=cache"))


def test_no_output_replaces_the_source():
    shutil.copy(ROOT / "examples/saxpy.cl", "k.spv")
    done = spvgen("-file", "k.spv", "-device", "bmg", "-output_no_suffix", status=226)
    assert "overwrite" in done.stderr and files_here() == ["k.spv"]


def test_what_is_wrong_is_named():
    Path("wide.cl").write_text(STORE, encoding="utf-16")
    assert "not UTF-8" in spvgen("wide.cl", "-d", "bmg", status=1).stderr
    source = [ROOT / "examples/saxpy.cl", "-d", "bmg"]
    no_clang = {"SPVGEN_OPENCL_C": "clang", "PATH": "/nonexistent"}
    assert "install clang and llvm-spirv" in spvgen(*source, env=no_clang, status=1).stderr
    assert "'gcc'" in spvgen(*source, env={"SPVGEN_OPENCL_C": "gcc"}, status=2).stderr
    assert "double quote" in spvgen(*source, '-DA="a"', status=2).stderr
    assert "spvgen-front-end" in run(shutil.copy(SPVGEN, "./alone"), *source, status=1).stderr
