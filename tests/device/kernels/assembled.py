"""Runs a few instructions in assembly on arrays, one element to a work-item."""

import re
import subprocess
from typing import Any

import numpy as np
from spirv_text import TYPES, declare_types, spell, without_no_lines
from support import Array, build, launch, with_name

CAPABILITIES = {"half": "Float16", "double": "Float64", "bfloat": "!5116", "i4": "!5112"}


def assemble(inputs: list[str], rows: list[tuple[str, str]], head: str = "", notes: str = "",
             declare: str = "", functions: str = "") -> bytes:
    """The inputs are loaded as %a, %b and %c from the buffers %in0 and on. A row is a type, and
    instructions that make $r of it; `$` starts a name of the row's own, `;` ends an instruction,
    and one that starts with OpDecorate goes to its proper place."""
    buffers = {f"in{i}": name for i, name in enumerate(inputs)}
    buffers |= {f"out{i}": name for i, (name, _) in enumerate(rows)}
    lines = [f"%{buffer}_at = OpPtrAccessChain %global_{name} %{buffer} %i"
             for buffer, name in buffers.items()]
    lines += [f"%{'abc'[i]} = OpLoad %{name} %in{i}_at" for i, name in enumerate(inputs)]
    for i, (_, row) in enumerate(rows):
        lines += re.split(r"\s*[;\n]\s*", f"{row}; OpStore %out{i}_at $r".replace("$", f"%row{i}_"))
    notes += "".join(f"\n{line}" for line in lines if line.startswith("OpDecorate"))
    body = "\n".join(line for line in lines if not line.startswith("OpDecorate"))
    rest = f"""%input = OpTypePointer Input %i64x3 %id = OpVariable %input Input
        %signature = OpTypeFunction %void {" ".join(f"%global_{x}" for x in buffers.values())}
        {declare}
        {functions}
        %kernel = OpFunction %void None %signature
        {" ".join(f"%{name} = OpFunctionParameter %global_{x}" for name, x in buffers.items())}
        %entry = OpLabel %ids = OpLoad %i64x3 %id %i = OpCompositeExtract %i64 %ids 0
        {body}
        OpReturn OpFunctionEnd"""
    types = declare_types(rest)
    text = f"""OpCapability Addresses OpCapability Kernel OpCapability Linkage OpCapability Int8
        OpCapability Int16 OpCapability Int64 OpCapability Vector16 OpCapability GenericPointer
        {" ".join(f"OpCapability {x}" for name, x in CAPABILITIES.items() if f"%{name} =" in types)}
        {head} %std = OpExtInstImport "OpenCL.std" OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %kernel "TEST" %id
        {notes} OpDecorate %id BuiltIn GlobalInvocationId
        {types}
        {rest}"""
    source = "\n".join(map(spell, re.split("[;\n]", with_name(text))))
    return without_no_lines(subprocess.check_output("spirv-as --target-env spv1.4 - -o -".split(),
                                                    input=source.encode()))


def run(inputs: list[tuple[str, Array]], rows: list[tuple[str, str]], options: str = "",
        **parts: str) -> list[Array]:
    """Returns each row's results, as a flat array with the vectors' padding."""
    def layout(name: str) -> tuple[Any, int]:
        component, _, count = name.partition("x")
        return TYPES[component][1], 1 << (int(count or 1) - 1).bit_length()

    size = inputs[0][1].size // layout(inputs[0][0])[1]
    results = [np.zeros(size * layout(name)[1], layout(name)[0]) for name, _ in rows]
    program = build(assemble([name for name, _ in inputs], rows, **parts), options)
    launch(program, size, int(np.gcd(size, 64)), *(array.copy() for _, array in inputs), *results)
    return results
