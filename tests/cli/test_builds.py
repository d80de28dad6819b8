"""spvgen built with clang, on threads and under ThreadSanitizer, gives the plain build's bytes."""

from pathlib import Path

import pytest
from command import BUILD, CACHE, files_here, run, spvgen

MODULES = sorted(CACHE.glob("corpus/*.spv"))
DEVICES = ["tgllp", "skl", "dg2", "bmg", "mtl"]
MOST_BYTES = 100_000


@pytest.mark.parametrize("device", DEVICES)
def test_same_bytes(device):
    share = MODULES[DEVICES.index(device) :: len(DEVICES)]
    line = ["--batch", "-d", device, *(path for path in share if path.stat().st_size < MOST_BYTES)]
    spvgen(*line, "-o", "plain")
    run(BUILD / "threads/spvgen", *line, "-j3", "-o", "other")
    names = files_here("plain")
    assert names and files_here("other") == names
    same = [n for n in names if Path("plain", n).read_bytes() == Path("other", n).read_bytes()]
    assert same == names
