"""Builds and runs kernels for the tests. In a source, TEST stands for the test's name."""

import ctypes
import functools
import os
import re
import subprocess
import warnings
from typing import Any, Callable, Iterable

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = int | tuple[int, ...]

USES_SPVGEN = os.environ["TEST_COMPILER"] == "spvgen"
# Unknown to clang, or to its translator.
ONLY_INTELS = re.compile(
    "intel_sub|intel_work_|named_barrier|global_barrier|__asm__|__spirv_Subgroup")
IS_OPTIMISED = bool(os.environ["TEST_OPTIMISED"])
TESTS: list[Callable[[], None]] = []
# Three groups, each with a partly filled thread at SIMD16 and SIMD32.
GROUP, SIZE = 40, 120
INPUTS: list[int] = np.random.RandomState(1).randint(0, 1000, SIZE).tolist()
FUNCTION_POINTERS = "#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable\n"

current_test = ""
warnings.simplefilter("ignore", cl.CompilerWarning)


class Unavailable(Exception):
    """The test does not apply here."""


def test(function: Callable[[], None]) -> Callable[[], None]:
    TESTS.append(function)
    return function


def require(condition: object) -> None:
    if not condition:
        raise Unavailable


@functools.cache
def queue() -> Any:
    return cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))


def call(function: str, *arguments: Any) -> int | None:
    """Calls OpenCL, for what pyopencl does not offer. The result is read as a pointer."""
    prototype = ctypes.CFUNCTYPE(ctypes.c_void_p, *[ctypes.c_void_p] * len(arguments))
    result: int | None = prototype((function, ctypes.CDLL("libOpenCL.so.1")))(*arguments)
    return result


def has_extension(name: str) -> bool:
    return name in queue().device.extensions.split()


def is_64_bit() -> bool:
    """The other devices also lack generic pointers and 64-bit atomics."""
    return bool(queue().device.address_bits == 64)


def has_global_variables() -> bool:
    """A 32-bit driver with SVM puts them where no pointer reaches."""
    return is_64_bit() or not queue().device.svm_capabilities


def uses_debian_driver() -> bool:
    return bool(queue().device.driver_version.startswith(("1.0", "22.")))


def sub_group_sizes() -> list[int]:
    query, sizes = 0x4108, (ctypes.c_size_t * 8)()  # CL_DEVICE_SUB_GROUP_SIZES_INTEL
    call("clGetDeviceInfo", queue().device.int_ptr, query, ctypes.sizeof(sizes), sizes, None)
    assert any(sizes), "the driver lists no sub-group sizes"
    return [size for size in sizes if size]


def with_name(source: str) -> str:
    return source.replace("TEST", current_test)


def translate(source: str, level: str = "-O0") -> bytes:
    """Makes SPIR-V without the driver."""
    bitcode = subprocess.check_output(
        ["clang-15", "-target", "spir64", "-cl-std=CL2.0", level, "-Xclang", "-disable-O0-optnone",
         "-fno-vectorize", "-fno-slp-vectorize", "-emit-llvm", "-c", "-x", "cl", "-", "-o", "-"],
        input=with_name(source).encode())
    return subprocess.check_output(
        ["llvm-spirv-15", "--spirv-ext=-all,+SPV_INTEL_function_pointers,+SPV_INTEL_subgroups,"
         "+SPV_KHR_subgroup_rotate,"
         "+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max"], input=bitcode)


def create(source: str | bytes) -> Any:
    """Returns the driver's own program, which pyopencl neither caches nor adds options to."""
    if isinstance(source, bytes):
        return cl.Program(queue().context, source)._get_prg()
    return cl._cl._Program(queue().context, with_name(source))


def build(source: str | bytes, options: str = "") -> Any:
    if IS_OPTIMISED and isinstance(source, str) and not options and not ONLY_INTELS.search(source):
        source = translate(source, "-O2")
    elif isinstance(source, str) and FUNCTION_POINTERS in source:  # Intel's front end has none
        source = translate(source)
    return finish_build(create(source), options)


def finish_build(program: Any, options: str = "") -> Any:
    try:
        program._build(options=f"-cl-std=CL2.0 {options}".encode())
    except cl.Error as error:
        log = program.get_build_info(queue().device, cl.program_build_info.LOG)
        raise RuntimeError(f"{error}: {log}") from None
    return program


def reloaded(program: Any) -> Any:
    """Makes a program from the binary, as applications do with the ones that they cache."""
    binaries = program.get_info(cl.program_info.BINARIES)
    return finish_build(cl._cl._Program(queue().context, [queue().device], binaries))


def kernel(program: Any, name: str = "TEST") -> Any:
    return cl._cl.Kernel(program, with_name(name))


def buffer(array: Array) -> Any:
    return cl.Buffer(queue().context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array)


def launch(program: Any, size: Shape, group: Shape | None, *arguments: Any, name: str = "TEST",
           offset: tuple[int, ...] | None = None) -> None:
    """Passes each array as a buffer, and copies the buffer back into it."""
    entry = kernel(program, name)
    values = [buffer(value) if isinstance(value, np.ndarray) else value for value in arguments]
    for index, value in enumerate(values):
        entry.set_arg(index, value)
    cl.enqueue_nd_range_kernel(queue(), entry, (size,) if isinstance(size, int) else size,
                               (group,) if isinstance(group, int) else group, offset)
    for argument, value in zip(arguments, values):
        if isinstance(argument, np.ndarray):
            cl.enqueue_copy(queue(), argument, value)
    queue().finish()


def expect(actual: Any, expected: Any, what: str = "result", tolerance: float = 0) -> None:
    got, wanted = np.broadcast_arrays(actual, expected)
    assert got.size > 0 and got.shape == np.shape(actual), f"{what} has the wrong shape"
    wrong = np.argwhere(~(abs(got - wanted) <= tolerance) if tolerance else got != wanted)
    if len(wrong) > 0:
        first = tuple(wrong[0])
        raise AssertionError(f"{what}{list(first)} is {got[first]}, not {wanted[first]} "
                             f"({len(wrong)} of {got.size} differ)")


def wrapped(values: Iterable[int]) -> Array:
    return np.array([value % 2**32 for value in values], np.uint32).view(np.int32)


def item_kernel(body: str, before: str = "", parameters: str = "", name: str = "TEST") -> str:
    """A kernel whose body sets `r` from the global id `i`, the local id `l` and the input `x`."""
    return (f"{before}\nkernel void {name}(global int *out, global const int *in{parameters}) {{\n"
            f"int i = get_global_id(0), l = get_local_id(0), x = in[i], r = 0;\n{body}\n"
            "out[i] = r; }\n")


def check_items(program: Any, model: Callable[[int, int], int], *more: Any,
                name: str = "TEST") -> None:
    """Runs an item_kernel, and compares each `r` with model(i, x)."""
    out = np.full(SIZE, -1, np.int32)
    launch(program, SIZE, GROUP, out, np.array(INPUTS, np.int32), *more, name=name)
    expect(out, wrapped(model(i, x) for i, x in enumerate(INPUTS)), name.replace("TEST", "r"))


def check(before: str, body: str, model: Callable[[int, int], int], options: str = "") -> None:
    check_items(build(item_kernel(body, before), options), model)


def neighbour(i: int, step: int = 1) -> int:
    """The input of the work-item `step` further round i's group."""
    return INPUTS[i - i % GROUP + (i + step) % GROUP]


def build_error(action: Callable[[], object]) -> str:
    try:
        action()
    except (cl.Error, RuntimeError) as error:
        return str(error)
    raise AssertionError("the build succeeded")
