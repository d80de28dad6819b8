"""Seeded kernels of branches, loops and calls, with every assignment marked (marks.py)."""

import random

TYPES = ["uint"] * 5 + ["long", "ushort"]


class Writer:
    def __init__(self, seed):
        self.random, self.lines, self.count = random.Random(seed), [], 0

    def expression(self, names, may_call):
        a, b = self.random.choices(names, k=2)
        number = self.random.randrange(1, 9)
        return self.random.choice([
            f"{a} + {b}", f"(uint){a} * {number}", f"{a} ^ ({b} >> {number})", f"{a} + {number}", a,
            str(number), f"in[{a} & 255]", f"in[{a} & 255] + {b}", f"in[{number}] + n",
            f"helper(in, n, {a}, {b})" if may_call else f"{a} - {b}"])

    def statement(self, text, names):
        self.lines.append(f"{text};  // {' '.join(names)}")

    def declare(self, names, may_call):
        self.count += 1
        value = self.expression(names, may_call)
        self.statement(f"{self.random.choice(TYPES)} v{self.count} = {value}", names)
        return [*names, f"v{self.count}"]

    def nest(self, names, depth, may_call):
        self.count += 1
        test, counter = self.random.choice(names), f"c{self.count}"
        if self.random.random() < 0.5:
            self.lines.append(f"if ({test} & {self.random.choice([1, 2, 6])}) {{")
            self.block(names, depth + 1, may_call, 2)
            if self.random.random() < 0.5:
                self.lines.append("} else {")
                self.block(names, depth + 1, may_call, 2)
        else:
            bound = self.random.choice(["3", "n", "2 * n", f"({test} & 3)"])
            self.lines.append(
                f"for (int {counter} = 0, end = {bound}; {counter} < end; {counter}++) {{")
            self.block([*names, counter], depth + 1, may_call, 3)
            if self.random.random() < 0.3:
                self.lines.append(f"if (({test} & 7) == {counter}) break;")
        self.lines.append("}")

    def block(self, names, depth, may_call, length):
        for _ in range(self.random.randint(1, length) if depth else length):
            choice = self.random.random()
            target = self.random.choice([name for name in names if name[0] == "v"])
            if choice < 0.25:
                names = self.declare(names, may_call)
            elif choice < 0.5 and depth < 2:
                self.nest(names, depth, may_call)
            elif choice < 0.6 and may_call:
                self.statement(f"out[i] += {target}", names)
            else:
                operator = self.random.choice(["=", "+=", "^="])
                self.statement(f"{target} {operator} {self.expression(names, may_call)}", names)
        return names


def generate(seed):
    writer = Writer(seed)
    writer.lines.append("uint helper(global const int *in, int n, uint va, uint vb) {")
    names = writer.block(["va", "vb", "n"], 0, False, 3)
    writer.lines += [f"return {' + '.join(names)};", "}",
                     "kernel void k(global int *out, global const int *in, int n) {",
                     "int i = get_global_id(0); uint v = in[i];"]
    names = ["i", "n", "v"]
    for _ in range(4):
        names = writer.declare(names, False)
    names = writer.block(names, 0, True, 10)
    writer.statement(f"out[i] += {' + '.join(names[::2])}", names)
    return "\n".join([*writer.lines, "}", ""])
