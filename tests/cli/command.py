"""Where things are, and how the tests run them."""

import os
import struct
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPVGEN_BUILD", ROOT / "build"))
CACHE = Path(os.environ.get("SPVGEN_CACHE", Path.home() / ".cache/spvgen"))
SPVGEN = BUILD / "spvgen"
SAXPY = BUILD / "examples/saxpy.spv"
VARIED, CROWDED, CONSTANTS, CALLER, CALLEE, REFUSED = (
    BUILD / f"tests/modules/{name}.spv"
    for name in ["varied", "crowded", "constants", "caller", "callee", "refused"]
)
ELF_MAGIC = b"\x7fELF"


def run(*words, status=0, **options):
    """Run a program and check its exit status, unless that is None."""
    done = subprocess.run(
        [str(word) for word in words], capture_output=True, text=True, errors="replace", **options
    )
    assert status in (None, done.returncode), done.stdout[-3000:] + done.stderr[-3000:]
    return done


def spvgen(*words, **options):
    return run(SPVGEN, *words, **options)


def binary_of(*words, device="tgllp", **options):
    spvgen(*words, "-d", device, "-o", "binary_of.bin", **options)
    binary = Path("binary_of.bin").read_bytes()
    Path("binary_of.bin").unlink()
    assert binary.startswith(ELF_MAGIC)
    return binary


def files_here(folder="."):
    return sorted(str(p.relative_to(folder)) for p in Path(folder).rglob("*") if p.is_file())


def section(binary, name):
    """Return an ELF section's bytes, or None."""
    (table,) = struct.unpack_from("<Q", binary, 0x28)
    size, count, names_index = struct.unpack_from("<HHH", binary, 0x3A)
    headers = [struct.unpack_from("<I20xQQ", binary, table + i * size) for i in range(count)]
    for name_offset, start, length in headers:
        if binary.startswith(name.encode() + b"\0", headers[names_index][1] + name_offset):
            return binary[start : start + length]
    return None


def translate(source, *options, name="module"):
    Path(f"{name}.cl").write_text(source)
    run(ROOT / "tools/opencl-to-spirv", f"{name}.cl", f"{name}.spv", *options)
    return Path(f"{name}.spv")


def assemble(text, *options):
    run("spirv-as", "--target-env", "spv1.2", *options, "-o", "assembled.spv", "-", input=text)
    return Path("assembled.spv")


def with_kernel_name(name):
    quoted = name.replace("\\", "\\\\").replace('"', '\\"')
    source = (ROOT / "tests/modules/constants.spvasm").read_text()
    return assemble(source.replace('"store"', f'"{quoted}"'))
