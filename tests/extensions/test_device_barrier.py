"""The barrier of all work-groups. A seed makes the simulator run three of them at once.

Before Xe-HPC the driver lets a queue of the usual kind launch only one.
"""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "device"))

from harness import Setup

PROGRAM = Path(__file__).with_name("cooperate.py")


@pytest.mark.parametrize("compiler", ["spvgen", "driver"])
@pytest.mark.parametrize("device, how", [("pvc", "call"), ("bmg", "call"), ("ptl", "instruction")])
def test_work_groups_wait_for_one_another(device, how, compiler):
    setup = Setup(device, compiler, "current", run_options="--seed 3")
    status, output = setup.run(sys.executable, "-B", PROGRAM, how, seconds=120)
    assert status == 0 and "120 of 120 are right" in output, output
