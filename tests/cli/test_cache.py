"""--cache-dir."""

import os
import subprocess
from pathlib import Path

import pytest
from command import CONSTANTS, CROWDED, SAXPY, SPVGEN, VARIED, binary_of, spvgen

CACHED = "--cache-dir=cache"
# No compile fits in this, so a run that succeeds with it was a hit.
ONLY_HITS = "--memory-limit=1"


def entries():
    return set(Path("cache").iterdir())


def store(*words):
    before = entries() if Path("cache").exists() else set()
    binary_of(*words, CACHED)
    (entry,) = entries() - before
    return entry


def test_hit_gives_the_same_binary_and_warnings():
    first = spvgen(CROWDED, "-d", "tgllp", CACHED, "-o", "first.bin")
    second = spvgen(CROWDED, "-d", "tgllp", CACHED, ONLY_HITS, "-o", "second.bin")
    assert "spills" in first.stderr and second.stderr == first.stderr
    assert Path("second.bin").read_bytes() == Path("first.bin").read_bytes() == binary_of(CROWDED)


@pytest.mark.parametrize("change", [["-O0"], ["--constant=7=1"], ["-d", "dg1"], [SAXPY]])
def test_any_change_is_a_miss(change):
    store(CONSTANTS)
    assert "memory" in spvgen(CONSTANTS, "-d=tgllp", *change, CACHED, ONLY_HITS, status=1).stderr


@pytest.mark.parametrize(
    "damage",
    [
        lambda content, other: b"",
        lambda content, other: content[:-1],
        lambda content, other: content + b"\0",
        lambda content, other: content[:200] + bytes([content[200] ^ 1]) + content[201:],
        lambda content, other: other,
    ],
)
def test_damaged_or_foreign_entry_is_a_miss_and_is_mended(damage):
    entry, other = store(SAXPY), store(VARIED)
    good = entry.read_bytes()
    entry.write_bytes(damage(good, other.read_bytes()))
    assert binary_of(SAXPY, CACHED) == binary_of(SAXPY)
    assert entry.read_bytes() == good


def test_entry_has_the_layout_of_its_version():
    """Whoever changes the layout changes the number in the magic too."""
    entry, binary = store(SAXPY), binary_of(SAXPY)
    header = b"spvgen2\n" + bytes.fromhex(entry.stem) + len(binary).to_bytes(8, "little")
    assert entry.read_bytes()[:-16] == header + b"\0" + binary


def test_least_recently_used_entry_goes_and_other_files_stay():
    first, second = (store(CONSTANTS, f"--constant=7={value}") for value in (1001, 1002))
    notes = Path("cache/notes.txt")
    notes.write_text("mine")
    for age, path in enumerate([notes, first, second]):
        os.utime(path, (age, age))
    binary_of(CONSTANTS, "--constant=7=1001", CACHED, ONLY_HITS)
    third = store(CONSTANTS, "--constant=7=1003", f"--cache-size={first.stat().st_size * 5 // 2}")
    assert entries() == {first, third, notes}


def test_temporary_files_go_once_their_writer_has():
    first, ended = store(SAXPY), subprocess.Popen(["true"])
    ended.wait()
    _, old, in_use, foreign = paths = [Path(f"cache/.spvgen-{name}") for name in (
        f"{ended.pid}-0.tmp", f"{os.getpid()}-0.tmp", f"{os.getpid()}-1.tmp", "notes.tmp")]
    for path in paths:
        path.write_text("part of an entry")
    for path in old, foreign:
        os.utime(path, (0, 0))
    second = store(VARIED)
    assert entries() == {first, second, in_use, foreign}


@pytest.mark.parametrize(
    "unit, size", [("", 1), ("B", 1), ("K", 1024), ("kb", 1000), ("KiB", 1024)])
def test_size_units(unit, size):
    entry = store(VARIED)
    enough = -(-entry.stat().st_size // size)
    for count in enough - 1, enough:
        entry.unlink(missing_ok=True)
        binary_of(VARIED, CACHED, f"--cache-size={count}{unit}")
        assert entry.exists() == (count == enough)


@pytest.mark.parametrize("size, status", [
    ("1GB", 0), ("1GiB", 0), ("1 GiB", 0), ("2T", 0), ("1iB", 2), ("1GBs", 2), ("99999999T", 2)])
def test_large_sizes(size, status):
    spvgen(SAXPY, "-d", "tgllp", CACHED, "--cache-size", size, status=status)


def test_unusable_cache_is_only_a_warning():
    Path("cache").write_text("a file")
    assert "cannot write to the cache" in spvgen(SAXPY, "-d", "tgllp", CACHED).stderr
    assert Path("saxpy.bin").read_bytes() == binary_of(SAXPY)


def test_processes_share_a_small_cache():
    requests = [[CONSTANTS, f"--constant=7={1000 + i % 4}"] for i in range(16)]
    shared = ["-d", "tgllp", CACHED, "--cache-size=4K", "-o", "-"]
    running = [subprocess.Popen([SPVGEN, *r, *shared], stdout=subprocess.PIPE) for r in requests]
    assert [process.communicate()[0] for process in running] == [binary_of(*r) for r in requests]
    assert all(entry.suffix == ".spvgen" for entry in entries())
