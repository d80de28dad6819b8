"""Compiles OpenCL C with clCompileProgram, whose binary holds the front end's SPIR-V.

    compile_sources.py CASES.json RESULTS.json [THREADS]

A case has a source, options, headers by name and a folder to run in. A result has the status, the
log, the binary's hash and what was written to stderr. With no cases, the result is the device's
extensions and the text of the front end's headers.
"""

import ctypes as c
import hashlib
import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

DEVICE_TYPE_GPU, DEVICE_EXTENSIONS = 4, 0x1030
PROGRAM_BINARY_SIZES, PROGRAM_BINARIES, PROGRAM_BUILD_LOG = 0x1165, 0x1166, 0x1183

cl = c.CDLL("libOpenCL.so.1")
cl.clCreateContext.restype = cl.clCreateProgramWithSource.restype = c.c_void_p
platform, device = c.c_void_p(), c.c_void_p()
assert cl.clGetPlatformIDs(1, c.byref(platform), None) == 0
assert cl.clGetDeviceIDs(platform, c.c_uint64(DEVICE_TYPE_GPU), 1, c.byref(device), None) == 0
context = c.c_void_p(cl.clCreateContext(None, 1, c.byref(device), None, None, None))


def text_of(query, *arguments):
    size = c.c_size_t()
    query(*arguments, c.c_size_t(0), None, c.byref(size))
    text = c.create_string_buffer(size.value + 1)
    query(*arguments, size, text, None)
    return text.value.decode("latin-1")


def create(source):
    text = c.c_char_p(source.encode("latin-1"))
    return c.c_void_p(cl.clCreateProgramWithSource(context, 1, c.byref(text), None, None))


def compile_case(case):
    os.chdir(case["folder"])
    program, count = create(case["source"]), len(case["headers"])
    headers = (c.c_void_p * count)(*map(create, case["headers"].values()))
    names = (c.c_char_p * count)(*map(str.encode, case["headers"]))
    status = cl.clCompileProgram(program, 1, c.byref(device), case["options"].encode(), count,
                                 headers if count else None, names if count else None, None, None)
    size = c.c_size_t()
    word = c.c_size_t(c.sizeof(size))
    cl.clGetProgramInfo(program, PROGRAM_BINARY_SIZES, word, c.byref(size), None)
    binary = c.create_string_buffer(size.value)
    cl.clGetProgramInfo(program, PROGRAM_BINARIES, word, c.byref(c.pointer(binary)), None)
    return {"status": status, "has_module": b"\x03\x02\x23\x07" in binary.raw,
            "binary": hashlib.sha256(binary.raw).hexdigest(),
            "log": text_of(cl.clGetProgramBuildInfo, program, device, PROGRAM_BUILD_LOG)}


def compile_keeping_stderr(case):
    with tempfile.TemporaryFile() as errors:
        saved = os.dup(2)
        os.dup2(errors.fileno(), 2)
        result = compile_case(case)
        os.dup2(saved, 2)
        os.close(saved)
        errors.seek(0)
        return result | {"stderr": errors.read().decode("latin-1")}


def describe():
    mapped = Path("/proc/self/maps").read_text().splitlines()
    library = c.CDLL(next(line.split(maxsplit=5)[-1] for line in mapped if "/libigdfcl.so" in line))
    headers = [c.string_at(c.addressof(c.c_char.in_dll(library, name)),
                           c.c_uint32.in_dll(library, f"{name}_size").value)
               for name in ("PCM_OPENCL_C_H", "IDR_CTH_H_H_133")]
    return {"extensions": text_of(cl.clGetDeviceInfo, device, DEVICE_EXTENSIONS).split(),
            "headers": [header.rstrip(b"\0").decode("latin-1") for header in headers]}


def main(cases_path, results_path, threads=""):
    cases = json.loads(Path(cases_path).read_text())
    if threads:
        with ThreadPoolExecutor(int(threads)) as pool:
            results = list(pool.map(compile_case, cases))
    else:
        results = [compile_keeping_stderr(case) for case in cases] or describe()
    Path(results_path).write_text(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
