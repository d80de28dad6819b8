"""ESIMD beside ordinary code, from DPC++: invoke_simd, mixed modules, options and fallback."""

import json
import re

import pytest
from esimd_programs import build
from harness import CACHE, Setup

TOGETHER = "-fno-sycl-device-code-split-esimd -Xclang -fsycl-allow-func-ptr"
DEVICES = ["tgllp", "dg2", "pvc", "bmg"]
MIXED = ["both_kinds", "many_registers"]


def check(setup, program, names, **variables):
    """Returns the compilers that were used."""
    output, compilers = setup.run_reporting(program, *names, **variables,
                                            ONEAPI_DEVICE_SELECTOR="level_zero:gpu")
    assert sorted(re.findall(r"^(\w+): 0 wrong$", output, re.MULTILINE)) == sorted(names), output
    return compilers


def mixed(level="-O2"):
    return build("mixed", level, level)


@pytest.mark.parametrize("device, compiler, level", [
    *((device, "spvgen", "-O2") for device in DEVICES), ("dg2", "spvgen", "-O0"),
    ("dg2", "driver", "-O2"), ("bmg", "driver", "-O2")])
def test_invoke_simd(device, compiler, level):
    names = ["sub_groups_of_16", "masks_and_uniform_results", "local_memory"]
    if device in ("tgllp", "dg2"):
        names += ["sub_groups_of_8"]
    if compiler == "spvgen":  # IGC returns only 16 lanes from the first, and crashes on the second
        names += ["sub_groups_of_32", "function_pointers"]
    assert check(Setup(device, compiler, "current"), build("invoke", f"{level} {TOGETHER}", level),
                 names, IGC_VCSaveStackCallLinkage="1", IGC_VCDirectCallsOnly="1") == {compiler}


@pytest.mark.parametrize("compiler", ["spvgen", "driver"])
@pytest.mark.parametrize("device, level", [("tgllp", "-O0"), ("dg2", "-O2"), ("bmg", "-O0")])
def test_functions(device, level, compiler):
    assert check(Setup(device, compiler, "current"), mixed(level), MIXED) == {compiler}


@pytest.mark.parametrize("device", DEVICES)
def test_one_module_with_both_kinds_of_kernel(device):
    """SYCL's runtime takes such a module only in place of others, and IGC not at all."""
    folder = CACHE / "esimd-mixed-modules"
    folder.mkdir(exist_ok=True)
    build("mixed", f"-O2 {TOGETHER} -fsycl-device-code-split=off -DNO_RAW_MESSAGE "
                   f"'-save-offload-code={folder}'", "-whole")
    module = max(folder.glob("*.spv"), key=lambda path: path.stat().st_mtime)
    assert len(set(re.findall(rb"_ZTSZ10both_kinds\w+E0?_\0", module.read_bytes()))) == 2
    assert check(Setup(device, driver="current"), mixed(), MIXED,
                 SYCL_USE_KERNEL_SPV=str(module)) == {"spvgen"}


@pytest.mark.parametrize("name, options, spills", [
    ("many_registers", "", True), ("many_registers", "-doubleGRF", False),
    ("large_register_file", "", False)])
def test_the_large_register_file_saves_spills(tmp_path, name, options, spills):
    report = tmp_path / "report.json"
    status, output = Setup("dg2", "spvgen", "current", options, f"--report {report}").run(
        mixed(), name, ONEAPI_DEVICE_SELECTOR="level_zero:gpu")
    assert (status, output) == (0, f"{name}: 0 wrong\n")
    kernel, = [k for k in json.loads(report.read_text())["kernels"] if "many_sums" in k["name"]]
    assert kernel["compiler"] == "spvgen"
    assert (kernel["scratch_bytes_written"] > 0) == spills


def test_igc_takes_over_only_the_module_that_is_refused():
    output = Setup("bmg", driver="current").run(mixed(), "raw_message",
                                                ONEAPI_DEVICE_SELECTOR="level_zero:gpu")[1]
    assert re.search(r"llvm\.genx\.raw\.send\S* is not supported", output), output
    falling_back = Setup("bmg", driver="current", run_options="--fallback")
    assert check(falling_back, mixed(), ["raw_message", "both_kinds"]) == {"driver", "spvgen"}
