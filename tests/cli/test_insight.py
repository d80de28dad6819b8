"""Assembly, dumps, statistics, warnings and source lines."""

import re
from pathlib import Path

import pytest
import yaml
from command import (
    CROWDED,
    ROOT,
    SAXPY,
    VARIED,
    binary_of,
    files_here,
    run,
    section,
    spvgen,
    translate,
    with_kernel_name,
)


def test_assembly_goes_to_stdout_or_the_output():
    listing = spvgen(SAXPY, "-d", "tgllp", "-S").stdout
    assert "saxpy" in listing and "EOT" in listing and files_here() == []
    spvgen(SAXPY, "-d", "tgllp", "-S", "-o", "saxpy.asm")
    assert Path("saxpy.asm").read_text() == listing


@pytest.mark.parametrize("name", ["linkage", "purge", "workitem", "slm", "empty-blocks"])
def test_dump_after(name):
    dump = spvgen(VARIED, "-d", "tgllp", f"--dump-after={name}").stdout
    assert set(re.findall(r"(?m)^// after ([\w-]+)", dump)) == {name}
    assert len(dump.splitlines()) > 50


def test_each_optional_pass_can_be_disabled():
    for line in spvgen("--list-passes").stdout.splitlines():
        name, kind = line.split()
        status = {"optional": 0, "required": 2}[kind]
        spvgen(VARIED, "-d", "tgllp", "--verify", f"--disable-pass={name}", status=status)


def test_pass_times_add_up():
    rows = re.findall(r"(\S+) +([\d.]+) ms", spvgen(VARIED, "-d", "tgllp", "--time-passes").stdout)
    times = {name: float(time) for name, time in rows}
    total = times.pop("total")
    assert "slm" in times and sum(times.values()) == pytest.approx(total, abs=0.001 * len(times))


def test_statistics_agree_with_the_binary():
    text = spvgen(VARIED, "-d", "tgllp", "--stats").stdout
    info = yaml.safe_load(section(Path("varied.bin").read_bytes(), ".ze_info"))
    assert "sum.partial: offset 0, 256 bytes" in text
    assert len(info["kernels"]) == text.count("\nkernel ")
    for kernel in info["kernels"]:
        facts = text.split(f"kernel {kernel['name']}\n")[1].split("\nkernel ")[0]
        assert f"SIMD width: {kernel['execution_env']['simd_size']}\n" in facts
        assert f"SLM bytes: {kernel['execution_env'].get('slm_size', 0)}\n" in facts + "\n"


def test_spill_warning_says_where_pressure_peaks():
    module = translate((ROOT / "tests/modules/crowded.cl").read_text(), "-gline-tables-only")
    warning = spvgen(module, "-d", "tgllp", "-g").stderr
    assert re.search(r"module\.cl:1\d: warning: .*spills.*\(kernel crowded", warning)
    assert spvgen(CROWDED, "-d", "tgllp", "-w").stderr == ""


def test_source_lines_reach_the_listing_and_dwarf():
    module = translate((ROOT / "examples/saxpy.cl").read_text(), "-gline-tables-only")
    assert "module.cl:5" in spvgen(module, "-d", "tgllp", "-g", "-S").stdout
    spvgen(module, "-d", "tgllp", "-g")
    table = run("llvm-dwarfdump-15", "--debug-line", "module.bin").stdout
    assert "module.cl" in table and re.search(r"(?m)^0x\w+ +5 ", table)


@pytest.mark.parametrize("name", ["a: b #c", 'it\'s "x"', "*/ nop", "größe", "line\nnop", "123"])
def test_kernel_names_stay_text(name):
    def instructions(module):
        listing = spvgen(module, "-d", "tgllp", "-S").stdout
        return [line for line in listing.splitlines() if not re.match(r"//|\w+:$", line)]

    module = with_kernel_name(name)
    done = spvgen(module, "-d", "tgllp", "--stats", status=None)
    if done.returncode != 0:  # the driver's YAML reader cannot take every name
        assert done.returncode == 1 and "name" in done.stderr and "internal" not in done.stderr
        assert len(done.stderr.splitlines()) == 1
        return
    assert "\nnop" not in done.stdout
    assert yaml.safe_load(section(binary_of(module), ".ze_info"))["kernels"][0]["name"] == name
    assert instructions(module) == instructions(with_kernel_name("plain"))
