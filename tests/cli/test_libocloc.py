"""libocloc.so beside Intel's, called as SYCL's kernel compiler and Triton call it."""

import ctypes
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from command import BUILD, CACHE, ELF_MAGIC, SAXPY, binary_of, files_here, run, section

OURS = BUILD / "runtime/ocloc/libocloc.so"
INTEL = CACHE / "intel-current"
THEIRS = INTEL / "root/usr/lib/x86_64-linux-gnu/libocloc.so"
FILES = [
    *("source", "main.cl", '#include "a.h"\nkernel void k(global int *p) { *p = A; }'),
    *("source", "wrong.cl", "kernel void k() { undeclared = 1; }"),
    *("header", "a.h", "#include <lib/b.h>\n#define A (B + C)"),
    *("header", "lib/b.h", "#define B 0x1230"),
]
SYCL = "-q -spv_only -options '-DC=4 -cl-fast-relaxed-math' -file main.cl"
LINES = [
    f"{SYCL} -device 50331648",
    f"{SYCL} -device 12.55.8,20.1.0",
    SYCL,
    "compile -file main.cl -options -DC=4 -device bmg",
    "compile -file main.cl -options -DC=4 -device dg2,bmg",
    f"compile -file {SAXPY} -spirv_input -device pvc -o k.zebin",
    "query -device 12.60.7 CL_DEVICE_OPENCL_C_FEATURES",
    "query CL_DEVICE_EXTENSIONS -device bmg",
    "query CL_DEVICE_OPENCL_C_ALL_VERSIONS CL_DEVICE_PROFILE",
    "ids bmg-g21",
    "--version",
    "-file wrong.cl -device bmg",
    "-file absent.cl -device bmg",
    "-file main.cl -device nothing",
    "-file main.cl -device bmg -nothing",
]


def invoke(line, folder, library=OURS, calls=1, **options):
    """Return the lines that the host printed, as lists of numbers."""
    loader = [INTEL / "bin/with"] if library == THEIRS else []
    Path(folder).mkdir()
    host = [*loader, BUILD / "tests/cli/invoke", library, calls, *FILES, "--"]
    done = run(*host, *shlex.split(line), cwd=folder, **options)
    assert library == THEIRS or done.stderr == ""
    return [list(map(int, row.split())) for row in done.stdout.splitlines()[-calls:]]


@pytest.mark.parametrize("line", LINES)
def test_same_outputs_and_status_as_intels(line):
    assert invoke(line, "ours")[0][0] == invoke(line, "theirs", THEIRS)[0][0]
    assert files_here("ours") == files_here("theirs")
    assert Path("ours/stdout.log").read_bytes().endswith(b"\0")


@pytest.mark.parametrize("front_end", ["intel", "clang"])
def test_headers_reach_the_kernel(front_end):
    invoke(f"{SYCL} -o k.spv", "out", env=os.environ | {"SPVGEN_OPENCL_C": front_end})
    assert (0x1234).to_bytes(4, "little") in section(binary_of("out/k.spv"), ".text.k")


def test_log_has_answers_and_errors():
    for folder, library in [("ours", OURS), ("theirs", THEIRS)]:
        invoke("query CL_DEVICE_OPENCL_C_FEATURES -device bmg", folder, library)
    assert Path("ours/stdout.log").read_bytes() == Path("theirs/stdout.log").read_bytes()
    invoke("-file wrong.cl -device bmg", "wrong")
    assert "wrong.cl:1:19: error: use of undeclared" in Path("wrong/stdout.log").read_text()


@pytest.mark.parametrize("line", ["ids bmg", f"-file {SAXPY} -device bmg", "-file x -device bmg"])
def test_host_keeps_nothing(line):
    """Without malloc's caches, which count as in use."""
    uncached = os.environ | {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    after = invoke(line, "out", calls=20, env=uncached)
    assert after[-1] == after[2] and after[-1][-1] == -1


def test_host_outlives_a_compiler_that_dies_or_is_missing():
    Path("runtime/ocloc").mkdir(parents=True)
    library = Path(shutil.copy(OURS, "runtime/ocloc")).resolve()
    assert invoke("ids bmg", "missing", library)[0][0] == -5152
    assert "cannot find" in Path("missing/stdout.log").read_text()
    Path("spvgen").write_text("#!/bin/sh\nkill -KILL $$\n")
    Path("spvgen").chmod(0o755)
    assert invoke("ids bmg", "dead", library)[0][0] == -5152
    assert "Killed" in Path("dead/stdout.log").read_text()


def test_without_room_for_outputs_they_are_files():
    words = [b"ocloc", b"-q", b"-file", bytes(SAXPY), b"-device", b"bmg", b"-out_dir", b"out"]
    library = ctypes.CDLL(str(OURS))
    assert library.oclocInvoke(len(words), (ctypes.c_char_p * 8)(*words), *[None] * 12) == 0
    assert Path("out/saxpy_bmg.bin").read_bytes().startswith(ELF_MAGIC)
    assert library.oclocVersion() == 0x10000


def test_threads_of_a_host_without_standard_files_or_children():
    script = f"""if True:
        import concurrent.futures, ctypes, os, signal
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        library = ctypes.CDLL("{OURS}")
        def call(device):
            words = (ctypes.c_char_p * 6)(b"ocloc", b"-q", b"-file", b"{SAXPY}", b"-device", device)
            return library.oclocInvoke(6, words, *[None] * 12)
        os.closerange(0, 3)
        statuses = concurrent.futures.ThreadPoolExecutor(4).map(call, [b"bmg", b"dg2", b"x"] * 8)
        os._exit(list(statuses) != [0, 0, -33] * 8)"""
    run(sys.executable, "-c", script)
    assert files_here() == ["saxpy_bmg.bin", "saxpy_dg2.bin"]


def test_exports_are_intels():
    exports = run("nm", "--format=just-symbols", "--dynamic", "--defined-only", OURS).stdout
    assert exports.split() == ["oclocFreeOutput", "oclocInvoke", "oclocVersion"]
