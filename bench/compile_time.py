"""CPU time and peak memory of both compilers, as processes and in process."""

import json
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

import common
from common import BUILD, Record, Settings

SPVGEN_RUNS = 7
IGC_WARM_RUNS = 2
MEBIBYTE = 1 << 20


def measure_in_process(compiler: str, settings: Settings, modules: list[Path]) -> list[Record]:
    is_igc = compiler == "igc"
    loader = [str(common.INTEL / "with")] if is_igc and not settings.is_gen9 else []
    runs = IGC_WARM_RUNS if is_igc else SPVGEN_RUNS
    command = [*loader, str(BUILD / "bench/measure"), compiler, str(runs), settings.device]
    with subprocess.Popen([*command, *modules], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        lines = (line for line in process.stdout if line.startswith('{"ok"'))
        return [json.loads(next(lines)) for _ in common.with_progress(compiler, modules)]


def measure_cold_igc(settings: Settings, module: Path) -> Record:
    output = common.scratch_folder() / "igc.bin"
    cold = common.measure_process(common.ocloc_command(settings, module, output), 1)
    if cold["ok"]:
        common.keep_igc_binary(settings, module, output)
    return cold


def measure_igc(settings: Settings, modules: list[Path]) -> dict[str, Record]:
    """Return the figures of the modules that IGC compiles."""
    store = common.CACHE / "igc" / settings.device / "times.json"
    stored: dict[str, Record] = json.loads(store.read_text()) if store.exists() else {}
    wanted = [path for path in modules if not (settings.reuse_igc and path.stem in stored)]
    for path in common.with_progress("ocloc", wanted):
        stored[path.stem] = {"cold": measure_cold_igc(settings, path)}
    wanted = [path for path in wanted if stored[path.stem]["cold"]["ok"]]
    if wanted:
        for path, warm in zip(wanted, measure_in_process("igc", settings, wanted)):
            stored[path.stem]["warm"] = warm
        store.write_text(json.dumps(stored))
    return {path.stem: stored[path.stem] for path in modules if "warm" in stored[path.stem]}


def summarise(rows: list[Record], start_up: float) -> Record:
    passes: dict[str, float] = defaultdict(float)
    for row in rows:
        for name, seconds in row["pass_seconds"].items():
            passes[name] += seconds
    worst = min(rows, key=lambda row: float(row["speed_up"]))
    memory = [row["peak_bytes"] / row["igc_peak_bytes"] for row in rows]
    return {
        "start_up_seconds": start_up,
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
    modules = common.corpus_modules(settings)
    igc = measure_igc(settings, modules)
    modules = [path for path in modules if path.stem in igc]
    start_up = common.measure_process([str(BUILD / "bench/empty")], 10 * SPVGEN_RUNS)["seconds"]
    inside = measure_in_process("spvgen", settings, modules)
    rows, failed = [], []
    for path, library in zip(common.with_progress("spvgen", modules), inside):
        command = common.spvgen_command(settings, path, common.scratch_folder() / "timed.bin")
        process = common.measure_process(command, SPVGEN_RUNS)
        if not process["ok"]:
            failed.append(path.stem)
            continue
        cold, warm = igc[path.stem]["cold"], igc[path.stem]["warm"]
        # A process cannot be quicker than the compile inside it, whatever the noise says.
        net_seconds = max(process["seconds"] - start_up, library["seconds"])
        rows.append(
            {
                "module": path.stem,
                "process_seconds": process["seconds"],
                "in_process_seconds": library["seconds"],
                "igc_cold_seconds": cold["seconds"],
                "igc_warm_seconds": warm["seconds"],
                "speed_up": warm["seconds"] / net_seconds,
                "peak_bytes": process["peak_bytes"],
                "igc_peak_bytes": cold["peak_bytes"],
                "pass_seconds": library["passes"],
            }
        )
    return {"rows": rows, "failed": failed, "summary": summarise(rows, start_up) if rows else {}}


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
