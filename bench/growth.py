"""How time and memory grow with the input, beside IGC."""

import json
import re
import subprocess
from pathlib import Path

import common
from common import Record, Settings
from shapes import SHAPES

SIZES = (500, 5000, 50000)
ALLOWED_GROWTH = 15  # for ten times the input
CPU_SECONDS, ADDRESS_SPACE_BYTES = 60, 4 << 30
LIMITED = ["/usr/bin/prlimit", f"--cpu={CPU_SECONDS}", f"--as={ADDRESS_SPACE_BYTES}", "--core=0"]
MEBIBYTE = 1 << 20


def assemble(shape: str, size: int) -> Path:
    path = common.scratch_folder() / f"{shape}-{size}.spv"
    if not path.exists() or path.stat().st_mtime < Path(__file__).with_name("shapes.py").stat().st_mtime:
        subprocess.run(["spirv-as", "--target-env", "spv1.2", "-", "-o", path],
                       input=SHAPES[shape](size), text=True, check=True)
    return path


def measure_igc(settings: Settings, shape: str) -> list[Record]:
    """Stops at the first size that IGC fails on."""
    store = common.CACHE / "igc" / settings.device / f"growth-{shape}.json"
    runs: list[Record] = []
    if settings.reuse_igc:
        return json.loads(store.read_text()) if store.exists() else runs
    for size in SIZES:
        output = common.scratch_folder() / "igc.bin"
        command = common.ocloc_command(settings, assemble(shape, size), output)
        runs.append(common.measure_process([*LIMITED, *command], 1))
        if not runs[-1]["ok"]:
            break
    store.parent.mkdir(parents=True, exist_ok=True)
    store.write_text(json.dumps(runs))
    return runs


def measure_spvgen(settings: Settings, shape: str, size: int) -> Record:
    command = common.spvgen_command(settings, assemble(shape, size), common.scratch_folder() / "growth.bin")
    return common.measure_process([*LIMITED, *command], 1 if size == SIZES[-1] else 3)


def is_acceptable(run: Record, smaller: Record | None, size: int) -> bool:
    if not run["ok"]:
        return size == SIZES[-1] and bool(re.search(r"error: .*(limit|more than|too many)", run["message"]))
    return smaller is None or not smaller["ok"] or all(
        run[cost] <= ALLOWED_GROWTH * smaller[cost] for cost in ("seconds", "peak_bytes"))


def measure(settings: Settings) -> Record:
    rows, failed = [], []
    for shape in common.with_progress("growth", [name for name in SHAPES if re.search(settings.match, name)]):
        igc, smaller = measure_igc(settings, shape), None
        for index, size in enumerate(SIZES):
            run = measure_spvgen(settings, shape, size)
            rows.append({"shape": shape, "size": size, "spvgen": run, "smaller": smaller,
                         "igc": igc[index] if index < len(igc) else None})
            if not is_acceptable(run, smaller, size):
                failed.append(f"{shape}-{size}")
            smaller = run
    return {"rows": rows, "failed": failed}


def costs(run: Record | None, failure: str) -> list[object]:
    if run is None or not run["ok"]:
        return [failure if run else "-", "-"]
    return [run["seconds"] * 1000, run["peak_bytes"] / MEBIBYTE]


def growth(run: Record, smaller: Record | None) -> list[object]:
    if smaller is None or not (run["ok"] and smaller["ok"]):
        return ["-", "-"]
    return [run[cost] / smaller[cost] for cost in ("seconds", "peak_bytes")]


def show(result: Record, settings: Settings) -> None:
    common.print_table(
        f"Growth on {settings.device}: CPU time and peak memory, with at most {CPU_SECONDS} s each",
        ["shape", "size", "ms", "MiB", "time x", "memory x", "IGC ms", "IGC MiB"],
        [[row["shape"], row["size"], *costs(row["spvgen"], "refused"),
          *growth(row["spvgen"], row["smaller"]), *costs(row["igc"], "fails")]
         for row in result["rows"]])
    for row in result["rows"]:
        if not row["spvgen"]["ok"]:
            print(f"{row['shape']} {row['size']}: {row['spvgen']['message'] or 'out of time'}")
