"""Each kernel's local memory beside IGC's. Fails where ours is the larger."""

from pathlib import Path

import common
import zebin
from common import Record, Settings

GRANULE = 32


def slm_sizes(binary: Path) -> dict[str, int]:
    """Return each kernel's slm_size, rounded up to the granule."""
    kernels = zebin.kernels(binary.read_bytes())
    return {name: -(-facts["slm_size"] // GRANULE) * GRANULE for name, facts in kernels.items()}


def measure(settings: Settings) -> Record:
    rows: list[Record] = []
    failed: list[str] = []
    for module, binary, reference in common.binary_pairs("slm", settings, failed):
        theirs = slm_sizes(reference)
        rows += [
            {"kernel": f"{module.stem} {name}", "spvgen": size, "igc": theirs[name]}
            for name, size in slm_sizes(binary).items()
            if size or theirs.get(name)
        ]
    failed += [row["kernel"] for row in rows if row["spvgen"] > row["igc"]]
    return {"rows": rows, "failed": failed}


def show(result: Record, _settings: Settings) -> None:
    different = [row for row in result["rows"] if row["spvgen"] != row["igc"]]
    common.print_table(
        f"Local memory differs in {len(different)} of the {len(result['rows'])} kernels with any",
        ["kernel", "spvgen", "IGC"],
        [[row["kernel"], row["spvgen"], row["igc"]] for row in different],
    )
