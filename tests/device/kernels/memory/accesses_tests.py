"""Seeded runs of loads and stores at neighbouring places, which the compiler merges, reuses, moves
and derives from each other. Each work-item has some bytes of its own, and the host replays the run.
"""

import random
from dataclasses import dataclass

import numpy as np
from support import GROUP, INPUTS, SIZE, Array, build, expect, launch, test

KERNELS, STEPS, OWN_BYTES = 8, 120, 32
TYPES = {1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}
SPACES = {
    "global": "global uchar *own = (global uchar *)(bytes + {words} * i);",
    "local": "local ulong all[{words} * {group}];"
             " local uchar *own = (local uchar *)(all + {words} * l);",
    "private": "ulong all[{words}]; private uchar *own = (private uchar *)all;",
}


@dataclass
class Step:
    is_store: bool
    size: int
    index: int
    through_alias: bool
    only_if_bits: int

    def text(self, space: str) -> str:
        pointer = "alias" if self.through_alias else "own"
        place = f"(({space} any_{TYPES[self.size]} *){pointer})[{self.index}]"
        action = f"{place} = r += x;" if self.is_store else f"r = r * 31 + {place};"
        return f"if (x & {self.only_if_bits}) {action}" if self.only_if_bits else action


def random_steps(chance: random.Random) -> list[Step]:
    """Most steps of a run have one size and pointer, or little could be merged."""
    usual, steps = chance.choice(list(TYPES)), []
    for _ in range(STEPS):
        size = usual if chance.random() < 0.9 else chance.choice(list(TYPES))
        index = chance.randrange(4)
        bits = chance.choice([0] * 12 + [1, 2])
        steps.append(Step(chance.random() < 0.5, size, index, chance.random() < 0.05, bits))
    return steps


def kernel_text(number: int, space: str, steps: list[Step]) -> str:
    words = OWN_BYTES // 8
    own, outer = f"(({space} any_ulong *)own)[k]", f"bytes[{words} * i + k]"
    copy = "" if space == "global" else f"for (int k = 0; k < {words}; k++) {{}} = {{}};"
    return f"""kernel void TEST{number}(global ulong *out, global ulong *bytes, global int *in) {{
        int i = get_global_id(0), l = get_local_id(0), x = in[i]; ulong r = 0;
        {SPACES[space].format(words=words, group=GROUP)}
        {space} uchar *alias = own + (x >> 20) * 8;
        {copy.format(own, outer)} barrier(CLK_LOCAL_MEM_FENCE);
        {" ".join(step.text(space) for step in steps)}
        {copy.format(outer, own)} out[i] = r; }}"""


def replay(steps: list[Step], own: Array, x: int) -> int:
    r = 0
    for step in steps:
        view = own.view(f"u{step.size}")
        if step.only_if_bits and not x & step.only_if_bits:
            continue
        r = (r + x if step.is_store else r * 31 + int(view[step.index])) % 2**64
        if step.is_store:
            view[step.index] = r % 256**step.size
    return r


def check_runs(space: str) -> None:
    runs = [random_steps(random.Random(f"{space} {number}")) for number in range(KERNELS)]
    types = "".join(f"typedef {name} __attribute__((may_alias)) any_{name};\n"
                    for name in TYPES.values())
    program = build(types + "\n".join(kernel_text(n, space, run) for n, run in enumerate(runs)))
    for number, steps in enumerate(runs):
        memory = np.random.RandomState(number).randint(0, 256, (SIZE, OWN_BYTES)).astype(np.uint8)
        wanted, out = memory.copy(), np.zeros(SIZE, np.uint64)
        results = [replay(steps, own, x) for own, x in zip(wanted, INPUTS)]
        launch(program, SIZE, GROUP, out, memory, np.array(INPUTS, np.int32), name=f"TEST{number}")
        expect(out, np.array(results, np.uint64), f"run {number}: r")
        expect(memory, wanted, f"run {number}: memory")


@test
def global_runs() -> None:
    check_runs("global")


@test
def local_runs() -> None:
    check_runs("local")


@test
def private_runs() -> None:
    check_runs("private")


@test
def skipped_neighbour_whose_index_overflows() -> None:
    """`p` stands for the start of a buffer of 2 GiB, of which only the end is there."""
    program = build("""
        kernel void TEST(global uint *out, global uchar *bytes, int last, int limit) {
            global uchar *p = (global uchar *)((ulong)bytes + 8 - last);
            int i = last - (int)(get_global_id(0) & 3);
            ulong next = 0;
            uint r = 0;
            if (i < limit) next = (ulong)&p[i + 1];
            if (i < last) r = p[i + 1];
            out[get_global_id(0)] = r * 256 + p[i] + (next == 1);
        }""")
    out, last = np.zeros(SIZE, np.uint32), np.int32(2**31 - 1)
    launch(program, SIZE, GROUP, out, np.arange(16, dtype=np.uint8), last, last)
    expect(out, np.resize(np.array([0x008, 0x807, 0x706, 0x605], np.uint32), SIZE), "out")
