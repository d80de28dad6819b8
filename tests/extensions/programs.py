"""A program for each advertised name under which the headers declare no function."""

import subprocess

OPENCL_C = {
    "__opencl_c_atomic_order_acq_rel": """kernel void k(global atomic_int *p) {
        atomic_fetch_add_explicit(p, 1, memory_order_acq_rel, memory_scope_work_group); }""",
    "__opencl_c_atomic_scope_all_devices": """kernel void k(global atomic_int *p) {
        atomic_fetch_add_explicit(p, 1, memory_order_relaxed, memory_scope_all_svm_devices); }""",
    "__opencl_c_int64": "kernel void k(global long *p) { p[0] = p[1] * p[2] / p[3]; }",
    "__opencl_c_pipes":
        "kernel void k(write_only pipe int to, global int *p) { write_pipe(to, p); }",
    "__opencl_c_program_scope_global_variables":
        "global int count = 3; kernel void k(global int *p) { *p = count++; }",
    "cl_intel_required_subgroup_size": """__attribute__((intel_reqd_sub_group_size(16)))
        kernel void k(global int *p) { *p = get_max_sub_group_size(); }""",
    "cl_khr_byte_addressable_store": "kernel void k(global char *p) { p[get_global_id(0)] = 1; }",
    "cl_khr_subgroup_named_barrier": """kernel void k(global int *p) {
        work_group_named_barrier(named_barrier_init(2), CLK_GLOBAL_MEM_FENCE); }""",
}

# The capabilities, the decorations, and code that makes %r from the integer %x and the float %f.
# Numbers stand for what is newer than Debian 12's assembler.
SPIRV = {
    "SPV_EXT_shader_atomic_float_add": (
        "AtomicFloat32AddEXT", "",
        "%old = OpAtomicFAddEXT %f32 %floats %two %zero %f %r = OpBitcast %i32 %old"),
    "SPV_EXT_shader_atomic_float_min_max": (
        "AtomicFloat32MinMaxEXT", "", """%a = OpAtomicFMinEXT %f32 %floats %two %zero %f
        %b = OpAtomicFMaxEXT %f32 %floats %two %zero %a %r = OpBitcast %i32 %b"""),
    "SPV_INTEL_bfloat16_conversion": (
        "!6115", "", """OpNop !0x417e4 %i16 %a %f !0x417e5 %f32 %b %a
        %r = OpBitcast %i32 %b"""),
    "SPV_INTEL_bindless_images": (
        "Int64 !6528", "", """%at = OpCompositeConstruct %i32x2 %zero %two OpNop
        !0x41981 %picture %image_by_handle %x %r = OpImageRead %i32 %image_by_handle %at"""),
    "SPV_INTEL_media_block_io": (
        "SubgroupImageMediaBlockIOINTEL", "", """%at = OpCompositeConstruct %i32x2 %zero %two
        %r = OpSubgroupImageMediaBlockReadINTEL %i32 %image %at %two %two
        OpSubgroupImageMediaBlockWriteINTEL %image %at %two %two %x"""),
    "SPV_INTEL_split_barrier": (
        "SplitBarrierINTEL", "", """OpControlBarrierArriveINTEL %two %two %zero
        OpControlBarrierWaitINTEL %two %two %zero %r = OpIAdd %i32 %x %x"""),
    "SPV_INTEL_subgroup_buffer_prefetch": (
        "!6220", "", """%bytes = OpBitcast %global_i8 %p
        !0x3184d %bytes %two %r = OpIAdd %i32 %x %x"""),
    "SPV_INTEL_subgroups": (
        "SubgroupShuffleINTEL SubgroupBufferBlockIOINTEL", "",
        """%a = OpSubgroupBlockReadINTEL %i32 %p %b = OpSubgroupShuffleINTEL %i32 %a %x
        %c = OpSubgroupShuffleDownINTEL %i32 %a %b %x %d = OpSubgroupShuffleUpINTEL %i32 %b %c %x
        %r = OpSubgroupShuffleXorINTEL %i32 %d %x OpSubgroupBlockWriteINTEL %p %r"""),
    "SPV_KHR_bit_instructions": (
        "BitInstructions", "", """%a = OpBitReverse %i32 %x
        %b = OpBitFieldInsert %i32 %x %a %two %two %c = OpBitFieldSExtract %i32 %b %two %x
        %r = OpBitFieldUExtract %i32 %c %x %two"""),
    "SPV_KHR_expect_assume": (
        "ExpectAssumeKHR", "", """%small = OpULessThan %bool %x %two OpAssumeTrueKHR %small
        %r = OpExpectKHR %i32 %x %zero"""),
    "SPV_KHR_integer_dot_product": (
        "DotProduct DotProductInput4x8BitPacked", "", """
        %a = OpSDot %i32 %x %x PackedVectorFormat4x8Bit
        %b = OpUDot %i32 %a %x PackedVectorFormat4x8Bit
        %c = OpSUDot %i32 %b %x PackedVectorFormat4x8Bit
        %d = OpSDotAccSat %i32 %c %x %a PackedVectorFormat4x8Bit
        %e = OpUDotAccSat %i32 %d %x %a PackedVectorFormat4x8Bit
        %r = OpSUDotAccSat %i32 %e %x %a PackedVectorFormat4x8Bit"""),
    "SPV_KHR_linkonce_odr": (
        "Linkage", 'OpDecorate %same LinkageAttributes "same" LinkOnceODR',
        "%r = OpFunctionCall %i32 %same %x"),
    "SPV_KHR_no_integer_wrap_decoration": (
        "", "OpDecorate %r NoSignedWrap OpDecorate %r NoUnsignedWrap", "%r = OpIAdd %i32 %x %x"),
}


def module(name: str) -> bytes:
    capabilities, decorations, code = SPIRV[name]
    needed = ["Addresses", "Kernel", "Int8", "Int16", *capabilities.split()]
    image = "%image" in code
    text = f"""{" ".join(f"OpCapability {capability}" for capability in needed)}
        {"OpCapability ImageBasic OpCapability ImageReadWrite" * image}
        OpExtension "{name}" OpMemoryModel Physical64 OpenCL OpEntryPoint Kernel %k "k"
        {decorations}
        %void = OpTypeVoid %bool = OpTypeBool %i8 = OpTypeInt 8 0 %i16 = OpTypeInt 16 0
        %i32 = OpTypeInt 32 0 %f32 = OpTypeFloat 32 %i32x2 = OpTypeVector %i32 2
        %global_i8 = OpTypePointer CrossWorkgroup %i8
        %global_i32 = OpTypePointer CrossWorkgroup %i32
        %global_f32 = OpTypePointer CrossWorkgroup %f32
        {"%picture = OpTypeImage %void 2D 0 0 0 0 Unknown ReadWrite" * image}
        %zero = OpConstant %i32 0 %two = OpConstant %i32 2 %unary = OpTypeFunction %i32 %i32
        %type = OpTypeFunction %void %global_i32 %global_f32 {"%picture" * image}
        %same = OpFunction %i32 None %unary %given = OpFunctionParameter %i32 %start = OpLabel
        OpReturnValue %given OpFunctionEnd
        %k = OpFunction %void None %type %p = OpFunctionParameter %global_i32
        %floats = OpFunctionParameter %global_f32 {"%image = OpFunctionParameter %picture" * image}
        %entry = OpLabel %x = OpLoad %i32 %p %f = OpLoad %f32 %floats
        {code} OpStore %p %r OpReturn OpFunctionEnd"""
    return subprocess.check_output(["spirv-as", "--target-env", "spv1.2", "-", "-o", "-"],
                                   input=text.encode())
