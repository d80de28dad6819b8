"""Watches a kernel on the virtual GPU, and compares what is seen with the source's values."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from marks import LANES, marks_of, states_on_host

HERE = Path(__file__).parent


@dataclass
class Outcome:
    simd: int
    used: list[str]
    backtraces: list[str]
    sight_count: int
    wrong: list[tuple[int, int, object]]  # sights that fit no time that the line runs
    missed: list[tuple[int, int]]  # lines whose variables are not seen as they start
    known: float  # of the variables that were looked at, the part with a whole value


def fits(seen, before, after):
    """A statement may be half done."""
    return all(byte in (None, old, new) for variable in zip(seen, before, after, strict=True)
               for byte, old, new in zip(*variable, strict=True))


def is_ever_so(states, marks, item, names, values):
    """For code that has moved to where it runs whether its line would or not: each variable has a
    value that it has on some line."""
    for name, value in zip(names, values):
        ever = [(before[marks[line].index(name)], after[marks[line].index(name)])
                for (other, line), times in states.items() if other == item and name in marks[line]
                for before, after in times]
        if ever and not any(len(old) == len(value) and fits([value], [old], [new])
                            for old, new in ever):
            return False
    return True


def judge(run, states, marks):
    wrong, whole, known, total = [], set(), 0, 0
    for item, line, is_statement, *values in run["sights"]:
        if None in values:
            wrong.append((item, line, "a variable is not in scope"))
            continue
        known, total = known + sum(None not in value for value in values), total + len(values)
        whole.add((item, line, *map(tuple, values)))
        if not any(fits(values, *state) for state in states[item, line]) and (
                is_statement or not is_ever_so(states, marks, item, marks[line], values)):
            wrong.append((item, line, dict(zip(marks[line], values))))
    missed = {(item, line) for (item, line), times in states.items() for before, _ in times
              if item in LANES and (item, line, *before) not in whole}
    return Outcome(run["simd"], run["used"], run["backtraces"], len(run["sights"]), wrong,
                   sorted(missed), known / total)


def verify(image, folder):
    (folder / "loaded.elf").write_bytes(image)
    done = subprocess.run(["llvm-dwarfdump-15", "--verify", "--all", folder / "loaded.elf"],
                          capture_output=True, text=True)
    # LLVM does not know Intel's two operations. The debugger has run those expressions.
    errors = [line for line in (done.stdout + done.stderr).splitlines() if line.startswith("error")
              and "invalid DWARF expression" not in line]
    assert "Verifying .debug_line" in done.stdout and not errors, done.stdout


def watch(setup, source, folder, *all_options, module=None):
    """Returns an outcome for each of the options."""
    (folder / "k.cl").write_text(source)
    status, output = setup.run(sys.executable, HERE / "watch.py", folder / "k.cl",
                               module or folder / "k.cl", *all_options, PYTHONWARNINGS="ignore")
    assert status == 0, output[-4000:]
    runs, states = json.loads(output.splitlines()[-1]), states_on_host(source, folder)
    for run in runs:
        assert not run["faults"], (run["options"], run["faults"][0])
        if setup.compiler == "spvgen":
            verify(bytes.fromhex(run["image"]), folder)
    return [judge(run, states, marks_of(source)) for run in runs]
