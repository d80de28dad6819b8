"""Builds small modules around a few instructions, and shows what the reader makes of them."""

from pathlib import Path

from command import run, spvgen

CAPABILITIES = "OpCapability Addresses OpCapability Kernel OpCapability Linkage OpCapability Int64"
TYPES = """
    %void = OpTypeVoid %bool = OpTypeBool %int = OpTypeInt 32 0 %long = OpTypeInt 64 0
    %float = OpTypeFloat 32 %int2 = OpTypeVector %int 2
    %global = OpTypePointer CrossWorkgroup %int %private = OpTypePointer Function %int
    %constant = OpTypePointer UniformConstant %int
    %kernel = OpTypeFunction %void %global %helper = OpTypeFunction %int %int
    %zero = OpConstant %int 0 %one = OpConstant %int 1 %seven = OpConstant %int 7
    %true = OpConstantTrue %bool %real = OpConstant %float 1.5
"""


def kernel(body, name="k"):
    """The body has the pointer $p and the integer $x. `$` starts a name of the kernel's own."""
    return f"""%{name} = OpFunction %void None %kernel $p = OpFunctionParameter %global
        $entry = OpLabel $x = OpLoad %int $p
        {body}
        OpReturn OpFunctionEnd""".replace(
        "$", f"%{name}_"
    )


def helper(name, body="OpReturnValue $a", control="None"):
    """From an integer $a to an integer. With a null body it is a declaration."""
    block = "" if body is None else f"$entry = OpLabel {body}"
    return (
        f"%{name} = OpFunction %int {control} %helper $a = OpFunctionParameter %int {block} "
        "OpFunctionEnd "
    ).replace("$", f"%{name}_")


def module(body="", head="", notes="", declare="", functions="", kernels=("k",), name="m"):
    """`body` is that of the kernel k; other kernels are among the functions."""
    entries = "".join(f'OpEntryPoint Kernel %{entry} "{entry}" ' for entry in kernels)
    text = f"""{CAPABILITIES} {head} %std = OpExtInstImport "OpenCL.std"
        OpMemoryModel Physical64 OpenCL {entries} {notes} {TYPES} {declare} {functions}
        {kernel(body) if "k" in kernels else ""}"""
    run("spirv-as", "-o", f"{name}.spv", "-", input=text)
    return Path(f"{name}.spv")


def ir_of(*words, after="read"):
    return spvgen(
        *words, "-d", "tgllp", "-o", "out.bin", "--verify", f"--dump-after={after}"
    ).stdout


def error_of(*words):
    message = spvgen(*words, "-d", "tgllp", "-o", "out.bin", "--memory-limit=2G", status=1).stderr
    assert "internal" not in message
    return message
