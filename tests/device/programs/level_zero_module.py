"""Creates a Level Zero module from a file, and runs its kernel `k` on one word.

    level_zero_module.py FILE [--options TEXT] [--constant ID VALUE] [--set NAME VALUE]
                         [--save FILE]

Prints the word, or the build log if there is no module.
"""

import argparse
import ctypes as C
import sys
from pathlib import Path
from typing import NamedTuple, Sequence

Word = C.c_uint32
Pointer = C.c_void_p
Size = C.c_size_t
CONTEXT, QUEUE, HOST_MEMORY, MODULE, KERNEL = 0xD, 0xE, 0x16, 0x1B, 0x1D
SYNCHRONOUS = 1
loader = C.CDLL("libze_loader.so.1")


def call(function: str, *arguments: object) -> None:
    if status := getattr(loader, function)(*arguments):
        sys.exit(f"{function}: {status:#x}")


def get(function: str, *arguments: object) -> Pointer:
    result = Pointer()
    call(function, *arguments, C.byref(result))
    return result


def structure(*values: object) -> object:
    fields = [(f"member{i}", type(value)) for i, value in enumerate(values)]
    return C.pointer(type("Structure", (C.Structure,), {"_fields_": fields})(*values))


def description(kind: int, *values: object) -> object:
    return structure(Word(kind), Pointer(), *values)


def contents(function: str, handle: Pointer) -> bytes:
    size = Size()
    call(function, handle, C.byref(size), None)
    data = C.create_string_buffer(size.value)
    call(function, handle, C.byref(size), data)
    return data.raw


class Gpu(NamedTuple):
    context: Pointer
    device: Pointer
    commands: Pointer


def create_module(gpu: Gpu, code: bytes, options: str, constant: Sequence[int] = ()) -> Pointer:
    module, log = Pointer(), Pointer()
    # DPC++ passes a list even when it is empty.
    constants = structure(Word(len(constant) // 2), C.pointer(Word(*constant[:1])),
                          C.pointer(C.pointer(Word(*constant[1:]))))
    wanted = description(MODULE, Word(code.startswith(b"\x7fELF")), Size(len(code)),
                         C.c_char_p(code), C.c_char_p(options.encode()), constants)
    if loader.zeModuleCreate(gpu.context, gpu.device, wanted, C.byref(module), C.byref(log)):
        sys.exit("log: " + contents("zeModuleBuildLogGetString", log).decode().rstrip("\0"))
    return module


def open_device() -> Gpu:
    call("zeInit", 0)
    driver = get("zeDriverGet", C.byref(Word(1)))
    device = get("zeDeviceGet", driver, C.byref(Word(1)))
    context = get("zeContextCreate", driver, description(CONTEXT, Word()))
    commands = get("zeCommandListCreateImmediate", context, device,
                   description(QUEUE, Word(), Word(), Word(), Word(SYNCHRONOUS), Word()))
    return Gpu(context, device, commands)


def main(given: argparse.Namespace) -> None:
    context, _, commands = gpu = open_device()
    module = create_module(gpu, given.file.read_bytes(), given.options, given.constant)
    if given.save:
        given.save.write_bytes(contents("zeModuleGetNativeBinary", module))
    memory = get("zeMemAllocHost", context, description(HOST_MEMORY, Word()), Size(4), Size(4))
    word = C.cast(memory, C.POINTER(Word))
    if given.set:
        word[0] = int(given.set[1])
        variable = get("zeModuleGetGlobalPointer", module, given.set[0].encode(), None)
        call("zeCommandListAppendMemoryCopy", commands, variable, memory, Size(4), None, 0, None)
    word[0] = 0
    kernel = get("zeKernelCreate", module, description(KERNEL, Word(), C.c_char_p(b"k")))
    call("zeKernelSetGroupSize", kernel, 1, 1, 1)
    call("zeKernelSetArgumentValue", kernel, 0, Size(C.sizeof(memory)), C.byref(memory))
    call("zeCommandListAppendLaunchKernel", commands, kernel, (Word * 3)(1, 1, 1), None, 0, None)
    print(word[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=Path)
    parser.add_argument("--options", default="")
    parser.add_argument("--constant", nargs=2, type=int, default=[])
    parser.add_argument("--set", nargs=2)
    parser.add_argument("--save", type=Path)
    main(parser.parse_args())
