"""Runs the kernel `k(out, pointer)` of one binary through Level Zero, with a library's `twice`.

    linked_modules.py by-name|by-pointer KERNEL_BINARY LIBRARY_BINARY
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_size_t, c_uint32, c_void_p
from pathlib import Path

CONTEXT, QUEUE, HOST_MEMORY, MODULE, KERNEL = 0xD, 0xE, 0x16, 0x1B, 0x1D
SYNCHRONOUS, NATIVE, ITEMS = 1, 1, 64
LOADER = ctypes.CDLL("libze_loader.so.1")


def call(function: str, *arguments: object) -> None:
    if status := getattr(LOADER, function)(*arguments):
        sys.exit(f"{function}: {status:#x}")


def description(kind: int, *fields: object) -> object:
    values = c_uint32(kind), c_void_p(), *fields
    members = [(f"field{i}", type(value)) for i, value in enumerate(values)]
    return byref(type("Description", (ctypes.Structure,), {"_fields_": members})(*values))


def load(context: c_void_p, device: c_void_p, path: str) -> c_void_p:
    code, module = Path(path).read_bytes(), c_void_p()
    call("zeModuleCreate", context, device,
         description(MODULE, c_uint32(NATIVE), c_size_t(len(code)), c_char_p(code),
                     c_char_p(b"-library-compilation"), c_void_p()), byref(module), None)
    return module


def link(*modules: c_void_p) -> None:
    log, text = c_void_p(), ctypes.create_string_buffer(4096)
    if LOADER.zeModuleDynamicLink(len(modules), (c_void_p * len(modules))(*modules), byref(log)):
        call("zeModuleBuildLogGetString", log, byref(c_size_t(len(text))), text)
        sys.exit(f"the link failed: {text.value.decode()}")


def main(how: str, kernel_path: str, library_path: str) -> None:
    driver, device, context, commands, kernel, pointer, out = (c_void_p() for _ in range(7))
    call("zeInit", 0)
    call("zeDriverGet", byref(c_uint32(1)), byref(driver))
    call("zeDeviceGet", driver, byref(c_uint32(1)), byref(device))
    call("zeContextCreate", driver, description(CONTEXT, c_uint32()), byref(context))
    call("zeCommandListCreateImmediate", context, device,
         description(QUEUE, *map(c_uint32, (0, 0, 0, SYNCHRONOUS, 0))), byref(commands))
    module, library = load(context, device, kernel_path), load(context, device, library_path)
    link(module, library)
    if how == "by-pointer":
        call("zeModuleGetFunctionPointer", library, b"twice", byref(pointer))
    call("zeMemAllocHost", context, description(HOST_MEMORY, c_uint32()), c_size_t(4 * ITEMS),
         c_size_t(4), byref(out))
    ctypes.memset(out, 0, 4 * ITEMS)
    call("zeKernelCreate", module, description(KERNEL, c_uint32(), c_char_p(b"k")), byref(kernel))
    call("zeKernelSetGroupSize", kernel, ITEMS, 1, 1)
    for index, value in enumerate((out, pointer)):
        call("zeKernelSetArgumentValue", kernel, index, c_size_t(8), byref(value))
    call("zeCommandListAppendLaunchKernel", commands, kernel, (c_uint32 * 3)(1, 1, 1), None, 0,
         None)
    results = ctypes.cast(out, ctypes.POINTER(c_uint32))
    print(f"{sum(results[i] == 2 * i + 1 for i in range(ITEMS))} of {ITEMS} are right")


if __name__ == "__main__":
    main(*sys.argv[1:])
