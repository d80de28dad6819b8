"""An output file is either as it was or complete."""

import fcntl
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from command import SAXPY, SPVGEN, VARIED, binary_of, files_here, spvgen

OLD = b"an earlier build"


@pytest.fixture
def output():
    Path("out.bin").write_bytes(OLD)
    return Path("out.bin")


@pytest.mark.parametrize("more", [[], ["-S"], ["--report", "page.html"]])
def test_failed_compile_keeps_the_old_output(output, more):
    Path("bad.spv").write_bytes(SAXPY.read_bytes()[:200])
    spvgen("bad.spv", "-d", "tgllp", "-o", output, *more, status=1)
    assert output.read_bytes() == OLD and files_here() == ["bad.spv", "out.bin"]


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))


def test_write_that_stops_halfway_keeps_the_old_output(output):
    done = spvgen(VARIED, "-d", "tgllp", "-o", output, status=1, preexec_fn=limit_file_size)
    assert "cannot write out.bin" in done.stderr
    assert output.read_bytes() == OLD and files_here() == ["out.bin"]


def test_output_is_replaced_and_never_rewritten_in_place(output):
    output.chmod(0o640)
    with output.open("rb") as reader:
        spvgen(SAXPY, "-d", "tgllp", "-o", output)
        assert reader.read() == OLD
    assert output.read_bytes() == binary_of(SAXPY) and output.stat().st_mode & 0o777 == 0o640


def stop_on_creating_a_file(signal_number):
    """Run the compiler, which the kernel signals as soon as a file appears in this folder."""

    def watch():
        folder = os.open(".", os.O_RDONLY)
        os.set_inheritable(folder, True)
        fcntl.fcntl(folder, fcntl.F_SETSIG, signal_number)
        fcntl.fcntl(folder, fcntl.F_NOTIFY, fcntl.DN_CREATE)

    words = [VARIED, "-d", "tgllp", "-o", "out.bin"]
    spvgen(*words, status=-signal_number, preexec_fn=watch, close_fds=False)


def test_killed_process_keeps_the_old_output(output):
    stop_on_creating_a_file(signal.SIGKILL)
    assert output.read_bytes() == OLD


def test_terminated_process_leaves_no_temporary_file(output):
    stop_on_creating_a_file(signal.SIGTERM)
    assert files_here() == ["out.bin"] and output.read_bytes() == binary_of(VARIED)


def test_stdout_that_fills_up_is_an_error():
    with open("listing", "wb") as listing:
        command = [SPVGEN, VARIED, "-d", "tgllp", "-S"]
        assert subprocess.call(command, stdout=listing, preexec_fn=limit_file_size) == 1


def test_link_stays_a_link(output):
    Path("link.bin").symlink_to(output)
    spvgen(SAXPY, "-d", "tgllp", "-o", "link.bin")
    assert Path("link.bin").is_symlink() and output.read_bytes() == binary_of(SAXPY)


def test_dangling_links_stay_and_get_their_file():
    Path("a/b").mkdir(parents=True)
    Path("a/first").symlink_to("b/second")
    Path("a/b/second").symlink_to("../new.bin")
    spvgen(SAXPY, "-d", "tgllp", "-o", "a/first")
    assert Path("a/first").is_symlink() and Path("a/b/second").is_symlink()
    assert Path("a/new.bin").read_bytes() == binary_of(SAXPY)


@pytest.mark.parametrize("target", ["link.bin", "missing/new.bin"])
def test_link_that_can_lead_nowhere_stays(target):
    Path("link.bin").symlink_to(target)
    assert "cannot write" in spvgen(SAXPY, "-d", "tgllp", "-o", "link.bin", status=1).stderr
    assert os.readlink("link.bin") == target


@pytest.mark.parametrize("words", [[], ["-o", "./k.bin"], ["-o", "x", "--report", "k.bin"]])
def test_input_is_never_overwritten(words):
    shutil.copy(SAXPY, "k.bin")
    assert "overwrite the input" in spvgen("k.bin", "-d", "tgllp", *words, status=2).stderr
    assert Path("k.bin").read_bytes() == SAXPY.read_bytes()


def test_missing_folder_is_named():
    assert "no/out.bin" in spvgen(SAXPY, "-d", "tgllp", "-o", "no/out.bin", status=1).stderr
