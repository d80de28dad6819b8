"""Random statements: assignments, accesses, calls and control flow."""

from collections.abc import Callable

from accesses import memory_idiom
from lanes import lane_idiom
from loops import loop_idiom
from scope import GROUP_ITEMS, ITEMS, OWN_BYTES, Label, Scope, Signature
from tree import Node, block, definition, fixed, statement
from values import BITS, FLOATS, VECTORS, Array, Variable, bits_of

MOST_REPEATS = 40  # of one statement, by the loops and calls around it
MEMORY_NAMES = "in, own, alias, shared"


class Function(Scope):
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

    def recurrence(self) -> Node:
        """A loop of arithmetic on one type, from which lanes may leave early."""
        type = self.chance.choice(self.types)
        alike = [variable for variable in self.variables if variable.type == type]
        targets = [variable for variable in alike if variable.writable and not variable.uniform]
        if not targets:
            return self.assignment()
        around, self.variables = self.variables, self.variables + alike * 20
        steps = [
            statement(f"{self.chance.choice(targets).name} = $0;", self.scalar(type, 2, False))
            for _ in range(self.chance.randint(2, 8))
        ]
        self.variables = around
        rounds = self.scalar("uint", 0, self.maybe(0.5))
        return statement("for (uint n = $0 % 4; n > 0; n--) {\n$1\n}", rounds, block(steps))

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
        limit = self.chance.choice([2, 2, 3, 4, 4, 5, 8, 13, 35])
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
        if "words" in self.program.features and self.maybe(0.3):
            return self.recurrence()
        if "accesses" in self.program.features and self.maybe(0.4):
            return memory_idiom(self)
        if "loops" in self.program.features and self.maybe(0.4):
            return loop_idiom(self, self.has_barriers and self.converges)
        if "lanes" in self.program.features and self.maybe(0.3):
            return lane_idiom(self)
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
                nodes.append(
                    self.chance.choices(
                        makers, [5, 5, 1, 2 * ("irreducible-flow" in self.program.features)]
                    )[0](part)
                )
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
