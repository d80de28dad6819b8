"""Runs each test in a process of its own, so that a crash fails only that test."""

import importlib
import os
import re
import signal
import sys
import traceback
from collections import Counter
from pathlib import Path
from typing import Callable

import support

PASSED, FAILED, SKIPPED = 0, 1, 77
TEST_SECONDS = 300


def attempt(name: str, test: Callable[[], None]) -> int:
    support.current_test = test.__name__
    signal.alarm(TEST_SECONDS)
    try:
        test()
    except support.Unavailable:
        return SKIPPED
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__)
                  if frame.name == test.__name__]
        print(f"FAIL {name}, line {frames[0].lineno}: {str(error).strip()}", flush=True)
        return FAILED
    return PASSED


def run_apart(name: str, test: Callable[[], None]) -> int:
    if (child := os.fork()) == 0:
        os._exit(attempt(name, test))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status in (PASSED, FAILED, SKIPPED):
        return status
    print(f"FAIL {name}: ended with status {status}", flush=True)
    return FAILED


def name_of(test: Callable[[], None]) -> str:
    file = test.__module__.rpartition(".")[2]
    return f"{file.removesuffix('_tests')}/{test.__name__}"


def main() -> int:
    for path in sorted(Path(__file__).parent.glob("*/*_tests.py")):
        importlib.import_module(f"{path.parent.name}.{path.stem}")
    named = {name_of(test): test for test in support.TESTS}
    chosen = [name for name in named
              if any(re.search(pattern, name) for pattern in sys.argv[1:] or [""])]
    step, start = map(int, os.environ["TEST_SAMPLE"].split())
    counts = Counter(run_apart(name, named[name]) for name in chosen[start % step::step])
    if counts[SKIPPED]:
        print(f"{counts[SKIPPED]} need what this device, driver or compiler lacks")
    print(f"{counts[PASSED]} passed, {counts[FAILED]} failed")
    return 1 if counts[FAILED] or not counts[PASSED] else 0


if __name__ == "__main__":
    sys.exit(main())
