/* Which capabilities and extensions we support; docs/support.md is made from these. Producers
 * declare more than they use, so a declaration is never an error: it only explains a later refusal.
 */
#include "frontend_spirv/module/module.h"

#define CAPABILITY(name, support)                   \
    {                                               \
#name, SpvCapability##name, SPIRV_##support \
    }
#define EXTENSION(name, support)         \
    {                                    \
        "SPV_" #name, 0, SPIRV_##support \
    }

/* clang-format off */
static const struct spirv_feature capabilities[] = {
    CAPABILITY(Addresses, SUPPORTED),
    CAPABILITY(Linkage, SUPPORTED),
    CAPABILITY(Kernel, SUPPORTED),
    CAPABILITY(Vector16, SUPPORTED),
    CAPABILITY(Float16Buffer, SUPPORTED),
    CAPABILITY(Float16, SUPPORTED),
    CAPABILITY(Float64, SUPPORTED),
    CAPABILITY(Int64, SUPPORTED),
    CAPABILITY(Int64Atomics, SUPPORTED),
    CAPABILITY(ImageBasic, SUPPORTED),
    CAPABILITY(ImageReadWrite, SUPPORTED),
    CAPABILITY(ImageMipmap, SUPPORTED),
    CAPABILITY(Groups, SUPPORTED),
    CAPABILITY(LiteralSampler, SUPPORTED),
    CAPABILITY(Int16, SUPPORTED),
    CAPABILITY(GenericPointer, SUPPORTED),
    CAPABILITY(Int8, SUPPORTED),
    CAPABILITY(Sampled1D, SUPPORTED),
    CAPABILITY(Image1D, SUPPORTED),
    CAPABILITY(SampledBuffer, SUPPORTED),
    CAPABILITY(ImageBuffer, SUPPORTED),
    CAPABILITY(ImageQuery, SUPPORTED),
    CAPABILITY(StorageImageReadWithoutFormat, SUPPORTED),
    CAPABILITY(StorageImageWriteWithoutFormat, SUPPORTED),
    CAPABILITY(SubgroupDispatch, SUPPORTED),
    CAPABILITY(NamedBarrier, SUPPORTED),
    CAPABILITY(GroupNonUniform, SUPPORTED),
    CAPABILITY(GroupNonUniformVote, SUPPORTED),
    CAPABILITY(GroupNonUniformArithmetic, SUPPORTED),
    CAPABILITY(GroupNonUniformBallot, SUPPORTED),
    CAPABILITY(GroupNonUniformShuffle, SUPPORTED),
    CAPABILITY(GroupNonUniformShuffleRelative, SUPPORTED),
    CAPABILITY(GroupNonUniformClustered, SUPPORTED),
    CAPABILITY(GroupNonUniformRotateKHR, SUPPORTED),
    CAPABILITY(GroupUniformArithmeticKHR, SUPPORTED),
    CAPABILITY(DenormPreserve, SUPPORTED),
    CAPABILITY(DenormFlushToZero, SUPPORTED),
    CAPABILITY(SignedZeroInfNanPreserve, SUPPORTED),
    CAPABILITY(RoundingModeRTE, SUPPORTED),
    CAPABILITY(FloatControls2, SUPPORTED),
    CAPABILITY(ArithmeticFenceEXT, SUPPORTED),
    CAPABILITY(UntypedPointersKHR, SUPPORTED),
    CAPABILITY(SubgroupShuffleINTEL, SUPPORTED),
    CAPABILITY(SubgroupBufferBlockIOINTEL, SUPPORTED),
    CAPABILITY(SubgroupImageBlockIOINTEL, SUPPORTED),
    CAPABILITY(SubgroupImageMediaBlockIOINTEL, SUPPORTED),
    CAPABILITY(SubgroupBufferPrefetchINTEL, SUPPORTED),
    CAPABILITY(SubgroupMatrixMultiplyAccumulateINTEL, SUPPORTED),
    CAPABILITY(Subgroup2DBlockIOINTEL, SUPPORTED),
    CAPABILITY(Subgroup2DBlockTransformINTEL, SUPPORTED),
    CAPABILITY(Subgroup2DBlockTransposeINTEL, SUPPORTED),
    CAPABILITY(IntegerFunctions2INTEL, SUPPORTED),
    CAPABILITY(FunctionPointersINTEL, SUPPORTED),
    CAPABILITY(IndirectReferencesINTEL, SUPPORTED),
    CAPABILITY(AtomicFloat16AddEXT, SUPPORTED),
    CAPABILITY(AtomicFloat32AddEXT, SUPPORTED),
    CAPABILITY(AtomicFloat64AddEXT, SUPPORTED),
    CAPABILITY(AtomicFloat16MinMaxEXT, SUPPORTED),
    CAPABILITY(AtomicFloat32MinMaxEXT, SUPPORTED),
    CAPABILITY(AtomicFloat64MinMaxEXT, SUPPORTED),
    CAPABILITY(USMStorageClassesINTEL, SUPPORTED),
    CAPABILITY(DotProduct, SUPPORTED),
    CAPABILITY(DotProductInputAll, SUPPORTED),
    CAPABILITY(DotProductInput4x8Bit, SUPPORTED),
    CAPABILITY(DotProductInput4x8BitPacked, SUPPORTED),
    CAPABILITY(BitInstructions, SUPPORTED),
    CAPABILITY(FMAKHR, SUPPORTED),
    CAPABILITY(LongCompositesINTEL, SUPPORTED),
    CAPABILITY(OptNoneINTEL, SUPPORTED),
    CAPABILITY(BFloat16ConversionINTEL, SUPPORTED),
    CAPABILITY(BFloat16TypeKHR, SUPPORTED),
    CAPABILITY(BFloat16DotProductKHR, SUPPORTED),
    CAPABILITY(BFloat16ArithmeticINTEL, SUPPORTED),
    CAPABILITY(TensorFloat32RoundingINTEL, SUPPORTED),
    CAPABILITY(Float8EXT, SUPPORTED),
    CAPABILITY(Float4EXT, SUPPORTED),
    CAPABILITY(Float4E2M1INTEL, SUPPORTED),
    CAPABILITY(FloatConversionsFtoFINTEL, SUPPORTED),
    CAPABILITY(FloatConversionsFtoSINTEL, SUPPORTED),
    CAPABILITY(SplitBarrierINTEL, SUPPORTED),
    CAPABILITY(TernaryBitwiseFunctionINTEL, SUPPORTED),
    CAPABILITY(GlobalVariableDecorationsINTEL, SUPPORTED),
    CAPABILITY(GlobalVariableHostAccessINTEL, SUPPORTED),
    CAPABILITY(ArbitraryPrecisionIntegersINTEL, SUPPORTED),
    CAPABILITY(Int4TypeINTEL, SUPPORTED),
    CAPABILITY(VectorAnyINTEL, SUPPORTED),
    CAPABILITY(LongVectorEXT, SUPPORTED),
    CAPABILITY(CooperativeMatrixKHR, SUPPORTED),
    CAPABILITY(BFloat16CooperativeMatrixKHR, SUPPORTED),
    CAPABILITY(JointMatrixINTEL, SUPPORTED),
    CAPABILITY(CooperativeMatrixCheckedInstructionsINTEL, SUPPORTED),
    CAPABILITY(CooperativeMatrixPrefetchINTEL, SUPPORTED),
    CAPABILITY(JointMatrixWIInstructionsINTEL, SUPPORTED),
    CAPABILITY(JointMatrixTF32ComponentTypeINTEL, SUPPORTED),
    CAPABILITY(JointMatrixBF16ComponentTypeINTEL, SUPPORTED),
    CAPABILITY(ShaderClockKHR, SUPPORTED),
    CAPABILITY(RoundingModeRTZ, SUPPORTED),
    CAPABILITY(RoundToInfinityINTEL, SUPPORTED),
    CAPABILITY(FloatingPointModeINTEL, SUPPORTED),
    CAPABILITY(FunctionFloatControlINTEL, SUPPORTED),
    CAPABILITY(FPMaxErrorINTEL, SUPPORTED),
    CAPABILITY(VariableLengthArrayINTEL, SUPPORTED),
    CAPABILITY(UntypedVariableLengthArrayINTEL, SUPPORTED),
    CAPABILITY(MaskedGatherScatterINTEL, SUPPORTED),
    CAPABILITY(PredicatedIOINTEL, SUPPORTED),
    CAPABILITY(UniformDecoration, HINT),
    CAPABILITY(ExpectAssumeKHR, HINT),
    CAPABILITY(FPFastMathModeINTEL, HINT),
    CAPABILITY(UnstructuredLoopControlsINTEL, HINT),
    CAPABILITY(FPGALoopControlsINTEL, HINT),
    CAPABILITY(KernelAttributesINTEL, HINT),
    CAPABILITY(FPGAKernelAttributesINTEL, HINT),
    CAPABILITY(FPGAMemoryAttributesINTEL, HINT),
    CAPABILITY(FPGAMemoryAccessesINTEL, HINT),
    CAPABILITY(FPGABufferLocationINTEL, HINT),
    CAPABILITY(MemoryAccessAliasingINTEL, HINT),
    CAPABILITY(RuntimeAlignedAttributeINTEL, HINT),
    CAPABILITY(DebugInfoModuleINTEL, HINT),
    CAPABILITY(CacheControlsINTEL, SUPPORTED),
    CAPABILITY(RegisterLimitsINTEL, SUPPORTED),
    CAPABILITY(Shader, REFUSED),
    CAPABILITY(Matrix, REFUSED),
    CAPABILITY(Geometry, REFUSED),
    CAPABILITY(Tessellation, REFUSED),
    CAPABILITY(VulkanMemoryModel, REFUSED),
    CAPABILITY(Pipes, REFUSED),
    CAPABILITY(PipeStorage, REFUSED),
    CAPABILITY(IOPipesINTEL, REFUSED),
    CAPABILITY(BlockingPipesINTEL, REFUSED),
    CAPABILITY(DeviceEnqueue, REFUSED),
    CAPABILITY(GroupNonUniformQuad, REFUSED),
    CAPABILITY(SubgroupBallotKHR, REFUSED),
    CAPABILITY(SubgroupVoteKHR, REFUSED),
    CAPABILITY(SubgroupAvcMotionEstimationINTEL, REFUSED),
    CAPABILITY(AsmINTEL, SUPPORTED),
    CAPABILITY(VectorComputeINTEL, SUPPORTED),
    CAPABILITY(ArbitraryPrecisionFloatingPointINTEL, REFUSED),
    CAPABILITY(ArbitraryPrecisionFixedPointINTEL, REFUSED),
    CAPABILITY(BindlessImagesINTEL, SUPPORTED),
};

static const struct spirv_feature extensions[] = {
    EXTENSION(KHR_bfloat16, SUPPORTED),
    EXTENSION(KHR_bit_instructions, SUPPORTED),
    EXTENSION(KHR_cooperative_matrix, SUPPORTED),
    EXTENSION(KHR_float_controls, SUPPORTED),
    EXTENSION(KHR_float_controls2, SUPPORTED),
    EXTENSION(KHR_fma, SUPPORTED),
    EXTENSION(KHR_integer_dot_product, SUPPORTED),
    EXTENSION(KHR_linkonce_odr, SUPPORTED),
    EXTENSION(KHR_shader_clock, SUPPORTED),
    EXTENSION(KHR_subgroup_rotate, SUPPORTED),
    EXTENSION(KHR_uniform_group_instructions, SUPPORTED),
    EXTENSION(KHR_untyped_pointers, SUPPORTED),
    EXTENSION(EXT_arithmetic_fence, SUPPORTED),
    EXTENSION(EXT_float8, SUPPORTED),
    EXTENSION(EXT_long_vector, SUPPORTED),
    EXTENSION(EXT_optnone, SUPPORTED),
    EXTENSION(EXT_relaxed_printf_string_address_space, SUPPORTED),
    EXTENSION(EXT_shader_atomic_float_add, SUPPORTED),
    EXTENSION(EXT_shader_atomic_float16_add, SUPPORTED),
    EXTENSION(EXT_shader_atomic_float_min_max, SUPPORTED),
    EXTENSION(EXT_image_raw10_raw12, SUPPORTED),
    EXTENSION(EXT_split_barrier, SUPPORTED),
    EXTENSION(ALTERA_arbitrary_precision_integers, SUPPORTED),
    EXTENSION(INTEL_2d_block_io, SUPPORTED),
    EXTENSION(INTEL_arbitrary_precision_integers, SUPPORTED),
    EXTENSION(INTEL_arithmetic_fence, SUPPORTED),
    EXTENSION(INTEL_bfloat16_arithmetic, SUPPORTED),
    EXTENSION(INTEL_bfloat16_conversion, SUPPORTED),
    EXTENSION(INTEL_float4, SUPPORTED),
    EXTENSION(INTEL_float_controls2, SUPPORTED),
    EXTENSION(INTEL_fp_conversions, SUPPORTED),
    EXTENSION(INTEL_fp_max_error, SUPPORTED),
    EXTENSION(INTEL_function_pointers, SUPPORTED),
    EXTENSION(INTEL_global_variable_decorations, SUPPORTED),
    EXTENSION(INTEL_global_variable_host_access, SUPPORTED),
    EXTENSION(INTEL_int4, SUPPORTED),
    EXTENSION(INTEL_joint_matrix, SUPPORTED),
    EXTENSION(INTEL_long_composites, SUPPORTED),
    EXTENSION(INTEL_long_constant_composite, SUPPORTED),
    EXTENSION(INTEL_masked_gather_scatter, SUPPORTED),
    EXTENSION(INTEL_predicated_io, SUPPORTED),
    EXTENSION(INTEL_media_block_io, SUPPORTED),
    EXTENSION(INTEL_optnone, SUPPORTED),
    EXTENSION(INTEL_shader_integer_functions2, SUPPORTED),
    EXTENSION(INTEL_split_barrier, SUPPORTED),
    EXTENSION(INTEL_subgroup_buffer_prefetch, SUPPORTED),
    EXTENSION(INTEL_subgroups, SUPPORTED),
    EXTENSION(INTEL_subgroup_matrix_multiply_accumulate, SUPPORTED),
    EXTENSION(INTEL_tensor_float32_conversion, SUPPORTED),
    EXTENSION(INTEL_ternary_bitwise_function, SUPPORTED),
    EXTENSION(INTEL_usm_storage_classes, SUPPORTED),
    EXTENSION(INTEL_variable_length_array, SUPPORTED),
    EXTENSION(KHR_expect_assume, HINT),
    EXTENSION(KHR_no_integer_wrap_decoration, HINT),
    EXTENSION(KHR_non_semantic_info, HINT),
    EXTENSION(KHR_relaxed_extended_instruction, HINT),
    EXTENSION(GOOGLE_decorate_string, HINT),
    EXTENSION(GOOGLE_hlsl_functionality1, HINT),
    EXTENSION(GOOGLE_user_type, HINT),
    EXTENSION(INTEL_cache_controls, SUPPORTED),
    EXTENSION(INTEL_debug_module, HINT),
    EXTENSION(INTEL_fp_fast_math_mode, HINT),
    EXTENSION(INTEL_fpga_buffer_location, HINT),
    EXTENSION(INTEL_fpga_loop_controls, HINT),
    EXTENSION(INTEL_fpga_memory_accesses, HINT),
    EXTENSION(INTEL_fpga_memory_attributes, HINT),
    EXTENSION(INTEL_kernel_attributes, HINT),
    EXTENSION(INTEL_maximum_registers, SUPPORTED),
    EXTENSION(INTEL_memory_access_aliasing, HINT),
    EXTENSION(INTEL_runtime_aligned, HINT),
    EXTENSION(INTEL_unstructured_loop_controls, HINT),
    EXTENSION(INTEL_bindless_images, SUPPORTED),
    EXTENSION(INTEL_blocking_pipes, REFUSED),
    EXTENSION(INTEL_device_side_avc_motion_estimation, REFUSED),
    EXTENSION(INTEL_inline_assembly, SUPPORTED),
    EXTENSION(INTEL_io_pipes, REFUSED),
    EXTENSION(INTEL_vector_compute, SUPPORTED),
};
/* clang-format on */

static const struct {
    uint16_t first, last;
    char name[36];
} refused_opcodes[] = {
    {SpvOpTypeDeviceEvent, SpvOpTypeDeviceEvent, "device-side enqueue and its events"},
    {SpvOpTypeQueue, SpvOpTypeQueue, "device-side enqueue and its queues"},
    {SpvOpEnqueueMarker, SpvOpBuildNDRange, "device-side enqueue instructions"},
    {SpvOpGetKernelLocalSizeForSubgroupCount, SpvOpGetKernelMaxNumSubgroups,
     "device-side enqueue instructions"},
    {SpvOpTypeReserveId, SpvOpTypePipe, "pipes"},
    {SpvOpReadPipe, SpvOpGroupCommitWritePipe, "pipes"},
    {SpvOpTypePipeStorage, SpvOpCreatePipeFromPipeStorage, "pipes"},
    {SpvOpReadPipeBlockingINTEL, SpvOpWritePipeBlockingINTEL, "pipes"},
    {SpvOpTypeMatrix, SpvOpTypeMatrix, "matrix types"},
    {SpvOpCooperativeMatrixLoadOffsetINTEL, SpvOpCooperativeMatrixStoreOffsetINTEL,
     "matrix loads and stores with offsets"},
    {SpvOpCooperativeMatrixApplyFunctionINTEL, SpvOpCooperativeMatrixApplyFunctionINTEL,
     "functions applied to a matrix"},
    {SpvOpVmeImageINTEL, SpvOpSubgroupAvcSicGetInterRawSadsINTEL, "motion estimation instructions"},
    {SpvOpMatrixTimesScalar, SpvOpOuterProduct, "matrix instructions"},
    {SpvOpSubgroupBallotKHR, SpvOpSubgroupFirstInvocationKHR, "SubgroupBallotKHR instructions"},
    {SpvOpSubgroupReadInvocationKHR, SpvOpSubgroupReadInvocationKHR,
     "SubgroupBallotKHR instructions"},
    {SpvOpSubgroupAllKHR, SpvOpSubgroupAllEqualKHR, "SubgroupVoteKHR instructions"},
    {SpvOpGroupNonUniformQuadBroadcast, SpvOpGroupNonUniformQuadSwap, "quad instructions"},
    {SpvOpArbitraryFloatSinCosPiINTEL, SpvOpArbitraryFloatPowNINTEL,
     "floats of arbitrary precision"},
    {SpvOpFixedSqrtINTEL, SpvOpFixedExpINTEL, "fixed-point instructions"},
    {SpvOpTypeBufferSurfaceINTEL, SpvOpTypeBufferSurfaceINTEL, "ESIMD buffer surfaces"},
};

const struct spirv_feature *spirv_capability(uint32_t index)
{
    return index < COUNT_OF(capabilities) ? &capabilities[index] : NULL;
}

const struct spirv_feature *spirv_extension(uint32_t index)
{
    return index < COUNT_OF(extensions) ? &extensions[index] : NULL;
}

const char *spirv_refused_feature(uint32_t opcode)
{
    for (uint32_t i = 0; i < COUNT_OF(refused_opcodes); i++) {
        if (opcode >= refused_opcodes[i].first && opcode <= refused_opcodes[i].last)
            return refused_opcodes[i].name;
    }
    return NULL;
}

static void note_lacking(struct spirv_module *module, const char *name)
{
    enum { MAX_NAME_BYTES = 64, MAX_LIST_BYTES = 160 };
    struct text list = text_new(module->arena);

    if (module->lacking && strlen(module->lacking) > MAX_LIST_BYTES)
        return;
    text_format(&list, "%s%s%.*s", module->lacking ? module->lacking : "; the module declares ",
                module->lacking ? ", " : "", MAX_NAME_BYTES, name);
    module->lacking = text_string(&list);
}

void spirv_note_capability(struct spirv_module *module, uint32_t capability)
{
    struct text name = text_new(module->arena);

    module->has_function_pointers |= capability == SpvCapabilityFunctionPointersINTEL;
    module->has_variable_arrays |= capability == SpvCapabilityVariableLengthArrayINTEL ||
                                   capability == SpvCapabilityUntypedVariableLengthArrayINTEL;
    module->has_image_handles |= capability == SpvCapabilityBindlessImagesINTEL;
    module->has_float_controls2 |= capability == SpvCapabilityFloatControls2;
    for (uint32_t i = 0; i < COUNT_OF(capabilities); i++) {
        if (capabilities[i].capability != capability)
            continue;
        if (capabilities[i].support == SPIRV_REFUSED)
            note_lacking(module, capabilities[i].name);
        return;
    }
    text_put(&name, "capability ");
    text_put_unsigned(&name, capability);
    note_lacking(module, text_string(&name));
}

void spirv_note_extension(struct spirv_module *module, const char *name)
{
    for (uint32_t i = 0; i < COUNT_OF(extensions); i++) {
        if (extensions[i].support != SPIRV_REFUSED && strcmp(extensions[i].name, name) == 0)
            return;
    }
    note_lacking(module, name);
}
