"""Image arguments and samplers that a kernel chooses among as it runs."""

from functools import partial
from typing import Any, Callable

import numpy as np
import pyopencl as cl
from image_modules import ITEMS, image_module, texels
from support import USES_SPVGEN, build, build_error, expect, launch, queue, require, test

THREE = "a:image b:image c:image"
TEXELS = [texels(number, 4 + number, 2 + number) for number in range(3)]
MODE = cl.addressing_mode
READER = "%reader = OpTypeFunction %i32x4 %image %i32x2"


def images(channels: tuple[int, ...] = (cl.channel_type.SIGNED_INT32,) * 3) -> list[Any]:
    require(USES_SPVGEN and queue().device.image_support)
    return [cl.Image(queue().context, cl.mem_flags.COPY_HOST_PTR,
                     cl.ImageFormat(cl.channel_order.RGBA, channel), values.shape[1::-1],
                     hostbuf=values) for values, channel in zip(TEXELS, channels)]


def check(module: bytes, arguments: list[Any], model: Callable[[int], Any]) -> None:
    for options in "", "-cl-opt-disable":
        out = np.zeros((ITEMS, 4), np.int32)
        launch(build(module, options), ITEMS, ITEMS, out, *arguments)
        expect(out, [model(i) for i in range(ITEMS)], f"{options} result")


@test
def selected_by_lane_and_by_argument() -> None:
    module = image_module(f"{THREE} n:i32", """%wanted = OpIEqual %bool %n %n1
        %x = OpSelect %image %wanted %b %c %y = OpSelect %image %odd %x %a
        %first = OpImageRead %i32x4 %x %at %second = OpImageRead %i32x4 %y %at
        %r = OpIAdd %i32x4 %first %second""")

    def model(i: int, n: int) -> Any:
        return TEXELS[n][1, i % 4] + TEXELS[i % 2 * n][1, i % 4]

    for n in 1, 2:
        check(module, [*images(), np.int32(n)], partial(model, n=n))


@test
def queried() -> None:
    channels = cl.channel_type.SIGNED_INT32, cl.channel_type.UNSIGNED_INT32
    module = image_module("a:image b:image", """%x = OpSelect %image %odd %b %a
        %size = OpImageQuerySizeLod %i32x2 %x %n0 %format = OpImageQueryFormat %i32 %x
        %order = OpImageQueryOrder %i32 %x
        %r = OpCompositeConstruct %i32x4 %size %format %order""")
    check(module, images(channels), lambda i: [4 + i % 2, 2 + i % 2, channels[i % 2] - 0x10D0,
                                               cl.channel_order.RGBA - 0x10B0])


@test
def rotated_in_a_loop() -> None:
    module = image_module(THREE, """OpBranch %loop %loop = OpLabel
        %k = OpPhi %i32 %n0 %entry %next %loop %x = OpPhi %image %a %entry %y %loop
        %y = OpPhi %image %b %entry %z %loop %z = OpPhi %image %c %entry %x %loop
        %next = OpIAdd %i32 %k %n1 %more = OpULessThan %bool %k %i_mod_7
        OpBranchConditional %more %loop %done %done = OpLabel %r = OpImageRead %i32x4 %x %at""")
    check(module, images(), lambda i: TEXELS[i % 7 % 3][1, i % 4])


@test
def indexed_in_an_array_of_structures() -> None:
    """Each image comes with a sampler, and x runs from -1 past the first image's edge."""
    module = image_module(f"{THREE} given:sampler", """
        %p0 = OpCompositeConstruct %pair %a %border %p1 = OpCompositeConstruct %pair %b %given
        %p2 = OpCompositeConstruct %pair %c %edge
        %all = OpCompositeConstruct %table %p0 %p1 %p2 OpStore %pairs %all
        %image_at = OpAccessChain %to_image %pairs %i_mod_3 %n0 %x = OpLoad %image %image_at
        %other = OpUMod %i32 %i_mod_4 %n3
        %sampler_at = OpAccessChain %to_sampler %pairs %other %n1 %s = OpLoad %sampler %sampler_at
        %column = OpISub %i32 %i_mod_7 %n1 %point = OpCompositeConstruct %i32x2 %column %n1
        %joined = OpSampledImage %sampled %x %s
        %r = OpImageSampleExplicitLod %i32x4 %joined %point Lod %zero""",
        declare="""%pair = OpTypeStruct %image %sampler %table = OpTypeArray %pair %n3
        %to_table = OpTypePointer Function %table %to_image = OpTypePointer Function %image
        %to_sampler = OpTypePointer Function %sampler
        %border = OpConstantSampler %sampler Clamp 0 Nearest
        %edge = OpConstantSampler %sampler ClampToEdge 0 Nearest""",
        variables="%pairs = OpVariable %to_table Function")

    def model(i: int, given: int) -> Any:
        row, x = TEXELS[i % 3][1], i % 7 - 1
        has_border = [MODE.CLAMP, given, MODE.CLAMP_TO_EDGE][i % 4 % 3] == MODE.CLAMP
        return [0] * 4 if has_border and not 0 <= x < len(row) else row[np.clip(x, 0, len(row) - 1)]

    for mode in MODE.CLAMP, MODE.CLAMP_TO_EDGE:
        check(module, [*images(), cl.Sampler(queue().context, False, mode, cl.filter_mode.NEAREST)],
              partial(model, given=mode))


@test
def constant_samplers_are_selected() -> None:
    module = image_module("a:image", """%s = OpSelect %sampler %odd %edge %border
        %point = OpCompositeConstruct %i32x2 %i_mod_7 %n1 %joined = OpSampledImage %sampled %a %s
        %r = OpImageSampleExplicitLod %i32x4 %joined %point Lod %zero""",
        declare="""%border = OpConstantSampler %sampler Clamp 0 Nearest
        %edge = OpConstantSampler %sampler ClampToEdge 0 Nearest""")
    check(module, images()[:1], lambda i: TEXELS[0][1, min(i % 7, 3)] * (i % 2 or i % 7 < 4))


@test
def passed_through_calls() -> None:
    module = image_module(THREE, """%x = OpFunctionCall %image %pick %odd %c %a
        %r = OpFunctionCall %i32x4 %read %x %at""",
        declare=f"%picker = OpTypeFunction %image %bool %image %image {READER}",
        functions="""%pick = OpFunction %image DontInline %picker %which = OpFunctionParameter %bool
        %yes = OpFunctionParameter %image %no = OpFunctionParameter %image %picking = OpLabel
        %picked = OpSelect %image %which %yes %no OpReturnValue %picked OpFunctionEnd
        %read = OpFunction %i32x4 DontInline %reader %from = OpFunctionParameter %image
        %where = OpFunctionParameter %i32x2 %reading = OpLabel
        %texel = OpImageRead %i32x4 %from %where OpReturnValue %texel OpFunctionEnd""")
    check(module, images(), lambda i: TEXELS[i % 2 * 2][1, i % 4])


@test
def written() -> None:
    targets = images()[:2]
    module = image_module("a:target b:target", """%x = OpSelect %target %odd %b %a
        %r = OpCompositeConstruct %i32x4 %i_mod_4 %n1 %n2 %n3 OpImageWrite %x %at %r""")
    check(module, targets, lambda i: [i % 4, 1, 2, 3])
    for number, target in enumerate(targets):
        expected, found = TEXELS[number].copy(), np.zeros_like(TEXELS[number])
        expected[1, number:4:2] = [[number, 1, 2, 3], [number + 2, 1, 2, 3]]
        cl.enqueue_copy(queue(), found, target, origin=(0, 0), region=target.shape)
        expect(found, expected, f"image {number}")


@test
def a_recursive_function_is_refused() -> None:
    images()
    module = image_module("a:image", "%r = OpFunctionCall %i32x4 %read %a %at", declare=READER,
        functions="""%read = OpFunction %i32x4 None %reader %from = OpFunctionParameter %image
        %where = OpFunctionParameter %i32x2 %reading = OpLabel
        %texel = OpImageRead %i32x4 %from %where %next = OpVectorShuffle %i32x2 %texel %texel 0 1
        %red = OpCompositeExtract %i32 %texel 0 %ends = OpIEqual %bool %red %n0
        OpBranchConditional %ends %end %again %end = OpLabel OpReturnValue %texel
        %again = OpLabel %further = OpFunctionCall %i32x4 %read %from %next
        OpReturnValue %further OpFunctionEnd""")
    assert "an image that is not bindless is not supported in a function that is recursive" in \
        build_error(lambda: build(module))
