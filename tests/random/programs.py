"""Random kernels, with their functions. launch.h describes the arguments and the sizes.

Every loop is bounded, every variable is set before use, and work-items share memory only across
barriers or through commuting atomics. So each kernel has exactly one right result.
"""

import itertools
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tree import SELF, Node, block, definition, fixed, sequence, statement
from values import BITS, FLOATS, VECTORS, Array, Values, Variable, bits_of

FEATURES = ("half", "double", "recursion", "function-pointers")
GROUP_ITEMS, ITEMS, OWN_BYTES = 40, 80, 32
MOST_REPEATS = 40  # of one statement, by the loops and calls around it

PRELUDE = """#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#define BITS(T, U) static U T##_bits(T x) { return x == x && x != 0 ? as_##U(x) : 0; }
BITS(half, ushort) BITS(float, uint) BITS(double, ulong)
typedef struct { uchar a; ushort b[3]; ulong c; int d; } record;
"""
RECORD_FIELDS = [("a", "uchar"), ("c", "ulong"), ("d", "int")]
MEMORY = "global const uint *in, global uchar *own, global uchar *alias, local uint *shared"
MEMORY_NAMES = "in, own, alias, shared"
SCALAR_ARGUMENTS = [
    ("a0", "uint"),
    ("a1", "char"),
    ("a2", "ulong"),
    ("a3", "short"),
    ("a4", "float"),
]
IDS = [
    "int id = get_global_id(0), lid = get_local_id(0);",
    "size_t id = get_global_id(0), lid = get_local_id(0);",
]
IDS_2D = [
    "uint id = get_global_linear_id(), lid = get_local_linear_id();",
    "int id = get_global_id(1) * get_global_size(0) + get_global_id(0), "
    "lid = get_local_id(1) * get_local_size(0) + get_local_id(0);",
]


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


class Function(Values):
    """Builds one body. Only while `converges` holds may a barrier stand, or a uniform change."""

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

    def observed(self, value: Node) -> Node:
        if value.kind in VECTORS:
            element, count = VECTORS[value.kind]
            return block([self.observed(Node(element, f"$0.s{i}", (value,))) for i in range(count)])
        value = bits_of(value) if value.kind in FLOATS else value
        high = " + (uint)($0 >> 32) * 3" if BITS.get(value.kind) == 64 else ""
        return statement(f"hash = hash * 33 + (uint)$0{high};", value)

    def target(self) -> Variable:
        return self.chance.choice(
            [
                variable
                for variable in self.variables
                if variable.writable and self.converges >= variable.uniform
            ]
        )

    def varying_target(self, type_among: Callable[[str], bool] = BITS.__contains__) -> Variable:
        return self.chance.choice(
            [
                variable
                for variable in self.variables
                if variable.writable and not variable.uniform and type_among(variable.type)
            ]
        )

    def assignment(self) -> Node:
        target = self.target()
        value = self.value(
            target.type, self.chance.randint(0, 3), target.uniform or self.maybe(0.15)
        )
        mixes = target.type in BITS and target.type not in FLOATS and self.maybe(0.5)
        return statement(f"{target.name} {'^=' if mixes else '='} $0;", value)

    def rotation(self) -> Node:
        """Values that trade places round a loop become a cycle of copies."""
        first = self.varying_target()
        names = [
            variable.name
            for variable in self.variables
            if variable.type == first.type and variable.writable and not variable.uniform
        ]
        names = self.chance.sample(names, min(len(names), self.chance.randint(2, 4)))
        moves = " ".join(f"{to} = {source};" for to, source in zip(names, names[1:] + ["t"]))
        return statement(f"{{ {first.type} t = {names[0]}; {moves} }}")

    def store(self) -> Node:
        array = self.chance.choice([array for array in self.arrays if array.writable])
        return statement(
            "$0 = $1;",
            self.element(array, self.maybe(0.2)),
            self.scalar(array.type, 2, self.maybe(0.2)),
        )

    def neighbouring_accesses(self) -> Node:
        """Loads and stores that could be merged, now and then with another access between."""
        array = self.chance.choice(self.arrays)
        count = self.chance.randint(1, min(array.length, 5))
        first, writes = self.chance.randint(0, array.length - count), self.maybe(0.5)
        nodes = []
        for index in self.chance.sample(range(first, first + count), count):
            place = array.element.replace("$", str(index))
            if array.writable and writes != self.maybe(0.15):
                nodes.append(statement(f"{place} = $0;", self.scalar(array.type, 0, False)))
            else:
                nodes.append(self.observed(Node(array.type, place)))
            if self.maybe(0.15):
                nodes.append(self.store())
        return block(nodes)

    def aggregate(self) -> Node:
        if self.pointer in self.words and self.maybe(0.6):
            return statement(f"{self.pointer} = {self.chance.choice(self.words)};")
        if len(self.records) > 1:
            return statement("{} = {};".format(*self.chance.sample(self.records, 2)))
        type = self.chance.choice([name for name in VECTORS if name != "float4"])
        element, count = VECTORS[type]
        place = f"(global {element} *)(own + id * {OWN_BYTES}) + {self.chance.randrange(3)}"
        return statement(f"vstore{count}($0, 0, {place});", self.vector(type, 1, self.maybe(0.2)))

    def atomic(self) -> Node:
        """Each shared word takes one operation only, so the order does not matter."""
        word, name = self.chance.choice(list(enumerate(["add", "max"])))
        return statement(
            f"atomic_{name}((global uint *)own + {ITEMS * (OWN_BYTES // 4 + 2) + word}, $0);",
            self.scalar("uint", 1, self.maybe(0.3)),
        )

    def exchange(self) -> Node:
        """Reads what other work-items of the group wrote."""
        target = self.varying_target(lambda type: type == "uint").name
        if self.maybe(0.25):
            name = self.chance.choice(["reduce_add", "reduce_max", "scan_inclusive_add"])
            return statement(f"{target} ^= work_group_{name}($0);", self.scalar("uint", 1, False))
        array = self.chance.choice(
            [array for array in self.arrays if "lid * " in array.element]
            + [Array("shared[lid * 4 + $]", "uint", 4)]
        )
        others = array.element.replace("lid", f"$1 % {GROUP_ITEMS}").replace("$]", "$2]")
        return statement(
            f"$3 = $0;\nbarrier(CLK_LOCAL_MEM_FENCE);\n{target} += {others};\n"
            "barrier(CLK_LOCAL_MEM_FENCE);",
            self.scalar(array.type, 1, False),
            self.scalar("uint", 1, self.maybe(0.3)),
            self.index(array.length, False),
            self.element(array, False),
        )

    def argument(self, type: str) -> Node:
        if type == "pointer":
            return fixed(self.chance.choice(self.words))
        if type == "record":
            return (
                fixed(self.chance.choice(self.records))
                if self.records
                else fixed("(record){$0}", self.scalar("uchar", 0, False))
            )
        return self.value(type, 1, self.maybe(0.3))

    def call(self) -> Node:
        if self.self_calls and self.repeats == 1:
            callee, form = self.self_calls.pop(), "if (depth > 0) {}(depth - 1, {});"
            return self.call_of(callee, callee.name, form)
        usable = [
            callee
            for callee in self.program.functions
            if not callee.has_barriers or (self.has_barriers and self.converges)
        ]
        if not usable or self.repeats > MOST_REPEATS // 5:
            return self.assignment()
        callee = self.chance.choice(usable)
        twins = [
            other
            for other in usable
            if not other.has_barriers
            and not callee.has_barriers
            and (other.result, other.parameters) == (callee.result, callee.parameters)
        ]
        if "function-pointers" in self.program.features and len(twins) > 1:
            first, second = self.chance.sample(twins, 2)
            return self.call_of(
                callee, f"($9 ? &{first.name} : &{second.name})", "{}(lid % 3, {});"
            )
        return self.call_of(callee, callee.name, "{}(lid % 3, {});")

    def call_of(self, callee: Signature, function: str, form: str) -> Node:
        operands = [self.argument(type) for type in callee.parameters]
        holes = "".join(f", ${i}" for i in range(len(operands)))
        if callee.result == "record":
            result = f"{self.chance.choice(self.records)} = " if self.records else ""
        elif callee.result == "void":
            result = ""
        else:
            alike = [
                variable.name
                for variable in self.variables
                if variable.writable and not variable.uniform and variable.type == callee.result
            ]
            result = f"{self.chance.choice(alike)} = " if alike else ""
        text = form.format(result + function, MEMORY_NAMES + holes)
        return statement(
            text.replace("$9", f"${len(operands)}"), *operands, self.condition(0, self.maybe(0.3))
        )

    def jump(self) -> Node:
        uniform = self.maybe(0.3)
        together = uniform and self.converges
        labels = [
            label
            for label in self.labels
            if together or not (label.converges and self.has_barriers)
        ]
        condition = self.condition(1, uniform)
        if not labels or self.maybe(0.1):
            if self.has_barriers:
                return self.assignment()
            return statement(
                "if ($0 && $1) {\n$2\n}", condition, self.condition(0, uniform), self.leave()
            )
        label = self.chance.choice(labels[-4:] if self.maybe(0.7) else labels)
        fuel = "uniform_fuel" if together else "fuel"
        bound = f" && {fuel}-- > 0" if label.is_behind else ""
        with self.inside(uniform):
            before = block([self.assignment()] if self.maybe(0.4) else [])
        return statement(f"if ($0{bound}) {{\n$1\ngoto {label.name};\n}}", condition, before)

    def branch(self, size: int) -> Node:
        uniform = self.maybe(0.35)
        condition = self.condition(self.chance.randint(0, 2), uniform)
        with self.inside(uniform):
            if self.maybe(0.5):
                return statement("if ($0) {\n$1\n}", condition, self.body(size))
            return statement(
                "if ($0) {\n$1\n} else {\n$2\n}",
                condition,
                self.body(size // 2),
                self.body(size // 2),
            )

    def switch(self, size: int) -> Node:
        uniform = self.maybe(0.3)
        selector = self.scalar(self.chance.choice(["uint", "uchar", "ulong"]), 1, uniform)
        cases = [
            f"case {value}" for value in self.chance.sample(range(7), self.chance.randint(2, 5))
        ]
        cases += ["default"] * self.maybe(0.6)
        text = "".join(
            f"{case}: ;\n${i}\n{'break;' * self.maybe(0.7)}\n" for i, case in enumerate(cases, 1)
        )
        with self.inside(uniform):
            return statement(
                f"switch ($0 % 7) {{\n{text}}}",
                selector,
                *(self.body(size // len(cases)) for _ in cases),
            )

    def loop(self, size: int) -> Node:
        limit = self.chance.choice([2, 2, 3, 4, 4, 5, 8])
        if self.repeats * limit > MOST_REPEATS:
            return self.branch(size)
        type = self.chance.choice(["int", "int", "uint", "long", "uchar"])
        name, shape = self.program.name("i"), self.chance.random()
        uniform = shape < 0.6
        bound = (
            fixed(str(limit))
            if shape < 0.4
            else fixed(f"$0 % {limit + 1}", self.scalar("uchar", 1, uniform))
        )
        self.declarations.append(definition(name, f"{type} {name} = 0;"))
        together = uniform and self.converges and self.maybe(0.6)
        leave, again = (Label(self.program.name(prefix), together) for prefix in ("leave", "again"))
        # What the loop changes must not lengthen it, and the counter must outlive it.
        head, tail = self.chance.choice(
            [(f"for (int end = $0, first = {name} = 0; {name} < end; {name}++) {{", "}")] * 3
            + [(f"{name} = 0;\ndo {{", f"}} while (++{name} < $0);")]
            + [(f"for ({name} = $0; {name}-- != 0;) {{", "}")]
        )
        with self.inside(together, limit, (leave, again)):
            self.counters.append((Variable(name, type, together, False), limit))
            body = self.body(size)
        self.variables.append(Variable(name, type, writable=False))
        return statement(
            f"{head}\n$1\n{again.name}:;\n{tail}\n{leave.name}:;",
            bound,
            body,
            simpler=f"{name} = 0;\n$1",
        )

    def tangle(self, size: int) -> Node:
        """Blocks that jump to each other at will, which makes loops with several entries."""
        together = self.converges and self.maybe(0.25)
        names = [self.program.name("block") for _ in range(self.chance.randint(2, 5))]
        parts = []
        for reached in range(len(names) + 1):
            labels = tuple(Label(name, together, i < reached) for i, name in enumerate(names))
            with self.inside(together, 2, labels):
                parts.append(block([self.body(size // len(names) * bool(reached)), self.jump()]))
        text = "".join(f"\n{name}:;\n${i}" for i, name in enumerate(names, 1))
        return fixed(f"$0{text}", *parts)

    def simple_statement(self) -> Node:
        if self.has_barriers and self.converges and self.maybe(0.2):
            return self.exchange()
        makers: list[Callable[[], Node]] = [
            self.assignment,
            self.rotation,
            self.store,
            self.neighbouring_accesses,
            self.aggregate,
            self.atomic,
            self.call,
            self.jump,
            lambda: self.observed(self.scalar(self.chance.choice(self.types), 2, False)),
        ]
        return self.chance.choices(makers, [10, 1, 3, 1, 1, 0.3, 3, 3, 2])[0]()

    def body(self, size: int) -> Node:
        nodes = []
        while size > 0:
            part = self.chance.randint(1, size) if self.maybe(0.35) else 0
            if part:
                makers = [self.branch, self.loop, self.switch, self.tangle]
                nodes.append(self.chance.choices(makers, [5, 5, 1, 1.5])[0](part))
            else:
                nodes.append(self.simple_statement())
            size -= part + 1
        return block(nodes)

    def everything_observed(self) -> Node:
        values = [
            Node(variable.type, variable.name)
            for variable in self.variables
            if variable.name[0] != "(" and self.maybe(0.85)
        ]
        values += [
            Node(array.type, "$0", (self.element(array, False),))
            for array in self.arrays
            if array.writable and "global" not in array.element
        ]
        return block([self.observed(value) for value in values])


def helper(program: Program) -> Node:
    chance = program.chance
    types = program.types * 2 + ["bool", "record", "uint4", "uchar4"]
    result = chance.choice(types + ["void"])
    parameters = tuple(chance.choices(types + ["pointer"] * 3, k=chance.randint(0, 6)))
    if "function-pointers" in program.features and program.functions:
        result, parameters = program.functions[-1].result, program.functions[-1].parameters
    recurses = "recursion" in program.features and chance.random() < 0.6
    signature = Signature(
        program.name(f"{SELF}_f"),
        result,
        parameters,
        not recurses and chance.random() < 0.15,
        recurses,
    )

    def leave() -> Node:
        value = fixed("") if result == "void" else function.argument(result)
        return fixed(f"((global uint *)own)[id * {OWN_BYTES // 4}] += hash;\nreturn $0;", value)

    function = Function(program, signature.has_barriers, leave)
    declared = ""
    for type in parameters:
        name = program.name("a")
        declared += f", uint *{name}" if type == "pointer" else f", {type} {name}"
        if type == "pointer":
            function.words.append(name)
            function.arrays.append(Array(f"{name}[$]", "uint", 4))
        elif type == "record":
            function.add_record(name)
        else:
            function.variables.append(Variable(name, type))
    function.declare_all(chance.choice([0, 2, 4, 12]))
    function.self_calls = [signature] * recurses * chance.randint(1, 2)
    function.repeats = 1 if recurses else 4
    callable_before, program.functions = (
        program.functions,
        program.functions[: 0 if recurses else None],
    )
    body = block([function.body(chance.randint(1, 6)), function.call(), function.body(2)])
    program.functions = callable_before + [signature]
    attribute = chance.choice(["", "static ", "__attribute__((noinline)) "])
    return definition(
        signature.name,
        f"{attribute}{result} {signature.name}(int depth, {MEMORY}{declared}) {{\n$0\n$1\n$2\n$3\n}}",
        sequence(function.declarations),
        body,
        function.everything_observed(),
        leave(),
    )


def table(program: Program) -> Node:
    values = Values(program.chance, program.types)
    name, type, length = (
        program.name(f"{SELF}_t"),
        values.integer_type(),
        program.chance.randint(2, 20),
    )
    program.tables.append(Array(f"{name}[$]", type, length, True, False))
    return definition(
        name,
        f"constant {type} {name}[] = {{{', '.join(values.constant(type).text() for _ in range(length))}}};",
    )


def generate(seed: int, allowed: tuple[str, ...] = FEATURES) -> Node:
    """Each kernel leaves out some types and features, so that the others meet more often."""
    chance = random.Random(seed)
    features = [feature for feature in FEATURES if chance.random() < 0.12 and feature in allowed]
    types = ["uint", "int"] + [
        type for type in BITS if type not in FEATURES and chance.random() < 0.4
    ]
    types += [type for type in FLOATS if type in features]
    program = Program(chance, features, types, IDS_2D if seed % 2 else IDS)
    parts = [table(program) for _ in range(chance.choice([0, 0, 1, 2]))]
    calls = "recursion" in features or "function-pointers" in features
    parts += [helper(program) for _ in range(2 if calls else chance.choice([0, 0, 0, 1, 2, 3]))]

    def leave() -> Node:
        return fixed("out[id] = hash + $0;\nreturn;", function.scalar("uint", 0, False))

    function = Function(program, chance.random() < 0.3, leave)
    function.variables += [Variable(name, type, True) for name, type in SCALAR_ARGUMENTS]
    function.declarations.append(fixed("vstore4((uint4)(id), lid, shared);"))
    for _ in range(chance.choice([0, 0, 1, 2])):
        name, type = program.name("l"), function.integer_type()
        function.declarations.append(
            definition(
                name,
                f"local {type} {name}[{GROUP_ITEMS * 2}]; "
                f"{name}[lid * 2] = id, {name}[lid * 2 + 1] = 7;",
            )
        )
        function.arrays.append(Array(f"{name}[lid * 2 + $]", type, 2))
    function.declare_all(chance.choice([2, 4, 6, 8, 12, 20, 70]))
    body = function.body(chance.choice([6, 12, 20, 30]))
    shape = "10, 4, 1" if seed % 2 else f"{GROUP_ITEMS}, 1, 1"
    attribute = f"__attribute__((reqd_work_group_size({shape})))\n" * (chance.random() < 0.2)
    scalars = ", ".join(f"{type} {name}" for name, type in SCALAR_ARGUMENTS)
    parts.append(
        fixed(
            f"{attribute}kernel void {SELF}(global uint *out, {MEMORY}, {scalars}) {{\n$0\n$1\n$2\nout[id] = hash;\n}}",
            sequence(function.declarations),
            body,
            function.everything_observed(),
        )
    )
    return sequence(parts)
