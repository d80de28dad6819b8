"""SPIR-V assembly of modules that grow in one direction each.

Every value depends on memory and reaches memory, so that no compiler can drop the work.
"""

from collections.abc import Callable, Iterable, Iterator

Lines = Iterator[str]

HEADER = """OpCapability Addresses
OpCapability Kernel
OpCapability Int64
OpMemoryModel Physical64 OpenCL"""
TYPES = """OpDecorate %ids BuiltIn GlobalInvocationId
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 0
%long = OpTypeInt 64 0
%long3 = OpTypeVector %long 3
%input = OpTypePointer Input %long3
%pointer = OpTypePointer CrossWorkgroup %int
%private = OpTypePointer Function %int
%kernel_type = OpTypeFunction %void %pointer
%helper_type = OpTypeFunction %int %int
%ids = OpVariable %input Input"""


def module(size: int, functions: Iterable[str], kernel_count: int = 1) -> str:
    """The constants %c0 to %cSIZE are there for the functions to use."""
    entries = [f'OpEntryPoint Kernel %k{k} "k{k}" %ids' for k in range(kernel_count)]
    constants = [f"%c{i} = OpConstant %int {i}" for i in range(size + 1)]
    return "\n".join([HEADER, *entries, TYPES, *constants, *functions])


def kernel(body: Iterable[str], result: str, k: int = 0) -> Lines:
    """The body starts from the value %xK, which was loaded from %pK."""
    yield f"""%k{k} = OpFunction %void None %kernel_type
        %base{k} = OpFunctionParameter %pointer
        %entry{k} = OpLabel
        %ids{k} = OpLoad %long3 %ids
        %id{k} = OpCompositeExtract %long %ids{k} 0
        %p{k} = OpInBoundsPtrAccessChain %pointer %base{k} %id{k}
        %x{k} = OpLoad %int %p{k} Aligned 4"""
    yield from body
    yield f"OpStore %p{k} {result} Aligned 4\nOpReturn\nOpFunctionEnd"


def mix(result: str, value: str, i: int) -> str:
    return f"""{result}_a = OpShiftRightLogical %int {value} %c{1 + i % 7}
        {result}_b = OpBitwiseXor %int {result}_a {value}
        {result} = OpIAdd %int {result}_b %c{i}"""


def steps(size: int, step: Callable[[int], str]) -> str:
    """Step i makes %x(i + 1) from %xi."""
    return module(size, kernel(map(step, range(size)), f"%x{size}"))


def statements(size: int) -> str:
    return steps(size, lambda i: mix(f"%x{i + 1}", f"%x{i}", i))


def branches(size: int) -> str:
    return steps(
        size,
        lambda i: f"""OpBranch %test{i}
        %test{i} = OpLabel
        %is{i} = OpULessThan %bool %c{i} %x{i}
        OpBranchConditional %is{i} %then{i} %join{i}
        %then{i} = OpLabel
        OpStore %p0 %x{i} Volatile|Aligned 4
        {mix(f"%y{i}", f"%x{i}", i)}
        OpBranch %join{i}
        %join{i} = OpLabel
        %x{i + 1} = OpPhi %int %x{i} %test{i} %y{i} %then{i}""",
    )


def loops(size: int) -> str:
    return steps(
        size,
        lambda i: f"""OpBranch %before{i}
        %before{i} = OpLabel
        OpBranch %loop{i}
        %loop{i} = OpLabel
        %y{i} = OpPhi %int %x{i} %before{i} %x{i + 1} %loop{i}
        {mix(f"%x{i + 1}", f"%y{i}", i)}
        %again{i} = OpULessThan %bool %c{i} %x{i + 1}
        OpBranchConditional %again{i} %loop{i} %after{i}
        %after{i} = OpLabel""",
    )


def live_values(size: int, between: Iterable[str] = ()) -> str:
    """Volatile loads keep their order, and the values are then used backwards."""
    loads = [f"%v{i} = OpLoad %int %p0 Volatile|Aligned 4" for i in range(size)]
    uses = [
        f"%x{i + 1} = {'OpIAdd' if i % 2 else 'OpBitwiseXor'} %int %x{i} %v{size - 1 - i}"
        for i in range(size)
    ]
    return module(size, kernel([*loads, *between, *uses], f"%x{size}"))


def kernels(size: int) -> str:
    bodies = (kernel([mix(f"%y{k}", f"%x{k}", k)], f"%y{k}", k) for k in range(size))
    return module(size, (line for body in bodies for line in body), size)


def switch_cases(size: int) -> str:
    """One instruction holds at most 32,766 cases, so a default may lead to a further switch."""
    body = []
    for first in range(0, size, 10_000):
        cases = range(first, min(first + 10_000, size))
        body.append(f"OpSwitch %x0 %rest{first} " + " ".join(f"{i} %case{i}" for i in cases))
        for i in cases:
            body.append(f"%case{i} = OpLabel\n{mix(f'%y{i}', '%x0', i)}")
            body.append(f"OpStore %p0 %y{i} Volatile|Aligned 4\nOpBranch %end")
        body.append(f"%rest{first} = OpLabel")
    return module(size, kernel([*body, "OpBranch %end", "%end = OpLabel"], "%x0"))


def call_graph(size: int, callees: Callable[[int], list[int]]) -> str:
    lines = list(kernel(["%result = OpFunctionCall %int %f0 %x0"], "%result"))
    for i in range(size):
        called = [callee for callee in callees(i) if callee < size]
        lines.append(f"%f{i} = OpFunction %int None %helper_type")
        lines.append(f"%a{i} = OpFunctionParameter %int\n%body{i} = OpLabel")
        lines.append(mix(f"%r{i}_0", f"%a{i}", i))
        for n, callee in enumerate(called):
            lines.append(f"%r{i}_{n + 1} = OpFunctionCall %int %f{callee} %r{i}_{n}")
        lines.append(f"OpReturnValue %r{i}_{len(called)}\nOpFunctionEnd")
    return module(size, lines)


def call_chain(size: int) -> str:
    return call_graph(size, lambda i: [i + 1])


def call_diamonds(size: int) -> str:
    """Each third function calls the next two, which both call the one after them."""
    return call_graph(size, lambda i: [i + 1, i + 2] if i % 3 == 0 else [i + 3 - i % 3])


def shared_callee(size: int) -> str:
    calls = ([f"%y{k} = OpFunctionCall %int %f %x{k}"] for k in range(size))
    lines = [line for k, call in enumerate(calls) for line in kernel(call, f"%y{k}", k)]
    lines.append("%f = OpFunction %int None %helper_type\n%v0 = OpFunctionParameter %int")
    lines += ["%body = OpLabel", *(mix(f"%v{i + 1}", f"%v{i}", i) for i in range(size))]
    return module(size, [*lines, f"OpReturnValue %v{size}\nOpFunctionEnd"], size)


def nested_loops(size: int) -> str:
    heads = [f"OpBranch %loop{i}\n%loop{i} = OpLabel" for i in range(size)]
    latches = [
        f"""%v{i} = OpLoad %int %p0 Volatile|Aligned 4
        %again{i} = OpULessThan %bool %c{i} %v{i}
        OpBranchConditional %again{i} %loop{i} %after{i}
        %after{i} = OpLabel"""
        for i in reversed(range(size))
    ]
    return module(size, kernel(heads + latches, "%x0"))


def nested_counted_loops(size: int) -> str:
    """Each counter is live in all the loops inside its own, and a sum goes through every level."""
    heads = [
        f"""OpBranch %before{i}
        %before{i} = OpLabel
        OpBranch %loop{i}
        %loop{i} = OpLabel
        %i{i} = OpPhi %int %x0 %before{i} %next{i} %latch{i}
        %x{i + 1} = OpPhi %int %x{i} %before{i} %y{i} %latch{i}"""
        for i in range(size)
    ]
    latches = [
        f"""OpBranch %latch{i}
        %latch{i} = OpLabel
        %y{i} = OpBitwiseXor %int %y{i + 1} %i{i}
        %next{i} = OpIAdd %int %i{i} %c1
        %again{i} = OpULessThan %bool %next{i} %c{i + 1}
        OpBranchConditional %again{i} %loop{i} %after{i}
        %after{i} = OpLabel"""
        for i in reversed(range(size))
    ]
    return module(size, kernel([*heads, mix(f"%y{size}", f"%x{size}", 1), *latches], "%y0"))


def guarded_store(i: int, place: str) -> str:
    return f"""%is{i} = OpULessThan %bool %c{i} %x0
        OpBranchConditional %is{i} %then{i} %join{i}
        %then{i} = OpLabel
        OpStore {place} %x0 Aligned 4
        OpStore %p0 %c{i} Volatile|Aligned 4
        OpBranch %join{i}
        %join{i} = OpLabel"""


def values_across_branches(size: int) -> str:
    return live_values(size, [guarded_store(i, "%p0") for i in range(size)])


def variables_across_branches(size: int) -> str:
    """Promoting them would make values across branches."""
    stores = [guarded_store(i, f"%v{i}") for i in range(size)]
    sums = [f"%l{i} = OpLoad %int %v{i}\n%x{i + 1} = OpIAdd %int %x{i} %l{i}" for i in range(size)]
    variables = "".join(f"\n%v{i} = OpVariable %private Function %c{i}" for i in range(size))
    text = module(size, kernel(stores + sums, f"%x{size}"))
    return text.replace("%entry0 = OpLabel", "%entry0 = OpLabel" + variables)


def early_exits(size: int) -> str:
    """The exits need every other value, and the way past them all the rest."""
    loads = [f"%v{i} = OpLoad %int %p0 Volatile|Aligned 4" for i in range(2 * size)]
    exits = [
        f"""%e{i} = OpLoad %int %p0 Volatile|Aligned 4
        %is{i} = OpIEqual %bool %c{i} %e{i}
        OpBranchConditional %is{i} %end %past{i}
        %past{i} = OpLabel"""
        for i in range(size)
    ]
    stores = [f"OpStore %p0 %v{i} Volatile|Aligned 4" for i in range(2 * size)]
    body = [*loads, *exits, *stores[::2], "OpBranch %end\n%end = OpLabel", *stores[1::2]]
    return module(size, kernel(body, "%x0"))


def switch_in_loop(size: int) -> str:
    """As in an interpreter, each case updates the state."""
    targets = " ".join(f"{i} %case{i}" for i in range(size))
    results = " ".join(f"%y{i} %case{i}" for i in range(size))
    head = f"""OpBranch %loop
        %loop = OpLabel
        %state = OpPhi %int %x0 %entry0 %next %latch
        %code = OpLoad %int %p0 Volatile|Aligned 4
        OpSwitch %code %latch {targets}"""
    cases = [
        f"""%case{i} = OpLabel
        {mix(f"%y{i}", "%state", i)}
        OpStore %p0 %y{i} Volatile|Aligned 4
        OpBranch %latch"""
        for i in range(size)
    ]
    latch = f"""%latch = OpLabel
        %next = OpPhi %int %state %loop {results}
        %again = OpULessThan %bool %c1 %next
        OpBranchConditional %again %loop %after
        %after = OpLabel"""
    return module(size, kernel([head, *cases, latch], "%next"))


def subroutines(size: int) -> str:
    calls = [f"%x{i + 1} = OpFunctionCall %int %f{i} %x{i}" for i in range(size)]
    functions = [
        f"""%f{i} = OpFunction %int DontInline %helper_type
        %a{i} = OpFunctionParameter %int
        %body{i} = OpLabel
        {mix(f"%r{i}", f"%a{i}", i)}
        OpReturnValue %r{i}\nOpFunctionEnd"""
        for i in range(size)
    ]
    return module(size, [*kernel(calls, f"%x{size}"), *functions])


def empty_kernels(size: int) -> str:
    bodies = (
        f"""%k{k} = OpFunction %void None %kernel_type
        %base{k} = OpFunctionParameter %pointer
        %entry{k} = OpLabel\nOpReturn\nOpFunctionEnd"""
        for k in range(size)
    )
    return module(0, bodies, size)


# Each is past one limit, and has the words that its refusal must hold.
PAST_LIMITS: list[tuple[Callable[[int], str], int, str]] = [
    (call_chain, 16_385, "calls are nested deeper than the limit"),
    (nested_loops, 1_024, "loops are nested deeper than the limit"),
    (shared_callee, 2_000, "these copies pass the limit"),
    (live_values, 70_000, "spills take"),
    (empty_kernels, 65_001, "kernels, and the limit is"),
]

# Each size is ten times the one before.
SIZES = (500, 5_000, 50_000)
SHAPES: dict[str, tuple[Callable[[int], str], tuple[int, ...]]] = {
    "statements": (statements, SIZES),
    "branches": (branches, SIZES),
    "live values": (live_values, SIZES),
    "kernels": (kernels, SIZES),
    "switch cases": (switch_cases, SIZES),
    "loops": (loops, SIZES),
    "call chain": (call_chain, SIZES),
    "call diamonds": (call_diamonds, SIZES),
    "nested loops": (nested_counted_loops, (100, 1_000)),
    "guarded variables": (variables_across_branches, (140, 1_400)),
    "values across branches": (values_across_branches, (300, 3_000)),
    "early exits": (early_exits, (300, 3_000)),
    "switch in a loop": (switch_in_loop, (300, 3_000)),
    "subroutines": (subroutines, (300, 3_000)),
}
