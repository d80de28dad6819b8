"""What the benchmarks share: where things are, how each compiler is run, and tables."""

import atexit
import functools
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SPVGEN_BUILD", ROOT / "build"))
CACHE = Path(os.environ.get("SPVGEN_CACHE", Path.home() / ".cache/spvgen"))
SPVGEN = BUILD / "spvgen"
INTEL = CACHE / "intel-current/bin"

Record = dict[str, Any]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Device:
    family: str
    iga_platform: str
    has_native_fp64: bool


@functools.cache
def find_device(name: str) -> Device:
    """Ask spvgen, which takes any spelling of the name."""
    version = subprocess.check_output([SPVGEN, "ids", name], text=True).split()[-1]
    table = subprocess.check_output([SPVGEN, "--list-devices"], text=True)
    release = version.rpartition(".")[0] + "."
    row = next(row for row in map(str.split, table.splitlines()) if row[1].startswith(release))
    return Device(family=row[2], iga_platform=row[3], has_native_fp64=row[4] == "native")


@dataclass(frozen=True)
class Settings:
    device: str = "tgllp"
    flavours: Sequence[str] = ("O0", "O2")
    match: str = ""
    options: str = ""  # more build options for spvgen
    sample: int = 1  # take every this many modules
    reuse_igc: bool = False
    rows: int = 0  # how many of a table's worst rows to print; 0: all

    @property
    def is_legacy(self) -> bool:
        """Only Debian's IGC still compiles for these."""
        return find_device(self.device).family in ("Gen9", "Gen9LP", "Gen11")

    @property
    def iga_platform(self) -> str:
        return find_device(self.device).iga_platform


def corpus_modules(settings: Settings) -> list[Path]:
    """Return the selected modules that IGC can compile for the device too."""
    groups = tomllib.loads((ROOT / "tests/corpus/corpus.toml").read_text())
    has_fp64 = find_device(settings.device).has_native_fp64
    paths = [
        CACHE / f"corpus/{group}-{name}.{flavour}.spv"
        for group, table in groups.items()
        for name, module in table["modules"].items()
        if has_fp64 or "fp64" not in module.get("tags", [])
        for flavour in settings.flavours
    ]
    return [path for path in paths if re.search(settings.match, path.stem)][:: settings.sample]


def spvgen_command(settings: Settings, module: Path, output: Path) -> list[str]:
    options = ["-w", "--options", settings.options]
    return [str(SPVGEN), str(module), "-d", settings.device, "-o", str(output), *options]


def ocloc_command(settings: Settings, module: Path, output: Path) -> list[str]:
    """The output's name must end in .bin."""
    program = ["/usr/bin/ocloc", "--format", "zebin"] if settings.is_legacy else [f"{INTEL}/ocloc"]
    source = ["-qq" if not settings.is_legacy else "-q", "-spirv_input", "-file", str(module)]
    name = output.name if settings.is_legacy else output.stem
    target = ["-out_dir", str(output.parent), "-output", name, "-output_no_suffix"]
    return [*program, *source, "-device", settings.device, *target]


def igc_binary(settings: Settings, module: Path) -> Path | None:
    """Return IGC's binary, or None if it refuses the module. The last one made is kept."""
    kept = CACHE / "igc" / settings.device / f"{module.stem}.bin"
    is_current = kept.exists() and kept.stat().st_mtime >= module.stat().st_mtime
    if is_current and (settings.reuse_igc or kept in fresh_igc_binaries):
        return kept
    output = scratch_folder() / "igc.bin"
    done = subprocess.run(ocloc_command(settings, module, output), capture_output=True)
    return keep_igc_binary(settings, module, output) if done.returncode == 0 else None


fresh_igc_binaries: set[Path] = set()


def keep_igc_binary(settings: Settings, module: Path, output: Path) -> Path:
    kept = CACHE / "igc" / settings.device / f"{module.stem}.bin"
    kept.parent.mkdir(parents=True, exist_ok=True)
    partial = kept.with_suffix(f".{os.getpid()}")
    partial.write_bytes(output.read_bytes())
    partial.replace(kept)
    fresh_igc_binaries.add(kept)
    return kept


def spvgen_binary(settings: Settings, module: Path) -> Path | None:
    """Return spvgen's binary, or print why there is none."""
    output = scratch_folder() / f"{module.stem}.bin"
    done = subprocess.run(spvgen_command(settings, module, output))
    return output if done.returncode == 0 else None


def binary_pairs(
    label: str, settings: Settings, failed: list[str]
) -> Iterator[tuple[Path, Path, Path]]:
    """Yield each module, spvgen's binary and IGC's. Those that only spvgen refuses are `failed`."""
    for module in with_progress(label, corpus_modules(settings)):
        if not (reference := igc_binary(settings, module)):
            continue
        if binary := spvgen_binary(settings, module):
            yield module, binary, reference
        else:
            failed.append(module.stem)


@functools.cache
def scratch_folder() -> Path:
    """Each run has its own, since runs for several devices use the same names."""
    (BUILD / "bench").mkdir(parents=True, exist_ok=True)
    folder = tempfile.mkdtemp(prefix="scratch-", dir=BUILD / "bench")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def measure_process(command: Sequence[str], run_count: int, output: Path | str = "") -> Record:
    """Return whether the command succeeded, its CPU seconds and its peak memory."""
    measure = [str(BUILD / "bench/measure"), "process", str(run_count), str(output), *command]
    done = subprocess.run(measure, capture_output=True, text=True, errors="replace", check=True)
    return {**json.loads(done.stdout), "message": done.stderr.strip()[-300:]}


def with_progress(label: str, items: Sequence[Item]) -> Iterator[Item]:
    shown = sys.stderr.isatty()
    for index, item in enumerate(items):
        if shown:
            print(f"\r\033[K{label} [{index + 1}/{len(items)}]", end="", file=sys.stderr)
        yield item
    if shown:
        print("\r\033[K", end="", file=sys.stderr)


def ratio(row: Record, figure: str) -> float:
    return float(row["spvgen"][figure] / row["igc"][figure])


def geometric_mean(values: Iterable[float]) -> float:
    logarithms = [math.log(value) for value in values]
    return math.exp(sum(logarithms) / len(logarithms)) if logarithms else math.nan


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [list(header)] + [
        [f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows
    ]
    widths = [max(len(row[column]) for row in cells) for column in range(len(header))]
    print(f"\n{title}")
    for first, *others in cells:
        aligned = (cell.rjust(width) for cell, width in zip(others, widths[1:]))
        print(first.ljust(widths[0]), *aligned, sep="  ")


def print_worst_first(
    title: str, rows: list[tuple[str, float, Record]], figures: dict[str, str], settings: Settings
) -> None:
    """Each row is a name, its ratio, and both compilers' figures; `figures` are by heading."""
    worst = sorted(rows, key=lambda row: row[1], reverse=True)[: settings.rows or None]
    print_table(
        title,
        ["name", "ratio", *figures],
        [
            [name, rank, *(f"{row['spvgen'][key]}/{row['igc'][key]}" for key in figures.values())]
            for name, rank, row in worst
        ],
    )
