"""What a function declares: its variables and the memory that it may use."""

import itertools
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tree import Node, definition, fixed
from values import BITS, VECTORS, Array, Values, Variable

GROUP_ITEMS, ITEMS, OWN_BYTES = 40, 80, 32

RECORD_FIELDS = [("a", "uchar"), ("c", "ulong"), ("d", "int")]


@dataclass(frozen=True)
class Signature:
    name: str
    result: str
    parameters: tuple[str, ...]  # types; "record" goes by value, and "pointer" is to 4 uints
    has_barriers: bool
    recurses: bool


@dataclass(frozen=True)
class Label:
    name: str
    converges: bool  # the whole work-group gets there together
    is_behind: bool = False


@dataclass
class Program:
    chance: random.Random
    features: list[str]
    types: list[str]
    ids: list[str]
    numbers: Iterator[int] = field(default_factory=itertools.count)
    functions: list[Signature] = field(default_factory=list)
    tables: list[Array] = field(default_factory=list)

    def name(self, prefix: str) -> str:
        return f"{prefix}{next(self.numbers)}"


class Scope(Values):
    """Only while `converges` holds may a barrier stand, or a uniform change."""

    def __init__(self, program: Program, has_barriers: bool, leave: Callable[[], Node]):
        super().__init__(program.chance, program.types, arrays=list(program.tables))
        self.program, self.has_barriers, self.leave = program, has_barriers, leave
        self.declarations = [
            fixed(f"{self.chance.choice(program.ids)}\nuint hash = 0;"),
            fixed("int fuel = 6, uniform_fuel = 3;"),
        ]
        self.variables += [
            Variable("(int)id", "int", writable=False),
            Variable("(uint)lid", "uint", writable=False),
            Variable("(uint)get_group_id(0)", "uint", True, False),
        ]
        self.labels: list[Label] = []
        self.words: list[str] = []  # pointers to 4 uints that this work-item may write
        self.pointer = program.name("q")  # a variable that holds one of those, if declared
        self.records: list[str] = []
        self.self_calls: list[Signature] = []
        self.converges, self.repeats = True, 1

    @contextmanager
    def inside(
        self, uniform: bool, repeats: int = 1, labels: tuple[Label, ...] = ()
    ) -> Iterator[None]:
        saved = self.converges, self.repeats, self.labels, list(self.counters)
        self.converges &= uniform
        self.repeats *= repeats
        self.labels = self.labels + list(labels)
        yield
        self.converges, self.repeats, self.labels, self.counters = saved

    def any_type(self) -> str:
        roll = self.chance.random()
        if roll < 0.08:
            return self.chance.choice(list(VECTORS))
        return "bool" if roll < 0.16 else self.chance.choice(self.types)

    def declare(self, type: str, uniform: bool) -> None:
        name = self.program.name("u" if uniform else "v")
        start = self.value(type, 1, uniform or self.maybe(0.15))
        if type in BITS and self.maybe(0.6):
            place = self.chance.randrange(300)
            start = self.converted(
                Node(
                    "ulong", f"((global const ulong *)in)[{place}" f"{'' if uniform else ' + id'}]"
                ),
                type,
            )
        self.declarations.append(definition(name, f"{type} {name} = $0;", start))
        self.variables.append(Variable(name, type, uniform))

    def declare_array(self) -> None:
        name = self.program.name("p")
        type = self.chance.choice(self.types + ["uint"] * 3)
        length = self.chance.choice([2, 4, 4, 5, 8, 8, 19])
        if self.maybe(0.3):
            start = definition(
                name,
                f"{type} {name}[{length}] = {{$0, $1}};",
                self.constant(type),
                self.scalar(type, 0, False),
            )
        else:
            start = definition(
                name,
                f"{type} {name}[{length}];\nfor (int i = 0; i < {length}; i++) "
                f"{name}[i] = ({type})(short)($0 + i * 77);",
                self.scalar("uint", 0, False),
            )
        self.declarations.append(start)
        self.arrays.append(Array(f"{name}[$]", type, length))
        if type == "uint" and length >= 4:
            self.words.append(name)
            self.arrays.append(Array(f"((ushort *){name})[$]", "ushort", 8))

    def add_record(self, name: str) -> None:
        self.records.append(name)
        self.variables += [Variable(f"{name}.{member}", type) for member, type in RECORD_FIELDS]
        self.arrays.append(Array(f"{name}.b[$]", "ushort", 3))

    def declare_memory(self) -> None:
        for base in self.chance.sample(["own", "own", "alias"], 2):
            type = self.integer_type()
            length = OWN_BYTES * 8 // BITS[type]
            self.arrays.append(Array(f"((global {type} *){base})[id * {length} + $]", type, length))
        self.arrays.append(
            Array(f"((global uint *)own)[{ITEMS * OWN_BYTES // 4} + id + ($) * {ITEMS}]", "uint", 2)
        )
        self.words.append(f"(global uint *)own + id * {OWN_BYTES // 4} + 1")
        if self.maybe(0.4):
            self.arrays.append(Array("shared[lid * 4 + $]", "uint", 4))
            self.words.append("shared + lid * 4")
        for _ in range(self.chance.choice([0, 0, 1, 1, 2, 3])):
            self.declare_array()
        if self.maybe(0.25):
            name = self.program.name("r")
            self.declarations.append(
                definition(
                    name,
                    f"record {name} = {{$0, {{1, $1}}, $2}};",
                    *(self.scalar("uint", 0, False) for _ in range(3)),
                )
            )
            self.add_record(name)
        if self.maybe(0.25):
            self.declarations.append(
                definition(
                    self.pointer, f"uint *{self.pointer} = {self.chance.choice(self.words)};"
                )
            )
            self.arrays.append(Array(f"{self.pointer}[$]", "uint", 4))
            self.words.append(self.pointer)

    def declare_all(self, count: int) -> None:
        self.declare("uint", False)
        for _ in range(count):
            self.declare(self.any_type(), self.maybe(0.2))
        self.declare_memory()
