"""What oneDNN counts on when it patches its own code into a kernel (docs/inline-assembly.md)."""

import struct

import numpy as np
import pyopencl as cl
from explicit.assembly_tests import grf_bytes, quoted
from support import (USES_SPVGEN, build, expect, finish_build, launch, queue, require,
                     sub_group_sizes, test)

START, END, FILLER = 0xcafefade, 0xfadecafe, 0xaaaaaaaa
SECTION = struct.Struct("<IIQQQQIIQQ")
PROGBITS, REL, SPIRV = 1, 9, 0xff000009
GOTO = 0x2e
KEPT = 24


def instructions(code):
    """The offsets of those that are not compacted."""
    offset = 0
    while offset < len(code):
        is_compact = code[offset + 3] & 0x20
        if not is_compact:
            yield offset
        offset += 8 if is_compact else 16


def cut(code):
    """Returns the code without its first splice, and where and how large that was."""
    marks = {struct.unpack_from("<I", code, at + 12)[0]: at
             for at in reversed([*instructions(code)])}
    if START not in marks:
        return code, 0, 0
    start, size = marks[START], marks[END] + 16 - marks[START]
    for at in instructions(code):
        for field in (8, 12)[code[at] != GOTO:] if code[at] & 0xf0 == 0x20 else ():
            distance, = struct.unpack_from("<i", code, at + field)
            crossings = (at + distance >= start) - (at >= start)
            struct.pack_into("<i", code, at + field, distance - crossings * size)
    return code[:start] + code[start + size:], start, size


def with_empty_splices(program):
    """Patches in code that does nothing, so that what lay in the pinned registers comes out."""
    binary = bytearray(program.get_info(cl.program_info.BINARIES)[0])
    table, = struct.unpack_from("<Q", binary, 40)
    headers = [list(SECTION.unpack_from(binary, table + index * SECTION.size))
               for index in range(struct.unpack_from("<H", binary, 60)[0])]
    count = 0
    for index, header in enumerate(headers):
        header[1] *= header[1] != SPIRV
        while header[1] == PROGBITS and header[2] & 4:
            code, start, size = cut(binary[header[4]:header[4] + header[5]])
            if size == 0:
                break
            binary[header[4]:header[4] + len(code)], header[5], count = code, len(code), count + 1
            for other in (other for other in headers if other[1] == REL and other[7] == index):
                for at in range(other[4], other[4] + other[5], 16):
                    offset, = struct.unpack_from("<Q", binary, at)
                    struct.pack_into("<Q", binary, at, offset - size * (offset >= start))
        SECTION.pack_into(binary, table + index * SECTION.size, *header)
    assert count > 0, "the binary has no marks"
    return finish_build(cl._cl._Program(queue().context, [queue().device], [bytes(binary)]))


def shim(lanes, first, last):
    """Pins r`first` to r`last`. %0 shows four scalars, and %1 is an input as well as an output."""
    size, row = grf_bytes(), 4 * lanes
    clobbered = (last - first) * size - 2 * row
    mark = "fence_sw\nadd (M1,1) C(0,0)<1> C(0,0)<0;1,0> {:#x}:ud\nfence_sw".format
    fills = "\n".join(f"mov (M1_NM,{size // 4}) {name}({grf},0)<1> {FILLER:#x}:ud"
                      for name, count in (("C", clobbered), ("%1", 2 * row))
                      for grf in range(count // size))
    return quoted(f"""
        .decl C v_type=G type=ud num_elts={clobbered // 4}
        .decl S v_type=G type=ud num_elts=4 align=qword
        .decl A v_type=G type=uq num_elts=1 alias=<S,8>
        .implicit_PSEUDO_INPUT S offset={first * size} size=16
        .implicit_PSEUDO_INPUT C offset={(first + 1) * size} size={clobbered}
        .implicit_PSEUDO_INPUT %1 offset={(last + 1) * size - 2 * row} size={2 * row}
        fence_sw
        mov (M1_NM, 1) A(0,0)<1> %2(0,0)<1;1,0>
        mov (M1_NM, 2) S(0,0)<1> %3(0,0)<0;1,0>
        mov (M1, {lanes}) %1(0,0)<1> %4(0,0)<1;1,0>
        mov (M1, {lanes}) %1({row // size},0)<1> %4({row // size},0)<1;1,0>
        {mark(START)}
        mov (M1_NM, 4) V0(0,0)<1> S(0,0)<1;1,0>
        mov (M1_NM, 4) S(0,0)<1> {FILLER:#x}:ud
        {fills}
        {mark(END)}
        mov (M1, {lanes}) %0(0,0)<1> S(0,0)<0;4,1>""")


def check_splice(lanes, first, last):
    """Lane values, uniform values, arguments, a table and a private array live across a loop."""
    program = build(f"""
        constant uint table[] = {{3, 1, 4, 1, 5, 9, 2, 6}};
        uint micro(uint2 *pair, ulong a, int b) {{
            uint seen;
            __asm__ volatile({shim(lanes, first, last)}
                             : "=rw"(seen), "=rw"(*pair) : "rw.u"(a), "rw.u"(b), "rw"(*pair));
            return seen; }}
        __attribute__((intel_reqd_sub_group_size({lanes})))
        kernel void TEST(global uint *out, global const uint *in, ulong a, int rounds,
                         uint16 more) {{
            uint i = get_local_id(0), kept[{KEPT}], total = 0, scaled = in[5] * rounds;
            volatile uint slow[8];
            uint2 pair = (uint2)(i, in[i]);
            _Pragma("unroll") for (int k = 0; k < {KEPT}; k++) kept[k] = in[i + k];
            slow[i & 7] = i;
            _Pragma("nounroll") for (int n = 0; n < rounds; n++) {{
                out[{lanes} + i] = micro(&pair, a, n + more.s3);
                _Pragma("unroll") for (int k = 0; k < {KEPT}; k++)
                    kept[k] = kept[k] * 3 + scaled; }}
            _Pragma("unroll") for (int k = 0; k < {KEPT}; k++) total ^= kept[k];
            out[i] = total + table[i & 7] + slow[i & 7] + more.sf;
            out[{2 * lanes} + i] = pair.x, out[{3 * lanes} + i] = pair.y; }}""")
    data, lane = np.random.RandomState(3).randint(0, 1000, 64).astype(np.uint32), np.arange(lanes)
    kept = data[lane[:, None] + np.arange(KEPT)] * 27 + 13 * 3 * data[5]
    table = np.array([3, 1, 4, 1, 5, 9, 2, 6])
    total = np.bitwise_xor.reduce(kept, 1) + table[lane & 7] + lane + 15
    # IGC leaves it to the patched code to wait for what is pending.
    for is_patched in [False] + [True] * USES_SPVGEN:
        out = np.zeros((4, lanes), np.uint32)
        launch(with_empty_splices(program) if is_patched else program, lanes, lanes, out, data,
               np.uint64(7 << 32 | 6), np.int32(3), np.arange(16, dtype=np.uint32).tobytes())
        expect(out[0], total, "what lives across")
        if is_patched:
            expect(out[1].reshape(-1, 4), [2 + 3, 2 + 3, 6, 7], "the scalars")
            expect(out[2:], [lane, data[:lanes]], "the rows")
        else:
            expect(out[1:], FILLER, "the outputs")


@test
def splice_leaves_live_values_alone():
    check_splice(min(sub_group_sizes()), 12, 70)


@test
def splice_may_take_the_payload_and_most_registers():
    require(USES_SPVGEN)  # IGC lets it overwrite the arguments
    check_splice(min(sub_group_sizes()), 2, 119)
    check_splice(2 * min(sub_group_sizes()), 5, 100)


@test
def pinned_variables_compile_without_a_splice():
    """oneDNN's test of whether the compiler will do."""
    text = """.decl A v_type=G type=ud num_elts=1
        .decl B v_type=G type=ud num_elts=1
        .implicit_PSEUDO_INPUT A offset=256 size=4
        .implicit_PSEUDO_INPUT B offset=256 size=4
        mov (M1_NM,1) A(0,0)<1> B(0,0)<0;1,0>"""
    out = np.zeros(1, np.int32)
    launch(build(f"""kernel void TEST(global int *out) {{
        __asm__ volatile({quoted(text)}); *out = 5; }}"""), 1, 1, out)
    expect(out, 5)
