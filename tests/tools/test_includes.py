"""The rule of which folder may include which can fail, for every folder."""

import subprocess
from pathlib import Path

import pytest

TOOLS = Path(__file__).resolve().parents[2] / "tools"
# For each folder, a header that it may include and the most tempting one that it may not.
HEADERS = {
    "include": ("stdint.h", "base/bits.h"),
    "base": ("spvgen.h", "ir/ir.h"),
    "target": ("base/bits.h", "ir/ir.h"),
    "ir": ("target/target.h", "opt/passes.h"),
    "frontend_spirv": ("spirv/unified1/spirv.h", "target/target.h"),
    "builtins": ("ir/ir.h", "opt/passes.h"),
    "opt": ("builtins/replay.h", "spirv/unified1/spirv.h"),
    "regalloc": ("ir/ir.h", "emit_gen/unit.h"),
    "emit_gen": ("regalloc/regalloc.h", "opt/passes.h"),
    "api": ("emit_gen/unit.h", "sim/sim.h"),
    "cli": ("spvgen.h", "base/bits.h"),
    "adapter": ("spvgen.h", "cli/support/files.h"),
    "examples": ("spvgen.h", "ir/ir.h"),
    "bench": ("sim/sim.h", "ir/ir.h"),
    "sim": ("base/bits.h", "target/target.h"),
}


def check(root, folder, *operands):
    (root / folder).mkdir()
    (root / folder / "a.h").write_text("".join(f"#include {each}\n" for each in operands))
    done = subprocess.run([TOOLS / "check-includes", f"{folder}/a.h"], cwd=root,
                          capture_output=True, text=True)
    assert done.returncode == bool(done.stderr)
    return done.stderr


@pytest.mark.parametrize("folder", HEADERS)
def test_only_the_forbidden_header_is_reported(tmp_path, folder):
    allowed, forbidden = HEADERS[folder]
    found = check(tmp_path, folder, f'"{folder}/b.h"', f'"{allowed}"', f"<{forbidden}>")
    assert found == f"{folder}/a.h:3: {folder}/ may not include {forbidden}\n"


@pytest.mark.parametrize(
    "operand", ['"../ir/ir.h"', '"./ir/ir.h"', '"base/../ir/ir.h"', '"/src/ir/ir.h"', "IR_HEADER"])
def test_a_disguised_path_is_refused(tmp_path, operand):
    assert "hides its folder" in check(tmp_path, "sim", operand)


def test_a_new_folder_needs_a_rule(tmp_path):
    assert "no rule for runtime/" in check(tmp_path, "runtime", "<stdint.h>")


def test_lint_does_not_pass_for_want_of_files(tmp_path):
    done = subprocess.run([TOOLS / "lint", "-I."], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "git lists no files" in done.stderr
