"""Runs the ESIMD test programs with each compiler, and times both on the modules that they build.

The programs check their results against the host's.
"""

import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path

import common
import compile_time
import simulated
from common import Record, Settings

BUILD_OPTIONS = "-vc-codegen -disable-finalizer-msg"  # as the SYCL runtime passes them


def programs(settings: Settings) -> list[tuple[Path, list[str]]]:
    """Return the executables, each with the names of its programs that the device can run."""
    script = common.ROOT / "tests/device/esimd_programs.py"
    listing = json.loads(subprocess.check_output([sys.executable, "-B", script, settings.device]))
    return [(Path(program), names) for program, names in listing.items()]


def count(settings: Settings, compiler: str, command: list[str], **variables: str) -> list[Record]:
    """Return the kernels' counts in the order of their launches, or nothing if a run was wrong."""
    done, kernels = simulated.run(
        settings, compiler, command, ONEAPI_DEVICE_SELECTOR="level_zero:gpu", **variables)
    if (done.stdout.count(": 0 wrong\n") != len(command) - 1
            or any(kernel["compiler"] != compiler or kernel["problems"] for kernel in kernels)):
        print(done.stdout[-2000:], file=sys.stderr)
        return []
    return kernels


def store_for(settings: Settings, key: bytes) -> Path:
    folder = common.BUILD / "bench/outcomes" / settings.device
    folder.mkdir(parents=True, exist_ok=True)
    return folder / hashlib.sha256(simulated.tools_digest() + key).hexdigest()


def igc_counts(settings: Settings, program: Path, names: list[str]) -> dict[str, Record]:
    store = store_for(settings, program.read_bytes())
    if not store.exists() and (kernels := count(settings, "driver", [str(program), *names])):
        store.write_text(json.dumps({kernel["name"]: kernel for kernel in kernels}))
    return dict(json.loads(store.read_text())) if store.exists() else {}


def short_name(kernel: str) -> str:
    """A kernel is a lambda, named after the function around it and its template arguments."""
    found = re.match(r"_ZTSZZ?L(\d+)(\w+)", kernel)
    assert found, kernel
    function, rest = found[2][: int(found[1])], found[2][int(found[1]):]
    return function + ("_half" if "half" in rest.partition("vEUl")[0] else "")


def name_module(folder: Path, kernel: str) -> Path | None:
    """Return the kernel's module under the kernel's name, or None unless it is ESIMD."""
    for path in folder.glob("[0-9]*.spv"):
        words = path.read_bytes()
        if kernel.encode() + b"\0" in words and b"SPV_INTEL_vector_compute" in words:
            return path.rename(path.with_stem(short_name(kernel)))
    return None


def time_compiles(settings: Settings, rows: list[Record]) -> None:
    """Both compilers are loaded and warm, and take turns on each module."""
    with (compile_time.warm_compiler("igc", settings, BUILD_OPTIONS) as igc,
          compile_time.warm_compiler("spvgen", settings, BUILD_OPTIONS) as spvgen):
        for row in common.with_progress("time", rows):
            module = Path(row["module"])
            store = store_for(settings, module.read_bytes())
            if not (settings.reuse_igc and store.exists()):
                store.write_text(json.dumps(igc(module)))
            times = {"igc": json.loads(store.read_text()), "spvgen": spvgen(module)}
            for compiler, time in times.items():
                assert time["ok"], f"{compiler} refuses {module}"
                row[compiler]["compile_seconds"] = time["seconds"]


def measure(settings: Settings) -> Record:
    rows, failed = [], []
    for program, names in programs(settings):
        chosen = [name for name in names if re.search(settings.match, name)]
        if not chosen:
            continue
        folder = simulated.modules_folder(settings, program.name)
        theirs = igc_counts(settings, program, names)
        ours = count(settings, "spvgen", [str(program), *chosen], SPVGEN_DUMP_DIR=str(folder))
        if not ours or not theirs:
            failed.append(program.name)
            continue
        rows += [{"workload": module.stem, "module": str(module), "spvgen": kernel,
                  "igc": theirs[kernel["name"]]}
                 for kernel in ours if (module := name_module(folder, kernel["name"]))]
    time_compiles(settings, rows)
    speed_ups = {row["workload"]: 1 / common.ratio(row, "compile_seconds") for row in rows}
    summary = {**simulated.summarise(rows), "speed_ups": speed_ups,
               "speed_up": common.geometric_mean(speed_ups.values())}
    return {"rows": rows, "failed": failed, "summary": summary}


def show(result: Record, settings: Settings) -> None:
    simulated.show(result, settings)
    speed_ups = sorted(result["summary"]["speed_ups"].items(), key=lambda item: float(item[1]))
    common.print_table("Warm IGC's compile time over the library's, worst first",
                       ["name", "speed-up"], speed_ups[: settings.rows or None])
    print(f"\nCompiles are {result['summary']['speed_up']:.1f} times faster by geometric mean")
