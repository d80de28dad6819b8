"""Modules in assembly that use images and samplers as values, which OpenCL C cannot."""

import re
import subprocess

import numpy as np
from spirv_text import declare_types, without_no_lines
from support import Array, with_name

ITEMS = 40
CONVERSIONS = {"Image": 6529, "Sampler": 6530, "SampledImage": 6531}  # newer than the assembler
TYPES = """%image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
    %target = OpTypeImage %void 2D 0 0 0 0 Unknown WriteOnly
    %both = OpTypeImage %void 2D 0 0 0 0 Unknown ReadWrite
    %layers = OpTypeImage %void 2D 0 1 0 0 Unknown ReadOnly
    %sampler = OpTypeSampler %sampled = OpTypeSampledImage %image
    %sampled_layers = OpTypeSampledImage %layers
    %zero = OpConstant %float 0 %half_texel = OpConstant %float 0.5"""
# The work-item %i, its %i_mod_N, whether it is %odd, and the texel (i % 4, 1) %at.
START = """%ids = OpLoad %i64x3 %id %long = OpCompositeExtract %i64 %ids 0
    %i = OpUConvert %i32 %long %i_mod_2 = OpUMod %i32 %i %n2 %i_mod_3 = OpUMod %i32 %i %n3
    %i_mod_4 = OpUMod %i32 %i %n4 %i_mod_7 = OpUMod %i32 %i %n7 %odd = OpIEqual %bool %i_mod_2 %n1
    %at = OpCompositeConstruct %i32x2 %i_mod_4 %n1"""


def texels(number: int, *size: int) -> Array:
    """Those of image `number`, whose size is given from x on."""
    return (1000 * number + np.arange(4 * np.prod(size), dtype=np.int32)).reshape(*size[::-1], 4)


def words_of(text: str) -> bytes:
    source = re.sub(r"(%\w+) = OpConvertHandleTo(\w+)INTEL (%\w+)",
                    lambda op: f"OpNoLine !{4 << 16 | CONVERSIONS[op[2]]} {op[3]} {op[1]}", text)
    return without_no_lines(subprocess.check_output(
        "spirv-as --target-env spv1.4 - -o -".split(), input=with_name(source).encode()))


def image_module(parameters: str, body: str, declare: str = "", functions: str = "",
                 variables: str = "") -> bytes:
    """The parameters are words such as `a:image`. The body makes the four integers %r."""
    named = [word.split(":") for word in f"out:global_i32x4 {parameters}".split()]
    rest = f"""{TYPES} %input = OpTypePointer Input %i64x3 %id = OpVariable %input Input
        {declare}
        %signature = OpTypeFunction %void {" ".join(f"%{kind}" for _, kind in named)}
        {functions}
        %kernel = OpFunction %void None %signature
        {" ".join(f"%{name} = OpFunctionParameter %{kind}" for name, kind in named)}
        %entry = OpLabel {variables} {START}
        {body}
        %own = OpPtrAccessChain %global_i32x4 %out %long OpStore %own %r OpReturn OpFunctionEnd"""
    head = 'OpCapability !6528 OpExtension "SPV_INTEL_bindless_images"' * ("ConvertHandle" in rest)
    capabilities = """Addresses Kernel Linkage Int16 Int64 ImageBasic ImageReadWrite ImageMipmap
        LiteralSampler"""
    return words_of(f"""{" ".join(f"OpCapability {name}" for name in capabilities.split())}
        {head}
        OpMemoryModel Physical64 OpenCL OpEntryPoint Kernel %kernel "TEST" %id
        OpDecorate %id BuiltIn GlobalInvocationId
        {declare_types(rest)}
        {rest}""")
