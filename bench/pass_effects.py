"""What each pass does to the corpus: its counters, and how the code grows without it."""

import re
import subprocess
from collections import Counter
from pathlib import Path

import common
from common import Record, Settings


def counters(settings: Settings, module: Path, *options: str) -> list[tuple[str, int]]:
    command = common.spvgen_command(settings, module, common.scratch_folder() / "passes.bin")
    command += ["--stats", *options]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    found = re.findall(r"(?m)^  (\w[\w -]*): (\d+)$", done.stdout + done.stderr)
    return [(name, int(value)) for name, value in found]


def work_per_item(found: list[tuple[str, int]]) -> list[float]:
    """Per kernel. An instruction counts once however wide it is."""
    widths = [value for name, value in found if name == "SIMD width"]
    counts = [value for name, value in found if name == "instructions"]
    return [count / width for count, width in zip(counts, widths, strict=True)]


def optional_passes() -> list[str]:
    listing = subprocess.check_output([str(common.SPVGEN), "--list-passes"], text=True)
    return re.findall(r"(?m)^(\S+) +optional$", listing)


def measure(settings: Settings) -> Record:
    modules = common.corpus_modules(settings)
    usual = {module: counters(settings, module) for module in modules}
    totals: Counter[str] = Counter()
    for found in usual.values():
        for name, value in found:
            totals[name] += value
    rows = []
    for name in common.with_progress("passes", optional_passes() if modules else []):
        ratios = [
            without / with_it
            for module in modules
            for with_it, without in zip(
                work_per_item(usual[module]),
                work_per_item(counters(settings, module, f"--disable-pass={name}")),
                strict=True,
            )
        ]
        changed = sum(ratio != 1 for ratio in ratios)
        rows.append({"pass": name, "changed": changed, "ratio": common.geometric_mean(ratios)})
    return {"rows": rows, "failed": [], "totals": dict(totals)}


def show(result: Record, _settings: Settings) -> None:
    common.print_table("Totals of --stats", ["counter", "total"], list(result["totals"].items()))
    common.print_table(
        "Static instructions per work-item without a pass, by geometric mean",
        ["pass", "kernels changed", "ratio"],
        [[row["pass"], row["changed"], f"{row['ratio']:.3f}"] for row in result["rows"]],
    )
