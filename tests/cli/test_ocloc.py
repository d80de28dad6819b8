"""Command lines of ocloc's callers: spvgen must write the same files and exit alike."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from command import BUILD, CACHE, CONSTANTS, SAXPY, SPVGEN, files_here, run, section, spvgen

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
FAILURES = [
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
QUERIES = ["query OCL_DRIVER_VERSION", "query IGC_REVISION", "query CL_DEVICE_EXTENSIONS"]


def last_steppings(names):
    """ocloc also builds for the steppings before production, which spvgen does not tell apart."""
    return list({re.sub(r"(\d+\.\d+)\.\d+$", r"\1", name): name for name in names}.values())


def members(archive):
    names = run("ar", "t", archive).stdout.split()
    return last_steppings(name for name in names if not name.startswith("pad_"))


def outcome(program, line, folder):
    folder.mkdir()
    shutil.copy(SAXPY, folder / "k.spv")
    shutil.copy(CONSTANTS, folder / "c.spv")
    shutil.copy(BUILD / "tests/modules/refused.spv", folder / "refused.spv")
    (folder / "constants.txt").write_text("7: 5\n")
    status = run(program, *shlex.split(line), cwd=folder, status=None).returncode
    paths = {name: folder / name for name in files_here(folder)}
    is_archive = {name: path.read_bytes().startswith(b"!<arch>") for name, path in paths.items()}
    return status, {name: is_archive[name] and members(path) for name, path in paths.items()}


@pytest.fixture
def link(tmp_path):
    (tmp_path / "ocloc").symlink_to(SPVGEN)
    return tmp_path / "ocloc"


@pytest.mark.parametrize("line", CALLERS + NAMES + FAILURES + QUERIES)
def test_same_files_and_status_as_ocloc(line, link):
    expected = outcome(OCLOC, line, Path("intel"))
    assert (expected[0] != 0) == (line in FAILURES)
    assert outcome(link, line, Path("linked")) == expected
    assert outcome(SPVGEN, line, Path("plain")) == expected


@pytest.mark.parametrize("name", ["tgllp", "dg1", "acm-g10", "mtl-h", "bmg-g21", "lnl-m", "xe-hpg"])
def test_same_ids_as_ocloc(name):
    assert spvgen("ids", name).stdout.split() == last_steppings(
        run(OCLOC, "ids", name).stdout.split()
    )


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
