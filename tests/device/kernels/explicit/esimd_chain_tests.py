"""Random chains of ESIMD casts, shuffles and regions on one vector, against NumPy."""

import re
from typing import Callable

import numpy as np
from esimd_kernel import THREADS, Kernel, number
from explicit.esimd_tests import inputs, padded, run
from support import USES_SPVGEN, Array, expect, require, test

Typed = tuple[str, str]
TRUE = "bool", "%true"


def vector(element: str, count: int) -> str:
    return element + (f"x{count}" if count > 1 else "")


class Chain:
    """`value` is a vector in the kernel, and `model` what each thread then has in it."""

    def __init__(self, seed: int, qwords: int) -> None:
        self.chance, self.kernel = np.random.RandomState(seed), Kernel("i64", qwords)
        self.a, self.b = inputs(self.chance, "i64")
        self.value, self.model, self.block = "%a", self.a[:, :qwords].copy(), "%entry"
        self.noise = self.kernel.add(f"i16x{4 * qwords}", "OpBitcast", "%b")

    @property
    def element(self) -> str:
        return f"i{8 * self.model.itemsize}"

    @property
    def count(self) -> int:
        return int(self.model.shape[1])

    @property
    def whole(self) -> Typed:
        return vector(self.element, self.count), self.value

    def cast(self, size: int = 0) -> None:
        self.model = self.model.copy().view(f"u{size or self.chance.choice([1, 2, 4, 8])}")
        self.value = self.kernel.add(self.whole[0], "OpBitcast", self.value)

    def shuffle(self) -> None:
        at = np.arange(self.count)
        order = [self.chance.permutation(self.count), np.roll(at, self.chance.randint(1, 20)),
                 at // 2 + at % 2 * (self.count // 2), at * 2 % self.count + at * 2 // self.count,
                 at // 8 + at % 4 * 2][self.chance.randint(5)] % self.count
        operands = f"{self.value} {self.value} {' '.join(map(str, order))}"
        moved = self.kernel.add(self.whole[0], "OpVectorShuffle", operands)
        self.value = self.kernel.add(self.whole[0], "OpIAdd", f"{moved} {self.value}")
        self.model = self.model[:, order] + self.model

    def in_bytes(self, position: str, count: int = 1) -> Typed:
        kind, size = vector("i16", count), f"%s{self.model.itemsize} "
        factor = self.kernel.add(kind, "OpCompositeConstruct", size * count) if count > 1 else size
        return kind, self.kernel.add(kind, "OpIMul", f"{position} {factor}")

    def from_data(self, limit: int, count: int = 1) -> tuple[Typed, Array]:
        """Offsets of elements below the limit, and their positions in each thread."""
        kind, first = vector("i16", count), self.chance.randint(8)
        if count == 1:
            words = self.kernel.add(kind, "OpCompositeExtract", f"{self.noise} {first}")
            limits = f"%s{limit}"
        else:
            lanes = " ".join(map(str, range(first, first + count)))
            words = self.kernel.add(kind, "OpVectorShuffle", f"{self.noise} {self.noise} {lanes}")
            limits = self.kernel.add(kind, "OpCompositeConstruct", f"%s{limit} " * count)
        offsets = self.in_bytes(self.kernel.add(kind, "OpUMod", f"{words} {limits}"), count)
        return offsets, self.b.view("u2")[:, first:first + count].astype(int) % limit

    def shape(self) -> tuple[list[Typed], Array]:
        """The strides and the width of a region that fits twice, and its elements' distances."""
        while True:
            width = self.chance.choice([1, 1, 3, 8, 13, 16, 32])
            lines = self.chance.choice([1, 1, 2])
            stride = self.chance.choice([1, 1, 1, 2, 4, 20])
            line_stride = width * stride + self.chance.randint(3)
            places = (np.arange(lines)[:, None] * line_stride + np.arange(width) * stride).ravel()
            if 2 * places[-1] + 2 < self.count:
                return [*map(number, [line_stride, width, stride])], places

    def update(self, shape: list[Typed], count: int, offsets: Typed, is_masked: bool) -> None:
        """Adds the vector's first elements to a region; if masked, only where they are larger."""
        kernel, part = self.kernel, vector(self.element, count)
        first = kernel.call(part, "rdregioni", self.whole, *map(number, [0, count, 1]),
                            ("i16", "%s0"), number(0))
        old = kernel.call(part, "rdregioni", self.whole, *shape, offsets, number(0))
        total, bools = kernel.add(part, "OpIAdd", f"{old} {first}"), vector("bool", count)
        mask = (bools, kernel.add(bools, "OpULessThan", f"{old} {first}")) if is_masked else TRUE
        self.value = kernel.call(self.whole[0], "wrregioni", self.whole, (part, total), *shape,
                                 offsets, number(0), mask)

    def update_model(self, at: Array, is_masked: bool) -> None:
        at = np.broadcast_to(at, (THREADS, at.shape[-1]))
        old, first = np.take_along_axis(self.model, at, 1), self.model[:, :at.shape[1]]
        new = np.where((old < first) | (not is_masked), old + first, old)
        np.put_along_axis(self.model, at, new, 1)

    def update_once(self) -> None:
        (shape, places), is_masked = self.shape(), self.chance.randint(4) == 0
        start = self.chance.randint(self.count - places[-1])
        offsets, starts = (self.from_data(self.count - places[-1]) if self.chance.randint(3) else
                           (("i16", f"%s{start * self.model.itemsize}"), np.array(start)))
        self.update(shape, places.size, offsets, is_masked)
        self.update_model(starts + places, is_masked)

    def update_scattered(self) -> None:
        count = self.chance.choice([2, 5, 8])
        offsets, starts = self.from_data(self.count, count)
        self.update([*map(number, [0, 1, 0])], count, offsets, False)
        self.update_model(starts, False)

    def update_in_loop(self) -> None:
        """With `Unroll`, the offsets become constants."""
        (shape, places), kernel, name = self.shape(), self.kernel, f"%loop{len(self.kernel.lines)}"
        step = self.chance.choice([1, 3, 16, 16]) % (self.count // 4)
        kernel.lines.append(f"""OpBranch {name} {name} = OpLabel
            {name}_in = OpPhi %{self.whole[0]} {self.value} {self.block} {name}_out {name}
            {name}_i = OpPhi %i16 %s0 {self.block} {name}_next {name}""")
        self.value, self.block = f"{name}_in", f"{name}_end"
        offsets = self.in_bytes(kernel.add("i16", "OpIMul", f"{name}_i %s{step}"))
        self.update(shape, places.size, offsets, False)
        kernel.lines.append(f"""{name}_out = OpCopyObject %{self.whole[0]} {self.value}
            {name}_next = OpIAdd %i16 {name}_i %s1 {name}_more = OpULessThan %bool {name}_next %s3
            OpLoopMerge {name}_end {name} {self.chance.choice(["Unroll", "DontUnroll"])}
            OpBranchConditional {name}_more {name} {name}_end {name}_end = OpLabel""")
        for i in range(3):
            self.update_model(i * step + places, False)


def check_chain(seed: int) -> None:
    chain = Chain(seed, [8, 12, 24, 40, 72][seed % 5])
    steps: list[Callable[[], None]] = [
        chain.cast, chain.cast, chain.shuffle, chain.update_once, chain.update_once,
        chain.update_scattered, chain.update_in_loop]
    for _ in range(8):
        steps[chain.chance.randint(len(steps))]()
    chain.cast(8)
    chain.kernel.keep(*chain.whole, 16)
    shorts = sorted(set(re.findall(r"%s(\d+)", " ".join(chain.kernel.lines))))
    chain.kernel.lines[:0] = [f"%s{short} = OpUConvert %i16 %n{short}" for short in shorts]
    expect(run(chain.kernel, chain.a, chain.b)[0], padded(chain.model), f"chain {seed}")


@test
def esimd_chains_of_casts_shuffles_and_regions() -> None:
    require(USES_SPVGEN)
    for seed in range(15):
        check_chain(seed)


@test
def esimd_masked_writes_may_reach_outside_their_vector() -> None:
    """Each thread's window hangs over one end, or neither."""
    require(USES_SPVGEN)
    kernel, starts = Kernel("i32", 32), np.array([[-5], [3], [16], [27]])
    a, b = inputs(np.random.RandomState(4), "i32")
    b[:, :16] = starts + np.arange(16)
    places = kernel.add("i32x16", "OpVectorShuffle", f"%b %b {' '.join(map(str, range(16)))}")
    limits = kernel.add("i32x16", "OpCompositeConstruct", "%n32 " * 16)
    mask = kernel.add("boolx16", "OpULessThan", f"{places} {limits}")
    offset = kernel.add("i16", "OpUConvert", kernel.add("i32", "OpIMul", "%k %n4"))
    kernel.keep(kernel.type, kernel.call(
        kernel.type, "wrregioni", (kernel.type, "%a"), ("i32x16", places),
        *map(number, [0, 16, 1]), ("i16", offset), number(0), ("boolx16", mask)), 16)
    at = np.arange(32, dtype=a.dtype)
    is_written = (starts <= at) & (at < starts + 16)
    expect(run(kernel, a, b)[0], padded(np.where(is_written, at, a[:, :32])))
