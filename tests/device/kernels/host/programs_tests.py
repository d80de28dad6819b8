"""The ways to make a program: linking, libraries, SPIR-V, binaries, and the build log."""

import ctypes
from typing import Any

import numpy as np
import pyopencl as cl
from support import (FUNCTION_POINTERS, USES_SPVGEN, build, build_error, call, check_items, create,
                     finish_build, has_global_variables, is_64_bit, item_kernel, kernel, queue,
                     reloaded, require, test, translate, uses_debian_driver)

CALLER = item_kernel("r = helper(x) + shared;", "int helper(int); extern global int shared;")
HELPER = "global int shared = 5; static int own(int x) { return x * 3; }\n" \
         "int helper(int x) { return own(x) + 1; }"
CONSTANTS = "".join(f"__attribute__((overloadable)) {kind} __spirv_SpecConstant(int, {kind});\n"
                    for kind in ("bool", "char", "int", "long", "float"))


def compiled(source: str | bytes) -> Any:
    program = create(source)
    program.compile(b"-cl-std=CL2.0")
    return program


def link(*programs: Any, options: bytes = b"") -> Any:
    return cl._cl._Program.link(queue().context, programs, options)


def link_log(*sources: str) -> str:
    """pyopencl drops the program of a failed link, and the log with it."""
    programs = [compiled(source) for source in sources]
    handles = (ctypes.c_void_p * len(programs))(*(program.int_ptr for program in programs))
    status = ctypes.c_int()
    linked = call("clLinkProgram", queue().context.int_ptr, 0, None, None, len(programs), handles,
                  None, None, ctypes.byref(status))
    assert status.value == cl.status_code.LINK_PROGRAM_FAILURE, f"status {status.value}"
    program = cl._cl._Program.from_int_ptr(linked)
    return str(program.get_build_info(queue().device, cl.program_build_info.LOG))


def function_address(program: Any, name: str) -> Any:
    entry = call("clGetExtensionFunctionAddressForPlatform", queue().device.platform.int_ptr,
                 b"clGetDeviceFunctionPointerINTEL")
    assert entry, "the driver lacks the extension"
    query = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 4)(entry)
    address = ctypes.c_uint64()
    status = query(queue().device.int_ptr, program.int_ptr, name.encode(), ctypes.byref(address))
    assert status == 0, f"the driver finds no function {name}"
    return np.uint64(address.value)


@test
def imports_meet_exports() -> None:
    require(has_global_variables())
    check_items(link(compiled(CALLER), compiled(HELPER)), lambda i, x: x * 3 + 6)


@test
def static_functions_of_one_name_stay_apart() -> None:
    caller = item_kernel("r = helper(x) + own(x);",
                         "int helper(int); static int own(int x) { return -x; }")
    check_items(link(compiled(HELPER), compiled(caller)), lambda i, x: x * 2 + 1)


@test
def libraries_link_into_libraries() -> None:
    require(has_global_variables())
    inner = link(compiled(HELPER), options=b"-create-library")
    outer = link(inner, compiled("int spare(void) { return 1; }"), options=b"-create-library")
    check_items(link(compiled(CALLER), outer), lambda i, x: x * 3 + 6)


@test
def spirv_links_with_source() -> None:
    require(is_64_bit())
    check_items(link(compiled(CALLER), compiled(translate(HELPER))), lambda i, x: x * 3 + 6)


@test
def bad_symbols_are_named() -> None:
    require(USES_SPVGEN)
    for sources in ([CALLER, "global int shared;"],
                    [CALLER, HELPER, "int helper(int x) {return x;}"],
                    [CALLER, "global int shared; float helper(long x, int y) { return x; }"]):
        log = link_log(*sources)
        assert "helper" in log, log


@test
def driver_resolves_exported_functions() -> None:
    require(has_global_variables())
    require(USES_SPVGEN)
    program = build(item_kernel(
        "r = ((int (*)(int))(x & 1 ? odd : even))(x);", FUNCTION_POINTERS + HELPER
        + "int other(int x) { return helper(x) + shared; }", ", ulong odd, ulong even"),
        "-library-compilation")
    check_items(program, lambda i, x: x * 3 + (1 if x & 1 else 6),
                function_address(program, "helper"), function_address(program, "other"))


@test
def binary_runs_again() -> None:
    program = build(item_kernel("r = table[x % 3];", "constant int table[] = {4, 5, 6};"))
    check_items(reloaded(program), lambda i, x: 4 + x % 3)


@test
def specialization_constants() -> None:
    module = translate(item_kernel("""
        r = x * __spirv_SpecConstant(1, 2) + (__spirv_SpecConstant(2, 1L << 32) >> 32)
            + (int)__spirv_SpecConstant(3, 1.0f) + __spirv_SpecConstant(40, (char)1);
        if (__spirv_SpecConstant(5, (bool)false)) r = -r;""", CONSTANTS))
    check_items(build(module), lambda i, x: x * 2 + 3)
    program = create(module)
    for key, value in {1: np.int32(7), 2: np.int64(9 << 32), 3: np.float32(20.5),
                       40: np.int8(-3), 5: np.int8(1)}.items():
        program.set_specialization_constant(key, value)
    assert "SPEC_ID" in build_error(lambda: program.set_specialization_constant(6, np.int32(0)))
    # Debian's driver leaves the constants out of its cache key, so the options must differ.
    check_items(finish_build(program, "-w"), lambda i, x: -(x * 7 + 26))


@test
def specialization_constants_pass_through_a_link() -> None:
    require(is_64_bit())
    helper = create(translate(CONSTANTS + "global int shared = 1;"
                              "int helper(int x) { return x * __spirv_SpecConstant(8, 2); }"))
    helper.set_specialization_constant(8, np.int32(11))
    helper.compile(b"")
    check_items(link(compiled(CALLER), helper), lambda i, x: x * 11 + 1)


@test
def errors_reach_the_build_log() -> None:
    require(USES_SPVGEN)
    assert "missing" in build_error(lambda: build(item_kernel("r = missing();", "int missing();")))
    assert "undeclared" in build_error(lambda: build(item_kernel("r = y;"), "-w"))
    assert "error" in build_error(lambda: build(translate(item_kernel("r = x;"))[:-12]))


@test
def argument_info() -> None:
    require(not uses_debian_driver())  # it crashes in this query for every zebin
    entry = kernel(build("""kernel void TEST(global const float4 *restrict in, local int *spare,
        constant char *text, uint n) {}""", "-cl-kernel-arg-info"))
    info, space = cl.kernel_arg_info, cl.kernel_arg_address_qualifier
    kinds = cl.kernel_arg_type_qualifier
    found = [tuple(entry.get_arg_info(index, key) for key in (
        info.NAME, info.TYPE_NAME, info.ADDRESS_QUALIFIER, info.TYPE_QUALIFIER))
        for index in range(4)]
    assert found == [("in", "float4*", space.GLOBAL, kinds.CONST | kinds.RESTRICT),
                     ("spare", "int*", space.LOCAL, 0),
                     ("text", "char*", space.CONSTANT, kinds.CONST),
                     ("n", "uint", space.PRIVATE, 0)], found


@test
def required_work_group_size() -> None:
    program = build(item_kernel("r = get_local_size(0) + l;",
                                "__attribute__((reqd_work_group_size(40, 1, 1)))"))
    size = kernel(program).get_work_group_info(
        cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE, queue().device)
    assert size == [40, 1, 1], size
    check_items(program, lambda i, x: 40 + i % 40)
