"""Gives the tests their device, driver and compiler, and a way to run spvgen-run itself."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import BUILD, NO_DRIVER_CACHES, Setup

RUN_KERNEL = [sys.executable, Path(__file__).with_name("programs") / "run_kernel.py"]


def pytest_addoption(parser):
    Setup.add_arguments(parser.addoption)


@pytest.fixture
def gpu(request):
    return Setup.from_arguments(request.config.option)


@dataclass
class Runner:
    """Runs spvgen-run as a user would: no shortcuts, and the two outputs kept apart."""

    folder: Path

    def start(self, *arguments, **variables):
        return subprocess.Popen(
            [BUILD / "spvgen-run", *arguments], cwd=self.folder, text=True,
            env=os.environ | NO_DRIVER_CACHES
            | {"PYOPENCL_NO_CACHE": "1", "OPENBLAS_NUM_THREADS": "1"} | variables,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def run(self, *arguments, **variables):
        process = self.start(*arguments, **variables)
        output, errors = process.communicate("input\n", timeout=300)
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    @staticmethod
    def kernel_command(body):
        """`body` has the buffer `p` and the global id `i`."""
        return [*RUN_KERNEL, f"kernel void k(global int *p) {{ int i = get_global_id(0); {body} }}"]

    def run_kernel(self, body, *options, **variables):
        return self.run("--report", "report.json", *options, "--", *self.kernel_command(body),
                        **variables)

    def reported(self, name="report.json"):
        """The counts of kernel `k`."""
        report = json.loads((self.folder / name).read_text())
        (kernel,) = (kernel for kernel in report["kernels"] if kernel["name"] == "k")
        return kernel


@pytest.fixture
def runner(tmp_path):
    return Runner(tmp_path)
