"""iga64 and spvgen-check, on raw machine code."""

import os
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPVGEN_BUILD", ROOT / "build"))
CACHE = Path(os.environ.get("SPVGEN_CACHE", Path.home() / ".cache" / "spvgen"))

SAMPLE_MODULES = ["clblast-amax.O2", "gegl-c2g.O2", "ffmpeg-transpose.O2", "clblast-axpy_half.O2"]

Result = subprocess.CompletedProcess[str]


@dataclass(frozen=True)
class Device:
    name: str
    iga_name: str
    product: int

    @property
    def ocloc(self) -> Path:
        """The current one has dropped Gen9 and Gen11."""
        is_dropped = self.iga_name in ("9", "11")
        return Path("/usr/bin/ocloc") if is_dropped else CACHE / "intel-current/bin/ocloc"


DEVICES = {device.name: device for device in [
    Device("skl", "9", 18), Device("bxt", "9", 22), Device("icllp", "11", 26),
    Device("tgllp", "12p1", 29), Device("dg2", "12p71", 1270),
    Device("mtl", "12p71", 1272), Device("pvc", "12p72", 1271), Device("bmg", "2", 1274),
    Device("ptl", "3", 1300)]}


def run(*command: str | Path) -> Result:
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


def iga(device: Device, data: bytes, *options: str) -> tuple[Result, bytes]:
    """Returns how iga64 ended, and what it wrote."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in"), Path(folder, "out")
        source.write_bytes(data)
        result = run(CACHE / "intel-current/bin/iga64", f"-p={device.iga_name}", "-Wnone",
                     *options, source, "-o", target)
        return result, target.read_bytes() if target.exists() else b""


def check(binary: bytes, *options: str) -> Result:
    with tempfile.NamedTemporaryFile(suffix=".bin") as file:
        file.write(binary)
        file.flush()
        return run(BUILD / "spvgen-check", *options, file.name)


def igc_binaries(device: Device, modules: list[str]) -> list[Path]:
    """IGC's binaries for these corpus modules, or for all, less those that it refuses."""
    subprocess.run([ROOT / "tools/igc-binaries", CACHE, device.name, *modules], check=True)
    folder = CACHE / "igc" / device.name
    paths = [folder / f"{module}.bin" for module in modules] or sorted(folder.glob("*.bin"))
    return [path for path in paths if path.exists()]


SECTION_HEADER = struct.Struct("<IIQQQQIIQQ")


def zebin(device: Device, code: bytes, **environment: int) -> bytes:
    """The least zebin that holds one kernel, named k."""
    header_bytes, machine, program_bits = 64, 205, 1
    defaults = {"simd_size": 16, "disable_mid_thread_preemption": "true"}
    fields = "".join(f"      {key}: {value}\n" for key, value in (defaults | environment).items())
    sections = {
        ".text.k": code,
        ".ze_info": f"kernels:\n  - name: k\n    execution_env:\n{fields}".encode(),
        ".note.intelgt.compat": struct.pack("<III8sI", 8, 4, 1, b"IntelGT", device.product),
    }
    names = "\0".join(["", *sections, ".strtab", ""]).encode()
    body, table = b"", bytes(SECTION_HEADER.size)
    for name, data in (sections | {".strtab": names}).items():
        table += SECTION_HEADER.pack(names.index(name.encode()), program_bits, 0, 0,
                                     header_bytes + len(body), len(data), 0, 0, 0, 0)
        body += data
    count = len(sections) + 2
    return struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 1, machine, 1, 0, 0,
                       header_bytes + len(body), 0, header_bytes, 0, 0, SECTION_HEADER.size,
                       count, count - 1) + body + table


def kernel_code(binary: bytes) -> list[bytes]:
    """The contents of each kernel's section."""
    (table,), (count, names) = (struct.unpack_from("<Q", binary, 40),
                                struct.unpack_from("<HH", binary, 60))
    headers = [SECTION_HEADER.unpack_from(binary, table + i * SECTION_HEADER.size)
               for i in range(count)]
    return [binary[offset:offset + size] for name, _, _, _, offset, size, *_ in headers
            if binary.startswith(b".text.", headers[names][4] + name)]
