"""Command lines of ocloc's callers: spvgen must write the same files and exit alike."""

import re
import shlex
import shutil
import struct
from pathlib import Path

import pytest
from command import BUILD, CACHE, CONSTANTS, ROOT, SAXPY, SPVGEN, files_here, run, section, spvgen

OCLOC = CACHE / "intel-current/bin/ocloc"
K = "-file k.spv -spirv_input"
SYCL = f"-output k.out {K} -output_no_suffix"
CALLERS = [
    f"{SYCL} -device bmg_g21",
    f"{SYCL} -device acm_g10 -options '-g -cl-opt-disable'",
    f"{SYCL} -device pvc -device_options pvc -ze-intel-enable-auto-large-GRF-mode",
    f"{SYCL} -device dg2 -options '-library-compilation -ze-fp64-gen-conv-emu'"
    " -options \"-ze-fp32-correctly-rounded-divide-sqrt -igc_opts 'PartitionUnit=1'\"",
    f"{SYCL} -device tgllp -options '-cl-take-global-address -cl-match-sincospi -cl-std=CL2.0'",
    f"{SYCL} -device dg2,mtl --format zebin -options '-cl-fast-relaxed-math"
    " -ze-intel-enable-auto-large-GRF-mode -ze-opt-regular-grf-kernel a"
    " -ze-opt-large-grf-kernel saxpy -ze-opt-no-local-to-generic'",
    f"{SYCL} -device lnl-m -options -cl-poison-unsupported-fp64-kernels"
    " -options -cl-intel-enable-auto-large-GRF-mode -options"
    " '-cl-fp32-correctly-rounded-divide-sqrt -cl-intel-greater-than-4GB-buffer-required'",
    f"{K} -device tgllp -options '-cl-kernel-arg-info -cl-std=CL3.0 -ze-opt-level=1 -unknown'",
    f"-q -64 {K} -device 20.1.4 -out_dir a/b -output n -output_no_suffix -stateful_address_mode"
    " bindless -heapless_mode disable -internal_options -ze-intel-has-buffer-offset-arg",
    "-file c.spv -spirv_input -device tgllp -spec_const constants.txt",
]
NAMES = [
    f"compile {K} -device tgllp",
    f"{K} -device tgllp -output x",
    f"{K} -device tgllp -output x -output_no_suffix",
    f"{K} -device tgllp -output x.bin -output_no_suffix",
    f"{K} -device tgllp -o x",
    f"{K} -device 12.10.0 -exclude_ir",
    f"{K} -device 50331648",
    f"{K} -device 0x9a49",
    f"{K} -device adl-p",
    f"{K} -device tgllp,dg2 -out_dir out",
    f"{K} -device xe-hpg",
    f"{K} -device dg1:acm-g10",
]
FLAGS = [
    f"{K} -device tgllp -gen_file -cpp_file -m64 -cl-intel-greater-than-4GB-buffer-required",
    f"{K} -device bmg -gen_file -cpp_file -output x -output_no_suffix",
    f"{K} -device dg2,bmg -gen_file -cpp_file",
    f"{K} -device bmg -gen_file -cpp_file -options_name -options '-w -g'",
    f"{K} -device bmg -output_no_suffix -options_name -options -w",
    f"{SYCL} -device bmg -device_options pvc -ze-opt-large-register-file",
    f"{SYCL} -device dg2,bmg -device_options cri,nvl-p,35.11.0 -ze-opt-large-register-file",
    f"{SYCL} -device pvc -options '-cl-intel-reqd-eu-thread-count auto'",
    f"{SYCL} -device pvc -options -ze-opt-reqd-eu-thread-count=0",
    f"{K} -device xe_lpg,XE2_HPG",
    f"{K} -device xe3",
    f"{K} -device nvl-s",
    f"{K} -device wcl",
    f"{K} -device pvc-xt-b0,dg2-g10-a1,lnl,arl,20.1.4",
]
SOURCES = [
    "-file k.cl -device tgllp",
    "compile -file k.cl -device bmg -o x -options '-cl-std=CL3.0 -g -cl-intel-256-GRF-per-thread'",
    "-q -file k.cl -device dg2 -output x -output_no_suffix -out_dir out -gen_file -cpp_file",
    "-file k.cl -device dg2 -output x.out -output_no_suffix -options -cl-std=CL2.0",
    "-file k.cl -device tgllp,pvc",
    "-file k.cl -device tgllp -spv_only",
    "-file k.cl -device dg2,bmg -spv_only",
    "-file k.cl -spv_only",
    "-file k.cl -spv_only -o x",
    "-file k.cl -device mtl -spv_only -output x -output_no_suffix",
    "-file double.cl -device pvc",
]
FAILURES = [
    "-file double.cl -device tgllp",
    "-file k.cl -device tgllp -options -Dkernel=@",
    "-file absent.cl -device tgllp",
    f"{K} -device tgllp -o x -gen_file",
    f"{K} -device tgllp -device_options nothing -w",
    f"{K} -device nothing",
    f"{K} -device tgllp,nothing",
    f"{K} -device tgllp -nothing",
    K,
    "-device tgllp",
    "-file absent.spv -spirv_input -device tgllp",
    "-file refused.spv -spirv_input -device tgllp",
    "ids nothing",
    "query NOTHING",
]
QUERIES = [
    "--version",
    "query OCL_DRIVER_VERSION",
    "query IGC_REVISION NEO_REVISION",
    "query CL_DEVICE_EXTENSIONS",
    "query CL_DEVICE_EXTENSIONS_WITH_VERSION -device dg2,bmg CL_DEVICE_OPENCL_C_FEATURES",
]
# spvgen has these on devices where Intel's runtime leaves them out.
MORE_EXTENSIONS = {"cl_khr_subgroups:1.0.0", "cl_intel_bfloat16_conversions:1.0.0"}


def last_steppings(names):
    """ocloc also builds for the steppings before production, which spvgen does not tell apart."""
    return list({re.sub(r"(\d+\.\d+)\.\d+$", r"\1", name): name for name in names}.values())


def without_steppings(versions):
    return {version.rsplit(".", 1)[0] for version in versions}


def members(archive):
    names = run("ar", "t", archive).stdout.split()
    return last_steppings(name for name in names if not name.startswith("pad_"))


def outcome(program, line, folder):
    folder.mkdir()
    shutil.copy(SAXPY, folder / "k.spv")
    shutil.copy(CONSTANTS, folder / "c.spv")
    shutil.copy(BUILD / "tests/modules/refused.spv", folder / "refused.spv")
    shutil.copy(ROOT / "examples/saxpy.cl", folder / "k.cl")
    (folder / "double.cl").write_text("kernel void k(global double *p) { *p += 1; }")
    (folder / "constants.txt").write_text("7: 5\n")
    status = run(program, *shlex.split(line), cwd=folder, status=None).returncode
    paths = {name: folder / name for name in files_here(folder)}
    is_archive = {name: path.read_bytes().startswith(b"!<arch>") for name, path in paths.items()}
    return status, {name: is_archive[name] and members(path) for name, path in paths.items()}


@pytest.fixture
def link(tmp_path):
    (tmp_path / "ocloc").symlink_to(SPVGEN)
    return tmp_path / "ocloc"


@pytest.mark.parametrize("line", CALLERS + NAMES + FLAGS + SOURCES + FAILURES + QUERIES)
def test_same_files_and_status_as_ocloc(line, link):
    expected = outcome(OCLOC, line, Path("intel"))
    assert (expected[0] != 0) == (line in FAILURES)
    assert outcome(link, line, Path("linked")) == expected
    assert line == "--version" or outcome(SPVGEN, line, Path("plain")) == expected


@pytest.mark.parametrize("name", ["tgllp", "dg1", "acm-g10", "mtl-h", "bmg-g21", "lnl-m", "xe-hpg"])
def test_same_ids_as_ocloc(name):
    assert spvgen("ids", name).stdout.split() == last_steppings(
        run(OCLOC, "ids", name).stdout.split()
    )


def test_every_name_of_ocloc_means_the_same_or_is_refused_by_name():
    names = re.findall(r"[\w-]+", run(OCLOC, "ids", "--help").stdout.split("acronyms:")[1])
    assert {"dg2-g10-a0", "nvl-s", "cri"} <= set(names)
    for name in names:
        expected = run(OCLOC, "ids", name).stdout.split()
        done = spvgen("ids", name.replace("-", "_"), status=None)
        if expected[-1].startswith("35."):
            assert done.returncode == 226 and "Xe3P" in done.stderr
        elif name.startswith(("xe", "gen")):
            assert without_steppings(done.stdout.split()) == without_steppings(expected), name
        else:
            assert done.stdout.split() == expected, name


def test_a_device_without_a_row_is_refused_by_name():
    assert "Crescent Island" in spvgen("-file", SAXPY, "-device", "cri", status=223).stderr
    assert "Crescent Island" in spvgen(SAXPY, "-d", "cri", status=2).stderr


def test_version_has_the_format_of_ocloc(link):
    for program in (OCLOC, link):
        version = run(program, "--version").stdout
        assert re.fullmatch(r"\d\d\.\d\d\.\d{6}\n", version)
        assert run(program, "query", "OCL_DRIVER_VERSION").stdout == version
        assert Path("OCL_DRIVER_VERSION").read_text() == version.replace("\n", "\0")


@pytest.mark.parametrize("device", ["tgllp", "dg2", "mtl", "pvc", "bmg", "nvl-s"])
def test_same_language_as_ocloc(device):
    keys = ["CL_DEVICE_OPENCL_C_FEATURES", "CL_DEVICE_OPENCL_C_ALL_VERSIONS", "CL_DEVICE_PROFILE"]
    answers = [
        [run(program, "query", *keys, "-device", device).stdout]
        + [Path(key).read_bytes()[:4] for key in keys]
        + [Path(key).stat().st_size for key in keys]
        for program in (OCLOC, SPVGEN)
    ]
    assert answers[0] == answers[1]

    key = "CL_DEVICE_EXTENSIONS_WITH_VERSION"
    theirs = set(run(OCLOC, "query", key, "-device", device).stdout.split())
    ours = spvgen("query", key, "-device", device).stdout.split()
    assert set(ours) <= theirs | MORE_EXTENSIONS
    for name in ["cl_khr_fp64:1.0.0", "cl_khr_3d_image_writes:1.0.0", "cl_intel_subgroups:1.0.0"]:
        assert (name in ours) == (name in theirs)
    stored = struct.iter_unpack("<I64s", Path(key).read_bytes())
    assert [f"{name.rstrip(bytes(1)).decode()}:{v >> 22}.0.0" for v, name in stored] == ours


@pytest.mark.parametrize("options", ["", "-cl-std=CL2.0 -cl-fast-relaxed-math", "-cl-opt-disable"])
def test_same_module_as_the_ocloc_that_has_the_same_front_end(options):
    line = ["-file", ROOT / "examples/matrix_product.cl", "-device", "tgllp", "-spv_only"]
    for program, name in [("/usr/bin/ocloc", "theirs"), (SPVGEN, "ours")]:
        run(program, *line, "-options", options, "-output", name, "-output_no_suffix")
    assert Path("ours.spv").read_bytes() == Path("theirs.spv").read_bytes()


def test_current_front_end_serves_too():
    Path("runtime").mkdir()
    wrapper = Path("runtime/spvgen-front-end")
    wrapper.write_text(f"#!/bin/sh\nexec {OCLOC.with_name('with')} {BUILD / wrapper}\n")
    wrapper.chmod(0o755)
    line = ["-file", ROOT / "examples/matrix_product.cl", "-device", "bmg", "-spv_only", "-o"]
    run(shutil.copy(SPVGEN, "./spvgen"), *line, "ours")
    run(OCLOC, *line, "theirs")
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()


def test_gen_and_cpp_files_hold_the_binary():
    shutil.copy(SAXPY, "my_saxpy.spv")
    Path("main.cpp").write_text(
        """#include <cstdio>
        #include "my_saxpy_bmg.cpp"
        int main() { fwrite(MySaxpyBinary_bmg, 1, MySaxpyBinarySize_bmg, stdout); }"""
    )
    for program in (OCLOC, SPVGEN):
        run(program, *"-file my_saxpy.spv -spirv_input -device bmg -gen_file -cpp_file".split())
        run("sh", "-c", "c++ main.cpp -o main && ./main >array")
        assert Path("my_saxpy_bmg.gen").read_bytes() == Path("my_saxpy_bmg.bin").read_bytes()
    assert Path("array").read_bytes() == Path("my_saxpy_bmg.bin").read_bytes()


def test_flags_mean_their_build_options():
    def binary(device, *words):
        spvgen("-file", SAXPY, "-device", device, "-exclude_ir", "-o", "out", *words)
        return Path("out").read_bytes()

    large = "-cl-intel-greater-than-4GB-buffer-required"
    assert binary("dg2", large) == binary("dg2", "-internal_options", large) != binary("dg2")
    automatic = binary("pvc", "-internal_options", "-cl-intel-reqd-eu-thread-count auto")
    assert automatic == binary("pvc", "-internal_options", "-cl-intel-enable-auto-large-GRF-mode")


@pytest.mark.parametrize("program", [OCLOC, SPVGEN], ids=["ocloc", "spvgen"])
@pytest.mark.parametrize("devices", ["bmg", "dg2,bmg"])
def test_a_binary_from_source_for_bmg_runs_on_lnl(program, devices):
    line = ["-file", ROOT / "examples/saxpy.cl", "-device", devices, "-exclude_ir", "-o", "bmg"]
    run(program, *line, "-stateful_address_mode", "bindful")
    words = ["--device", "lnl", "--compiler", "driver", "--", BUILD / "examples/run_saxpy", "bmg"]
    assert "1024 of 1024 results are right" in run(BUILD / "spvgen-run", *words).stdout


def test_module_is_embedded_unless_excluded():
    line = ["-file", SAXPY, "-spirv_input", "-device", "tgllp", "-options", "-cl-mad-enable"]
    assert spvgen(*line, "-q", "-o", "with").stdout == ""
    spvgen(*line, "-exclude_ir", "-o", "without")
    assert section(Path("with").read_bytes(), ".spv") == SAXPY.read_bytes()
    assert b"-cl-mad-enable" in section(Path("with").read_bytes(), ".misc.buildOptions")
    assert section(Path("without").read_bytes(), ".spv") is None
    run(OCLOC, "validate", "-file", "with")


def test_device_options_reach_only_their_device():
    line = ["-file", SAXPY, "-spirv_input", "-exclude_ir"]
    spvgen(*line, "-device", "tgllp,dg1", "-device_options", "dg1", "-spvgen-simd=8", "-o", "fat")
    run("ar", "x", "fat")
    assert b"simd_size: 8" not in b" ".join(Path("64.12.0.0").read_bytes().split())
    assert b"simd_size: 8" in b" ".join(Path("64.12.10.0").read_bytes().split())


@pytest.mark.parametrize("flag", ["-32", "-llvm_input", "-heapless_mode enable"])
def test_options_that_would_change_the_result_are_refused(flag):
    done = spvgen("-file", SAXPY, "-device", "tgllp", *flag.split(), status=226)
    assert flag in done.stderr and files_here() == []


def test_multi_and_concat():
    lines = [f"-file {SAXPY} -spirv_input -exclude_ir -device {d}" for d in ["tgllp,dg1", "xe-hpg"]]
    Path("list.txt").write_text("\n".join(lines))
    spvgen("multi", "list.txt")
    parts = [f"list/{name}" for name in files_here("list")]
    spvgen("concat", *parts, "-out", "all.ar")
    assert members("all.ar") == members(parts[0]) + members(parts[1])


@pytest.mark.parametrize("device", ["tgllp", "dg2", "bmg"])
def test_driver_runs_a_fat_binary(device):
    spvgen("-file", SAXPY, "-spirv_input", "-exclude_ir", "-device", "tgllp,dg2,bmg", "-o", "fat")
    program = [BUILD / "examples/run_saxpy", "fat"]
    done = run(BUILD / "spvgen-run", "--device", device, "--compiler", "driver", "--", *program)
    assert "1024 of 1024 results are right" in done.stdout
