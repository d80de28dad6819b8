"""Runs modules of random kernels under one setup, and shrinks a kernel that fails."""

import re
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from harness import BUILD, Setup
from modules import Module, build
from tree import Cut, Node, edited, edits, source

SECONDS_PER_MODULE = 60
INSTRUCTIONS_PER_THREAD = 20_000_000


def failures(setup: Setup, modules: list[Module]) -> dict[str, str]:
    """Returns what went wrong, by kernel. A module that fails whole is under each of its names."""
    if not modules:
        return {}
    arguments = [word for module in modules for word in (str(module.stem), *module.names, "--")]
    setup = replace(setup, run_options=f"--budget {INSTRUCTIONS_PER_THREAD} {setup.run_options}")
    status, output = setup.run(
        BUILD / "tests/random/compare",
        *arguments,
        seconds=SECONDS_PER_MODULE * len(modules),
    )
    before, *parts = re.split(r"(?m)^module /.*\n", output)
    if not parts:
        raise RuntimeError(f"the comparison does not start: {before}")
    found = {}
    for module, part in zip(modules, parts):
        head, *runs = re.split(r"(?m)^(\w+) starts\n", part)
        by_name = dict(zip(runs[::2], runs[1::2]))
        for name in module.names:
            text = by_name.get(name, f"not run (status {status}): {head}")
            text = re.sub(r"(?m)^spvgen-run: .*problem.*\n", "", text)
            if text != f"{name} ok\n":
                found[name] = text.replace(f"{name} ok\n", "") or f"stopped with status {status}"
    return found | failures(setup, modules[len(parts) :])


def symptom(text: str) -> str:
    """The first line, less its names and numbers."""
    return re.sub(
        r"\bk\d\w*|wrong: .*|(?<![A-Z])\d\w*|(?<=[A-Z]\d): .*|(?<=[A-Z]\d\d): .*",
        "",
        text.splitlines()[0] if text else "",
    )


def outcomes(setup: Setup, programs: list[Node], seed: int, flavour: str, alone: bool) -> list[str]:
    kernels = {f"k{seed}_{i}": source(tree, f"k{seed}_{i}") for i, tree in enumerate(programs)}
    groups = [{name: text} for name, text in kernels.items()] if alone else [kernels]
    with tempfile.TemporaryDirectory() as folder:
        found = failures(setup, [build(group, flavour, Path(folder)) for group in groups])
    return [found.get(name, "") for name in kernels]


def reduce(setup: Setup, program: Node, seed: int, flavour: str, seconds: int) -> tuple[Node, str]:
    """Tries the largest cuts first, a batch at a time, until none is left or time is up."""
    (failure,) = outcomes(setup, [program], seed, flavour, True)
    alone = "not run" in failure
    useless: set[object] = set()
    deadline = time.monotonic() + seconds

    def still_fail(programs: list[Node]) -> list[bool]:
        return [
            bool(text) and symptom(text) == symptom(failure)
            for text in outcomes(setup, programs, seed, flavour, alone)
        ]

    while failure:
        cuts = [cut for cut in edits(program) if cut.key not in useless and cut.saved > 0]
        cuts = sorted(cuts, key=lambda cut: (cut.is_detail, -cut.saved))[: 4 if alone else 10]
        if not cuts or time.monotonic() > deadline:
            return program, outcomes(setup, [program], seed, flavour, True)[0]
        verdicts = still_fail([edited(program, cut) for cut in cuts])
        useless |= {cut.key for cut, fails in zip(cuts, verdicts) if not fails}
        # Cuts in separate places often hold together too.
        steps = [program]
        taken: list[Cut] = []
        for cut in (cut for cut, fails in zip(cuts, verdicts) if fails):
            if not any(cut.overlaps(other) for other in taken):
                taken.append(cut)
                steps.append(edited(steps[-1], cut))
        all_hold = len(steps) <= 2 or still_fail(steps[-1:])[0]
        program = steps[-1] if all_hold else steps[1]
    return program, failure
