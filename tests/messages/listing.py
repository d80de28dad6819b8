"""Reduces each kernel of a zebin to its messages, as words made from iga64's comments.

A word keeps the kind, unit, scope, flush and cache policy, and drops what is the compiler's own
choice: registers, lanes and the form of the address.
"""

import re
import struct
from bisect import bisect_right
from itertools import accumulate, groupby

from machine_code import SECTION_HEADER, Device, iga

SEND = re.compile(r"/\* \[(\w+)\] *\*/ *(\(\S+\))? *send.*0x([0-9A-F]+)\b[^/]*//[^;]*; (.*)")
HDC_BINDLESS, HDC_SLM = 0xFC, 0xFE
HEADER_BIT = 19
HDC_WORD_ATOMIC = 3  # which iga64 does not explain


def without_padding(code: bytes) -> bytes:
    """IGC fills a section up with zeros, which need not make whole instructions."""
    compacted, at = 1 << 29, 0
    while first := int.from_bytes(code[at:at + 4], "little"):
        at += 8 if first & compacted else 16
    return code[:at]


def kernels(binary: bytes) -> dict[str, bytes]:
    (table,), (count, names) = (struct.unpack_from("<Q", binary, 40),
                                struct.unpack_from("<HH", binary, 60))
    headers = [SECTION_HEADER.unpack_from(binary, table + i * SECTION_HEADER.size)
               for i in range(count)]
    sections = {binary[headers[names][4] + name:].partition(b"\0")[0].decode():
                binary[offset:offset + size] for name, _, _, _, offset, size, *_ in headers}
    return {name.removeprefix(".text."): without_padding(code)
            for name, code in sections.items() if name.startswith(".text.")}


def lsc_word(comment: str) -> str:
    operation, unit, *fields = re.sub(r"\[.*|;.*", "", comment).split(".")
    if operation == "fence":
        return ".".join([operation, unit, *fields])
    size = [fields[0].removesuffix("u32")] if operation.startswith("atomic") else []
    policy = [field for field in fields if re.fullmatch("df|uc|ca|cc|st|wt|wb|ri", field)]
    return ".".join([operation.removesuffix("_quad"), unit, *size, *policy * (unit != "slm")])


def word(comment: str, descriptor: int) -> str:
    unit = "slm" if descriptor & 0xFF == HDC_SLM else "hdc"
    if re.match(r"\w+_block2d\.ugm", comment):  # nothing in it is the compiler's choice
        return f"{lsc_word(comment)}.{descriptor:08x}"
    if comment.startswith("load.ugm") and descriptor >> 20 & 31 == 0:
        return lsc_word(comment).replace("load", "prefetch")
    if re.match(r"\w+\.(ugm|slm|tgm)", comment):
        return lsc_word(comment)
    if comment.startswith("fence invalid flush type"):
        return f"fence.ugm.flush{descriptor >> 12 & 7}.{comment.split()[-1]}"
    if "fence" in comment:
        flushes = {8: "l1", 9: "instructions", 10: "textures", 11: "constants", 12: "l3"}
        return ".".join(["fence", unit, *(name for bit, name in flushes.items()
                                          if descriptor >> bit & 1)])
    if comment == "hdc.dc1; ?" and descriptor >> 14 & 0xF == HDC_WORD_ATOMIC:
        return f"atomic_int16_operation{descriptor >> 8 & 0xF}.{unit}"
    if "atomic" in comment:
        name = re.sub(r"\W+", "_", comment.partition("atomic ")[2].lower())
        return f"atomic_{name}.{unit}"
    for pattern, name in {
        "end of thread": "end", "barrier": "barrier", "sampler cache flush": "flush.sampler",
        "override LOD|sample_l:": "sample.level", "gradient|sample_d:": "sample.gradients",
        "load mcs|ld_mcs": "fetch.control", "ld2 multi|ld2dms": "fetch.sample",
        "sample load|ld_lz:": "fetch.sampler", "sample": "sample.sampler",
        r"\btyped.* read": "load.typed", r"\btyped.* write": "store.typed",
        "read|gather": f"load.{unit}", "write|scatter": f"store.{unit}",
    }.items():
        if re.search(pattern, comment):
            return name
    raise ValueError(f"unknown message 0x{descriptor:08X}: {comment}")


def handle_fields(line: str, comment: str, descriptor: int) -> str:
    """Where a program gives handles, neither compiler may choose how to name the states. A header
    has the sampler's pointer; a fetch may have one only to leave out channels."""
    is_bindless = "bss[" in comment or (descriptor & 0xFF == HDC_BINDLESS and "ExBSO" in line)
    has_pointer = word(comment, descriptor).startswith("sample.") and descriptor >> HEADER_BIT & 1
    return (".bindless" * is_bindless + ".header" * has_pointer +
            ".serialised" * ("Serialize" in line))


def loads_arguments(comment: str, descriptor: int) -> bool:
    return "bti[255]" in comment or ("block read" in comment and descriptor & 0xFF == 0xFD)


def is_plain(name: str) -> bool:
    return name.startswith(("load.", "store.", "fetch.", "sample."))


def in_standard_form(words: list[str]) -> str:
    """A message may be split by lanes, and plain accesses between two others come in any order."""
    runs = (sorted(set(run)) if plain else [name for name, _ in groupby(run)]
            for plain, run in groupby(words, is_plain))
    return " ".join(name for run in runs for name in run)


def all_messages(device: Device, binary: bytes) -> dict[str, list[str]]:
    """`?` marks a fence or barrier that is predicated."""
    code = kernels(binary)
    names = list(code)
    starts = list(accumulate(map(len, code.values()), initial=0))
    result, listing = iga(device, b"".join(code.values()), "-d", "-Xprint-pc")
    if result.returncode != 0:
        raise ValueError(result.stderr)
    words: list[list[str]] = [[] for _ in code]
    for line in listing.decode().splitlines():
        if " send" not in line:
            continue
        if not (send := SEND.search(line)):
            raise ValueError(f"iga64 does not explain: {line}")
        address, predicate, descriptor, comment = send.groups("")
        if not loads_arguments(comment, int(descriptor, 16)):
            name = word(comment, int(descriptor, 16))
            is_guarded = "&" in predicate and name.startswith(("fence", "barrier"))
            index = bisect_right(starts, int(address, 16)) - 1
            if names[index].startswith("handle_") and not name.startswith("store.ugm"):
                name += handle_fields(line, comment, int(descriptor, 16))
            words[index].append(name + "?" * is_guarded)
    return dict(zip(code, words))


def messages(device: Device, binary: bytes) -> dict[str, str]:
    return {name: in_standard_form(words) for name, words in all_messages(device, binary).items()}
