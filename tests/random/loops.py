"""Counted loops whose loads may start early, and chains of floats that may stay in accumulators."""

from accesses import mixed_in, own
from scope import GROUP_ITEMS, ITEMS, OWN_BYTES, Scope
from tree import Node, statement

ATOMIC_SUM = f"(global uint *)own + {ITEMS * (OWN_BYTES // 4 + 2)}"
# The loop may write the last. A group agrees only on the first.
BOUNDS = ["in[7]", "in[id + 1]", own("uchar", 2)]


def head(scope: Scope, uniform: bool = False) -> str:
    """Counts k between 0 and 20, as often as $0 says."""
    type = scope.chance.choice(["int", "int", "uint", "long"])
    bound = BOUNDS[0] if uniform else scope.chance.choice(BOUNDS)
    return scope.chance.choice([
        f"for ({type} k = 0, end = $0 % 20; k < end; k++)",
        f"for ({type} k = 1, end = $0 % 20; k <= end; k += 3)",
        f"for ({type} k = 0, end = $0 % 20; k != end; k++)",
        f"for ({type} k = 0, end = $0 % 20, step = end % 3 + 1; k < end; k += step)",
        f"for ({type} k = 0, end = $0 % 20; k < end; k += (end & 1) * 2 + 1)",
        f"for (uint k = $0 % 4; k < ({bound} & 15); k++)",
        "for (int k = $0 % 20; k > 0; k--)",
    ])


def first_load(scope: Scope) -> str:
    """Some read what the loop's stores write."""
    return scope.chance.choice([
        "in[id + k]", "in[id * 4 + k]", "in[k]", "((global const uchar *)in)[id + k]",
        "((global const uint2 *)in)[id + k].x ^ ((global const uint2 *)in)[id + k].y",
        own("uchar", "k"), "shared[lid * 4 + k % 4]",
    ])


def work(scope: Scope) -> str:
    return scope.chance.choice([
        "hash = hash * 5 + word;",
        "hash = hash * 5 + (hash >> 3 ^ word); " * 8,
        "hash += in[word & 511];",
        f"{own('uchar', 'k + 1')} = word + k;",
        "shared[lid * 4 + (k + 1) % 4] = word ^ hash;",
        f"atomic_add({ATOMIC_SUM}, word);",
    ])


def branching_loop(scope: Scope) -> Node:
    body = scope.chance.choice([
        "{0} {1}",
        "if (word & 1) {{ {0} {1} }}",
        "if (word & 2) {{ {0} }} else {{ {1} }}",
        "if (word & 1) {{ {0} if (word & 4) continue; }} {1}",
        "{0} if ((word & 7) == 0) break; {1}",
        "for (uint bits = word & 5; bits; bits >>= 1) {{ {0} }}",
    ]).format(work(scope), work(scope))
    return statement(f"{head(scope)} {{ uint word = {first_load(scope)}; {body} }}",
                     scope.scalar("uchar", 0, scope.maybe(0.5)))


def filling_loop(scope: Scope) -> Node:
    element = own(scope.chance.choice(["uchar", "uchar", "char"]), "k")
    return statement(f"{head(scope)} {element} = hash += k;",
                     scope.scalar("uchar", 0, scope.maybe(0.5)))


def tile_loop(scope: Scope) -> Node:
    """All of the group must come here."""
    barrier = f"barrier({scope.chance.choice(['CLK_LOCAL_MEM_FENCE'] * 3 + ['3'])});"
    return statement(
        f"{head(scope, True)} {{ shared[lid * 4] = {first_load(scope)}; {barrier}\n"
        f"hash = hash * 3 + shared[(lid + k) % {GROUP_ITEMS} * 4]; {barrier} }}",
        scope.scalar("uchar", 0, True),
    )


def float_chain(scope: Scope) -> Node:
    """Each value is read by a few of the next ones. All stay finite."""
    lines = ["float f0 = $0, f1 = (hash & 255) * 0.3f, f2 = id * 0.7f;"]
    count = scope.chance.randint(5, 10)
    for i in range(3, count):
        a, b, c = (scope.chance.choice(["", "", "-"]) + f"f{i - scope.chance.choice([1, 1, 2, 3])}"
                   for _ in range(3))
        value = scope.chance.choice([
            f"{a} + {b}", f"{a} * 0.375f", f"{a} * (lid * 0.03f)", f"fma({a}, lid * 0.01f, {b})",
            f"fma(id * 0.01f, {a}, {b})", f"fmin({a}, {b})", f"fmax(fabs({a}), {b}) + {c}",
            f"floor({a})", f"fmin(fabs({a}), 2) * {b}", f"{a} + (hash * hash >> 24)",
        ])
        lines.append(f"float f{i} = {value};")
    lines.append(mixed_in(f"float_bits(f{count - 1})"))
    return statement("{{ {} }}".format("\n".join(lines)), scope.scalar("uchar", 0, False))


def loop_idiom(scope: Scope, may_wait: bool) -> Node:
    makers = [branching_loop] * 4 + [filling_loop, float_chain] + [tile_loop] * 3 * may_wait
    return scope.chance.choice(makers)(scope)
