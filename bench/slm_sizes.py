"""Each kernel's local memory beside IGC's. Fails where ours is the larger."""

import re
from pathlib import Path

import common
from common import Record, Settings
from static_code import sections

GRANULE = 32


def slm_sizes(binary: Path) -> dict[str, int]:
    """Return each kernel's slm_size, rounded up to the granule."""
    ze_info = sections(binary.read_bytes())[".ze_info"].decode()
    kernels = re.split(r"(?m)^\w", ze_info.split("\nkernels:", 1)[1])[0]
    sizes = {}
    for entry in re.split(r"(?m)^  - name:", kernels)[1:]:
        size = re.search(r"\bslm_size:\s*(\d+)", entry)
        name = entry.split("\n", 1)[0].strip(" '\"")
        sizes[name] = -(-int(size[1]) // GRANULE) * GRANULE if size else 0
    return sizes


def measure(settings: Settings) -> Record:
    rows: list[Record] = []
    failed = []
    for module in common.with_progress("slm", common.corpus_modules(settings)):
        if not (reference := common.igc_binary(settings, module)):
            continue
        if not (binary := common.spvgen_binary(settings, module)):
            failed.append(module.stem)
            continue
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
