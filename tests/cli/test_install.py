"""Builds the source archive outside the checkout, installs it, and uses what was installed."""

import ctypes
import os
import re
import shutil
from pathlib import Path

import pytest
from command import BUILD, ROOT, SAXPY, VARIED, binary_of, files_here, run

# A make of its own: none of the settings of the one that runs the tests.
ENVIRONMENT = {k: v for k, v in os.environ.items() if not re.match("MAKE|MFLAGS|SPVGEN_BUILD", k)}


def make(*words, **variables):
    return run("make", f"-j{os.cpu_count()}", *words, env=ENVIRONMENT | variables)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    make("-C", ROOT, f"BUILD={folder}", "dist")
    (archive,) = folder.glob("spvgen-*.tar.gz")
    run("tar", "xf", archive, cwd=folder)
    return folder / archive.name.removesuffix(".tar.gz")


@pytest.fixture(scope="module")
def prefix(source, tmp_path_factory):
    """Unoptimised, to be quick. The sources are then moved away, so that nothing can use them."""
    folder = tmp_path_factory.mktemp("prefix")
    work = shutil.copytree(source, source.with_name("work"))
    make("-C", work, "CFLAGS=-O0", f"PREFIX={folder}", "install", "install-runtime")
    work.rename(source.with_name("built"))
    return folder


def test_archive_is_what_git_clones(source):
    run("git", "clone", "--quiet", f"file://{ROOT}", "clone")
    run("diff", "--recursive", "--exclude=.git", "clone", source)


def test_installed_programs_compile_and_run_a_kernel(prefix, source):
    run("cc", source / "examples/run_saxpy.c", "-lOpenCL", "-o", "run_saxpy")
    run(prefix / "bin/spvgen", SAXPY, "-d", "tgllp", "-o", "saxpy.bin")
    run(prefix / "bin/spvgen-check", "saxpy.bin")
    done = run(prefix / "bin/spvgen-run", "--", "./run_saxpy", "saxpy.bin", env=ENVIRONMENT)
    assert "1024 of 1024 results are right" in done.stdout
    assert not list(prefix.glob("lib/libigc*"))


def test_installed_library_compiles_opencl_c(prefix, source):
    words = [b"ocloc", b"-file", bytes(source / "examples/saxpy.cl"), b"-device", b"bmg"]
    library = ctypes.CDLL(str(prefix / "lib/spvgen/ocloc/libocloc.so"))
    assert library.oclocInvoke(len(words), (ctypes.c_char_p * 5)(*words), *[None] * 12) == 0
    assert files_here() == ["saxpy_bmg.bin", "saxpy_bmg.spv"]
    assert not list(prefix.glob("lib/libocloc*"))


def build_with_pkg_config(prefix):
    make("-C", "examples", PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig")
    return "examples/compile"


def build_with_cmake(prefix):
    run("cmake", "-S", "examples", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}", env=ENVIRONMENT)
    make("-C", "out")
    return "out/compile"


@pytest.mark.parametrize("build", [build_with_pkg_config, build_with_cmake])
def test_examples(prefix, source, build):
    shutil.copytree(source / "examples", "examples")
    assert "sum: SIMD" in run(build(prefix), VARIED, "tgllp", "varied.bin").stdout
    assert Path("varied.bin").read_bytes() == binary_of(VARIED)


def test_manual_has_every_option(prefix):
    done = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/spvgen.1")
    assert done.stderr == ""
    for words in (["--help"], ["compile", "--help"]):
        for option in re.findall(r"(?m)^  (-\S+)", run(BUILD / "spvgen", *words).stdout):
            assert option in done.stdout


@pytest.mark.parametrize(
    "words, expected",
    [("--sim", "--simd"), ("-d tgl", "tgllp"), ("--disable-pass = empty", "empty-blocks")],
)
def test_completion(prefix, words, expected):
    script = f""". {prefix}/share/bash-completion/completions/spvgen
        COMP_WORDS=(spvgen {words}) COMP_CWORD={len(words.split())}
        _spvgen {prefix}/bin/spvgen && echo "${{COMPREPLY[*]}}"
        """
    assert run("bash", "-c", script).stdout == f"{expected}\n"


def test_staged_install_and_uninstall(prefix, source, tmp_path):
    settings = ["-C", source.with_name("built"), f"DESTDIR={tmp_path}/a stage", "PREFIX=/usr"]
    make(*settings, "CFLAGS=-O0", "install-runtime")
    assert files_here("a stage/usr") == files_here(prefix)
    assert Path("a stage/usr/lib/pkgconfig/spvgen.pc").read_text().startswith("prefix=/usr\n")
    make(*settings, "uninstall")
    assert files_here() == []
