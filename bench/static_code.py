"""Figures of each kernel's code, counted from iga64's listing of both compilers' binaries."""

import hashlib
import json
import re
import statistics
import subprocess
from pathlib import Path

import common
import zebin
from common import Record, Settings

LANES_PER_SLOT = 8
# An optional predicate, the mnemonic, and the execution size where the instruction has one.
INSTRUCTION = re.compile(r"^\s*(?:\([^)]*\)\s*)?([a-z][\w.]*)(?:\s+\((\d+)\|M\d+\))?", re.M)


def count_listing(code: bytes, platform: str) -> Record:
    """Count the code's instructions; the padding after it decodes as `illegal`."""
    source = common.scratch_folder() / "kernel.krn"
    source.write_bytes(code)
    command = [str(common.INTEL / "iga64"), "-d", f"-p={platform}", str(source)]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = [match for match in INSTRUCTION.findall(listing) if match[0] != "illegal"]
    return {
        "instructions": len(found),
        "slots": sum(-(-int(lanes or 1) // LANES_PER_SLOT) for _, lanes in found),
        "messages": sum(name.startswith("send") for name, _ in found),
        "code_bytes": -(-len(code.rstrip(b"\0")) // 8) * 8,
    }


def count_kernels(binary: Path, settings: Settings) -> dict[str, Record]:
    """Listing is slow, so the counts are kept by the binary's digest."""
    content = binary.read_bytes()
    method = Path(__file__).read_bytes() + Path(zebin.__file__).read_bytes()
    digest = hashlib.sha256(content + method).hexdigest()
    store = common.BUILD / f"bench/counts/{digest}.json"
    if store.exists():
        return dict(json.loads(store.read_text()))
    parts = zebin.sections(content)
    kernels = {}
    for name, facts in zebin.kernels(content).items():
        width, spill = facts["simd_size"], facts["spill_size"]
        counts = count_listing(parts[f".text.{name}"], settings.iga_platform)
        per_item = counts["slots"] / width
        kernels[name] = {**counts, "simd": width, "spill_bytes": spill, "slots_per_item": per_item}
    store.parent.mkdir(parents=True, exist_ok=True)
    store.write_text(json.dumps(kernels))
    return kernels


def ratio(row: Record, figure: str = "slots_per_item") -> float:
    return common.ratio(row, figure)


def summarise(rows: list[Record]) -> Record:
    return {
        "kernels": len(rows),
        "slots_ratio": common.geometric_mean(map(ratio, rows)),
        "median_slots_ratio": statistics.median(map(ratio, rows)),
        "code_bytes_ratio": common.geometric_mean(ratio(row, "code_bytes") for row in rows),
        "spilling": sum(row["spvgen"]["spill_bytes"] > 0 for row in rows),
        "igc_spilling": sum(row["igc"]["spill_bytes"] > 0 for row in rows),
        "narrower": sum(ratio(row, "simd") < 1 for row in rows),
        "wider": sum(ratio(row, "simd") > 1 for row in rows),
    }


def measure(settings: Settings) -> Record:
    rows: list[Record] = []
    failed: list[str] = []
    for module, binary, reference in common.binary_pairs("code", settings, failed):
        ours = count_kernels(binary, settings)
        rows += [
            {"module": module.stem, "kernel": name, "spvgen": ours[name], "igc": counts}
            for name, counts in count_kernels(reference, settings).items()
        ]
    return {"rows": rows, "failed": failed, "summary": summarise(rows) if rows else {}}


def show(result: Record, settings: Settings) -> None:
    figures = {
        "SIMD": "simd", "instructions": "instructions", "messages": "messages",
        "bytes": "code_bytes", "spill bytes": "spill_bytes",
    }
    common.print_worst_first(
        "Static code as spvgen/IGC, worst first by issue slots per work-item",
        [(f"{row['module']} {row['kernel']}"[:70], ratio(row), row) for row in result["rows"]],
        figures,
        settings,
    )
    summary = result["summary"]
    print(
        f"\nOver {summary['kernels']} kernels, by geometric mean: {summary['slots_ratio']:.3f}"
        f" times IGC's issue slots, {summary['code_bytes_ratio']:.3f} times its code size\n"
        f"The median kernel has {summary['median_slots_ratio']:.3f} times IGC's issue slots\n"
        f"Kernels that spill: {summary['spilling']}, with IGC {summary['igc_spilling']}\n"
        f"Narrower SIMD than IGC: {summary['narrower']}; wider: {summary['wider']}"
    )
