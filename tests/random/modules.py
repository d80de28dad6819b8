"""Compiles random kernels to SPIR-V and for the host, and keeps both in the cache."""

import hashlib
import inspect
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import CACHE
from programs import MEMORY, PRELUDE, SCALAR_ARGUMENTS
from statements import MEMORY_NAMES

KEPT = CACHE / "random"
CLANG = "clang-15 -x cl -cl-std=CL2.0 -w -fno-strict-aliasing".split()
FOR_DEVICE = """-target spir64 -O2 -Xclang -disable-llvm-passes -Xclang -no-opaque-pointers
    -fno-jump-tables -emit-llvm -S - -o -""".split()
FOR_HOST = "-Xclang -cl-ext=+all -fPIC -shared -nostartfiles".split()
# What each flavour runs before the translator. The whole of -O2 makes much that it refuses.
FLAVOURS = {
    "plain": "",
    "promoted": "function(sroa,simplifycfg)",
    "optimised": "function(sroa,early-cse,simplifycfg,instcombine,jump-threading,loop-mssa("
    "loop-rotate,licm),gvn,instcombine,simplifycfg,lowerswitch,adce)",
}


@dataclass(frozen=True)
class Module:
    stem: Path  # of its .spv and .so
    names: tuple[str, ...]


def tool(*command: str | Path, given: bytes) -> bytes:
    done = subprocess.run(command, input=given, capture_output=True)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed: {done.stderr.decode()[:2000]}")
    return done.stdout


def translate(text: str, flavour: str) -> bytes:
    ir = tool(*CLANG, *FOR_DEVICE, given=text.encode())
    # Without native widths, LLVM narrows integers to sizes that SPIR-V lacks.
    ir = re.sub(rb'(?m)^(target datalayout = ".*)"$', rb'\1-n8:16:32:64"', ir)
    if FLAVOURS[flavour]:
        ir = tool("opt-15", "-opaque-pointers=0", "-S", f"-passes={FLAVOURS[flavour]}", given=ir)
        # The translator refuses freeze, and converts a signed bit to 1.0 instead of -1.0.
        ir = re.sub(rb"(?m)= freeze ([^,\n]+ [^,\s]+)(,.*)?$", rb"= select i1 true, \1, \1", ir)
        ir = re.sub(rb"= sitofp i1 (\S+) to (\w+)", rb"= select i1 \1, \2 -1.0, \2 0.0", ir)
        # It also loses the saturation of a conversion that an earlier phi names.
        ir = re.sub(
            rb"%([\w.]+) = ((?:tail )?call spir_func (?:\w+ )*?(i\d+) @\w+_sat.*)",
            rb"%sat.\1 = \2\n  %\1 = select i1 true, \3 %sat.\1, \3 %sat.\1",
            ir,
        )
    bitcode = tool("llvm-as-15", "-opaque-pointers=0", given=ir)
    return tool("llvm-spirv-15", "--spirv-ext=-all,+SPV_INTEL_function_pointers", given=bitcode)


def host_entry(name: str) -> str:
    """A kernel has a calling convention of its own."""
    scalars = "".join(f", {type} {scalar}" for scalar, type in SCALAR_ARGUMENTS)
    values = "".join(f", {scalar}" for scalar, _ in SCALAR_ARGUMENTS)
    return (
        f"void host_{name}(global uint *out, {MEMORY}{scalars}) "
        f"{{ {name}(out, {MEMORY_NAMES}{values}); }}\n"
    )


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:20]


def compile_for_host(text: str, target: Path, *options: str | Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        made = Path(scratch, "made.so")
        tool(*CLANG, *FOR_HOST, "-", "-x", "none", *options, "-lm", "-o", made, given=text.encode())
        made.rename(target)


def build(kernels: dict[str, str], flavour: str, folder: Path = KEPT) -> Module:
    text = PRELUDE + "\n".join(kernels.values())
    builtins = Path(__file__).with_name("builtins.cl").read_text()
    library = KEPT / f"builtins-{digest(builtins)}.so"
    stem = folder / digest(text, builtins, FLAVOURS[flavour], inspect.getsource(translate))
    KEPT.mkdir(parents=True, exist_ok=True)
    if not library.exists():
        compile_for_host(builtins, library, "-O1")
    if not stem.with_suffix(".so").exists():
        try:
            module = translate(text, flavour)
        except RuntimeError:  # LLVM has made a type that SPIR-V lacks
            module = translate(text, "promoted")
        stem.with_suffix(".spv").write_bytes(module)
        compile_for_host(
            text + "".join(map(host_entry, kernels)), stem.with_suffix(".so"), "-O0", "-s", library
        )
    return Module(stem, tuple(kernels))
