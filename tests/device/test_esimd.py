"""ESIMD programs from DPC++, each against the host's results, with both compilers."""

import re
from dataclasses import replace

import pytest
from esimd_programs import build, programs_for


@pytest.mark.parametrize("compiler", ["spvgen", "driver"])
@pytest.mark.parametrize("device, name", [
    *((device, "general") for device in ["tgllp", "dg2", "pvc", "bmg"]),
    *((device, "recent") for device in ["dg2", "pvc", "bmg"]), ("bmg", "rare"),
    ("pvc", "features"), ("bmg", "features")])
def test_programs(gpu, device, name, compiler):
    gpu, names = replace(gpu, device=device, driver="current"), programs_for(name, device)
    setup = gpu if compiler == "spvgen" else gpu.with_igc()
    if (name, compiler) == ("features", "driver"):  # it signals named barriers without NoMask
        setup = replace(setup, run_options="--no-checks")
    output, compilers = setup.run_reporting(build(name), *names,
                                            ONEAPI_DEVICE_SELECTOR="level_zero:gpu")
    assert compilers == {compiler}
    assert sorted(re.findall(r"^(\w+): 0 wrong$", output, re.MULTILINE)) == sorted(names), output
