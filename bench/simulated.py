"""Runs a program on the simulator with either compiler, and compares kernels' counts."""

import functools
import hashlib
import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import common
from common import Record, Settings

BOUNDS = ("latency", "pipe", "port", "memory")


@functools.cache
def tools_digest() -> bytes:
    """Changes with the simulator or with Intel's tools."""
    simulator = (common.BUILD / "runtime/libspvgen-node.so").read_bytes()
    unpacked_at = (common.INTEL / "ocloc").stat().st_mtime
    return hashlib.sha256(simulator + str(unpacked_at).encode()).digest()


def modules_folder(settings: Settings, name: str) -> Path:
    """Return an empty folder for the SPIR-V that spvgen is given."""
    folder = common.BUILD / "bench/modules" / settings.device / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def driver_caches(keeps_binaries: bool) -> dict[str, str]:
    if not keeps_binaries:
        return {"NEO_CACHE_PERSISTENT": "0", "cl_cache_dir": "/dev/null"}
    folder = common.CACHE / "igc-programs"
    folder.mkdir(parents=True, exist_ok=True)
    return {"NEO_CACHE_PERSISTENT": "1", "cl_cache_dir": str(folder), "NEO_CACHE_DIR": str(folder)}


def run(
    settings: Settings, compiler: str, program: Sequence[object], **variables: str
) -> tuple[subprocess.CompletedProcess[str], list[Record]]:
    """Return the process and its kernels' counts. The driver keeps IGC's binaries."""
    report = common.scratch_folder() / "report.json"
    # The peer is the newest IGC that knows the device, while spvgen-run prefers the installed one.
    command = [common.BUILD / "spvgen-run", "--device", settings.device, "--report", report,
               "--driver", "system" if settings.is_legacy else "current", "--compiler", compiler]
    if compiler == "spvgen" and settings.options:
        command += ["--build-options", settings.options]
    variables |= {"PYOPENCL_NO_CACHE": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        [str(word) for word in [*command, "--", *program]], stdout=subprocess.PIPE, text=True,
        errors="replace", env=os.environ | driver_caches(compiler == "driver") | variables,
    )
    kernels = json.loads(report.read_text())["kernels"] if report.exists() else []
    report.unlink(missing_ok=True)
    return done, [kernel for kernel in kernels if kernel["compiler"] != "unknown"]


def ratio(row: Record, figure: str = "estimated_cycles") -> float:
    return common.ratio(row, figure)


def summarise(rows: list[Record]) -> Record:
    if not rows:
        return {}
    means = {"cycles": "estimated_cycles", "elapsed": "elapsed_cycles",
             "instructions": "instructions", "messages": "messages"}
    return {
        "workloads": len(rows),
        "worst_cycles_ratio": max(map(ratio, rows)),
        "above_1_1": sum(ratio(row) > 1.1 for row in rows),
        **{f"{name}_ratio": common.geometric_mean(ratio(row, figure) for row in rows)
           for name, figure in means.items()},
    }


def with_bound(counts: Record) -> Record:
    return {**counts, "bound": max((counts[f"{name}_bound"], name) for name in BOUNDS)[1]}


def show(result: Record, settings: Settings, above: float = 0) -> None:
    figures = {
        "SIMD": "simd", "estimated cycles": "estimated_cycles", "bound": "bound",
        "instructions": "instructions", "messages": "messages", "scratch": "scratch_bytes_read",
        "bank conflicts": "bank_conflicts",
    }
    common.print_worst_first(
        f"Executed code on {settings.device} as spvgen/IGC, worst first by estimated cycles",
        [(row["workload"], ratio(row), {key: with_bound(row[key]) for key in ("spvgen", "igc")})
         for row in result["rows"] if ratio(row) > above],
        figures,
        settings,
    )
    print(
        "\nOver {workloads} kernels, by geometric mean: {cycles_ratio:.3f} times IGC's estimated"
        " cycles (at worst {worst_cycles_ratio:.2f}, {above_1_1} above 1.1), {elapsed_ratio:.3f} as"
        " launched, {instructions_ratio:.3f} times its instructions, {messages_ratio:.3f} times its"
        " messages".format(**result["summary"])
    )
