"""The runner's verdicts, on a script that answers as one of the suite's programs does."""

import json
import subprocess
from pathlib import Path

import pytest

RUN = Path(__file__).with_name("run")
PROGRAM = r"""#!/bin/sh
[ "$1" = --list ] && exec printf '\t%s\n' good absent empty endless wrong_then_endless \
    silent crash ours both other_case
verdict() { echo "{\"results\": {\"a\": \"$1\"}}" > "$CL_CONFORMANCE_RESULTS_FILENAME"; exit "$2"; }
wrong() { echo "Testing $1"; echo "ERROR: wrong value"; verdict fail 1; }
echo "$2" >> started
case $2:${SPVGEN_OPTIONS:+spvgen} in
absent:*) verdict skip 0 ;;
empty:*) printf 'empty...\nNo doubles; skipping.\nempty passed\n' ;;
wrong_then_endless:spvgen) echo "ERROR: wrong value"; kill -XCPU $$ ;;
endless:*) while :; do :; done ;;
silent:*) exit 0 ;;
crash:spvgen) kill -SEGV $$ ;;
ours:spvgen | both:* | other_case:spvgen) wrong int ;;
other_case:) wrong float ;;
esac
verdict pass 0
"""


@pytest.fixture
def checkout(tmp_path):
    program = tmp_path / "build/test_conformance/basic/test_basic"
    program.parent.mkdir(parents=True)
    program.write_text(PROGRAM)
    program.chmod(0o755)
    return tmp_path


def run(checkout, *arguments):
    return subprocess.run([RUN, checkout, "--results", checkout, "--seconds", "1", *arguments],
                          capture_output=True, text=True)


def test_only_a_verdict_of_the_suite_passes(checkout):
    done = run(checkout)
    rows = map(json.loads, (checkout / "tgllp-spvgen/results.jsonl").read_text().splitlines())
    results = {row["name"].removeprefix("basic/"): (row["status"], row["cause"]) for row in rows}
    assert done.returncode == 1
    assert results.pop("good") == ("passed", "")
    assert results.pop("absent") == ("skipped", "")
    assert results.pop("empty") == ("skipped", "")
    assert results.pop("endless") == ("timed out", "")
    assert {status for status, _ in results.values()} == {"failed"}
    assert results["ours"][1] == "Testing int | ERROR: wrong value (IGC: passed)"
    assert results["other_case"][1] == "Testing int | ERROR: wrong value (IGC: failed)"
    assert results["both"][1].endswith("(IGC too, for no stated cause)")
    assert "| `basic` | 10 | 1 | 2 | 0 | 6 | 1 | 0 |" in done.stdout
    assert "NOT RUN half" in done.stdout


def test_a_resumed_run_repeats_only_failures(checkout):
    started = checkout / "build/test_conformance/basic/started"
    assert run(checkout, "good").returncode == 0
    run(checkout, "ours")
    started.unlink()
    run(checkout, "--resume", "good", "ours", "absent")
    assert sorted(started.read_text().split()) == ["absent", "ours", "ours"]


def test_a_checkout_that_was_not_built_is_refused(tmp_path):
    (tmp_path / "test_conformance/basic").mkdir(parents=True)
    done = run(tmp_path)
    assert done.returncode == 1 and "has no built OpenCL CTS" in done.stderr
