"""Generates the kernels whose messages are compared, as SPIR-V assembly.

A kernel's name spells its case, such as atomic_add_i32_global_release_device. Kernels come many to
a module, since IGC is slow to start.
"""

from dataclasses import dataclass
from itertools import product

SCOPES = {"system": 0, "device": 1, "group": 2, "subgroup": 3, "item": 4}
ORDERS = {"relaxed": 0, "acquire": 2, "release": 4, "acqrel": 8, "seqcst": 16}
MEMORIES = {"none": 0, "local": 0x100, "global": 0x200, "both": 0x300, "image": 0x800, "all": 0xB00}
SPACES = {"global": "CrossWorkgroup", "local": "Workgroup", "generic": "Generic"}

EXTENDED = "OpCapability AtomicFloat{0}AddEXT OpCapability AtomicFloat{0}MinMaxEXT"
TYPES = {  # the declaration, and the capabilities that it needs
    "i32": ("", ""),
    "i64": ("", "OpCapability Int64Atomics"),
    "f16": ("%f16 = OpTypeFloat 16", "OpCapability Float16 " + EXTENDED.format(16)),
    "f32": ("", EXTENDED.format(32)),
    "f64": ("%f64 = OpTypeFloat 64",
            "OpCapability Float64 OpCapability Int64Atomics " + EXTENDED.format(64)),
}
ANY_ATOMICS = {"load": "Load", "store": "Store", "exchange": "Exchange"}
INTEGER_ATOMICS = ANY_ATOMICS | {
    "cas": "CompareExchange", "inc": "IIncrement", "dec": "IDecrement", "add": "IAdd",
    "sub": "ISub", "smin": "SMin", "smax": "SMax", "umin": "UMin", "umax": "UMax", "and": "And",
    "or": "Or", "xor": "Xor"}
FLOAT_ATOMICS = ANY_ATOMICS | {"fadd": "FAddEXT", "fmin": "FMinEXT", "fmax": "FMaxEXT"}

# The assembler knows none of these, so their capabilities and instructions are numbers.
EXTENSIONS = {"cache_controls": [6441], "split_barrier": [6141], "2d_block_io": [6228, 6229, 6230],
              "bindless_images": [6528]}
LOAD_CONTROLS = {"uc": 0, "ca": 1, "st": 2, "ri": 3}
STORE_CONTROLS = {"uc": 0, "wt": 1, "wb": 2, "st": 3}
LOAD_PAIRS = ["uc_uc", "uc_ca", "ca_uc", "ca_ca", "st_uc", "st_ca", "ri_ca"]
STORE_PAIRS = ["uc_uc", "uc_wb", "wt_uc", "wt_wb", "st_uc", "st_wb", "wb_wb"]
OPCODES_2D = {"load": 6231, "transform": 6232, "transpose": 6233, "prefetch": 6234, "store": 6235}

SHAPES = {  # the middle of OpTypeImage, and the number of coordinates
    "1d": ("1D 0 0 0", 1), "buffer": ("Buffer 0 0 0", 1), "1darray": ("1D 0 1 0", 2),
    "2d": ("2D 0 0 0", 2), "2darray": ("2D 0 1 0", 4), "3d": ("3D 0 0 0", 4),
    "msaa": ("2D 0 0 1", 2)}
QUALIFIERS = {"ro": "ReadOnly", "wo": "WriteOnly", "rw": "ReadWrite"}


@dataclass(frozen=True)
class Kernel:
    """`$` starts a name of its own. It has the pointers $global, $local and $out, each to the
    work-item's element, a number $x of that type, the id as $i, and perhaps an $image."""

    name: str
    body: str
    image: str = ""
    decorations: str = ""


@dataclass(frozen=True)
class Module:
    name: str
    type: str
    kernels: list[Kernel]
    has_images: bool = False
    follows_cache_options: bool = False
    extensions: tuple[str, ...] = ()  # of EXTENSIONS
    devices: tuple[str, ...] = ()  # all, unless given


def atomic(type_: str, operation: str, space: str, order: str, scope: str) -> Kernel:
    opcode = "OpAtomic" + (INTEGER_ATOMICS | FLOAT_ATOMICS)[operation]
    memories = MEMORIES["both" if space == "generic" else space]
    operands = f"${space} %n{SCOPES[scope]} %n{ORDERS[order] | memories}"
    rest = {"load": "", "inc": "", "dec": "", "cas": f"%n{memories} $x $y"}.get(operation, "$x")
    either = """$a = OpPtrCastToGeneric %generic $global $b = OpPtrCastToGeneric %generic $local
        $first = OpULessThan %bool $i $n $generic = OpSelect %generic $first $a $b"""
    return Kernel(f"atomic_{operation}_{type_}_{space}_{order}_{scope}", " ".join([
        either if space == "generic" else "",
        f"$y = OpIAdd %{type_} $x $x" if operation == "cas" else "",
        f"{opcode} {operands} $x" if operation == "store" else
        f"$old = {opcode} %{type_} {operands} {rest} OpStore $out $old"]))


def is_valid(operation: str, order: str) -> bool:
    return order not in {"load": ("release", "acqrel"), "store": ("acquire", "acqrel")}.get(
        operation, ())


def atomics() -> list[Module]:
    """IGC refuses a whole module for one operation that the device lacks, so floats go by kind."""
    groups = [*product(["i32", "i64"], [list(INTEGER_ATOMICS)]),
              *product(["f16", "f32", "f64"], [list(ANY_ATOMICS), ["fadd"], ["fmin", "fmax"]])]
    return [Module(f"atomics-{operations[-1]}-{type_}", type_, [
        atomic(type_, *case, "device")
        for case in product(operations, SPACES, ["relaxed", "seqcst"])])
        for type_, operations in groups]


def orders() -> Module:
    """Fences do not depend on the operation, beyond whether it reads and writes."""
    return Module("orders", "i32", [
        atomic("i32", *case)
        for case in product(["load", "store", "add", "cas"], ["global", "local"], ORDERS, SCOPES)
        if is_valid(case[0], case[2])], follows_cache_options=True)


def synchronising(kind: str, memory: str, order: str, scope: str) -> str:
    opcode = {"fence": "OpMemoryBarrier", "barrier": "OpControlBarrier %n2",
              "subgroupbarrier": "OpControlBarrier %n3"}[kind]
    return f"{opcode} %n{SCOPES[scope]} %n{ORDERS[order] | MEMORIES[memory]}"


def between_accesses(middle: str) -> str:
    """IGC drops a fence that has nothing to order."""
    return f"""OpStore $global $x OpStore $local $x {middle}
        $other = OpInBoundsPtrAccessChain %local $locals $n $a = OpLoad %i32 $other
        $far = OpInBoundsPtrAccessChain %global $global $a $b = OpLoad %i32 $far OpStore $out $b"""


def in_nested_branches(middle: str) -> str:
    return f"""$g = OpLoad %i32 $globals $outer = OpULessThan %bool $g $i
        OpBranchConditional $outer $then $end
        $then = OpLabel OpStore $local $g $h = OpLoad %i32 $out $inner = OpULessThan %bool $h $i
        OpBranchConditional $inner $deep $after
        $deep = OpLabel {middle} OpBranch $after
        $after = OpLabel $l = OpLoad %i32 $locals OpStore $global $l OpBranch $end $end = OpLabel"""


def fences() -> Module:
    memories = ["local", "global", "both"]
    cases = [*product(["fence"], memories, ORDERS, SCOPES),
             *product(["barrier", "subgroupbarrier"], ["none", *memories],
                      ["relaxed", "acqrel", "seqcst"], ["subgroup", "group", "device"])]
    nested = product(["fence", "barrier"], memories, ["seqcst"], ["group", "device"])
    return Module("fences", "i32", [
        *(Kernel("_".join(case), between_accesses(synchronising(*case))) for case in cases),
        *(Kernel("_".join(["nested", *case]), in_nested_branches(synchronising(*case)))
          for case in nested)], follows_cache_options=True)


def accesses() -> Module:
    return Module("accesses", "i32", [
        Kernel(f"{kind.lower()}_{name}_{space}", body.format(space, flag))
        for (kind, flag), space, (name, body) in product(
            {"plain": "", "volatile": "Volatile", "nontemporal": "Nontemporal"}.items(),
            ["global", "local"],
            {"load": "$v = OpLoad %i32 ${} {} OpStore $out $v",
             "store": "OpStore ${} $x {}"}.items())], follows_cache_options=True)


def raw(opcode: int, operands: str) -> str:
    return f"OpNop !{len(operands.split()) + 1 << 16 | opcode} {operands} OpNop"


def cache_controls(pair: str, is_store: bool) -> str:
    """Decorations of $global, for L1 and L3."""
    controls = STORE_CONTROLS if is_store else LOAD_CONTROLS
    return " ".join(f"OpDecorate $global !{6442 + is_store} {level} {controls[name]}"
                    for level, name in enumerate(pair.split("_")) if name)


def hints() -> Module:
    prefetch = """$one = OpUConvert %i64 %n1 $none = OpExtInst %void %opencl prefetch $global $one
        OpStore $out $x"""
    return Module("hints", "i32", [
        *(Kernel(f"hinted_load_{pair}", "$v = OpLoad %i32 $global OpStore $out $v",
                 decorations=cache_controls(pair, False)) for pair in LOAD_PAIRS),
        *(Kernel(f"hinted_store_{pair}", "OpStore $global $x",
                 decorations=cache_controls(pair, True)) for pair in STORE_PAIRS),
        *(Kernel(f"prefetch_{pair}", prefetch, decorations=cache_controls(pair, False))
          for pair in ["", "uc_ca", "ca_ca", "st_ca"])], extensions=("cache_controls",),
        devices=("tgllp", "dg2", "mtl", "pvc", "bmg", "ptl"))


def split_barriers() -> Module:
    def body(memory: int) -> str:
        return " ".join([raw(6142, f"%n2 %n2 %n{ORDERS['release'] | memory}"), "OpStore $outs $x",
                         raw(6143, f"%n2 %n2 %n{ORDERS['acquire'] | memory}")])

    return Module("split-barriers", "i32", [
        Kernel(f"split_barrier_{memory}", between_accesses(body(MEMORIES[memory])))
        for memory in ["local", "global", "both"]], extensions=("split_barrier",),
        devices=("tgllp", "dg2", "mtl", "pvc", "bmg", "ptl"))


def block_2d(kind: str, shape: tuple[int, int, int, int], pair: str = "") -> Kernel:
    """The shape is the element's bytes, the width, the height and the count."""
    sizes = " ".join(f"%n{number}" for number in shape)
    place = "$global %n64 $n %n64 $at"
    operands = {"prefetch": place, "store": f"$data {place}"}.get(kind, f"{place} $data")
    return Kernel("_".join(["block", kind, *map(str, shape), pair]).rstrip("_"), f"""
        $data = OpBitcast %private $array OpStore $data $x $at = OpCompositeConstruct %i32x2 $n $n
        {raw(OPCODES_2D[kind], f"{sizes} {operands}")} $v = OpLoad %i32 $data OpStore $out $v""",
                  decorations=cache_controls(pair, kind == "store"))


def blocks_2d() -> Module:
    shapes = {"load": [(1, 32, 8, 2), (2, 16, 8, 1), (2, 16, 32, 2), (4, 8, 4, 2), (8, 8, 4, 1)],
              "transform": [(1, 16, 32, 4), (2, 16, 16, 1)],
              "transpose": [(4, 8, 16, 1), (8, 4, 8, 1)],
              "prefetch": [(1, 32, 4, 1), (2, 16, 8, 2)],
              "store": [(1, 16, 8, 1), (2, 16, 4, 1), (4, 16, 8, 1)]}
    return Module("blocks-2d", "i32", [
        *(block_2d(kind, shape) for kind in shapes for shape in shapes[kind]),
        *(block_2d(kind, (4, 16, 8, 1), pair) for kind, pair in
          [("load", "st_uc"), ("prefetch", "uc_ca"), ("store", "wt_wb")])],
        extensions=("cache_controls", "2d_block_io"), devices=("pvc", "bmg", "ptl"))


def image_kernel(name: str, shape: str, qualifier: str, steps: list[str], texel: str,
                 handle: str = "") -> Kernel:
    """With a handle, the image and its sampler are bindless."""
    count = SHAPES[shape][1]
    at = "$i" if count == 1 else "$at"
    floats = f"$point = OpConvertUToF %f32{f'x{count}' * (count > 1)} {at}"
    both = (f"OpNoLine !{4 << 16 | 6531} %sampled_{shape} $both {handle}" if handle else
            f"$both = OpSampledImage %sampled_{shape} $image %nearest")
    code = {
        "write": f"$new = OpCompositeConstruct %{texel}x4 {f'$x{texel} ' * 4} "
                 f"OpImageWrite $image {at} $new",
        "read": f"$texel = OpImageRead %{texel}x4 $image {at}",
        "level": f"{both} {floats} "
                 f"$texel = OpImageSampleExplicitLod %{texel}x4 $both $point Lod $xf32",
        "gradients": f"{both} {floats} "
                     f"$texel = OpImageSampleExplicitLod %{texel}x4 $both $point "
                     "Grad $point $point",
        "multisample": f"$texel = OpImageRead %{texel}x4 $image {at} Sample $n",
        "filter": f"{both} {floats} "
                  f"$texel = OpImageSampleExplicitLod %{texel}x4 $both $point Lod %level",
        "sample": f"{both} $texel = OpImageSampleExplicitLod %{texel}x4 $both {at} Lod %level"}
    return Kernel(name, " ".join([
        "$xi32 = OpCopyObject %i32 $i $xf32 = OpConvertUToF %f32 $i",
        f"$at = OpCompositeConstruct %i32x{count} {'$i ' * count}" if count > 1 else "",
        f"$given = OpUConvert %i64 $n OpNoLine !{4 << 16 | 6529} %image_{shape}_{qualifier} $image "
        f"{handle}" if handle else "",
        *(code.get(step, step) for step in steps),
        "" if steps[-1] == "write" else f"$red = OpCompositeExtract %{texel} $texel 0 " +
        ("$bits = OpBitcast %i32 $red OpStore $out $bits" if texel == "f32" else
         "OpStore $out $red")]), "" if handle else f"{shape}_{qualifier}")


def images() -> Module:
    uses = [("ro", "read"), ("ro", "sample"), ("wo", "write"), ("rw", "read"), ("rw", "write")]
    return Module("images", "i32", [
        *(image_kernel(f"image_{step}_{qualifier}_{shape}_{texel}", shape, qualifier, [step], texel)
          for (qualifier, step), shape, texel in product(uses, SHAPES, ["f32", "i32"])
          if (step, shape) != ("sample", "buffer") and shape != "msaa"),
        *(image_kernel(f"image_{step}_{shape}", shape, "ro", [step], "f32")
          for step, shape in product(["level", "gradients"], ["1d", "2d", "3d"])),
        image_kernel("image_multisample", "msaa", "ro", ["multisample"], "f32"),
        *(image_kernel("_".join(["image", *case]), "2d", "rw",
                       ["write", between_accesses(synchronising(*case)), "read"], "f32")
          for case in product(["fence", "barrier"], ["image", "all"], ORDERS, ["item", "device"]))
    ], has_images=True)


def handles() -> Module:
    uses = [("ro", "read"), ("ro", "sample"), ("ro", "filter"), ("ro", "level"),
            ("ro", "gradients"), ("wo", "write"), ("rw", "read")]
    sources = {"argument": "$given", "lane": "$id"}
    return Module("handles", "i32", [
        image_kernel(f"handle_{source}_{step}_{qualifier}_{shape}_{texel}", shape, qualifier,
                     [step], texel, sources[source])
        for source, (qualifier, step), shape, texel in
        product(sources, uses, ["1d", "1darray", "2d", "2darray", "3d"], ["f32", "i32"])
        if not (step == "gradients" and "array" in shape)
        if source == "argument" or shape == "2d"
    ], has_images=True, extensions=("bindless_images",), devices=("dg2", "mtl", "bmg", "ptl"))


def modules() -> list[Module]:
    return [*atomics(), orders(), fences(), accesses(), hints(), split_barriers(), blocks_2d(),
            images(), handles()]


def function(kernel: Kernel, type_: str) -> str:
    convert = {"i32": "OpCopyObject", "i64": "OpUConvert"}.get(type_, "OpConvertUToF")
    image = f"$image = OpFunctionParameter %image_{kernel.image}" if kernel.image else ""
    array = "$array = OpVariable %private_array Function" if "$array" in kernel.body else ""
    return f"""%{kernel.name} = OpFunction %void None %takes_{kernel.image}
        $globals = OpFunctionParameter %global $locals = OpFunctionParameter %local
        $outs = OpFunctionParameter %global $n = OpFunctionParameter %i32 {image}
        $entry = OpLabel {array}
        $ids = OpLoad %i64x3 %global_id $id = OpCompositeExtract %i64 $ids 0
        $i = OpUConvert %i32 $id $x = {convert} %{type_} $i
        $global = OpInBoundsPtrAccessChain %global $globals $id
        $local = OpInBoundsPtrAccessChain %local $locals $id
        $out = OpInBoundsPtrAccessChain %global $outs $id
        {kernel.body} OpReturn OpFunctionEnd""".replace("$", f"%{kernel.name}_")


def image_types() -> str:
    return " ".join([
        "%sampler = OpTypeSampler %nearest = OpConstantSampler %sampler ClampToEdge 0 Nearest",
        "%level = OpConstant %f32 0",
        *(f"""%image_{shape}_{name} = OpTypeImage %void {SHAPES[shape][0]} 0 Unknown {qualifier}
          %takes_{shape}_{name} = OpTypeFunction %void %global %local %global %i32
          %image_{shape}_{name}"""
          for shape, (name, qualifier) in product(SHAPES, QUALIFIERS.items())),
        *(f"%sampled_{shape} = OpTypeSampledImage %image_{shape}_ro"
          for shape in SHAPES if shape not in ("buffer", "msaa"))])


def assembly(module: Module) -> str:
    declaration, capabilities = TYPES[module.type]
    needed = ["Addresses", "Kernel", "Linkage", "Int64", "GenericPointer"]
    if module.has_images:
        needed += ["ImageBasic", "ImageReadWrite", "ImageMipmap", "LiteralSampler", "Sampled1D",
                   "SampledBuffer"]
    # IGC takes additions of halves only without the extension that brings them.
    extensions = ["float_add", "float_min_max"] * (module.type[0] == "f")
    numbers = {order | memory for order in ORDERS.values() for memory in MEMORIES.values()}
    return "\n".join([
        *(f"OpCapability {name}" for name in needed), capabilities,
        *(f"OpCapability !{number}" for name in module.extensions for number in EXTENSIONS[name]),
        *(f'OpExtension "SPV_EXT_shader_atomic_{name}"' for name in extensions),
        *(f'OpExtension "SPV_INTEL_{name}"' for name in module.extensions),
        '%opencl = OpExtInstImport "OpenCL.std"' * bool(module.extensions),
        "OpMemoryModel Physical64 OpenCL",
        *(f'OpEntryPoint Kernel %{kernel.name} "{kernel.name}" %global_id'
          for kernel in module.kernels),
        "OpSource OpenCL_C 200000",
        *(kernel.decorations.replace("$", f"%{kernel.name}_") for kernel in module.kernels),
        """OpDecorate %global_id BuiltIn GlobalInvocationId
        OpDecorate %global_id LinkageAttributes "__spirv_BuiltInGlobalInvocationId" Import
        %void = OpTypeVoid %bool = OpTypeBool %i32 = OpTypeInt 32 0 %i64 = OpTypeInt 64 0
        %f32 = OpTypeFloat 32 %i64x3 = OpTypeVector %i64 3 %i32x2 = OpTypeVector %i32 2
        %f32x2 = OpTypeVector %f32 2 %i32x4 = OpTypeVector %i32 4 %f32x4 = OpTypeVector %f32 4
        %input = OpTypePointer Input %i64x3 %global_id = OpVariable %input Input""",
        declaration,
        *(f"%{name} = OpTypePointer {storage} %{module.type}" for name, storage in SPACES.items()),
        "%takes_ = OpTypeFunction %void %global %local %global %i32",
        *(f"%n{n} = OpConstant %i32 {n}" for n in sorted(numbers | set(SCOPES.values()))),
        """%n32 = OpConstant %i32 32 %n64 = OpConstant %i32 64 %array = OpTypeArray %i32 %n64
        %private_array = OpTypePointer Function %array %private = OpTypePointer Function %i32"""
        * ("2d_block_io" in module.extensions),
        image_types() if module.has_images else "",
        *(function(kernel, module.type) for kernel in module.kernels)])
