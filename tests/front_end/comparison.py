"""Compiles sources with the short headers and with Intel's full ones, and compares the outcomes."""

import json
import os
import re
import subprocess
import sys
import zlib
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

BUILD = Path(os.environ.get("SPVGEN_BUILD", Path(__file__).resolve().parents[2] / "build"))
PROGRAM = Path(__file__).with_name("compile_sources.py")
SHORT = "short headers"
RETRIED = "full headers, after an error with the short ones"
CHANGED = "full headers, since a -D option changes them"
PRECOMPILED = "full headers, which are precompiled"
UNUSUAL = "full headers, for an unusual request"


@dataclass
class Case:
    source: str
    options: str = ""
    path: str | None = SHORT  # the one that it must take
    log: str = ""  # a pattern that Intel's log must match
    compiles: bool | None = True
    headers: dict[str, str] = field(default_factory=dict)
    folder: str = "."


@dataclass
class FrontEnd:
    device: str
    driver: str
    folder: Path

    def run(self, mode, cases, *arguments):
        given, results = self.folder / "cases.json", self.folder / "results.json"
        given.write_text(json.dumps([asdict(case) for case in cases]))
        subprocess.run(
            [BUILD / "spvgen-run", "--device", self.device, "--driver", self.driver, "--",
             sys.executable, PROGRAM, given, results, *arguments], cwd=self.folder, check=True,
            env=os.environ | {"SPVGEN_FRONT_END": mode, "NEO_CACHE_PERSISTENT": "0",
                              "cl_cache_dir": "/dev/null"})
        return json.loads(results.read_text())

    def describe(self):
        return self.run("full", [])

    def compare(self, cases):
        """Takes cases by name, and returns the path that each took."""
        paths, faults = {}, []
        results = zip(cases.items(), self.run("full", cases.values()),
                      self.run("trace", cases.values()), strict=True)
        for (name, case), intel, ours in results:
            traced = re.match(r"(?:spvgen: front end: (.*)\n)?(?s:(.*))", ours["stderr"])
            assert traced
            paths[name], ours["stderr"] = traced.groups()
            if unnumbered(ours) != unnumbered(intel):
                faults.append(f"{name}: got {ours}, and Intel's gave {intel}")
            if case.path not in (None, paths[name]):
                faults.append(f"{name}: took {paths[name]}: {intel['log'][:600]}")
            if not re.search(case.log, intel["log"]) or case.compiles not in (
                    None, intel["status"] == 0 and intel["has_module"]):
                faults.append(f"{name} does not test what it should: {intel}")
        assert not faults, "\n".join(faults)
        return paths


def unnumbered(result):
    """The front end names a source by the count of its compiles, which a second attempt raises."""
    return result | {"log": re.sub(r"(?m)^(In file included from )?\d+:", r"\1N:", result["log"])}


QUALIFIERS = re.compile(r"\b(?:__)?(?:const|volatile|restrict|global|local|private|constant|generic"
                        r"|read_only|write_only|read_write|unsigned(?= (?:int|char|short|long)))\b")
MACRO_CALL = re.compile(r"(?m)^\s*\w+\([\w, ]*\)\s*$(?=\s*\w)")
OVERLOAD = re.compile(r"[\w\s*]*(?:__ovld|\(\(overloadable\)\))[^;{}#]*?(\w+)\s*\(([^()]*)\)\s*;")
# The translator to SPIR-V aborts on a variable of these types.
CONSTANTS = {"memory_scope": "memory_scope_work_group", "memory_order": "memory_order_relaxed",
             "cl_mem_fence_flags": "CLK_LOCAL_MEM_FENCE"}
# And on these calls, whatever the headers.
ABORTING = re.compile(r"compare_exchange.*(float|double|half)|atomic_half", re.DOTALL)


def caller(number, function, parameters):
    types = [re.sub(r"\w+\s*$", "", text) if len(re.findall(r"\w+", QUALIFIERS.sub("", text))) > 1
             else text for text in parameters.split(",") if text.strip() not in ("", "void")]
    declared = ", ".join(f"{text} a{index}" for index, text in enumerate(types))
    passed = ", ".join(CONSTANTS.get(text.strip(), f"a{i}") for i, text in enumerate(types))
    return f"void call{number}({declared or 'void'}) {{ (void){function}({passed}); }}"


def calls_of_built_ins(headers, part_count, every):
    """Sources that together call each built-in, under the headers' own conditions: every overload,
    or one in `every`. Each leaves out most functions, so its headers are really shortened."""
    text = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", "\n".join(headers).replace("\\\n", " "))
    parts = [[] for _ in range(part_count)]
    seen = defaultdict(int)
    for index, piece in enumerate(re.split(r"(?m)^[ \t]*(#.*)$", text)):
        if re.match(r"#\s*(if|el|endif)", piece):
            for part in parts:
                part.append("#if 1" if re.match(r"#\s*ifndef _OPENCL_\w*_\s*$", piece) else piece)
        for number, statement in enumerate([] if piece.startswith("#") else piece.split(";")):
            found = OVERLOAD.match(MACRO_CALL.sub("", statement) + ";")
            if found and not ABORTING.search(found[0]):
                seen[found[1]] += 1
                if (seen[found[1]] - 1) % every == 0:
                    parts[zlib.crc32(found[1].encode()) % part_count].append(
                        caller(f"{index}_{number}", *found.groups()))
    assert len(seen) > 1000
    return ["\n".join(part) + "\n" for part in parts]
