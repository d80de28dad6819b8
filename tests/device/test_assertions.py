"""A failed SYCL assertion under Level Zero, with and without a handler in the module."""

import subprocess
import sys
from pathlib import Path

import pytest
from harness import BUILD, ROOT, Setup

LAUNCH = [sys.executable, Path(__file__).with_name("programs") / "level_zero_module.py"]
LAUNCH_BY_OPENCL = """
import sys, numpy, pyopencl as cl
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
program = cl.Program(queue.context, [queue.device], [open(sys.argv[1], "rb").read()]).build()
word = numpy.zeros(1, numpy.int32)
buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=word)
program.k(queue, (1,), (1,), buffer)
cl.enqueue_copy(queue, word, buffer)
print(word)
"""
SOURCE = """
global int failed_line;
global char condition[] = "i < limit", file[] = "roots.cpp", function[] = "root";

void __devicelib_assert_fail(const char *condition, const char *file, int line,
    const char *function, ulong x, ulong y, ulong z, ulong local_x, ulong local_y, ulong local_z)
    HANDLER

__attribute__((noinline)) void fail(const char *text, int item)
{
    __devicelib_assert_fail(text, file, 12, function, item, 0, 0, 4, 5, 6);
}

kernel void k(global int *word)
{
    for (int item = *word; item < FAILURES; item++)
        fail(condition, item);
    *word = 12345;
}
"""
IMPORTED, FALLBACK = ";", "{ failed_line = line; }"


def message(item):
    return (f"roots.cpp:12: root: global id: [{item},0,0], local id: [4,5,6] "
            "Assertion `i < limit` failed.")


def failures(output):
    return sorted(line for line in output.splitlines() if "roots.cpp" in line)


def translate(folder, handler, count):
    (folder / "k.cl").write_text(SOURCE.replace("HANDLER", handler))
    subprocess.check_call([ROOT / "tools" / "opencl-to-spirv", folder / "k.cl", folder / "k.spv",
                           "-cl-std=CL2.0", f"-DFAILURES={count}"])
    return folder / "k.spv"


@pytest.mark.parametrize("device, handler, options", [
    ("tgllp", FALLBACK, ""), ("dg2", IMPORTED, "-spvgen-function-control=stack-call"),
    ("bmg", IMPORTED, "")])
def test_the_driver_reports_and_aborts(tmp_path, device, handler, options):
    gpu = Setup(device, driver="current", build_options=options)
    status, output = gpu.run(*LAUNCH, translate(tmp_path, handler, 2))
    assert failures(output) == [message(0), message(1)]
    assert status != 0 and "12345" not in output


def test_an_assertion_that_holds_is_silent(tmp_path):
    assert Setup("bmg").run(*LAUNCH, translate(tmp_path, IMPORTED, 0)) == (0, "12345\n")


def test_more_failures_than_the_buffer_holds(tmp_path):
    status, output = Setup("bmg").run(*LAUNCH, translate(tmp_path, FALLBACK, 256))
    assert status != 0 and 100 < len(failures(output)) < 256
    assert set(failures(output)) <= set(map(message, range(256)))


@pytest.mark.parametrize("device, driver, aborts",
                         [("tgllp", "system", False), ("bmg", "current", True)])
def test_a_binary_loads_under_every_driver_of_its_device(tmp_path, device, driver, aborts):
    binary = tmp_path / "k.bin"
    module = translate(tmp_path, IMPORTED, 1)
    subprocess.check_call([BUILD / "spvgen", module, "-d", device, "-o", binary])
    status, output = Setup(device, "driver", driver).run(*LAUNCH, binary)
    assert failures(output) == [message(0)] and (status != 0) == aborts


@pytest.mark.parametrize("options, count", [("", 1), ("-spvgen-assert-buffer", 0)])
def test_a_binary_for_level_zero_is_safe_under_opencl(tmp_path, options, count):
    binary = tmp_path / "k.bin"
    subprocess.check_call([BUILD / "spvgen", translate(tmp_path, FALLBACK, 1), "-d", "bmg",
                           f"--options={options}", "-o", binary])
    status, output = Setup("bmg", "driver").run(sys.executable, "-c", LAUNCH_BY_OPENCL, binary)
    assert status == 0 and "12345" in output and failures(output) == [message(0)] * count, output
