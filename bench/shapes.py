"""Modules that grow in one way each, as SPIR-V assembly. Each result depends on all the code."""

from collections.abc import Callable, Iterable, Iterator

MAX_CASES_PER_SWITCH = 16000  # SPIR-V allows 16,383
MIXERS = ["OpIAdd", "OpIMul", "OpBitwiseXor", "OpISub"]
Lines = Iterator[str]


def module(count: int, functions: Iterable[str], kernel_count: int = 1) -> str:
    """%nN is the integer N, up to `count`."""
    return "\n".join([
        "OpCapability Addresses OpCapability Kernel OpCapability Int64",
        "OpMemoryModel Physical64 OpenCL",
        *(f'OpEntryPoint Kernel %k{i} "k{i}" %id' for i in range(kernel_count)),
        """OpDecorate %id BuiltIn GlobalInvocationId
        %void = OpTypeVoid
        %bool = OpTypeBool
        %int = OpTypeInt 32 0
        %long = OpTypeInt 64 0
        %long3 = OpTypeVector %long 3
        %global = OpTypePointer CrossWorkgroup %int
        %input = OpTypePointer Input %long3
        %kernel = OpTypeFunction %void %global
        %helper = OpTypeFunction %int %int
        %id = OpVariable %input Input""",
        *(f"%n{i} = OpConstant %int {i}" for i in range(count + 3)),
        *functions,
    ])


def kernel(body: Iterable[str], k: str = "0") -> Lines:
    """The body, in block %entryK, makes %resultK of %xK, which was loaded from %ownK."""
    yield f"""%k{k} = OpFunction %void None %kernel
        %p{k} = OpFunctionParameter %global
        %entry{k} = OpLabel
        %ids{k} = OpLoad %long3 %id
        %i{k} = OpCompositeExtract %long %ids{k} 0
        %own{k} = OpPtrAccessChain %global %p{k} %i{k}
        %x{k} = OpLoad %int %own{k}"""
    yield from body
    yield f"OpStore %own{k} %result{k} OpReturn OpFunctionEnd"


def chain(count: int, step: Callable[[int], str], before: Iterable[str] = ()) -> str:
    """Step i makes %v{i + 1} of %v{i}."""
    return module(count, kernel([*before, "%v0 = OpCopyObject %int %x0", *map(step, range(count)),
                                 f"%result0 = OpCopyObject %int %v{count}"]))


def statements(count: int) -> str:
    return chain(count, lambda i: f"""%t{i} = OpIAdd %int %v{i // 8 * 8} %n{i}
        %v{i + 1} = {MIXERS[i % 4]} %int %v{i} %t{i}""")


def branches(count: int) -> str:
    return chain(count, lambda i: f"""OpBranch %test{i} %test{i} = OpLabel
        %c{i} = OpULessThan %bool %n{i} %v{i} OpBranchConditional %c{i} %then{i} %join{i}
        %then{i} = OpLabel OpStore %own0 %v{i} %t{i} = {MIXERS[i % 4]} %int %v{i} %x0
        OpBranch %join{i}
        %join{i} = OpLabel %v{i + 1} = OpPhi %int %v{i} %test{i} %t{i} %then{i}""")


def live_values(count: int) -> str:
    loads = (f"%a{i} = OpPtrAccessChain %global %own0 %n{i} %l{i} = OpLoad %int %a{i} Volatile"
             for i in range(count))
    return chain(count, lambda i: f"%v{i + 1} = {MIXERS[i % 4]} %int %v{i} %l{count - 1 - i}", loads)


def loops(count: int) -> str:
    return chain(count, lambda i: f"""OpBranch %before{i} %before{i} = OpLabel OpBranch %loop{i}
        %loop{i} = OpLabel %a{i} = OpPhi %int %v{i} %before{i} %v{i + 1} %loop{i}
        %t{i} = OpIMul %int %a{i} %x0 %v{i + 1} = OpIAdd %int %t{i} %n{i + 1}
        %c{i} = OpULessThan %bool %v{i + 1} %x0 OpBranchConditional %c{i} %loop{i} %after{i}
        %after{i} = OpLabel""")


def kernels(count: int) -> str:
    return module(count, (line for k in range(count) for line in kernel(
        [f"%result{k} = OpIMul %int %x{k} %n{k + 2}"], str(k))), count)


def switch_cases(count: int) -> str:
    def body() -> Lines:
        for first in range(0, count, MAX_CASES_PER_SWITCH):
            cases = range(first, min(count, first + MAX_CASES_PER_SWITCH))
            yield f"OpSwitch %x0 %next{first} " + " ".join(f"{3 * i} %case{i}" for i in cases)
            for i in cases:
                yield f"""%case{i} = OpLabel %t{i} = {MIXERS[i % 4]} %int %x0 %n{i}
                    OpStore %own0 %t{i} OpReturn"""
            yield f"%next{first} = OpLabel"
        yield "%result0 = OpNot %int %x0"

    return module(count, kernel(body()))


def call_graph(count: int, callees: Callable[[int], list[int]]) -> str:
    def functions() -> Lines:
        for i in range(count):
            yield f"""%f{i} = OpFunction %int None %helper %a{i} = OpFunctionParameter %int
                %start{i} = OpLabel %v{i}_0 = OpIAdd %int %a{i} %n{i}"""
            called = [callee for callee in callees(i) if callee < count]
            for n, callee in enumerate(called):
                yield f"%v{i}_{n + 1} = OpFunctionCall %int %f{callee} %v{i}_{n}"
            yield f"%r{i} = OpIMul %int %v{i}_{len(called)} %a{i} OpReturnValue %r{i} OpFunctionEnd"
        yield from kernel(["%result0 = OpFunctionCall %int %f0 %x0"])

    return module(count, functions())


SHAPES: dict[str, Callable[[int], str]] = {
    "statements": statements,
    "branches": branches,
    "live-values": live_values,
    "kernels": kernels,
    "switch-cases": switch_cases,
    "loops": loops,
    "call-chain": lambda count: call_graph(count, lambda i: [i + 1]),
    # Layers of two functions, each of which calls both of the next layer.
    "call-diamonds": lambda count: call_graph(count, lambda i: [i // 2 * 2 + 2, i // 2 * 2 + 3]),
}
