"""Bindless images, which only Level Zero makes."""

import ctypes as C
import functools
import sys
from pathlib import Path
from typing import Any, Callable

import numpy as np
from image_modules import ITEMS, image_module, texels
from support import (USES_SPVGEN, Array, build, build_error, expect, queue, require, test,
                     uses_debian_driver, with_name)

sys.path.append(str(Path(__file__).resolve().parents[2] / "programs"))

from level_zero_module import (HOST_MEMORY, KERNEL, Pointer, Size, Word, call, create_module,
                               description, get, open_device, structure)

IMAGE, SAMPLER, BINDLESS = 0x13, 0x1F, 0x2001E
FLAT, LAYERED, DEEP = 2, 3, 4
WRITABLE, RGBA32, SIGNED, EDGE, BORDER = 1, 8, 1, 2, 3
TEXELS = [texels(number, 4 + number, 2 + number) for number in range(3)]
# Loads %handle, which differs between lanes, from the buffer %table.
LOAD = "%entry_at = OpPtrAccessChain %global_i64 %table %i_mod_3 %handle = OpLoad %i64 %entry_at\n"
POINT = """%x = OpConvertUToF %float %i_mod_7 %u = OpFAdd %float %x %half_texel
    %point = OpCompositeConstruct %floatx2 %u %half_texel
    """


def has_handles() -> bool:
    return not uses_debian_driver() and "cl_intel_create_buffer_with_properties" in \
        queue().device.extensions and bool(queue().device.image_support)


@functools.cache
def gpu() -> Any:
    require(has_handles())
    return open_device()


def shared(values: Array) -> Array:
    memory = get("zeMemAllocHost", gpu().context, description(HOST_MEMORY, Word()),
                 Size(values.nbytes), Size(64))
    raw = np.ctypeslib.as_array(C.cast(memory, C.POINTER(C.c_uint8)), [values.nbytes])
    copy: Array = raw.view(values.dtype)
    copy[:] = values.flat
    return copy.reshape(values.shape)


def make_image(values: Array, addressing: int = 0, is_normalised: bool = False,
               is_bindless: bool = True, stacked: int = LAYERED) -> Pointer:
    """With a mode of addressing it comes with a sampler."""
    layers, height, width = (0, *values.shape[:-1])[-3:]
    sampler = description(SAMPLER, Word(addressing), Word(), Word(is_normalised))
    bindless = structure(Word(BINDLESS), sampler if addressing else Pointer(),
                         Word(3 if addressing else 1))
    form = [WRITABLE, stacked if layers else FLAT, RGBA32, SIGNED, 0, 1, 2, 3]
    wanted = structure(Word(IMAGE), bindless if is_bindless else Pointer(), *map(Word, form),
                       Size(width), Word(height), Word(layers if stacked == DEEP else 1),
                       Word(layers * (stacked == LAYERED)), Word())
    image = get("zeImageCreate", gpu().context, gpu().device, wanted)
    call("zeContextMakeImageResident", gpu().context, gpu().device, image)
    call("zeCommandListAppendImageCopyFromMemory", gpu().commands, image,
         Pointer(shared(values).ctypes.data), None, None, 0, None)
    return image


def handle(values: Array, addressing: int = 0, is_normalised: bool = False) -> int:
    image = make_image(values, addressing, is_normalised)
    return int(get("zeImageGetDeviceOffsetExp", image).value)


def table(*modes: int) -> Array:
    return shared(np.array([handle(*pair) for pair in zip(TEXELS, modes or [0] * 3)], np.uint64))


def check(module: bytes, arguments: list[Any], model: Callable[[int], Any]) -> None:
    for options in "", "-ze-opt-disable":
        out = shared(np.zeros((ITEMS, 4), np.int32))
        kernel = get("zeKernelCreate", create_module(gpu(), module, options),
                     description(KERNEL, Word(), C.c_char_p(with_name("TEST").encode())))
        call("zeKernelSetGroupSize", kernel, ITEMS, 1, 1)
        for index, given in enumerate([out, *arguments]):
            value = given.ctypes.data if isinstance(given, np.ndarray) else given
            call("zeKernelSetArgumentValue", kernel, index, Size(8),
                 C.byref(value if isinstance(value, Pointer) else Size(value)))
        call("zeCommandListAppendLaunchKernel", gpu().commands, kernel, (Word * 3)(1, 1, 1), None,
             0, None)
        expect(out, [model(i) for i in range(ITEMS)], f"{options} result")


def sampled(number: int, mode: int, i: int) -> Any:
    """What POINT finds."""
    row = TEXELS[number][0]
    return row[min(i % 7, len(row) - 1)] * (mode == EDGE or i % 7 < len(row))


@test
def fetched_by_argument_and_by_lane() -> None:
    module = image_module("table:global_i64 given:i64", LOAD + """
        %a = OpConvertHandleToImageINTEL %image %handle
        %b = OpConvertHandleToImageINTEL %image %given
        %first = OpImageRead %i32x4 %a %at %second = OpImageRead %i32x4 %b %at
        %r = OpIAdd %i32x4 %first %second""")
    check(module, [table(), handle(TEXELS[1])],
          lambda i: TEXELS[i % 3][1, i % 4] + TEXELS[1][1, i % 4])


@test
def sampled_with_their_own_samplers() -> None:
    modes = BORDER, EDGE, BORDER
    module = image_module("table:global_i64", LOAD + POINT + """
        %a = OpConvertHandleToSampledImageINTEL %sampled %handle
        %r = OpImageSampleExplicitLod %i32x4 %a %point Lod %zero""")
    check(module, [table(*modes)], lambda i: sampled(i % 3, modes[i % 3], i))


@test
def sampled_at_levels_and_by_gradients() -> None:
    """The one level answers for all, so this checks where the coordinates go."""
    for operands in "Lod %x", "Grad %point %point":
        module = image_module("table:global_i64", LOAD + POINT + f"""
            %a = OpConvertHandleToSampledImageINTEL %sampled %handle
            %r = OpImageSampleExplicitLod %i32x4 %a %point {operands}""")
        check(module, [table(EDGE, EDGE, EDGE)], lambda i: sampled(i % 3, EDGE, i))


@test
def images_and_samplers_differ_apart() -> None:
    modes = EDGE, BORDER
    module = image_module("table:global_i64 states:global_i64", LOAD + POINT + """
        %state_at = OpPtrAccessChain %global_i64 %states %i_mod_2 %state = OpLoad %i64 %state_at
        %a = OpConvertHandleToImageINTEL %image %handle
        %s = OpConvertHandleToSamplerINTEL %sampler %state
        %joined = OpSampledImage %sampled %a %s
        %r = OpImageSampleExplicitLod %i32x4 %joined %point Lod %zero""")
    check(module, [table(), shared(table(*modes) + 128)],
          lambda i: sampled(i % 3, modes[i % 2], i))


@test
def the_last_handle_of_a_loop_differs_between_lanes() -> None:
    module = image_module("table:global_i64", """OpBranch %loop %loop = OpLabel
        %k = OpPhi %i32 %n0 %entry %next %loop %next = OpIAdd %i32 %k %n1
        %entry_at = OpPtrAccessChain %global_i64 %table %k %handle = OpLoad %i64 %entry_at
        %a = OpConvertHandleToImageINTEL %image %handle
        %inside = OpImageRead %i32x4 %a %at %more = OpULessThan %bool %k %i_mod_3
        OpBranchConditional %more %loop %done %done = OpLabel
        %after = OpImageRead %i32x4 %a %at %r = OpIAdd %i32x4 %inside %after""")
    check(module, [table()], lambda i: 2 * TEXELS[i % 3][1, i % 4])


@test
def written_and_read_back() -> None:
    handles = table()
    check(image_module("table:global_i64", LOAD + """
        %a = OpConvertHandleToImageINTEL %target %handle
        %r = OpCompositeConstruct %i32x4 %i_mod_3 %i_mod_4 %n2 %n3 OpImageWrite %a %at %r"""),
          [handles], lambda i: [i % 3, i % 4, 2, 3])
    check(image_module("table:global_i64", LOAD + """
        %a = OpConvertHandleToImageINTEL %both %handle
        %r = OpImageRead %i32x4 %a %at"""), [handles], lambda i: [i % 3, i % 4, 2, 3])


@test
def narrow_texels_are_signed_unless_marked() -> None:
    for operand, expected in ("", -2), ("SignExtend", -2), ("ZeroExtend", 0xFFFE):
        given = handle(TEXELS[0])
        check(image_module("given:i64", f"""%a = OpConvertHandleToImageINTEL %target %given
            %short = OpUConvert %i16 %n65534 OpImageWrite %a %at %short {operand}
            %r = OpCompositeConstruct %i32x4 %i %i %i %i"""), [given], lambda i: [i] * 4)
        check(image_module("given:i64", f"""%a = OpConvertHandleToImageINTEL %image %given
            %texel = OpImageRead %i32x4 %a %at %red = OpCompositeExtract %i32 %texel 0
            %error = OpISub %i32 %red %n{expected % 2**32}
            %r = OpCompositeConstruct %i32x4 %error %n0 %n0 %n0"""), [given], lambda _: [0] * 4)


@test
def queried() -> None:
    """Half the lanes have no image to ask about."""
    module = image_module("table:global_i64", """OpBranchConditional %odd %ask %done
        %ask = OpLabel """ + LOAD + """
        %a = OpConvertHandleToImageINTEL %image %handle
        %size = OpImageQuerySizeLod %i32x2 %a %n0 %format = OpImageQueryFormat %i32 %a
        %order = OpImageQueryOrder %i32 %a %codes = OpCompositeConstruct %i32x2 %format %order
        %facts = OpVectorShuffle %i32x4 %size %codes 0 1 2 3
        OpBranch %done %done = OpLabel %r = OpPhi %i32x4 %facts %ask %none %entry""",
        declare="%none = OpConstantNull %i32x4")
    signed_int32, rgba = 9, 5
    check(module, [table()],
          lambda i: np.array([4 + i % 3, 2 + i % 3, signed_int32, rgba]) * (i % 2))


@test
def a_fetch_from_a_sampled_array_stays_in_its_layers() -> None:
    values = texels(1, 4, 2, 3)
    for level in "%zero", "%late_zero":
        module = image_module("given:i64", f"""
            %none = OpUDiv %i32 %i %n100 %late_zero = OpConvertUToF %float %none
            %a = OpConvertHandleToSampledImageINTEL %sampled_layers %given
            %where = OpCompositeConstruct %i32x4 %i_mod_4 %n1 %i_mod_7 %n0
            %r = OpImageSampleExplicitLod %i32x4 %a %where Lod {level}""")
        check(module, [handle(values, EDGE, is_normalised=True)],
              lambda i: values[min(i % 7, 2), 1, i % 4])


@test
def passed_to_a_recursive_function() -> None:
    """It samples once for each level of depth."""
    require(USES_SPVGEN)
    module = image_module("table:global_i64", LOAD + POINT + """
        %a = OpConvertHandleToSampledImageINTEL %sampled %handle
        %r = OpFunctionCall %i32x4 %sum %a %point %i_mod_2""",
        declare="%summer = OpTypeFunction %i32x4 %sampled %floatx2 %i32",
        functions="""%sum = OpFunction %i32x4 None %summer %from = OpFunctionParameter %sampled
        %where = OpFunctionParameter %floatx2 %depth = OpFunctionParameter %i32 %start = OpLabel
        %texel = OpImageSampleExplicitLod %i32x4 %from %where Lod %zero
        %ends = OpIEqual %bool %depth %n0 OpBranchConditional %ends %end %again
        %end = OpLabel OpReturnValue %texel %again = OpLabel %less = OpISub %i32 %depth %n1
        %rest = OpFunctionCall %i32x4 %sum %from %where %less %total = OpIAdd %i32x4 %texel %rest
        OpReturnValue %total OpFunctionEnd""")
    check(module, [table(EDGE, EDGE, EDGE)], lambda i: (1 + i % 2) * sampled(i % 3, EDGE, i))


@test
def mixed_with_an_argument_and_a_constant_sampler() -> None:
    require(USES_SPVGEN)
    module = image_module("table:global_i64 b:image", LOAD + POINT + """
        %a = OpConvertHandleToSampledImageINTEL %sampled %handle
        %own_image = OpImage %image %a %either = OpSelect %image %odd %b %own_image
        %joined = OpSampledImage %sampled %either %border
        %keeps = OpIEqual %bool %i_mod_4 %n0 %chosen = OpSelect %sampled %keeps %a %joined
        %r = OpImageSampleExplicitLod %i32x4 %chosen %point Lod %zero""",
        declare="%border = OpConstantSampler %sampler Clamp 0 Nearest")
    check(module, [table(EDGE, EDGE, EDGE), make_image(TEXELS[1], is_bindless=False)],
          lambda i: sampled(1 if i % 2 else i % 3, BORDER if i % 4 else EDGE, i))


@test
def images_of_several_tiles_keep_their_texels_apart() -> None:
    for size, stacked in ((70, 66), LAYERED), ((5, 66, 2), LAYERED), ((17, 17, 17), DEEP):
        values = texels(0, *size)
        found = shared(np.zeros_like(values))
        call("zeCommandListAppendImageCopyToMemory", gpu().commands, Pointer(found.ctypes.data),
             make_image(values, stacked=stacked), None, None, 0, None)
        expect(found, values, f"texel of {size}")


@test
def older_devices_refuse_them() -> None:
    require(USES_SPVGEN and not has_handles())
    module = image_module("given:i64", """
        %a = OpConvertHandleToImageINTEL %image %given
        %r = OpImageRead %i32x4 %a %at""")
    assert "has no bindless images" in build_error(lambda: build(module))
