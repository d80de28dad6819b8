"""Kernels that leave the register allocator no easy way."""

import numpy as np
from support import (GROUP, INPUTS, build, check, check_items, has_extension, item_kernel, require,
                     test, translate)

CALLED = "__attribute__((noinline))"


def hashed(values, x: int) -> int:
    for value in values:
        x = (x * 3 ^ value) % 2**32
    return x


@test
def more_uniform_values_than_registers() -> None:
    count = 1100
    values = "".join(f"uint u{n + 1} = u{n} * 5 + {n};" for n in range(count))
    uses = "".join(f"h = h * 3 ^ u{n};" for n in reversed(range(count)))

    def model(i: int, x: int) -> int:
        chain = [i // GROUP]
        for n in range(count - 1):
            chain.append((chain[-1] * 5 + n) % 2**32)
        return hashed(reversed(chain), x)

    check("", f"uint u0 = get_group_id(0), h = x; {values} {uses} r = h;", model)


@test
def subroutines_nested_too_deep_for_their_own_registers() -> None:
    depth = 40
    chain = f"{CALLED} int f0(int x) {{ return x; }}" + "".join(
        f"{CALLED} int f{n + 1}(int x) {{ int g = get_group_id(0) + {n};"
        f"return x & 1 << {n % 8} ? f{n}(x) + g : f{n}(x) - g; }}" for n in range(depth))
    check(chain, f"r = f{depth}(x);",
          lambda i, x: x + sum((i // GROUP + n) * (1 if x >> n % 8 & 1 else -1)
                               for n in range(depth)))


@test
def large_arguments_beside_recursion() -> None:
    count = 240
    uses = "".join(f"h = h * 3 ^ t.items[{n}];" for n in range(count))
    program = build(item_kernel(
        f"uint h = down(x % 5); {uses} r = h;",
        f"typedef struct {{ uint items[{count}]; }} table;"
        "int down(int n) { return n < 2 ? n : down(n - 1) + down(n - 2); }", ", table t"))
    items = np.arange(count, dtype=np.uint32) * 7
    check_items(program, lambda i, x: hashed(items.tolist(), [0, 1, 1, 2, 3][x % 5]),
                items.tobytes())


@test
def values_rotate_through_a_loop_that_spills() -> None:
    count = 150
    start = "".join(f"uint v{n} = in[(i + {n}) % 7] + {n} * x;" for n in range(count))
    rotate = "uint t = v0;" + "".join(f"v{n} = v{n + 1};" for n in range(count - 1))
    uses = "".join(f"h = h * 3 ^ v{n};" for n in range(count))

    def model(i: int, x: int) -> int:
        values = [INPUTS[(i + n) % 7] + n * x for n in range(count)]
        return hashed(values[x % 4:] + values[:x % 4], 0)

    check("", f"uint h = 0; {start}"
          f"for (int n = 0; n < x % 4; n++) {{ {rotate} v{count - 1} = t; }}"
          f"{uses} r = h;", model)


@test
def loop_keeps_half_of_a_uniform_double_from_the_round_before() -> None:
    require(has_extension("cl_khr_fp64"))

    def model(i: int, x: int) -> int:
        halves = [int(np.float64((i // GROUP + 1.5) * 3**n).view(np.uint64)) >> 32
                  for n in range(GROUP // 2)]
        return hashed([0] + halves[:-1], x) + halves[-1]

    check("", "double d = get_group_id(0) + 1.5; uint high = 0, h = x;"
          "for (int n = 0; n < get_local_size(0) / 2; n++) {"
          "h = h * 3 ^ high; high = as_uint2(d).y; d *= 3; }"
          "r = h + high;", model)


@test
def ten_thousand_program_scope_tables() -> None:
    count = 10_000
    tables = "".join(f"constant uint t{n}[2] = {{{n}, {7 * n + 1}}};" for n in range(count))
    steps = "".join(f"h = h * 3 + t{n}[h >> 3 & 1];" for n in range(count))

    def model(_: int, x: int) -> int:
        for n in range(count):
            x = (x * 3 + (7 * n + 1 if x & 8 else n)) % 2**32
        return x

    check_items(build(translate(item_kernel(f"uint h = x; {steps} r = h;", tables))), model)


@test
def more_uniform_values_than_registers_rotate_through_a_loop() -> None:
    count = 1100
    start = "".join(f"uint u{n} = in[g + {n % 100}] * {n + 1};" for n in range(count))
    rotate = "uint t = u0;" + "".join(f"u{n} = u{n + 1};" for n in range(count - 1))
    uses = "".join(f"h = h * 3 ^ u{n};" for n in range(count))

    def model(i: int, x: int) -> int:
        g = i // GROUP
        values = [INPUTS[g + n % 100] * (n + 1) for n in range(count)]
        return hashed(values[g:] + values[:g], x)

    check("", f"uint g = get_group_id(0), h = x; {start}"
          f"for (uint n = 0; n < g; n++) {{ {rotate} u{count - 1} = t; }} {uses} r = h;", model)


@test
def nested_subroutines_each_keep_many_uniform_values() -> None:
    depth, count = 10, 150
    start = "".join(f"uint u{n + 1} = u{n} * 5 + {n};" for n in range(count))
    uses = "".join(f"x = x * 3 ^ u{n};" for n in reversed(range(count)))
    chain = f"{CALLED} uint f0(uint x) {{ return x; }}" + "".join(
        f"{CALLED} uint f{n + 1}(uint x) {{ uint u0 = get_group_id(0) + {n}; {start}"
        f"x = f{n}(x + u{count}); {uses} return x; }}" for n in range(depth))

    def model(i: int, x: int, level: int = depth) -> int:
        if level == 0:
            return x
        values = [i // GROUP + level - 1]
        for n in range(count):
            values.append((values[-1] * 5 + n) % 2**32)
        return hashed(reversed(values[:-1]), model(i, x + values[-1], level - 1))

    check(chain, f"r = f{depth}(x);", model)
