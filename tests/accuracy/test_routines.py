"""The routines are plain C with the script's constants, and the translator takes nothing else."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TRANSLATE = Path(os.environ.get("SPVGEN_BUILD", ROOT / "build")) / "builtins" / "translate"


def translate(folder, body):
    (folder / "unit.h").write_text(f"INLINED float f(float x, int32_t n)\n{{\n{body}\n}}\n")
    return subprocess.run([TRANSLATE, "ids.h", "tables.h", "test", "unit.h"], cwd=folder,
                          capture_output=True, text=True)


def test_constants_fold_and_dead_code_goes(tmp_path):
    done = translate(tmp_path, "const float unused = x + x; return x * (3.0F / 2);")
    assert done.returncode == 0, done.stderr
    tables = (tmp_path / "tables.h").read_text()
    assert "{IR_CONST, IR_F32, {0, 16320, 0, 0}}" in tables  # 1.5
    assert "IR_FMUL" in tables and "IR_FADD" not in tables and "IR_FDIV" not in tables


@pytest.mark.parametrize("body, reason", [
    ("for (;;) x = x; return x;", "not in the subset"),
    ("if (n > 0) return x; return x;", "not in the subset"),
    ("n++; return x;", "expected an assignment"),
    ("const float y = x; y = x; return y;", "not in the subset"),
    ("return (float)(n / 3);", "does not take that type"),
    ("return (float)(int32_t)x;", "to_int32"),
    ("return n ? x : -x;", "use a comparison"),
    ("return sinf(x);", "no function takes"),
    ("return f(x, n);", "recursion"),
])
def test_translator_refuses(tmp_path, body, reason):
    done = translate(tmp_path, body)
    assert done.returncode == 1 and "unit.h:" in done.stderr and reason in done.stderr, done.stderr


@pytest.mark.parametrize("unit", ["integer", "soft", "f32", "f64"])
def test_unit_is_c11(unit):
    subprocess.run(["cc", "-std=c11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-I.",
                    "-xc", "-"], input=f'#include "builtins/routines/{unit}.h"\n', text=True,
                   cwd=ROOT, check=True)


@pytest.mark.parametrize("bits", ["32", "64"])
def test_constants_are_current(bits):
    fitted = subprocess.check_output([ROOT / "builtins/fit-coefficients", bits], text=True)
    assert fitted == (ROOT / f"builtins/routines/constants_f{bits}.h").read_text()
