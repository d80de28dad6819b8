"""Makes a kernel for each function that Intel's front end declares, from the headers inside it."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

# The library that embeds each header, and the header's symbol.
HEADERS = {"libopencl-clang.so.*": "PCM_OPENCL_C_H", "libigdfcl.so.*": "IDR_CTH_H_H_133"}
LANGUAGE = ["__OPENCL_C_VERSION__=300", "CL_VERSION_1_0=100", "CL_VERSION_1_1=110",
            "CL_VERSION_1_2=120", "CL_VERSION_2_0=200", "CL_VERSION_3_0=300", "__SPIR__"]
DECLARATION = re.compile(r"\s*([\w\s*]+?[\s*])(\w+)\s*\(([\w\s*,]*)\)\s*")
ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)")
QUALIFIERS = {"const", "volatile", "restrict", "unsigned", "struct", "enum", "global", "local",
              "private", "constant", "generic", "read_only", "write_only", "read_write"}
# Operands that must be constants, or usually are: by type, or else by name.
CONSTANTS = {"memory_order": "memory_order_relaxed", "memory_scope": "memory_scope_work_group",
             "cl_mem_fence_flags": "CLK_LOCAL_MEM_FENCE", "event_t": "0", "clustersize": "4",
             "width": "4", "height": "2"}
SLOT_BYTES = 128


def embedded(library: Path, symbol: str) -> str:
    def fields(*command: str | Path) -> list[list[str]]:
        return [line.split() for line in subprocess.check_output(command, text=True).splitlines()]

    ((address, size),) = ((int(row[0], 16), int(row[1], 16))
                          for row in fields("nm", "-DS", library) if row[-1] == symbol)
    (offset,) = (address - int(row[2], 16) + int(row[1], 16)
                 for row in fields("readelf", "-lW", library)
                 if row[:1] == ["LOAD"] and 0 <= address - int(row[2], 16) < int(row[4], 16))
    with library.open("rb") as file:
        file.seek(offset)
        return file.read(size).rstrip(b"\0").decode(errors="replace")


def read(folder: Path) -> str:
    text = "\n".join(embedded(min(folder.glob(library)), symbol)
                     for library, symbol in HEADERS.items())
    return re.sub(r"(?m)^\s*#\s*(include|pragma).*", "", text)


def conditions(header: str) -> set[str]:
    """The names on which some declaration depends."""
    lines = re.findall(r"(?m)^\s*#\s*(?:el)?if.*", header.replace("\\\n", ""))
    return set(re.findall(r"\w+", " ".join(lines)))


@dataclass(frozen=True)
class Function:
    result: str
    name: str
    types: tuple[str, ...]
    parameters: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.types)})"

    def kernel(self, name: str) -> str:
        """One line. Values come from memory, so that they differ between lanes."""
        objects, arguments = [], []
        for index, (type_, parameter) in enumerate(zip(self.types, self.parameters)):
            plain = type_.removeprefix("const ")
            if constant := CONSTANTS.get(plain) or CONSTANTS.get(parameter):
                arguments.append(f"({plain}){constant}")
            elif re.search(r"\b(image\w+|sampler)_t\b", type_):
                objects.append(f", {plain} a{index}")
                arguments.append(f"a{index}")
            elif "*" in type_:
                space = re.search(r"\b(global|local|constant|private)\b", type_)
                base = "private" if "event_t" in type_ else space[0] if space else "generic"
                arguments.append(f"({type_})({base}s + {index * SLOT_BYTES})")
            else:
                arguments.append(f"*(global {plain} *)(globals + {index * SLOT_BYTES})")
        call = f"{self.name}({', '.join(arguments)})"
        if "*" in self.result:
            call = f"*(global ulong *)globals = (ulong){call}"
        elif self.result not in ("void", "event_t"):
            call = f"*(global {self.result} *)globals = {call}"
        privates = f"char privates[{len(arguments) * SLOT_BYTES}] __attribute__((aligned)) = {{0}};"
        return (f"kernel void {name}(global char *globals, local char *locals, "
                f"constant char *constants{''.join(objects)}) {{ "
                f"globals += get_local_id(0) * {16 * SLOT_BYTES}; "
                f"{privates * ('privates' in call)}"
                f"{'char *generics = *globals ? (char *)globals : locals;' * ('generics' in call)}"
                f" {call}; }}")


def words_of(text: str) -> list[str]:
    return [word[2:] if word[:2] == "__" and word[2:] in QUALIFIERS else word
            for word in re.findall(r"\w+|\*", text)]


def split_parameter(text: str) -> tuple[str, str]:
    words = words_of(text.replace("unsigned int", "uint"))
    is_named = words[-1] != "*" and sum(word not in QUALIFIERS for word in words) > 1
    return " ".join(words[:len(words) - is_named]), words[-1] * is_named


def functions(header: str, macros: set[str]) -> list[Function]:
    text = subprocess.check_output(
        ["cpp", "-undef", "-P", "-w", *(f"-D{macro}" for macro in [*LANGUAGE, *macros])],
        input=header, text=True)
    found = {}
    for statement in re.split(r";|\{[^{}]*\}", ATTRIBUTE.sub("", text)):
        if (parts := DECLARATION.fullmatch(statement)) and "typedef" not in parts[1]:
            pairs = [split_parameter(part) for part in parts[3].split(",")
                     if part.strip() not in ("", "void")]
            function = Function(" ".join(words_of(parts[1])).removeprefix("const "), parts[2],
                                tuple(pair[0] for pair in pairs), tuple(pair[1] for pair in pairs))
            found[str(function)] = function
    return list(found.values())
