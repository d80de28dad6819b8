"""CPU time and peak memory of both compilers, as processes and in process."""

import functools
import json
import shutil
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE

import common
from common import BUILD, Record, Settings

RUNS = {"spvgen": 7, "igc": 3}
MEBIBYTE = 1 << 20

Measurer = Callable[[Path], Record]


@contextmanager
def warm_compiler(name: str, settings: Settings, options: str = "") -> Iterator[Measurer]:
    """Keep a process with the compiler loaded, and yield the function that times it on a module."""
    loader = [str(common.INTEL / "with")] if name == "igc" and not settings.is_legacy else []
    command = [*loader, str(BUILD / "bench/measure"), name, str(RUNS[name]), settings.device]
    with subprocess.Popen([*command, options], stdin=PIPE, stdout=PIPE, text=True) as process:

        def time_module(module: Path) -> Record:
            assert process.stdin and process.stdout
            print(module, file=process.stdin, flush=True)
            return dict(json.loads(next(line for line in process.stdout if line[:5] == '{"ok"')))

        yield time_module


def measure_igc(settings: Settings, module: Path, warm: Measurer) -> Record | None:
    """Return None if IGC refuses the module."""
    store = common.CACHE / "igc" / settings.device / f"{module.stem}.times.json"
    if settings.reuse_igc and store.exists():
        return dict(json.loads(store.read_text()))
    output = common.scratch_folder() / "igc.bin"
    cold = common.measure_process(common.ocloc_command(settings, module, output), 1)
    if not cold["ok"]:
        return None
    common.keep_igc_binary(settings, module, output)
    figures = {"cold": cold, "warm": warm(module)}
    store.write_text(json.dumps(figures))
    return figures


@functools.cache
def installed(program: Path) -> str:
    """A linker writes in pieces, and so leaves its output in pages that are slower to map."""
    return str(shutil.copy(program, common.scratch_folder()))


def measure_spvgen(settings: Settings, module: Path, warm: Measurer, igc: Record) -> Record | None:
    """Return the module's row, or None if spvgen refuses it."""
    output = common.scratch_folder() / "timed.bin"
    command = [installed(common.SPVGEN), *common.spvgen_command(settings, module, output)[1:]]
    process = common.measure_process(command, RUNS["spvgen"], output)
    if not process["ok"]:
        return None
    library = warm(module)
    start_up = common.measure_process([installed(BUILD / "bench/empty")], RUNS["spvgen"])["seconds"]
    # A process cannot be quicker than the compile inside it, whatever the noise says.
    net_seconds = max(process["seconds"] - start_up, library["seconds"])
    return {
        "module": module.stem,
        "process_seconds": process["seconds"],
        "start_up_seconds": start_up,
        "in_process_seconds": library["seconds"],
        "igc_cold_seconds": igc["cold"]["seconds"],
        "igc_warm_seconds": igc["warm"]["seconds"],
        "speed_up": igc["warm"]["seconds"] / net_seconds,
        "peak_bytes": process["peak_bytes"],
        "igc_peak_bytes": igc["cold"]["peak_bytes"],
        "pass_seconds": library["passes"],
    }


def summarise(rows: list[Record]) -> Record:
    passes: dict[str, float] = defaultdict(float)
    for row in rows:
        for name, seconds in row["pass_seconds"].items():
            passes[name] += seconds
    worst = min(rows, key=lambda row: float(row["speed_up"]))
    memory = [row["peak_bytes"] / row["igc_peak_bytes"] for row in rows]
    return {
        "modules": len(rows),
        "speed_up": common.geometric_mean(row["speed_up"] for row in rows),
        "worst_speed_up": worst["speed_up"],
        "worst_module": worst["module"],
        "process_speed_up": common.geometric_mean(
            row["igc_cold_seconds"] / row["process_seconds"] for row in rows
        ),
        "in_process_speed_up": common.geometric_mean(
            row["igc_warm_seconds"] / row["in_process_seconds"] for row in rows
        ),
        "median_memory_ratio": statistics.median(memory),
        "worst_memory_ratio": max(memory),
        "pass_seconds": passes,
    }


def measure(settings: Settings) -> Record:
    """The compilers take turns on each module, as the machine's speed may drift."""
    rows, failed = [], []
    with warm_compiler("igc", settings) as igc, warm_compiler("spvgen", settings) as spvgen:
        for module in common.with_progress("time", common.corpus_modules(settings)):
            if not (reference := measure_igc(settings, module, igc)):
                continue
            if row := measure_spvgen(settings, module, spvgen, reference):
                rows.append(row)
            else:
                failed.append(module.stem)
    return {"rows": rows, "failed": failed, "summary": summarise(rows) if rows else {}}


def show(result: Record, settings: Settings) -> None:
    rows = sorted(result["rows"], key=lambda row: float(row["speed_up"]))[: settings.rows or None]
    times = ["process_seconds", "in_process_seconds", "igc_cold_seconds", "igc_warm_seconds"]
    common.print_table(
        "Compile time (CPU ms) and peak memory (MiB), worst first",
        ["module", "process", "library", "IGC cold", "IGC warm", "speed-up", "MiB", "IGC MiB"],
        [
            [row["module"], *(1e3 * row[key] for key in times), row["speed_up"]]
            + [row["peak_bytes"] / MEBIBYTE, row["igc_peak_bytes"] / MEBIBYTE]
            for row in rows
        ],
    )
    summary = result["summary"]
    total = sum(summary["pass_seconds"].values())
    common.print_table(
        "Time per pass, over all modules",
        ["pass", "ms", "%"],
        [[name, 1e3 * time, 100 * time / total] for name, time in summary["pass_seconds"].items()],
    )
    print(
        f"\nProcess less start-up, against warm IGC: {summary['speed_up']:.1f} times faster by"
        f" geometric mean, {summary['worst_speed_up']:.1f} on {summary['worst_module']}\n"
        f"Process against ocloc: {summary['process_speed_up']:.1f} times\n"
        f"Library against warm IGC: {summary['in_process_speed_up']:.1f} times\n"
        f"Peak memory over ocloc's: {summary['median_memory_ratio']:.3f} at the median,"
        f" {summary['worst_memory_ratio']:.3f} at worst"
    )
