"""What a debugger finds in a stopped thread is what the source gives, or is optimised out."""

import subprocess

import pytest
from harness import Setup
from random_kernels import generate
from sessions import HERE, watch

VARIABLES = (HERE / "variables.cl").read_text()
RECURSION = (HERE / "recursion.cl").read_text()
PLAIN = "-g -cl-opt-disable"


def line_of(text):
    return VARIABLES[:VARIABLES.index(text)].count("\n") + 1


BACKTRACE = (f"square:{line_of('y += table')} sum_to:{line_of('int term')} "
             f"k:{line_of('int total = sum_to')}")


def expect_all(outcome):
    assert (outcome.wrong, outcome.missed) == ([], [])


def expect_most(outcome):
    assert outcome.wrong == []
    assert outcome.known > 0.3


def test_the_debugger_reads_igcs_binaries(tmp_path):
    """So the form is the one that Intel's gdb reads. Where lanes meet, IGC gives a few instructions
    the line before, and when it optimises, many values do not go with their line."""
    source = VARIABLES.replace("int square", "__attribute__((noinline)) int square")
    plain, optimised = watch(Setup("dg2", "driver", "current"), source, tmp_path, PLAIN, "-g")
    assert plain.missed == [] and len(plain.wrong) < plain.sight_count / 20
    assert optimised.known > 0.4 and len(optimised.wrong) < optimised.sight_count / 2
    assert BACKTRACE in optimised.backtraces


@pytest.mark.parametrize("device, width", [("tgllp", 32), ("skl", 8), ("bmg", 16)])
def test_variables_of_every_kind(device, width, tmp_path):
    simd = f"-spvgen-simd={width}"
    plain, inlined, called = watch(Setup(device), VARIABLES, tmp_path, f"{PLAIN} {simd}",
                                   f"-g {simd}", f"-g {simd} -spvgen-function-control=subroutine")
    expect_all(plain)
    assert plain.known == 1
    for outcome in (plain, inlined, called):
        expect_most(outcome)
        assert outcome.simd == width and BACKTRACE in outcome.backtraces


def test_values_that_only_look_right(tmp_path):
    (outcome,) = watch(Setup("tgllp"), (HERE / "traps.cl").read_text(), tmp_path, "-g")
    expect_most(outcome)


def test_stack_calls(tmp_path):
    """A small stack is in scratch, and the usual one in global memory."""
    small, usual, optimised = watch(Setup("dg2"), RECURSION, tmp_path,
                                    f"{PLAIN} -spvgen-stack-size=1024", PLAIN, "-g")
    assert "scratch" in small.used and "scratch" not in usual.used
    expect_all(small)
    expect_all(usual)
    expect_most(optimised)
    assert "scratch" in optimised.used


def test_values_and_calls_that_the_front_end_has_dealt_with(tmp_path):
    """LLVM's inliner and SROA leave DebugInlinedAt and DebugValue, with fragments."""
    subprocess.run(
        "clang-15 -c -target spir64 -emit-llvm -cl-std=CL2.0 -g -O1 -Xclang -disable-llvm-passes "
        f"-Xclang -no-opaque-pointers {HERE}/variables.cl -o - | opt-15 -opaque-pointers=0 "
        "-passes='cgscc(inline),function(sroa)' | llvm-spirv-15 -o k.spv",
        shell=True, check=True, cwd=tmp_path)
    text = subprocess.check_output(["llvm-spirv-15", "-to-text", "k.spv", "-o", "-"], cwd=tmp_path)
    assert b"DebugInlinedAt" in text and b"DebugValue" in text
    (outcome,) = watch(Setup("mtl"), VARIABLES, tmp_path, "-g", module=tmp_path / "k.spv")
    expect_most(outcome)
    assert BACKTRACE in outcome.backtraces


@pytest.mark.parametrize("device, seed", [("tgllp", 2), ("mtl", 3), ("pvc", 5)])
def test_random_flow(device, seed, tmp_path):
    roomy, crowded = watch(Setup(device), generate(seed), tmp_path, "-g",
                           "-g -spvgen-simd=32 -spvgen-registers=32")
    expect_most(roomy)
    expect_most(crowded)
