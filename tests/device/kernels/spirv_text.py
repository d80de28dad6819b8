"""Shorthands for writing SPIR-V assembly. They need no device."""

import re
from typing import Any

import numpy as np

# Newer than the assembler.
OPCODES = {"OpConvertFToBF16INTEL": 6116, "OpConvertBF16ToFINTEL": 6117, "OpFmaKHR": 4427,
           "OpClampConvertFToFINTEL": 6216, "OpStochasticRoundFToFINTEL": 6217,
           "OpClampStochasticRoundFToFINTEL": 6218, "OpClampStochasticRoundFToSINTEL": 6219,
           "OpUntypedVariableLengthArrayINTEL": 6244, "OpClampConvertFToSINTEL": 6424,
           "OpRoundFToTF32INTEL": 6426, "OpMaskedGatherINTEL": 6428, "OpMaskedScatterINTEL": 6429,
           "OpPredicatedLoadINTEL": 6258, "OpPredicatedStoreINTEL": 6259,
           "OpAsmTargetINTEL": 5609}
# Each type's declaration, and how the host holds it.
TYPES: dict[str, tuple[str, Any]] = {
    **{f"i{bits}": (f"OpTypeInt {bits} 0", f"u{max(bits // 8, 1)}") for bits in (4, 8, 16, 32, 64)},
    **{name: (f"OpTypeFloat {bits}", f"f{bits // 8}")
       for name, bits in (("half", 16), ("float", 32), ("double", 64))},
    "bfloat": ("OpTypeFloat 16 0", "u2"), "e4m3": ("OpTypeFloat 8 4214", "u1"),
    "e5m2": ("OpTypeFloat 8 4215", "u1"), "e2m1": ("OpTypeFloat 4 6214", "u1"),
}


def spell(line: str) -> str:
    """Writes an instruction that the assembler does not know as numbers."""
    words = line.split()
    if words[1:2] == ["="] and words[2] in OPCODES:
        opcode, operands = OPCODES[words[2]], [words[3], words[0], *words[4:]]
    elif words[1:3] == ["=", "OpTypeFloat"] and len(words) == 5:
        opcode, operands = 22, [words[0], *words[3:]]
    elif words and words[0] in OPCODES:
        opcode, operands = OPCODES[words[0]], words[1:]
    else:
        return line
    count = sum((len(word) + 2) // 4 if word[0] == '"' else 1 for word in operands)
    return f"OpNoLine !{count + 1 << 16 | opcode} {' '.join(operands)}"


def without_no_lines(module: bytes) -> bytes:
    """They only end the instruction before one in numbers, and IGC takes none among types."""
    words, no_line = np.frombuffer(module, np.uint32), 1 << 16 | 317
    is_kept, at = np.full(words.size, True), 5
    while at < words.size:
        is_kept[at] = words[at] != no_line
        at += int(words[at]) >> 16
    return words[is_kept].tobytes()


def declare_types(text: str) -> str:
    """Declares the types that the text names, with vectors such as %floatx4 and pointers such as
    %global_float, and constants such as %n7."""
    used = set(re.findall(r"%(\w+)", text))
    pointers = sorted(match.groups() for name in used
                      if (match := re.fullmatch(r"(global|private|local|generic)_(\w+)", name)))
    used |= {pointee for _, pointee in pointers}
    vectors = sorted(match.groups() for name in used
                     if (match := re.fullmatch(rf"({'|'.join(TYPES)}|bool)x(\d+)", name)))
    used |= {"i32", *(component for component, _ in vectors)}
    classes = {"global": "CrossWorkgroup", "private": "Function", "local": "Workgroup",
               "generic": "Generic"}
    return "\n".join([
        "%void = OpTypeVoid", "%bool = OpTypeBool",
        *(f"%{name} = {declaration}" for name, (declaration, _) in TYPES.items() if name in used),
        *(f"%{name}x{count} = OpTypeVector %{name} {count}" for name, count in vectors),
        *(f"%{space}_{name} = OpTypePointer {classes[space]} %{name}" for space, name in pointers),
        *(f"%{name} = OpConstant %i32 {name[1:]}" for name in sorted(used)
          if re.fullmatch(r"n\d+", name))])
