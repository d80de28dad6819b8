"""Builds the ESIMD programs. As a script, lists those that the benchmark runs on a device."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

from applications import MATRIX_LANES, PROGRAMS, find_icpx, is_stale
from harness import CACHE

SOURCES = PROGRAMS / "esimd"
NEED_2D_BLOCKS = {"gemm_of_blocks", "transposed_blocks"}


def build(name: str, options: str = "-O2 -fsycl-device-code-split=per_kernel",
          flavour: str = "") -> Path:
    """Each set of options needs a flavour of its own."""
    icpx, program, source = find_icpx(), CACHE / f"esimd-{name}{flavour}", SOURCES / f"{name}.cpp"
    if is_stale(program, source) or is_stale(program, SOURCES / "check.hpp"):
        subprocess.check_call([icpx, "-fsycl", *shlex.split(options), "-Xarch_host", "-O0",
                               "-fp-model=precise", source,
                               f"-Wl,-rpath,{icpx.parents[1] / 'lib'}", "-o", program])
    return program


def programs_for(name: str, device: str) -> list[str]:
    text, lanes = (SOURCES / f"{name}.cpp").read_text(), MATRIX_LANES.get(device)
    names = re.findall(r"PROGRAM\((\w+)\)", text) + re.findall(rf'"(\w+_{lanes})"', text)
    return [name for name in names if lanes == 16 or name not in NEED_2D_BLOCKS]


if __name__ == "__main__":
    files = ["general", *(["recent"] if sys.argv[1] in MATRIX_LANES else [])]
    print(json.dumps({str(build(file)): programs_for(file, sys.argv[1]) for file in files}))
