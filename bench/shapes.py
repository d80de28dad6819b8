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


def live_values(size: int) -> str:
    """Volatile loads keep their order, and the values are then used backwards."""
    loads = [f"%v{i} = OpLoad %int %p0 Volatile|Aligned 4" for i in range(size)]
    uses = [
        f"%x{i + 1} = {'OpIAdd' if i % 2 else 'OpBitwiseXor'} %int %x{i} %v{size - 1 - i}"
        for i in range(size)
    ]
    return module(size, kernel(loads + uses, f"%x{size}"))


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


SHAPES: dict[str, Callable[[int], str]] = {
    "statements": statements,
    "branches": branches,
    "live values": live_values,
    "kernels": kernels,
    "switch cases": switch_cases,
    "loops": loops,
    "call chain": call_chain,
    "call diamonds": call_diamonds,
}
