"""Builds a module with Level Zero, and runs one group of its kernel `k`, which takes an int.

    level_zero_launch.py MODULE GROUP_SIZE ARGUMENT
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any

CONTEXT, QUEUE, MODULE, KERNEL = 0xD, 0xE, 0x1B, 0x1D  # ze_structure_type_t
SYNCHRONOUS = 1
LOADER = ctypes.CDLL("libze_loader.so.1")


def call(function: str, *arguments: Any) -> None:
    if status := getattr(LOADER, function)(*arguments):
        sys.exit(f"{function}: {status:#x}")


def description(kind: int, *fields: Any) -> Any:
    values = c_uint32(kind), c_void_p(), *fields
    members = [(f"field{index}", type(value)) for index, value in enumerate(values)]
    return byref(type("Description", (ctypes.Structure,), {"_fields_": members})(*values))


def main(path: str, group_size: str, argument: str) -> None:
    code, zero = Path(path).read_bytes(), c_uint32()
    driver, device, context, commands, module, kernel = (c_void_p() for _ in range(6))
    is_native = c_uint32(code.startswith(b"\x7fELF"))
    call("zeInit", 0)
    call("zeDriverGet", byref(c_uint32(1)), byref(driver))
    call("zeDeviceGet", driver, byref(c_uint32(1)), byref(device))
    call("zeContextCreate", driver, description(CONTEXT, zero), byref(context))
    queue = description(QUEUE, zero, zero, zero, c_uint32(SYNCHRONOUS), zero)
    call("zeCommandListCreateImmediate", context, device, queue, byref(commands))
    source = description(MODULE, is_native, c_size_t(len(code)), c_char_p(code), c_char_p(b""),
                         c_void_p())
    call("zeModuleCreate", context, device, source, byref(module), None)
    call("zeKernelCreate", module, description(KERNEL, zero, c_char_p(b"k")), byref(kernel))
    call("zeKernelSetGroupSize", kernel, int(group_size), 1, 1)
    call("zeKernelSetArgumentValue", kernel, 0, c_size_t(4), byref(c_int(int(argument))))
    groups = (c_uint32 * 3)(1, 1, 1)
    call("zeCommandListAppendLaunchKernel", commands, kernel, groups, None, 0, None)
    print("finished", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
