"""The manual's commands work, and its links lead somewhere."""

import os
import re
from pathlib import Path

import pytest
from command import BUILD, ROOT, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/command-line.md"])
def test_commands(page):
    for name, target in [
        ("build", BUILD),
        ("tools", ROOT / "tools"),
        ("examples", ROOT / "examples"),
    ]:
        Path(name).symlink_to(target)
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", (ROOT / page).read_text())
    # Left out: the synopsis, and what runs these tests.
    lines = [line for line in "".join(blocks).splitlines() if not re.match(r"make |.*\.\.\.", line)]
    assert lines
    run("sh", "-ec", "\n".join(lines), env=os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
