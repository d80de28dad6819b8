"""Asks the driver, under spvgen-run. The request and the answer are JSON files.

    driver.py names|build REQUEST ANSWER
"""

import ctypes
import json
import os
import sys
import warnings
from pathlib import Path
from typing import Any

import pyopencl as cl

SPIRV_EXTENSIONS = 0x12BA  # CL_DEVICE_SPIRV_EXTENSIONS_KHR, which older drivers refuse
MOST_NAMES = 256
ZE_PROPERTY_BYTES = 260


def level_zero_names() -> list[str]:
    loader = ctypes.CDLL("libze_loader.so.1")
    driver, count = ctypes.c_void_p(), ctypes.c_uint32(MOST_NAMES)
    properties = (ctypes.c_char * ZE_PROPERTY_BYTES * MOST_NAMES)()
    if (loader.zeInit(0)
            or loader.zeDriverGet(ctypes.byref(ctypes.c_uint32(1)), ctypes.byref(driver))
            or loader.zeDriverGetExtensionProperties(driver, ctypes.byref(count), properties)):
        sys.exit("Level Zero does not list its extensions")
    return [entry.value.decode() for entry in properties[:count.value]]


def names(api: str) -> dict[str, Any]:
    if api == "Level Zero":
        return {"names": level_zero_names()}
    device = cl.get_platforms()[0].get_devices()[0]
    spirv = (ctypes.c_char_p * MOST_NAMES)()
    ctypes.CDLL("libOpenCL.so.1").clGetDeviceInfo(
        ctypes.c_void_p(device.int_ptr), SPIRV_EXTENSIONS, ctypes.c_size_t(ctypes.sizeof(spirv)),
        spirv, None)
    return {"names": [*device.extensions.split(), *(name.decode() for name in spirv if name),
                      *(feature.name for feature in device.opencl_c_features)]}


def build(program: dict[str, str]) -> dict[str, Any]:
    device = cl.get_platforms()[0].get_devices()[0]
    context = cl.Context([device])
    built = (cl.Program(context, bytes.fromhex(program["module"]))._get_prg()
             if "module" in program else cl._cl._Program(context, program["source"]))
    try:
        built._build(options=b"-cl-std=CL3.0" if "source" in program else b"")
        kernels = built.get_info(cl.program_info.KERNEL_NAMES).split(";")
    except cl.Error:
        kernels = None
    return {"kernels": kernels, "log": built.get_build_info(device, cl.program_build_info.LOG)}


def build_apart(program: dict[str, str]) -> dict[str, Any]:
    """Intel's translator and IGC end the process on some input."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        with os.fdopen(writing, "w") as file:
            json.dump(build(program), file)
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as file:
        answer = file.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return json.loads(answer) if status == 0 else {"kernels": None, "log": f"status {status}"}


if __name__ == "__main__":
    warnings.simplefilter("ignore", cl.CompilerWarning)
    request = json.loads(Path(sys.argv[2]).read_text())
    Path(sys.argv[3]).write_text(json.dumps(
        names(request) if sys.argv[1] == "names" else list(map(build_apart, request))))
