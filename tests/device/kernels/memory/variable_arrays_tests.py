"""Variable-length arrays, which OpenCL C lacks, from C."""

import re
import subprocess

import numpy as np
from assembled import run
from memory.stack_tests import check_stopped, launch_printing
from support import (GROUP, INPUTS, USES_SPVGEN, build, check_items, expect, require, test,
                     with_name)

FILL = """static void fill(volatile int *cells, long count, int first) {
        for (long k = 0; k < count; k++) cells[k] = first + k; }"""


def from_c(before: str, body: str, level: str = "-O1") -> bytes:
    """The kernel is like an item_kernel."""
    source = with_name(f"""long __attribute__((overloadable)) get_global_id(unsigned);
        void __attribute__((overloadable, convergent)) barrier(unsigned);
        {FILL} {before}
        void TEST(__attribute__((address_space(1))) int *out,
                  __attribute__((address_space(1))) int *in) {{
            int i = get_global_id(0), x = in[i], r = 0; {body} out[i] = r; }}""")
    # Clang allows them only for a host.
    text = subprocess.check_output(
        ["clang-15", "-target", "x86_64", level, "-Xclang", "-disable-O0-optnone", "-S",
         "-emit-llvm", "-Xclang", "-no-opaque-pointers", "-x", "c", "-", "-o", "-"],
        input=source, text=True)
    text = re.sub("target .*", "", text).replace(with_name("void @TEST"),
                                                 with_name("spir_kernel void @TEST"))
    text += "!opencl.ocl.version = !{!900}\n!900 = !{i32 2, i32 0}\n"
    bitcode = subprocess.check_output(
        ["clang-15", "-target", "spir64", "-w", "-c", "-emit-llvm", "-Xclang",
         "-no-opaque-pointers", "-x", "ir", "-", "-o", "-"], input=text.encode())
    return subprocess.check_output(
        ["llvm-spirv-15", "--spirv-ext=-all,+SPV_INTEL_variable_length_array"], input=bitcode)


@test
def arrays_of_one_length_lie_apart() -> None:
    for level in "-O0", "-O1":
        check_items(build(from_c("", """int n = in[0] % 7 + 20;
            int first[n]; volatile char between[n]; volatile long last[n];
            fill(first, n, x); between[n - 1] = 5; last[0] = 7;
            r = first[n - 1] + between[n - 1] + last[0] + (long)last % 8;""", level)),
            lambda i, x: x + INPUTS[0] % 7 + 19 + 12)


@test
def a_loop_frees_its_arrays() -> None:
    """Together they would not fit. The lengths and the trips differ between lanes."""
    require(USES_SPVGEN)
    check_items(build(from_c("", """int kept[x % 5 + 1]; fill(kept, x % 5 + 1, i);
        for (int n = 0; n < i % 16; n++) {
            volatile int cells[x + 1]; cells[0] = 1; cells[x] = n; r += cells[x]; }
        r += kept[x % 5];""")), lambda i, x: sum(range(i % 16)) + i + x % 5)


NESTED = """__attribute__((noinline)) static int nest(int depth, int x) {
    int cells[depth + 1]; fill(cells, depth + 1, x);
    return (depth ? nest(depth - 1, x + 1) : 0) + cells[depth]; }"""


@test
def calls_share_one_stack() -> None:
    require(USES_SPVGEN)
    check_items(build(from_c(NESTED, "for (int n = 0; n < 3; n++) r += nest(x % 20 + n, i);")),
                lambda i, x: sum((x % 20 + n + 1) * (x % 20 + n + i) for n in range(3)))


@test
def too_long_an_array_stops_and_reports() -> None:
    require(USES_SPVGEN)
    for length in "2049", "1L << 32", "1L << 62", "-1":  # the middle ones would wrap to 0 bytes
        out, printed = launch_printing(build(from_c("", f"""long n = i == 5 ? {length} : 2048;
            volatile int cells[n]; cells[n - 1] = x; r = cells[n - 1];""")))
        check_stopped(out, printed, "stack overflow", 5, INPUTS)
    out, printed = launch_printing(build(from_c(NESTED, """r = nest(i == 5 ? 70 : 0, x);
        barrier(1);""")))
    check_stopped(out, printed, "stack overflow", slice(GROUP), INPUTS)


@test
def untyped_and_constant_lengths() -> None:
    require(USES_SPVGEN)
    x = np.arange(64, dtype=np.uint32)
    use = """$p = OpPtrAccessChain %private_i32 $cells %a; OpStore $p %a Volatile
        $r = OpLoad %i32 $p Volatile"""
    for got in run([("i32", x)], [
            ("i32", f"$cells = OpVariableLengthArrayINTEL %private_i32 %n3000; {use}"),
            ("i32", f"""$n = OpIAdd %i32 %a %n1
                $cells = OpUntypedVariableLengthArrayINTEL %private_i32 %i32 $n; {use}""")],
            head="OpCapability VariableLengthArrayINTEL"):
        expect(got, x)
