"""The same comparison on other people's sources, and on every overload of every built-in."""

import os
import re
import runpy
import tomllib
from collections import Counter
from pathlib import Path

from comparison import SHORT, Case, calls_of_built_ins

PIGLIT = Path("/usr/lib/x86_64-linux-gnu/piglit")
CORPUS = Path(__file__).resolve().parents[1] / "corpus"
CACHE = Path(os.environ.get("SPVGEN_CACHE", Path.home() / ".cache" / "spvgen"))
SAMPLE = int(os.environ.get("SAMPLE") or 1)


def compare_sample(front_end, cases):
    paths = front_end.compare(dict(list(cases.items())[::SAMPLE]))
    print(f"\n{front_end.driver}: {dict(Counter(paths.values()))}")
    print("not short:", *(name for name, path in paths.items() if path != SHORT))
    assert sum(path == SHORT for path in paths.values()) >= 0.8 * len(paths) > 0


def test_piglit(front_end):
    cases = {}
    for path in sorted([*(PIGLIT / "tests/cl").rglob("*.cl"),
                        *(PIGLIT / "generated_tests/cl").rglob("*.cl")]):
        source = path.read_text("latin-1")
        options = re.search(r"(?m)^build_options\s*:([^#\n]*)|\Z", source)
        cases[path.name] = Case(source, options and options[1] or "", None, compiles=None,
                                folder=str(PIGLIT))
    compare_sample(front_end, cases)


def test_corpus(front_end):
    prepare = runpy.run_path(str(CORPUS / "make-corpus"))["prepare"]
    cases = {}
    for prefix, group in tomllib.loads((CORPUS / "corpus.toml").read_text()).items():
        for name, module in group["modules"].items():
            folder = front_end.folder / f"{prefix}-{name}"
            folder.mkdir()
            flags = prepare(CACHE / "corpus/packages", group, module, folder)
            options = " ".join(f'-D "{flag[2:]}"' if " " in flag else flag
                               for flag in flags if re.match("-[DI]|-cl-(?!ext)", flag))
            cases[folder.name] = Case((folder / "m.cl").read_text("latin-1"), options, None,
                                      compiles=None, folder=str(folder))
    compare_sample(front_end, cases)


def test_every_overload(front_end):
    calls = calls_of_built_ins(front_end.describe()["headers"], part_count=8, every=SAMPLE)
    front_end.compare({f"{version}, part {index}": Case(source, f"-cl-std=CL{version}")
                       for version in ("1.2", "3.0") for index, source in enumerate(calls)})
