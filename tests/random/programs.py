"""Random kernels, with their functions. launch.h describes the arguments and the sizes.

Every loop is bounded, every variable is set before use, and work-items share memory only across
barriers or through commuting atomics. So each kernel has exactly one right result.
"""

import random

from scope import GROUP_ITEMS, OWN_BYTES, Program, Signature
from statements import Function
from tree import SELF, Node, block, definition, fixed, sequence
from values import BITS, FLOATS, Array, Values, Variable

FEATURES = ("half", "double", "recursion", "function-pointers", "irreducible-flow")
# These kernels work mostly on 16 bits or fewer, which the compiler may pack.
WORD_SEEDS = range(5000, 8000)
# These have many accesses that it may merge, remove or take out of loops.
ACCESS_SEEDS = range(8000, 11000)
# These have loops whose loads it may start early, and chains of floats.
LOOP_SEEDS = range(11000, 14000)
# These exchange values between lanes, and index private arrays alike in all of them.
LANE_SEEDS = range(20000, 23000)

PRELUDE = """#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#define BITS(T, U) static U T##_bits(T x) { return x == x && x != 0 ? as_##U(x) : 0; }
BITS(half, ushort) BITS(float, uint) BITS(double, ulong)
#define READS_LANE(T, name) __attribute__((overloadable, convergent)) T sub_group_##name(T, uint);
#define SIGNS(T, name) READS_LANE(T, name) READS_LANE(u##T, name)
#define SIZES(name) SIGNS(char, name) SIGNS(short, name) SIGNS(int, name) SIGNS(long, name)
SIZES(shuffle) SIZES(broadcast)
typedef struct { uchar a; ushort b[3]; ulong c; int d; } record;
"""
MEMORY = "global const uint *in, global uchar *own, global uchar *alias, local uint *shared"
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
        value = fixed("") if result == "void" else scope.argument(result)
        return fixed(f"((global uint *)own)[id * {OWN_BYTES // 4}] += hash;\nreturn $0;", value)

    scope: Function = Function(program, signature.has_barriers, leave)
    declared = ""
    for type in parameters:
        name = program.name("a")
        declared += f", uint *{name}" if type == "pointer" else f", {type} {name}"
        if type == "pointer":
            scope.words.append(name)
            scope.arrays.append(Array(f"{name}[$]", "uint", 4))
        elif type == "record":
            scope.add_record(name)
        else:
            scope.variables.append(Variable(name, type))
    scope.declare_all(chance.choice([0, 2, 4, 12]))
    scope.self_calls = [signature] * recurses * chance.randint(1, 2)
    scope.repeats = 1 if recurses else 4
    callable_before, program.functions = (
        program.functions,
        program.functions[: 0 if recurses else None],
    )
    body = block([scope.body(chance.randint(1, 6)), scope.call(), scope.body(2)])
    program.functions = callable_before + [signature]
    attribute = chance.choice(["", "static ", "__attribute__((noinline)) "])
    return definition(
        signature.name,
        f"{attribute}{result} {signature.name}(int depth, {MEMORY}{declared}) "
        f"{{\n$0\n$1\n$2\n$3\n}}",
        sequence(scope.declarations),
        body,
        scope.everything_observed(),
        leave(),
    )


def table(program: Program) -> Node:
    values = Values(program.chance, program.types)
    name, type, length = (
        program.name(f"{SELF}_t"),
        values.integer_type(),
        program.chance.randint(2, 20),
    )
    entries = ", ".join(values.constant(type).text() for _ in range(length))
    program.tables.append(Array(f"{name}[$]", type, length, True, False))
    return definition(
        name,
        f"constant {type} {name}[] = {{{entries}}};",
    )


def generate(seed: int, allowed: tuple[str, ...] = FEATURES) -> Node:
    """Each kernel leaves out some types and features, so that the others meet more often."""
    chance = random.Random(seed)
    odds = {"irreducible-flow": 0.7}
    features = [
        name for name in FEATURES if chance.random() < odds.get(name, 0.12) and name in allowed
    ]
    types = ["uint", "int"] + [
        type for type in BITS if type not in FEATURES and chance.random() < 0.4
    ]
    types += [type for type in FLOATS if type in features]
    if seed in WORD_SEEDS:
        words = ["short", "ushort", "char", "uchar"] + ["half"] * 3 * ("half" in allowed)
        types = ["uint"] + chance.sample(words, 2) * 5 + ["float"] * (seed % 3 == 0)
        features.append("words")
    features += ["accesses"] * (seed in ACCESS_SEEDS) + ["lanes"] * (seed in LANE_SEEDS)
    features += ["loops"] * (seed in LOOP_SEEDS)
    program = Program(chance, features, types, IDS_2D if seed % 2 else IDS)
    parts = [table(program) for _ in range(chance.choice([0, 0, 1, 2]))]
    calls = "recursion" in features or "function-pointers" in features
    parts += [helper(program) for _ in range(2 if calls else chance.choice([0, 0, 0, 1, 2, 3]))]

    def leave() -> Node:
        return fixed("out[id] = hash + $0;\nreturn;", scope.scalar("uint", 0, False))

    scope: Function = Function(program, chance.random() < 0.3 or "lanes" in features, leave)
    scope.variables += [Variable(name, type, True) for name, type in SCALAR_ARGUMENTS]
    scope.declarations.append(fixed("vstore4((uint4)(id), lid, shared);"))
    for _ in range(chance.choice([0, 0, 1, 2])):
        name, type = program.name("l"), scope.integer_type()
        scope.declarations.append(
            definition(
                name,
                f"local {type} {name}[{GROUP_ITEMS * 2}]; "
                f"{name}[lid * 2] = id, {name}[lid * 2 + 1] = 7;",
            )
        )
        scope.arrays.append(Array(f"{name}[lid * 2 + $]", type, 2))
    scope.declare_all(chance.choice([2, 4, 6, 8, 12, 20, 70]))
    body = scope.body(chance.choice([6, 12, 20, 30]))
    shape = "10, 4, 1" if seed % 2 else f"{GROUP_ITEMS}, 1, 1"
    attribute = f"__attribute__((reqd_work_group_size({shape})))\n" * (chance.random() < 0.2)
    scalars = ", ".join(f"{type} {name}" for name, type in SCALAR_ARGUMENTS)
    is_restrict = ("accesses" in features or "loops" in features) and chance.random() < 0.5
    memory = MEMORY.replace("*in", "*restrict in") if is_restrict else MEMORY
    parts.append(
        fixed(
            f"{attribute}kernel void {SELF}(global uint *out, {memory}, {scalars}) "
            f"{{\n$0\n$1\n$2\nout[id] = hash;\n}}",
            sequence(scope.declarations),
            body,
            scope.everything_observed(),
        )
    )
    return sequence(parts)
