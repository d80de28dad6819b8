"""Reads a zebin's sections and its kernels' metadata."""

import re
import struct
from collections import Counter

NOT_A_KERNEL = "Intel_Symbol_Table_Void_Program"


def sections(binary: bytes) -> dict[str, bytes]:
    (table,) = struct.unpack_from("<Q", binary, 0x28)
    size, count, names_index = struct.unpack_from("<HHH", binary, 0x3A)
    headers = [struct.unpack_from("<I20xQQ", binary, table + i * size) for i in range(count)]
    names = binary[headers[names_index][1] :]
    return {
        names[name : names.index(0, name)].decode(): binary[start : start + length]
        for name, start, length in headers
    }


def kernels(binary: bytes) -> dict[str, Counter[str]]:
    """Return the numbers in each kernel's entry of .ze_info by key; one that is left out is 0."""
    ze_info = sections(binary)[".ze_info"].decode()
    entries = re.split(r"(?m)^\w", ze_info.split("\nkernels:", 1)[1])[0]
    return {
        name: Counter({key: int(value) for key, value in re.findall(r"(\w+): +(\d+)", entry)})
        for entry in re.split(r"(?m)^  - name:", entries)[1:]
        if (name := entry.split("\n", 1)[0].strip(" '\"")) != NOT_A_KERNEL
    }
