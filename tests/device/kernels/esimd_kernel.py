"""Writes ESIMD kernels in assembly, for the tests and as seeds for the fuzzer."""

import re
import subprocess
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spirv_text import TYPES, declare_types, without_no_lines

Array = NDArray[Any]
Value = tuple[str, str]  # a type and an id
THREADS, ROOM = 4, 128  # each thread has that many elements of each buffer


def invocation(kind: str, count: int, imports: str) -> str:
    """An ordinary kernel that passes its parameters on to %kernel."""
    unnamed, own = ([f"%{name}{i}" for i in range(count)] for name in ("unnamed", "own"))
    return f"""%code = OpTypePointer Function %signature
        %invoke_type = OpTypeFunction %void %code {f"{kind} " * count} {imports}
        %invoke = OpFunction %void None %invoke_type %callee = OpFunctionParameter %code
        {" ".join(f"{name} = OpFunctionParameter {kind}" for name in unnamed)} OpFunctionEnd
        %caller = OpFunction %void None %signature
        {" ".join(f"{name} = OpFunctionParameter {kind}" for name in own)}
        %caller_entry = OpLabel %nothing = OpFunctionCall %void %invoke %kernel {" ".join(own)}
        OpReturn OpFunctionEnd"""


class Kernel:
    """Each thread loads %a and %b, and the scalar %k from the start of %b."""

    def __init__(self, element: str, count: int) -> None:
        self.element, self.type = element, f"{element}x{count}"
        self.imports: dict[str, str] = {}
        self.results: list[str] = []
        self.more_parameters: dict[str, str] = {}  # the types of those after the buffers
        self.head = self.modes = self.notes = self.declarations = self.functions = ""
        self.parameter_types = ""
        self.lines = [f"%{name} = OpLoad %{self.type} {self.pointer(name, self.type)} Aligned 4"
                      for name in "ab"]
        self.lines += [f"%k_whole = OpCompositeExtract %{element} %b 0",
                       self.convert("%k", "i32", "%k_whole", element)]

    @staticmethod
    def convert(name: str, to: str, value: str, kind: str) -> str:
        return f"{name} = {'OpCopyObject' if to == kind else 'OpUConvert'} %{to} {value}"

    def pointer(self, buffer: str, kind: str) -> str:
        return f"%{buffer}_as_{kind}"

    def add(self, kind: str, operation: str, operands: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {operation} %{kind} {operands}")
        return f"%v{len(self.lines) - 1}"

    def call(self, kind: str, name: str, *arguments: Value) -> str:
        kinds = " ".join(f"%{kind} " for kind, _ in arguments)
        full = f"llvm.genx.{name}.v{len(self.imports)}"
        self.imports[full] = f"%{kind} {kinds}"
        values = " ".join(value for _, value in arguments)
        return self.add(kind, "OpFunctionCall", f"%import{len(self.imports) - 1} {values}")

    def keep(self, kind: str, value: str, alignment: int = 1) -> None:
        target = self.pointer(f"out{len(self.results)}", kind)
        self.lines.append(f"OpStore {target} {value} Aligned {alignment}")
        self.results.append(kind)

    def can_be_invoked(self) -> bool:
        """Only a kernel has local memory and variables of its thread, and dpas has one width."""
        needs_kernel = self.modes or "VectorComputeVariable" in self.notes or "SIMT" in self.notes
        return not needs_kernel and not any("dpas" in name for name in self.imports)

    def module(self, kernel_name: str = "esimd", invoked_at: int = 0) -> bytes:
        """With a size, each work-group is one sub-group, and runs a thread through invoke_simd."""
        buffers = ["a", "b", *(f"out{i}" for i in range(len(self.results)))]
        body, kept = "\n".join(self.lines), f"%global_{self.element}"
        notes, declarations, functions = self.notes, self.declarations, ""
        for i, (name, kinds) in enumerate(self.imports.items()):
            result, *parameters = kinds.split()
            notes += f'OpDecorate %import{i} LinkageAttributes "{name}" Import\n'
            declarations += f"%type{i} = OpTypeFunction {kinds}\n"
            functions += f"%import{i} = OpFunction {result} None %type{i} " + "".join(
                f"%p{i}_{k} = OpFunctionParameter {kind} " for k, kind in enumerate(parameters))
            functions += "OpFunctionEnd\n"
        entry = f"""%kernel "{kernel_name}" %id OpExecutionMode %kernel SubgroupSize 1 {self.modes}
            OpDecorate %id BuiltIn GlobalInvocationId"""
        if invoked_at:
            entry = f"""%caller "{kernel_name}" %id
                OpExecutionMode %caller SubgroupSize {invoked_at}
                OpDecorate %id BuiltIn WorkgroupId
                OpDecorate %invoke LinkageAttributes "__builtin_invoke_simd" Import"""
            functions = invocation(kept, len(buffers), functions)
        pointers = sorted(set(re.findall(r"%(\w+)_as_(\w+)", body)))
        rest = f"""%input = OpTypePointer Input %i64x3 %id = OpVariable %input Input
            %room = OpConstant %i64 {ROOM} %true = OpConstantTrue %bool
            {self.parameter_types} %signature = OpTypeFunction %void {f"{kept} " * len(buffers)}
                {" ".join(self.more_parameters.values())}
            {declarations} {functions} {self.functions}
            %kernel = OpFunction %void None %signature
            {" ".join(f"%{name}_all = OpFunctionParameter {kept}" for name in buffers)}
            {" ".join(f"{x} = OpFunctionParameter {y}" for x, y in self.more_parameters.items())}
            %entry = OpLabel %ids = OpLoad %i64x3 %id %i = OpCompositeExtract %i64 %ids 0
            %first = OpIMul %i64 %i %room
            {" ".join(f"%{x}_at = OpPtrAccessChain {kept} %{x}_all %first" for x in buffers)}
            {" ".join(f"%{x}_as_{y} = OpBitcast %global_{y} %{x}_at" for x, y in pointers)}
            {body}
            OpReturn OpFunctionEnd"""
        constants = "".join(f"%{kind}_{value} = OpConstant %{kind} {value}\n" for kind, value
                            in sorted(set(re.findall(r"%(i\d+)_(\d+)\b", rest))))
        text = f"""OpCapability Addresses OpCapability Kernel OpCapability Linkage
            OpCapability Int8 OpCapability Int16 OpCapability Int64 OpCapability SubgroupDispatch
            OpCapability VectorComputeINTEL OpCapability VectorAnyINTEL
            OpCapability Float16 OpCapability GenericPointer {self.head}
            OpExtension "SPV_INTEL_vector_compute" %std = OpExtInstImport "OpenCL.std"
            OpMemoryModel Physical64 OpenCL
            OpEntryPoint Kernel {entry}
            OpDecorate %kernel VectorComputeFunctionINTEL {notes}
            {declare_types(constants + rest)} {constants}
            {rest}"""
        command = "spirv-as --target-env spv1.4 - -o -".split()
        return without_no_lines(subprocess.check_output(command, input=text.encode()))


def number(value: int) -> Value:
    return "i32", f"%n{value}"


def byte(value: int) -> Value:
    return "i8", f"%i8_{value}"


def word(value: int) -> Value:
    return "i16", f"%i16_{value}"


class Case(Kernel):
    """A kernel with its inputs, a row for each thread, and the results that it should give."""

    def __init__(self, needs_xe_hpc: bool = False) -> None:
        super().__init__("i32", 16)
        self.needs_xe_hpc = needs_xe_hpc  # or later
        data = np.random.RandomState(1).bytes(2 * THREADS * ROOM * 4)
        self.a, self.b = np.frombuffer(data, "u4").reshape(2, THREADS, ROOM).copy()
        self.expected: list[Array] = []

    def do(self, kind: str, operation: str, *operands: Value | str) -> Value:
        words = (x if isinstance(x, str) else x[1] for x in operands)
        return kind, self.add(kind, operation, " ".join(words))

    def use(self, kind: str, name: str, *arguments: Value) -> Value:
        return kind, self.call(kind, name, *arguments)

    def load(self, buffer: str, kind: str, first: int = 0) -> tuple[Value, Array]:
        """The value from that dword on, and what it holds."""
        element, _, count = kind.partition("x")
        at = self.do("global_i32", "OpPtrAccessChain", f"%{buffer}_at %n{first}")
        value = self.do(kind, "OpLoad", self.do(f"global_{kind}", "OpBitcast", at), "Aligned 4")
        rows = getattr(self, buffer)[:, first:].copy().view(TYPES[element][1])
        return value, rows[:, : int(count or 1)]

    def constants(self, element: str, values: Any) -> Value:
        names = [f"%{element}_{value}" for value in values]
        return self.do(f"{element}x{len(names)}", "OpCompositeConstruct", *names)

    def addresses(self, buffer: str, offsets: Any) -> Value:
        start = self.do("i64", "OpConvertPtrToU", f"%{buffer}_at")
        steps = self.constants("i64", offsets)
        starts = self.do(steps[0], "OpCompositeConstruct", *[start] * len(offsets))
        return self.do(steps[0], "OpIAdd", starts, steps)

    def mask(self, count: int) -> tuple[Value, Array]:
        (x, xs), (y, ys) = (self.load(name, f"i32x{count}", 64) for name in "ab")
        return self.do(f"boolx{count}", "OpULessThan", x, y), xs < ys

    def expect(self, value: Value, expected: Array) -> None:
        self.keep(*value, 4)
        self.expected.append(expected.astype(TYPES[value[0].partition("x")[0]][1]))
