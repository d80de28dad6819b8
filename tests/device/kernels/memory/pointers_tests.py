"""Pointers that are more than an address: to built-in variables, and at the edges of a space."""

from itertools import product

import numpy as np
from arithmetic.instructions_tests import check
from support import (SIZE, USES_SPVGEN, build, check_items, expect, is_64_bit, item_kernel, launch,
                     require, test, translate)

BUILTINS = {
    "decorations": """OpDecorate %size BuiltIn GlobalSize OpDecorate %dims BuiltIn WorkDim
        OpDecorate %local_size BuiltIn WorkgroupSize""",
    "declarations": """%to_long = OpTypePointer Input %long %to_int = OpTypePointer Input %int
        %size = OpVariable %input Input %local_size = OpVariable %input Input
        %dims = OpVariable %to_int Input %any = OpTypePointer Generic %int
        %holder = OpTypePointer Function %input %copy = OpTypePointer Function %long3
        %own = OpTypePointer Function %int
        %reads = OpTypeFunction %int %any %picks = OpTypeFunction %input %bool""",
    "functions": """%read = OpFunction %int DontInline %reads %from = OpFunctionParameter %any
        %read_entry = OpLabel %value = OpLoad %int %from OpReturnValue %value OpFunctionEnd
        %pick = OpFunction %input DontInline %picks %which = OpFunctionParameter %bool
        %pick_entry = OpLabel %picked = OpSelect %input %which %size %local_size
        OpReturnValue %picked OpFunctionEnd""",
}
LESS = "$less = OpSLessThan %bool %a %b"
FIRST = "$all = OpLoad %long3 $p; $x = OpCompositeExtract %long $all 0; $r = OpUConvert %int $x"


def either_size(a: int, b: int, _: int) -> int:
    return SIZE if a < b else 40


@test
def addresses_of_built_in_variables() -> None:
    require(USES_SPVGEN)  # IGC reads address 0, or fails
    check({
        f"{LESS}; $p = OpSelect %input $less %size %local_size; {FIRST}": either_size,
        f"""{LESS}; OpBranch $top; $top = OpLabel; OpBranchConditional $less $arm $join
            $arm = OpLabel; OpBranch $join; $join = OpLabel
            $p = OpPhi %input %size $arm %local_size $top; {FIRST}""": either_size,
        f"{LESS}; $p = OpFunctionCall %input %pick $less; {FIRST}": either_size,
        f"""{LESS}; $v = OpVariable %holder Function; $q = OpSelect %input $less %size %local_size
            OpStore $v $q Volatile; $p = OpLoad %input $v Volatile; {FIRST}""": either_size,
        f"$p = OpVariable %copy Function; OpCopyMemory $p %size; {FIRST}": lambda a, b, c: SIZE,
        f"$n = OpConvertPtrToU %long %size; $p = OpConvertUToPtr %input $n; {FIRST}":
            lambda a, b, c: SIZE,
        f"""{LESS}; $p = OpFunctionCall %input %pick $less; $d = OpBitwiseAnd %int %c %n1
            $q = OpAccessChain %to_long $p $d; $x = OpLoad %long $q; $r = OpUConvert %int $x""":
            lambda a, b, c: 1 if c & 1 else either_size(a, b, c),
        f"""{LESS}; $p = OpFunctionCall %input %pick $less; $same = OpPtrEqual %bool $p %size
            $r = OpSelect %int $same %n1 %n0""": lambda a, b, c: a < b,
        "$p = OpPtrCastToGeneric %any %dims; $r = OpFunctionCall %int %read $p": lambda a, b, c: 1,
        f"""{LESS}; $p = OpPtrCastToGeneric %any %dims; $q = OpPtrCastToGeneric %any %c_at
            $s = OpSelect %any $less $p $q; $r = OpFunctionCall %int %read $s""":
            lambda a, b, c: 1 if a < b else c,
        """$v = OpVariable %own Function; OpStore $v %c; $p = OpPtrCastToGeneric %any $v
            $r = OpFunctionCall %int %read $p""": lambda a, b, c: c,
    }, "", **BUILTINS)


@test
def copies_with_a_size_of_64_bits() -> None:
    program = build("""kernel void TEST(global uchar *to, global uchar *from, global ulong *sizes) {
        size_t i = get_global_id(0);
        __builtin_memcpy(to + 64 * i, from + 64 * i, sizes[i]); }""")
    given = np.random.RandomState(3).randint(1, 256, (SIZE, 64)).astype(np.uint8)
    sizes, out = np.arange(SIZE, dtype=np.uint64) % 64, np.zeros_like(given)
    launch(program, SIZE, 40, out, given, sizes)
    expect(out, np.where(np.arange(64) < sizes[:, None], given, 0))


@test
def integers_kept_in_local_and_private_pointers() -> None:
    require(is_64_bit())
    require(USES_SPVGEN)  # IGC keeps 32 bits of a local one
    for space, options in product(("local", "private"), ("", "-library-compilation")):
        source = item_kernel(f"""
            {space} int cells[80];
            {space} int *volatile held = ({space} int *)((ulong)x << 40 | 0xfffffffc);
            {space} int *real = next(({space} int *)((ulong)(cells + 2 * l) + (x & 3) & ~3UL));
            *real = i;
            r = ((ulong)next(held) >> 32) + cells[2 * l + 1];""", f"""
            __attribute__((noinline)) {space} int *next({space} int *p) {{ return p + 1; }}""")
        check_items(build(translate(source) if options else source, options),
                    lambda i, x: (x << 8) + 1 + i)


@test
def private_pointer_steps_through_address_zero() -> None:
    """Private addresses are small, so some step back from a variable reaches 0, which is null."""
    require(is_64_bit())
    program = build(item_kernel("""
        int one[4] = {1, 2, 3, 4}, other[4] = {5, 6, 7, 8};
        private int *chosen = x & 1 ? one : other;
        for (int back = 0; back < limit; back++) {
            int *volatile held = chosen - back;
            r += held[back + (x >> 1 & 3)] + read(chosen - back, back);
        }""", """__attribute__((noinline)) int read(private int *p, int at) {
            int *volatile held = (int *)p + at;
            return *held; }""", ", int limit"))
    check_items(program, lambda i, x: 64 * (2 * (1 if x & 1 else 5) + (x >> 1 & 3)), np.int32(64))


@test
def private_pointer_is_kept_at_any_step_back() -> None:
    require(is_64_bit())
    before = """__attribute__((noinline)) int read(private int *p, int at) {
            int *volatile held = p;
            return held ? held[at] : -1; }
        int steps(int x, int limit) {
            int cells[4] = {x, 2, 3, 4}, r = 0;
            for (int back = 0; back < limit; back++) {
                private int *volatile stored = cells - back;
                int *volatile held = stored;
                r += held[back] + read(cells - back, back); }
            return r; }"""
    for options in ("", "-spvgen-function-control=stack-call"):
        check_items(build(item_kernel("r = steps(x, limit);", before, ", int limit"), options),
                    lambda i, x: 2 * 64 * x, np.int32(64))
