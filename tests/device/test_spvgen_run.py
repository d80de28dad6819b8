"""spvgen-run and the virtual render node."""

import json
import shlex
import signal
import subprocess

import pytest
from harness import ADAPTER, BUILD

DEVICES = subprocess.check_output([BUILD / "spvgen-run", "--list-devices"], text=True).split()
each_driver = pytest.mark.parametrize("driver", ["system", "current"])


@each_driver
def test_input_output_and_status_pass_through(runner, driver):
    done = runner.run("--driver", driver, "--", "sh", "-c", "cat; echo aside >&2; exit 7")
    assert (done.returncode, done.stdout, done.stderr) == (7, "input\n", "aside\n")


def test_a_crash_is_named(runner):
    done = runner.run("--", "sh", "-c", "kill -ABRT $$")
    assert done.returncode == 128 + signal.SIGABRT and "Aborted" in done.stderr


def test_stopping_it_stops_the_program(runner):
    process = runner.start("--", "sh", "-c", "echo started; exec sleep 100")
    process.stdout.readline()
    process.terminate()
    process.communicate(timeout=50)
    assert process.returncode == 128 + signal.SIGTERM


@pytest.mark.parametrize("line, status, message", [
    ("", 2, "no program"),
    ("--device tgl -- true", 2, "tgllp"),
    ("--compiler igc -- true", 2, "driver|spvgen"),
    ("--seed -1 -- true", 2, "whole number"),
    ("--device real --report r.json -- true", 2, "virtual device"),
    ("--compiler driver --fallback -- true", 2, "needs --compiler spvgen"),
    ("--device skl --driver current -- true", 2, "no longer supports skl"),
    ("--report absent/r.json -- true", 125, "absent/r.json"),
    ("-- ./absent", 127, "./absent"),
])
def test_mistakes_are_explained(runner, line, status, message):
    done = runner.run(*line.split())
    assert (done.returncode, done.stdout) == (status, "") and message in done.stderr


def test_a_program_that_cannot_start_leaves_the_old_report(runner):
    (runner.folder / "report.json").write_text("old")
    runner.run("--report", "report.json", "--", "./absent")
    assert (runner.folder / "report.json").read_text() == "old"


def test_programs_find_their_own_files_under_the_current_driver(runner):
    command = ["clang-15", "-print-resource-dir"]
    assert (runner.run("--driver", "current", "--", *command).stdout
            == subprocess.check_output(command, text=True))


def test_a_real_device_gets_only_the_driver_and_the_adapter():
    listing = subprocess.check_output([BUILD / "spvgen-run", "--device", "real", "--", "env"],
                                      env={}, text=True)
    variables = dict(line.split("=", 1) for line in listing.splitlines())
    assert variables["LD_LIBRARY_PATH"] == str(ADAPTER)
    sanitizer = {"LD_PRELOAD", "ASAN_OPTIONS", "DisableDeepBind"} if "ASAN" in listing else set()
    assert variables.keys() - sanitizer == {"LD_LIBRARY_PATH", "OCL_ICD_VENDORS"}


@pytest.mark.parametrize("device", DEVICES)
def test_each_device_runs_a_kernel(runner, device):
    done = runner.run_kernel("p[i] = i;", "--device", device)
    assert (done.returncode, done.stdout.split()[0], done.stderr) == (0, "2016", "")
    assert runner.reported()["compiler"] == "spvgen"


@each_driver
def test_the_report_adds_up_child_processes(runner, driver):
    child = shlex.join(map(str, runner.kernel_command("p[i] += i;")))
    done = runner.run("--compiler", "driver", "--driver", driver, "--report", "report.json", "--",
                      "sh", "-c", f"{child} & {child}; wait")
    assert (done.returncode, done.stderr) == (0, "")
    kernel = runner.reported()
    assert (kernel["compiler"], kernel["dispatches"]) == ("driver", 2)
    assert kernel["threads"] * kernel["simd"] == 128
    assert kernel["bytes_read"] == kernel["bytes_written"] == 512
    assert kernel["estimated_cycles"] > kernel["instructions"] > kernel["messages"] > 0


@pytest.mark.parametrize("body, options, message", [
    ("p[i + (1L << 40)] = i;", ["--build-options", "-cl-intel-greater-than-4GB-buffer-required"],
     "bounds"),
    ("while (atomic_add(p, 0) == 0) {}", ["--budget", "1000"], "budget"),
])
def test_a_problem_fails_a_program_that_succeeds(runner, body, options, message):
    done = runner.run_kernel(body, *options)
    assert done.returncode == 1 and done.stdout.startswith("0\n")
    assert "spvgen-run: kernel k, offset" in done.stderr and message in done.stderr
    assert json.loads((runner.folder / "report.json").read_text())["problems"] > 0


def test_runs_at_the_same_time_stay_apart(runner):
    bodies = {"good.json": "p[i] = 1;", "bad.json": "while (atomic_add(p, 0) == 0) {}"}
    processes = [runner.start("--budget", "1000", "--report", name, "--",
                              *runner.kernel_command(body)) for name, body in bodies.items()]
    for process in processes:
        process.communicate(timeout=300)
    assert [process.returncode for process in processes] == [0, 1]
    assert [runner.reported(name)["problems"] > 0 for name in bodies] == [False, True]


def test_a_seed_decides_the_order_of_threads(runner):
    def result(seed):
        body = "for (int n = 0; n < 9; n++) atomic_add(p + 1, i * atomic_inc(p));"
        return int(runner.run_kernel(body, "--seed", seed).stdout.split()[0])

    assert result("1") == result("1") != result("0")
