"""Saves OpenCL programs as binaries, and in a later run checks all that those must carry.

    saved_programs.py save|load FOLDER
    saved_programs.py link FILE...
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

SOURCE = r"""
global int total = 40;
global int zeros[9];
constant int table[] = {4, 5, 6};
constant int *constant last = &table[2];

kernel void count(global int *out) { out[get_global_id(0)] = get_local_size(0); }

__attribute__((reqd_work_group_size(16, 1, 1), intel_reqd_sub_group_size(16)))
__attribute__((vec_type_hint(float4)))
kernel void varied(global int *restrict out, const uint step)
{
    local int shared[16];
    int i = get_local_id(0);

    shared[i] = table[i % 3] + *last + zeros[i % 9] + total;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[i] = shared[15 - i];
    if (i == 0)
        printf("%s is %d\n", "total", total += step);
}
"""
OPTIONS = {"ragged": "-cl-std=CL3.0 -cl-kernel-arg-info -DSPARE='a'",
           "uniform": "-cl-std=CL3.0 -cl-uniform-work-group-size"}
# Its kernel stores specialization constant 0.
MODULE = """
OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %kernel "{name}"
OpDecorate %value SpecId 0
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%pointer = OpTypePointer CrossWorkgroup %uint
%signature = OpTypeFunction %void %pointer
%value = OpSpecConstant %uint 7
%kernel = OpFunction %void None %signature
%out = OpFunctionParameter %pointer
%entry = OpLabel
OpStore %out %value
OpReturn
OpFunctionEnd
"""

device = cl.get_platforms()[0].get_devices()[0]
context = cl.Context([device])
queue = cl.CommandQueue(context)
# The driver's own programs, which pyopencl neither caches nor adds options to.
Program = cl._cl._Program


def built(program: Any, options: str = "") -> Any:
    program._build(options=options.encode())
    return program


def specialized(name: str, value: int | None) -> Any:
    module = subprocess.check_output(["spirv-as", "--target-env", "spv1.2", "-", "-o", "-"],
                                     input=MODULE.format(name=name).encode())
    program = cl.Program(context, module)._get_prg()
    if value is not None:
        program.set_specialization_constant(0, np.int32(value))
    return program


def compiled(program: Any) -> Any:
    program.compile(b"")
    return program


def library(*programs: Any) -> Any:
    return Program.link(context, programs, b"-create-library")


def loaded(path: Path) -> Any:
    return Program(context, [device], [path.read_bytes()])


def launch(program: Any, name: str, size: int = 1, group: int = 1, *more: Any) -> list[int]:
    out = np.zeros(size, np.int32)
    kernel, buffer = cl._cl.Kernel(program, name), cl.Buffer(context, 0, out.nbytes)
    for index, value in enumerate([buffer, *more]):
        kernel.set_arg(index, value)
    cl.enqueue_nd_range_kernel(queue, kernel, (size,), (group,)).wait()
    cl.enqueue_copy(queue, out, buffer)
    return [int(value) for value in out]


def save(folder: Path) -> None:
    programs = {name: built(Program(context, SOURCE), options) for name, options in OPTIONS.items()}
    programs["specialized"] = built(specialized("first", 100))
    inner = library(compiled(specialized("first", 100)), compiled(specialized("second", None)))
    programs["library"] = library(inner, compiled(specialized("third", None)))
    programs["object"] = compiled(specialized("fourth", None))
    programs["linked"] = Program.link(context, [inner, compiled(specialized("third", 300))], b"")
    for name, program in programs.items():
        (folder / name).write_bytes(program.get_info(cl.program_info.BINARIES)[0])


def check_descriptions(program: Any) -> None:
    kernel = cl._cl.Kernel(program, "varied")
    attributes = kernel.get_info(cl.kernel_info.ATTRIBUTES).replace(" ", "")
    for attribute in "work_group_size(16,1,1)", "sub_group_size(16)", "vec_type_hint(float4)":
        assert attribute in attributes, attributes
    assert kernel.get_work_group_info(cl.kernel_work_group_info.LOCAL_MEM_SIZE, device) == 64
    options = program.get_build_info(device, cl.program_build_info.OPTIONS)
    assert options.startswith(OPTIONS["ragged"]), options
    if not device.driver_version.startswith(("1.0", "22.")):  # which crashes here for any zebin
        info = cl.kernel_arg_info
        found = [kernel.get_arg_info(index, key) for index in (0, 1)
                 for key in (info.NAME, info.TYPE_NAME, info.TYPE_QUALIFIER)]
        assert found == ["out", "int*", cl.kernel_arg_type_qualifier.RESTRICT, "step", "uint", 0]


def load(folder: Path) -> None:
    ragged, uniform = (built(loaded(folder / name), options) for name, options in OPTIONS.items())
    assert launch(ragged, "count", 20, 16) == [16] * 16 + [4] * 4
    try:
        launch(uniform, "count", 20, 16)
        sys.exit("a kernel for whole work-groups was given a short one")
    except cl.Error as error:
        assert error.code == cl.status_code.INVALID_WORK_GROUP_SIZE
    for total in 40, 42:
        expected = [4 + (15 - i) % 3 + 6 + total for i in range(16)]
        assert launch(ragged, "varied", 16, 16, np.uint32(2)) == expected
    check_descriptions(ragged)
    assert launch(built(loaded(folder / "specialized")), "first") == [100]
    linked = built(loaded(folder / "linked"))
    assert [launch(linked, name)[0] for name in ("first", "second", "third")] == [100, 7, 300]


def link(*paths: Path) -> None:
    """Prints what each kernel stores."""
    program = Program.link(context, [*map(loaded, paths), compiled(specialized("fifth", 500))], b"")
    names = program.get_info(cl.program_info.KERNEL_NAMES).split(";")
    print(*(f"{name}={launch(program, name)[0]}" for name in sorted(names)))


if __name__ == "__main__":
    actions: dict[str, Any] = {"save": save, "load": load, "link": link}
    actions[sys.argv[1]](*map(Path, sys.argv[2:]))
