"""How the execution tests start a program under spvgen-run."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPVGEN_BUILD", ROOT / "build"))
CACHE = Path(os.environ.get("SPVGEN_CACHE", Path.home() / ".cache" / "spvgen"))
SHORTCUTS = BUILD / "tests" / "shortcuts"
ADAPTER = (BUILD / "runtime" / "adapter").resolve()
TIMED_OUT = 124
# So that each test has its own build, with its log.
NO_DRIVER_CACHES = {"NEO_CACHE_PERSISTENT": "0", "cl_cache_dir": "/dev/null"}


@dataclass(frozen=True)
class Setup:
    """A device, a driver and a compiler."""

    device: str = "tgllp"
    compiler: str = "spvgen"
    driver: str = ""
    build_options: str = ""
    run_options: str = ""
    doubles: bool = False  # spvgen is to emulate them where the GPU has none
    # A folder for the driver's caches. With one, only LD_LIBRARY_PATH chooses spvgen.
    drop_in: str = ""

    @staticmethod
    def add_arguments(add: Callable[..., object]) -> None:
        add("--device", default="tgllp")
        add("--compiler", default="spvgen", choices=["spvgen", "driver"])
        add("--driver", default="", choices=["system", "current"])
        add("--build-options", default="", help="for each of spvgen's builds")
        add("--run-options", default="", help="more options of spvgen-run")
        add("--drop-in", default="", metavar="FOLDER",
            help="choose spvgen by LD_LIBRARY_PATH alone, with the driver's caches in this folder")

    @staticmethod
    def from_arguments(given: argparse.Namespace) -> "Setup":
        return Setup(given.device, given.compiler, given.driver, given.build_options,
                     given.run_options, drop_in=given.drop_in)

    def with_igc(self) -> "Setup":
        return replace(self, compiler="driver", build_options="", drop_in="")

    def with_doubles(self) -> "Setup":
        return replace(self, doubles=True)

    def name(self) -> str:
        return "-".join(filter(None, [self.device, self.driver, self.compiler]))

    def command(self, *program: str | Path) -> list[str]:
        compiler = "driver" if self.drop_in else self.compiler
        words = [str(BUILD / "spvgen-run"), "--device", self.device, "--compiler", compiler]
        if self.driver:
            words += ["--driver", self.driver]
        if self.doubles and compiler == "spvgen":
            words += ["--emulate-doubles"]
        if compiler == "spvgen":
            words += ["--build-options", f"-spvgen-verify {self.build_options}"]
        return words + shlex.split(self.run_options) + ["--", *map(str, program)]

    def environment(self) -> dict[str, str]:
        """Keeps what Intel's front end and IGC produce, which no change of ours affects."""
        variables = dict(os.environ, SPVGEN_CACHE=str(CACHE), LD_LIBRARY_PATH=str(SHORTCUTS))
        if self.compiler == "driver":
            binaries = CACHE / "igc-programs"
            binaries.mkdir(parents=True, exist_ok=True)
            variables.update(cl_cache_dir=str(binaries), NEO_CACHE_DIR=str(binaries),
                             NEO_CACHE_PERSISTENT="1")
        elif self.drop_in:
            variables.update(LD_LIBRARY_PATH=f"{ADAPTER}:{SHORTCUTS}", cl_cache_dir=self.drop_in,
                             NEO_CACHE_DIR=self.drop_in, NEO_CACHE_PERSISTENT="1")
            if self.doubles:
                variables.update(OverrideDefaultFP64Settings="1")
        else:
            variables.update(NO_DRIVER_CACHES)
        return variables

    def run(self, *program: str | Path, seconds: int = 600, folder: Path | None = None,
            **variables: str) -> tuple[int, str]:
        """Returns the exit status and all output."""
        done = subprocess.run(
            ["timeout", "--kill-after=5", str(seconds), *self.command(*program)],
            env=self.environment() | variables, cwd=folder, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
        return done.returncode, done.stdout

    def run_reporting(self, *program: str | Path, **variables: str) -> tuple[str, set[str]]:
        """The program must succeed. Returns its output, and the compilers of its own kernels."""
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder) / "report.json"
            options = f"{self.run_options} --report {shlex.quote(str(report))}"
            reporting = replace(self, run_options=options)
            status, output = reporting.run(*program, seconds=600, folder=None, **variables)
            assert status == 0, output
            kernels = json.loads(report.read_text())["kernels"]
        return output, {kernel["compiler"] for kernel in kernels} - {"unknown"}


def from_conda_forge(name: str, wanted: str, *packages: str) -> Path:
    """Returns the file that matches `wanted`, and installs it in the cache if need be."""
    folder = CACHE / name
    if not any(folder.glob(wanted)):
        if not shutil.which("micromamba"):
            raise SystemExit(f"this needs micromamba, to install {', '.join(packages)}")
        subprocess.check_call(["micromamba", "create", "-y", "-p", str(folder), "-c", "conda-forge",
                               *packages])
    return min(folder.glob(wanted))


def finish(passed: int, failed: int) -> int:
    """Prints the last line of a suite and returns its exit status."""
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0
