"""What LLVM's optimiser and the translator make of plain programs: helpers and odd types."""

import re
import subprocess
from typing import Callable

import numpy as np
from support import (SIZE, USES_SPVGEN, build, check, check_items, expect, item_kernel, launch,
                     require, test, with_name)

Model = Callable[[int, int, int, int], int]


def translated(text: bytes, tool: list[str]) -> bytes:
    extensions = "-all,+SPV_INTEL_arbitrary_precision_integers,+SPV_INTEL_vector_compute"
    return subprocess.check_output(["llvm-spirv-15", f"--spirv-ext={extensions}"],
                                   input=subprocess.check_output(tool, input=text))


def optimised(source: str) -> bytes:
    return translated(with_name(source).encode(), """clang-15 -target spir64 -cl-std=CL2.0 -O2
        -fno-vectorize -fno-slp-vectorize -emit-llvm -c -x cl - -o -""".split())


def check_llvm(bits: int, count: int, rows: dict[str, Model], declarations: str) -> None:
    """Each row makes $r of %a, %b and %c. T is their type, B its booleans, and S its suffix."""
    names = {"T": f"<{count} x i{bits}>", "B": f"<{count} x i1>", "S": f"v{count}i{bits}"}
    if count == 1:
        names = {"T": f"i{bits}", "B": "i1", "S": f"i{bits}"}
    body = "".join(f"""%p{name} = getelementptr T, T addrspace(1)* %own_in, i64 {index * SIZE}
        %{name} = load T, T addrspace(1)* %p{name}\n""" for index, name in enumerate("abc"))
    for index, row in enumerate(rows):
        body += f"""{row}
            $out = getelementptr T, T addrspace(1)* %own_out, i64 {index * SIZE}
            store T $r, T addrspace(1)* $out\n""".replace("$", f"%row{index}_")
    text = f"""target triple = "spir64"
        {declarations}
        declare spir_func i64 @_Z13get_global_idj(i32)
        define spir_kernel void @name(T addrspace(1)* %out, T addrspace(1)* %in) {{
            %i = call spir_func i64 @_Z13get_global_idj(i32 0)
            %own_in = getelementptr T, T addrspace(1)* %in, i64 %i
            %own_out = getelementptr T, T addrspace(1)* %out, i64 %i
            {body} ret void }}
        !opencl.ocl.version = !{{!0}}
        !0 = !{{i32 2, i32 0}}"""
    text = re.sub("[TBS]", lambda letter: names[letter[0]], text).replace("@name", "@TEST")
    chance, dtype = np.random.RandomState(bits), np.dtype(f"u{bits // 8}")
    inputs = np.frombuffer(chance.bytes(3 * SIZE * count * bits // 8), dtype).reshape(3, -1)
    inputs = inputs >> chance.randint(0, bits, inputs.shape).astype(dtype)
    inputs[:, :40] = np.array([0, 1, bits, 2**bits - 1, 2**(bits - 1), 2**(bits - 1) - 1],
                              dtype)[chance.randint(0, 6, (3, 40))]
    out = np.zeros((len(rows), SIZE * count), dtype)
    launch(build(translated(with_name(text).encode(), ["llvm-as-15", "-opaque-pointers=0"])), SIZE,
           40, out, inputs)
    for results, (row, model) in zip(out, rows.items()):
        expect(results, np.array([model(bits, *abc) % 2**bits for abc in inputs.T.tolist()], dtype),
               f"{names['T']}: {row.splitlines()[0]}")


def overflow_flag(name: str) -> str:
    return f"""$p = call {{T, B}} @llvm.{name}.with.overflow.S(T %a, T %b)
        $t = extractvalue {{T, B}} $p, 1
        $r = zext B $t to T"""


@test
def helpers_of_the_translator() -> None:
    require(USES_SPVGEN)  # IGC compiles some of the faulty bodies as they are
    for bits, count in ((8, 4), (16, 1), (32, 1), (32, 2), (64, 1), (64, 2)):
        rows: dict[str, Model] = {
            "$r = call T @llvm.fshl.S(T %a, T %b, T %c)":
                lambda n, a, b, c: (a << n | b) << c % n >> n,
            "$r = call T @llvm.fshr.S(T %a, T %b, T %c)": lambda n, a, b, c: (a << n | b) >> c % n,
            overflow_flag("umul"): lambda n, a, b, c: a * b >> n != 0,
            "$r = call T @llvm.bitreverse.S(T %a)": lambda n, a, b, c: int(f"{a:0{n}b}"[::-1], 2),
        }
        declarations = """declare T @llvm.fshl.S(T, T, T) declare T @llvm.fshr.S(T, T, T)
            declare {T, B} @llvm.umul.with.overflow.S(T, T) declare T @llvm.bitreverse.S(T)"""
        if bits > 8:
            declarations += " declare T @llvm.bswap.S(T)"
            rows["$r = call T @llvm.bswap.S(T %a)"] = (
                lambda n, a, b, c: int.from_bytes(a.to_bytes(n // 8, "little"), "big"))
        if count == 1:
            declarations += " declare {T, B} @llvm.sadd.with.overflow.S(T, T)"
            rows[overflow_flag("sadd")] = lambda n, a, b, c: (~(a ^ b) & (a ^ a + b)) >> n - 1 & 1
        check_llvm(bits, count, rows, declarations)


@test
def fills_of_a_variable_length() -> None:
    program = build(optimised("""kernel void TEST(global uchar *out) {
        size_t i = get_global_id(0);
        uchar own[64] = {0};
        __builtin_memset(own + 3, i, i % 61);
        __builtin_memset(out + 64 * i, own[i % 7], i % 64); }"""))
    out = np.full((SIZE, 64), 255, np.uint8)
    launch(program, SIZE, 40, out)
    expect(out, [[i * (3 <= i % 7 < 3 + i % 61)] * (i % 64) + [255] * (64 - i % 64)
                 for i in range(SIZE)])


@test
def what_the_optimiser_makes_of_plain_c() -> None:
    """A product that tests itself for overflow, and a sum whose closed form needs 33 bits."""
    require(USES_SPVGEN)
    check_items(build(optimised(item_kernel("""
        uint a = x + 1, b = (uint)i << 22, n = x * 97, s = 0;
        for (uint j = 0; j < n; j++) s += j;
        r = s * 2 + (a * b / a != b);"""))),
        lambda i, x: x * 97 * (x * 97 - 1) + ((x + 1) * (i << 22) >= 2**32))


@test
def bit_reversal() -> None:
    """Intel's front end declares the Shader capability for it."""
    check("", "r = __builtin_bitreverse32(x);", lambda i, x: int(f"{x:032b}"[::-1], 2))


@test
def bit_precise_integers() -> None:
    require(USES_SPVGEN)
    for bits in (24, 33, 100):
        program = build(optimised(item_kernel(
            f"Bits v = (Bits)x * x * x * scale - 5 + table[i % 2]; r = v / 7 >> {bits - 20};",
            f"typedef unsigned _BitInt({bits}) Bits; constant Bits table[] = {{3, (Bits)-9}};",
            ", Bits scale")))
        scale = 3**60 % 2**bits
        check_items(program,
                    lambda i, x: (x**3 * scale - 5 + (3, -9)[i % 2]) % 2**bits // 7 >> bits - 20,
                    scale.to_bytes(4 if bits < 32 else 8 if bits < 64 else 16, "little"))


@test
def long_vectors() -> None:
    require(USES_SPVGEN)
    source = item_kernel("""wide all;
        for (int k = 0; k < 32; k++) all[k] = x + k;
        all = all * all + step;
        r = all[i % 32];""", "typedef int wide __attribute__((ext_vector_type(32)));",
        ", wide step")
    check_items(build(optimised(source)), lambda i, x: (x + i % 32)**2 + i % 32,
                np.arange(32, dtype=np.int32).tobytes())


@test
def bit_precise_integers_from_intels_front_end() -> None:
    require(USES_SPVGEN)
    for bits in (24, 33, 100):
        def model(i: int, x: int, bits: int = bits) -> int:
            return int((x**3 * (2**(bits - 1) + 12345) - 9) % 2**bits // 7 >> bits - 20)

        check(f"typedef unsigned _BitInt({bits}) Bits;",
              f"""Bits v = (Bits)x * x * x * (((Bits)1 << {bits - 1}) + 12345) + (Bits)-9;
              r = v / 7 >> {bits - 20};""", model, "-w")  # with an option, always that front end
