"""Runs the workloads from both compilers' binaries on the simulator, and compares the counts."""

import hashlib
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import common
from common import Record, Settings

WORKLOADS = common.ROOT / "bench/workloads"
SIMULATOR = common.BUILD / "runtime/libspvgen-node.so"


@dataclass(frozen=True)
class Workload:
    name: str
    module: Path
    kernel: str


def host_command(settings: Settings, *options: str) -> list[str]:
    # The peer is the newest IGC that knows the device, while spvgen-run prefers the installed one.
    driver = "system" if settings.is_gen9 else "current"
    runner = [str(common.BUILD / "spvgen-run"), "--device", settings.device, "--driver", driver]
    host = [sys.executable, "-B", str(WORKLOADS / "host.py")]
    return [*runner, "--compiler", "driver", *options, "--", *host]


def list_workloads(settings: Settings, flavour: str) -> list[Workload]:
    workloads = []
    listing = subprocess.check_output([*host_command(settings), "--list"], text=True)
    for line in listing.splitlines():
        name, module, kernel = line.split()
        folder = common.BUILD / "bench" if module.startswith("own-") else common.CACHE / "corpus"
        if re.search(settings.match, f"{name}.{flavour}") or re.search(settings.match, module):
            workloads.append(Workload(name, folder / f"{module}.{flavour}.spv", kernel))
    return workloads


def driver_environment(settings: Settings) -> dict[str, str]:
    if not settings.reuse_igc:
        return {**os.environ, "NEO_CACHE_PERSISTENT": "0"}
    folder = common.CACHE / "igc-programs"
    folder.mkdir(parents=True, exist_ok=True)
    places = {"cl_cache_dir": str(folder), "NEO_CACHE_DIR": str(folder)}
    return {**os.environ, **places, "NEO_CACHE_PERSISTENT": "1"}


def run_binaries(settings: Settings, binaries: dict[Workload, Path]) -> dict[Workload, Record]:
    """Return the counts of each workload whose results are right and that breaks no rule."""
    report = common.scratch_folder() / "report.json"
    report.unlink(missing_ok=True)
    command = host_command(settings, "--report", str(report))
    command += [f"{workload.name}={binary}" for workload, binary in binaries.items()]
    verdicts = subprocess.run(
        command, stdout=subprocess.PIPE, text=True, env=driver_environment(settings)
    ).stdout.splitlines()
    kernels = json.loads(report.read_text())["kernels"] if report.exists() else []
    counts = {kernel["name"]: kernel for kernel in kernels if not kernel["problems"]}
    return {
        workload: counts[workload.kernel]
        for workload, binary in binaries.items()
        if f"{workload.name} right" in verdicts and workload.kernel in counts
        and (counts[workload.kernel]["compiler"] == "spvgen") == (binary.suffix != ".spv")
    }


def count_all(settings: Settings, binaries: dict[Workload, Path]) -> dict[Workload, Record]:
    """Simulation is repeatable, so counts are kept by a digest of all that decides them."""
    setting = b"".join(path.read_bytes() for path in [SIMULATOR, *sorted(WORKLOADS.glob("*.py"))])
    folder = common.BUILD / "bench/counts" / settings.device / hashlib.sha256(setting).hexdigest()
    folder.mkdir(parents=True, exist_ok=True)
    stores = {
        workload: folder / f"{workload.name}-{hashlib.sha256(binary.read_bytes()).hexdigest()}"
        for workload, binary in binaries.items()
    }
    if new := {key: binaries[key] for key, store in stores.items() if not store.exists()}:
        for workload, counts in run_binaries(settings, new).items():
            stores[workload].write_text(json.dumps(counts))
    return {key: json.loads(store.read_text()) for key, store in stores.items() if store.exists()}


def ratio(row: Record, figure: str = "estimated_cycles") -> float:
    return common.ratio(row, figure)


def summarise(rows: list[Record]) -> Record:
    return {
        "workloads": len(rows),
        "cycles_ratio": common.geometric_mean(map(ratio, rows)),
        "worst_cycles_ratio": max(map(ratio, rows)),
        "instructions_ratio": common.geometric_mean(ratio(row, "instructions") for row in rows),
        "messages_ratio": common.geometric_mean(ratio(row, "messages") for row in rows),
    }


def measure(settings: Settings) -> Record:
    rows, failed = [], []
    for flavour in common.with_progress("workloads", settings.flavours):
        workloads = list_workloads(settings, flavour)
        modules = {each: each.module for each in workloads}
        built = {path: common.spvgen_binary(settings, path) for path in set(modules.values())}
        binaries = {each: binary for each in workloads if (binary := built[each.module])}
        # The driver refuses ocloc's bindless binaries, so it calls IGC on the modules itself.
        counts = {"igc": count_all(settings, modules), "spvgen": count_all(settings, binaries)}
        for workload in workloads:
            name = f"{workload.name}.{flavour}"
            row: Record = {key: runs[workload] for key, runs in counts.items() if workload in runs}
            failed += [f"{name}({compiler})" for compiler in counts if compiler not in row]
            if len(row) == len(counts):
                rows.append({"workload": name, "module": workload.module.stem, **row})
    return {"rows": rows, "failed": failed, "summary": summarise(rows) if rows else {}}


def show(result: Record, settings: Settings) -> None:
    figures = {
        "SIMD": "simd", "estimated cycles": "estimated_cycles", "instructions": "instructions",
        "messages": "messages", "scratch": "scratch_bytes_read",
    }
    common.print_worst_first(
        "Executed code as spvgen/IGC, worst first by estimated cycles",
        [(row["workload"], ratio(row), row) for row in result["rows"]],
        figures,
        settings,
    )
    summary = result["summary"]
    print(
        f"\nOver {summary['workloads']} workloads, by geometric mean:"
        f" {summary['cycles_ratio']:.3f} times IGC's estimated cycles"
        f" (at worst {summary['worst_cycles_ratio']:.2f}),"
        f" {summary['instructions_ratio']:.3f} times its instructions,"
        f" {summary['messages_ratio']:.3f} times its messages"
    )
