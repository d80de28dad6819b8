"""Mesa's objections to some binaries, and which of them only show what Mesa lacks."""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "checker"))

from machine_code import BUILD  # noqa: E402

# Mesa has no Xe-HPC.
MESA_NAMES = {"skl": "skl", "bxt": "bxt", "icllp": "icl", "tgllp": "tgl", "dg2": "dg2",
              "mtl": "mtl", "bmg": "bmg", "lnl": "lnl", "ptl": "ptl"}


@dataclass(frozen=True)
class Objection:
    place: str
    text: str
    instruction: str

    def mnemonic(self) -> str:
        return re.split(r"[ .]", re.sub(r"^\(\S+\) ", "", self.instruction))[0]


@dataclass(frozen=True)
class Allowance:
    """A form that Mesa never emits. test_validator.py shows that IGC's code needs each."""

    mnemonic: str
    text: str
    devices: tuple[str, ...]
    operands: str = ""  # a pattern

    def covers(self, device: str, objection: Objection) -> bool:
        return (device in self.devices and objection.mnemonic() == self.mnemonic
                and objection.text.startswith(self.text)
                and re.search(self.operands, objection.instruction) is not None)


UNKNOWN = "Instruction not supported on this Gen"
# Its table has `ret`, but its decoder takes that for arithmetic and asserts that it has sources.
NO_SOURCES = "inst->num_sources == 1 || inst->num_sources == 2 || inst->opcode == BRW_OPCODE_WAIT"
ALLOWANCES = [
    Allowance("join", UNKNOWN, tuple(MESA_NAMES)),
    Allowance("ret", NO_SOURCES, tuple(MESA_NAMES)),
    Allowance("bfn", UNKNOWN, ("dg2", "mtl", "bmg", "lnl", "ptl")),
    Allowance("macl", UNKNOWN, ("bmg", "lnl", "ptl")),
    # Only invm and rsqtm are in Align16 form, where iga64 leaves that field 0.
    Allowance("math", "Destination Horizontal Stride must be 1", ("skl", "bxt")),
    # Conversions between floats and packed halves.
    Allowance("mov", "Register Regioning patterns", ("dg2", "mtl", "bmg", "lnl", "ptl"),
              r"<1>:(f +r[\d.]+<1;1,0>:hf|hf +r[\d.]+<1;1,0>:f)\b"),
]


def validate(device: str, *binaries: Path) -> tuple[list[Objection], int]:
    """Returns every objection, and the number of instructions."""
    *lines, count = subprocess.check_output(
        [BUILD / "tests/mesa/validate", MESA_NAMES[device], *binaries], text=True).splitlines()
    return [Objection(*line.split("\t")) for line in lines], int(count)


def unexplained(device: str, objections: list[Objection]) -> list[Objection]:
    return [objection for objection in objections
            if not any(allowance.covers(device, objection) for allowance in ALLOWANCES)]
