/* The instructions that the reader knows.
 *   FIXED(name, words, handler)     in a function, with exactly that many words
 *   AT_LEAST(name, words, handler)  the same, with optional operands after those
 *   NAMED(name)                     read elsewhere; listed for messages
 * The handler is spirv_read_HANDLER, and may read those words unchecked. */
#ifndef FRONTEND_SPIRV_OPCODES_H
#define FRONTEND_SPIRV_OPCODES_H

#define SPIRV_COOPERATIVE_OPCODES(FIXED, AT_LEAST, NAMED)            \
    AT_LEAST(CooperativeMatrixLoadKHR, 5, matrix_transfer)           \
    AT_LEAST(CooperativeMatrixStoreKHR, 4, matrix_transfer)          \
    AT_LEAST(CooperativeMatrixLoadCheckedINTEL, 9, matrix_transfer)  \
    AT_LEAST(CooperativeMatrixStoreCheckedINTEL, 8, matrix_transfer) \
    AT_LEAST(JointMatrixLoadINTEL, 7, matrix_transfer)               \
    AT_LEAST(JointMatrixStoreINTEL, 6, matrix_transfer)              \
    AT_LEAST(CooperativeMatrixPrefetchINTEL, 6, matrix_prefetch)     \
    AT_LEAST(CooperativeMatrixMulAddKHR, 6, matrix_product)          \
    FIXED(JointMatrixMadINTEL, 7, matrix_product)                    \
    FIXED(JointMatrixSUMadINTEL, 7, matrix_product)                  \
    FIXED(JointMatrixUSMadINTEL, 7, matrix_product)                  \
    FIXED(JointMatrixUUMadINTEL, 7, matrix_product)                  \
    FIXED(CooperativeMatrixConstructCheckedINTEL, 8, checked_fill)   \
    FIXED(CooperativeMatrixLengthKHR, 4, matrix_length)              \
    FIXED(JointMatrixWorkItemLengthINTEL, 4, matrix_length)          \
    FIXED(JointMatrixGetElementCoordINTEL, 5, matrix_coordinates)    \
    NAMED(TypeCooperativeMatrixKHR)                                  \
    NAMED(TypeJointMatrixINTEL)

#define SPIRV_OPCODES(FIXED, AT_LEAST, NAMED)                      \
    FIXED(Nop, 1, ignored)                                         \
    AT_LEAST(LoopMerge, 4, loop_control)                           \
    FIXED(SelectionMerge, 3, ignored)                              \
    AT_LEAST(LoopControlINTEL, 2, loop_control)                    \
    FIXED(LifetimeStart, 3, ignored)                               \
    FIXED(LifetimeStop, 3, ignored)                                \
    FIXED(AssumeTrueKHR, 2, assumption)                            \
    AT_LEAST(AliasDomainDeclINTEL, 2, ignored)                     \
    AT_LEAST(AliasScopeDeclINTEL, 3, ignored)                      \
    AT_LEAST(AliasScopeListDeclINTEL, 2, ignored)                  \
    AT_LEAST(UntypedPrefetchKHR, 3, prefetch)                      \
    AT_LEAST(SubgroupBlockPrefetchINTEL, 3, block_prefetch)        \
    AT_LEAST(SubgroupMatrixMultiplyAccumulateINTEL, 7, matrix_mad) \
    AT_LEAST(CompositeConstructContinuedINTEL, 1, ignored)         \
    FIXED(Line, 4, line)                                           \
    FIXED(NoLine, 1, line)                                         \
    AT_LEAST(Phi, 3, phi)                                          \
    FIXED(Branch, 2, branch)                                       \
    AT_LEAST(BranchConditional, 4, branch)                         \
    AT_LEAST(Switch, 3, switch)                                    \
    FIXED(Return, 1, return )                                      \
    FIXED(ReturnValue, 2, return )                                 \
    FIXED(Unreachable, 1, return )                                 \
    AT_LEAST(FunctionCall, 4, call)                                \
    AT_LEAST(FunctionPointerCallINTEL, 4, indirect_call)           \
    AT_LEAST(AsmCallINTEL, 4, assembly)                            \
    AT_LEAST(ExtInst, 5, extended)                                 \
    AT_LEAST(ExtInstWithForwardRefsKHR, 5, extended)               \
    FIXED(Undef, 3, undefined)                                     \
    FIXED(CopyObject, 4, copy)                                     \
    FIXED(CopyLogical, 4, copy_logical)                            \
    FIXED(ExpectKHR, 5, copy)                                      \
    AT_LEAST(CompositeConstruct, 3, construct)                     \
    AT_LEAST(CompositeExtract, 4, extract)                         \
    AT_LEAST(CompositeInsert, 5, insert)                           \
    AT_LEAST(VectorShuffle, 5, shuffle)                            \
    FIXED(VectorExtractDynamic, 5, extract_dynamic)                \
    FIXED(VectorInsertDynamic, 6, insert_dynamic)                  \
    FIXED(Select, 6, select)                                       \
    AT_LEAST(Variable, 4, variable)                                \
    AT_LEAST(UntypedVariableKHR, 4, variable)                      \
    FIXED(VariableLengthArrayINTEL, 4, variable_array)             \
    FIXED(UntypedVariableLengthArrayINTEL, 5, variable_array)      \
    FIXED(SaveMemoryINTEL, 3, save_memory)                         \
    FIXED(RestoreMemoryINTEL, 2, restore_memory)                   \
    FIXED(MaskedGatherINTEL, 7, gather)                            \
    FIXED(MaskedScatterINTEL, 5, scatter)                          \
    AT_LEAST(PredicatedLoadINTEL, 6, predicated_load)              \
    AT_LEAST(PredicatedStoreINTEL, 4, predicated_store)            \
    FIXED(ReadClockKHR, 4, clock)                                  \
    AT_LEAST(Load, 4, load)                                        \
    AT_LEAST(Store, 3, store)                                      \
    AT_LEAST(CopyMemory, 3, copy_memory)                           \
    AT_LEAST(CopyMemorySized, 4, copy_memory)                      \
    AT_LEAST(AccessChain, 4, access_chain)                         \
    AT_LEAST(InBoundsAccessChain, 4, access_chain)                 \
    AT_LEAST(PtrAccessChain, 5, access_chain)                      \
    AT_LEAST(InBoundsPtrAccessChain, 5, access_chain)              \
    AT_LEAST(UntypedAccessChainKHR, 5, access_chain)               \
    AT_LEAST(UntypedInBoundsAccessChainKHR, 5, access_chain)       \
    AT_LEAST(UntypedPtrAccessChainKHR, 6, access_chain)            \
    AT_LEAST(UntypedInBoundsPtrAccessChainKHR, 6, access_chain)    \
    FIXED(PtrEqual, 5, pointer_comparison)                         \
    FIXED(PtrNotEqual, 5, pointer_comparison)                      \
    FIXED(PtrDiff, 5, pointer_difference)                          \
    FIXED(SizeOf, 4, size_of)                                      \
    FIXED(GenericPtrMemSemantics, 4, pointer_semantics)            \
    FIXED(PtrCastToGeneric, 4, space_cast)                         \
    FIXED(GenericCastToPtr, 4, space_cast)                         \
    FIXED(GenericCastToPtrExplicit, 5, space_cast)                 \
    FIXED(PtrCastToCrossWorkgroupINTEL, 4, space_cast)             \
    FIXED(CrossWorkgroupCastToPtrINTEL, 4, space_cast)             \
    FIXED(ConvertPtrToU, 4, pointer_conversion)                    \
    FIXED(ConvertUToPtr, 4, pointer_conversion)                    \
    FIXED(ConvertFToU, 4, conversion)                              \
    FIXED(ConvertFToS, 4, conversion)                              \
    FIXED(ConvertSToF, 4, conversion)                              \
    FIXED(ConvertUToF, 4, conversion)                              \
    FIXED(UConvert, 4, conversion)                                 \
    FIXED(SConvert, 4, conversion)                                 \
    FIXED(FConvert, 4, conversion)                                 \
    FIXED(SatConvertSToU, 4, conversion)                           \
    FIXED(SatConvertUToS, 4, conversion)                           \
    FIXED(ConvertFToBF16INTEL, 4, untyped_conversion)              \
    FIXED(ConvertBF16ToFINTEL, 4, untyped_conversion)              \
    FIXED(RoundFToTF32INTEL, 4, untyped_conversion)                \
    FIXED(ClampConvertFToFINTEL, 4, clamping)                      \
    FIXED(ClampConvertFToSINTEL, 4, clamping)                      \
    AT_LEAST(StochasticRoundFToFINTEL, 5, clamping)                \
    AT_LEAST(ClampStochasticRoundFToFINTEL, 5, clamping)           \
    AT_LEAST(ClampStochasticRoundFToSINTEL, 5, clamping)           \
    FIXED(Bitcast, 4, bitcast)                                     \
    FIXED(SNegate, 4, integer_unary)                               \
    FIXED(Not, 4, integer_unary)                                   \
    FIXED(BitReverse, 4, integer_unary)                            \
    FIXED(BitCount, 4, integer_unary)                              \
    FIXED(IAdd, 5, integer_binary)                                 \
    FIXED(ISub, 5, integer_binary)                                 \
    FIXED(IMul, 5, integer_binary)                                 \
    FIXED(UDiv, 5, integer_binary)                                 \
    FIXED(SDiv, 5, integer_binary)                                 \
    FIXED(UMod, 5, integer_binary)                                 \
    FIXED(SRem, 5, integer_binary)                                 \
    FIXED(SMod, 5, integer_binary)                                 \
    FIXED(BitwiseOr, 5, integer_binary)                            \
    FIXED(BitwiseXor, 5, integer_binary)                           \
    FIXED(BitwiseAnd, 5, integer_binary)                           \
    FIXED(ShiftRightLogical, 5, shift)                             \
    FIXED(ShiftRightArithmetic, 5, shift)                          \
    FIXED(ShiftLeftLogical, 5, shift)                              \
    FIXED(BitFieldInsert, 7, bit_field)                            \
    FIXED(BitFieldSExtract, 6, bit_field)                          \
    FIXED(BitFieldUExtract, 6, bit_field)                          \
    FIXED(BitwiseFunctionINTEL, 7, bitwise_function)               \
    FIXED(IAddCarry, 5, wide_arithmetic)                           \
    FIXED(ISubBorrow, 5, wide_arithmetic)                          \
    FIXED(UMulExtended, 5, wide_arithmetic)                        \
    FIXED(SMulExtended, 5, wide_arithmetic)                        \
    AT_LEAST(SDot, 5, integer_dot)                                 \
    AT_LEAST(UDot, 5, integer_dot)                                 \
    AT_LEAST(SUDot, 5, integer_dot)                                \
    AT_LEAST(SDotAccSat, 6, integer_dot)                           \
    AT_LEAST(UDotAccSat, 6, integer_dot)                           \
    AT_LEAST(SUDotAccSat, 6, integer_dot)                          \
    FIXED(UCountLeadingZerosINTEL, 4, intel_integer)               \
    FIXED(UCountTrailingZerosINTEL, 4, intel_integer)              \
    FIXED(AbsISubINTEL, 5, intel_integer)                          \
    FIXED(AbsUSubINTEL, 5, intel_integer)                          \
    FIXED(IAddSatINTEL, 5, intel_integer)                          \
    FIXED(UAddSatINTEL, 5, intel_integer)                          \
    FIXED(IAverageINTEL, 5, intel_integer)                         \
    FIXED(UAverageINTEL, 5, intel_integer)                         \
    FIXED(IAverageRoundedINTEL, 5, intel_integer)                  \
    FIXED(UAverageRoundedINTEL, 5, intel_integer)                  \
    FIXED(ISubSatINTEL, 5, intel_integer)                          \
    FIXED(USubSatINTEL, 5, intel_integer)                          \
    FIXED(IMul32x16INTEL, 5, intel_integer)                        \
    FIXED(UMul32x16INTEL, 5, intel_integer)                        \
    FIXED(FNegate, 4, float_negate)                                \
    FIXED(ArithmeticFenceEXT, 4, arithmetic_fence)                 \
    FIXED(FAdd, 5, float_binary)                                   \
    FIXED(FSub, 5, float_binary)                                   \
    FIXED(FMul, 5, float_binary)                                   \
    FIXED(FDiv, 5, float_binary)                                   \
    FIXED(FRem, 5, float_binary)                                   \
    FIXED(FMod, 5, float_binary)                                   \
    FIXED(VectorTimesScalar, 5, float_binary)                      \
    FIXED(FmaKHR, 6, fma)                                          \
    FIXED(Dot, 5, dot)                                             \
    FIXED(IEqual, 5, integer_comparison)                           \
    FIXED(INotEqual, 5, integer_comparison)                        \
    FIXED(UGreaterThan, 5, integer_comparison)                     \
    FIXED(SGreaterThan, 5, integer_comparison)                     \
    FIXED(UGreaterThanEqual, 5, integer_comparison)                \
    FIXED(SGreaterThanEqual, 5, integer_comparison)                \
    FIXED(ULessThan, 5, integer_comparison)                        \
    FIXED(SLessThan, 5, integer_comparison)                        \
    FIXED(ULessThanEqual, 5, integer_comparison)                   \
    FIXED(SLessThanEqual, 5, integer_comparison)                   \
    FIXED(FOrdEqual, 5, float_comparison)                          \
    FIXED(FUnordEqual, 5, float_comparison)                        \
    FIXED(FOrdNotEqual, 5, float_comparison)                       \
    FIXED(FUnordNotEqual, 5, float_comparison)                     \
    FIXED(FOrdLessThan, 5, float_comparison)                       \
    FIXED(FUnordLessThan, 5, float_comparison)                     \
    FIXED(FOrdGreaterThan, 5, float_comparison)                    \
    FIXED(FUnordGreaterThan, 5, float_comparison)                  \
    FIXED(FOrdLessThanEqual, 5, float_comparison)                  \
    FIXED(FUnordLessThanEqual, 5, float_comparison)                \
    FIXED(FOrdGreaterThanEqual, 5, float_comparison)               \
    FIXED(FUnordGreaterThanEqual, 5, float_comparison)             \
    FIXED(LessOrGreater, 5, float_comparison)                      \
    FIXED(Ordered, 5, float_comparison)                            \
    FIXED(Unordered, 5, float_comparison)                          \
    FIXED(IsNan, 4, float_class)                                   \
    FIXED(IsInf, 4, float_class)                                   \
    FIXED(IsFinite, 4, float_class)                                \
    FIXED(IsNormal, 4, float_class)                                \
    FIXED(SignBitSet, 4, float_class)                              \
    FIXED(LogicalEqual, 5, logical)                                \
    FIXED(LogicalNotEqual, 5, logical)                             \
    FIXED(LogicalOr, 5, logical)                                   \
    FIXED(LogicalAnd, 5, logical)                                  \
    FIXED(LogicalNot, 4, logical)                                  \
    FIXED(Any, 4, any_or_all)                                      \
    FIXED(All, 4, any_or_all)                                      \
    FIXED(ControlBarrier, 4, barrier)                              \
    FIXED(ControlBarrierArriveINTEL, 4, barrier)                   \
    FIXED(ControlBarrierWaitINTEL, 4, barrier)                     \
    FIXED(NamedBarrierInitialize, 4, named_barrier)                \
    FIXED(MemoryNamedBarrier, 4, named_barrier)                    \
    FIXED(MemoryBarrier, 3, barrier)                               \
    FIXED(AtomicLoad, 6, atomic)                                   \
    FIXED(AtomicExchange, 7, atomic)                               \
    FIXED(AtomicCompareExchange, 9, atomic)                        \
    FIXED(AtomicCompareExchangeWeak, 9, atomic)                    \
    FIXED(AtomicIIncrement, 6, atomic)                             \
    FIXED(AtomicIDecrement, 6, atomic)                             \
    FIXED(AtomicIAdd, 7, atomic)                                   \
    FIXED(AtomicISub, 7, atomic)                                   \
    FIXED(AtomicSMin, 7, atomic)                                   \
    FIXED(AtomicUMin, 7, atomic)                                   \
    FIXED(AtomicSMax, 7, atomic)                                   \
    FIXED(AtomicUMax, 7, atomic)                                   \
    FIXED(AtomicAnd, 7, atomic)                                    \
    FIXED(AtomicOr, 7, atomic)                                     \
    FIXED(AtomicXor, 7, atomic)                                    \
    FIXED(AtomicFAddEXT, 7, atomic)                                \
    FIXED(AtomicFMinEXT, 7, atomic)                                \
    FIXED(AtomicFMaxEXT, 7, atomic)                                \
    FIXED(AtomicFlagTestAndSet, 6, atomic)                         \
    FIXED(AtomicStore, 5, atomic_store)                            \
    FIXED(AtomicFlagClear, 4, atomic_store)                        \
    FIXED(GroupAsyncCopy, 9, async_copy)                           \
    AT_LEAST(UntypedGroupAsyncCopyKHR, 10, async_copy)             \
    FIXED(GroupWaitEvents, 4, wait_events)                         \
    FIXED(GroupAll, 5, group_vote)                                 \
    FIXED(GroupAny, 5, group_vote)                                 \
    FIXED(GroupNonUniformAll, 5, group_vote)                       \
    FIXED(GroupNonUniformAny, 5, group_vote)                       \
    FIXED(GroupNonUniformAllEqual, 5, group_vote)                  \
    FIXED(GroupBroadcast, 6, group_broadcast)                      \
    FIXED(GroupNonUniformBroadcast, 6, group_broadcast)            \
    FIXED(GroupNonUniformBroadcastFirst, 5, group_broadcast)       \
    FIXED(GroupIAdd, 6, group_arithmetic)                          \
    FIXED(GroupFAdd, 6, group_arithmetic)                          \
    FIXED(GroupFMin, 6, group_arithmetic)                          \
    FIXED(GroupUMin, 6, group_arithmetic)                          \
    FIXED(GroupSMin, 6, group_arithmetic)                          \
    FIXED(GroupFMax, 6, group_arithmetic)                          \
    FIXED(GroupUMax, 6, group_arithmetic)                          \
    FIXED(GroupSMax, 6, group_arithmetic)                          \
    FIXED(GroupIMulKHR, 6, group_arithmetic)                       \
    FIXED(GroupFMulKHR, 6, group_arithmetic)                       \
    FIXED(GroupBitwiseAndKHR, 6, group_arithmetic)                 \
    FIXED(GroupBitwiseOrKHR, 6, group_arithmetic)                  \
    FIXED(GroupBitwiseXorKHR, 6, group_arithmetic)                 \
    FIXED(GroupLogicalAndKHR, 6, group_arithmetic)                 \
    FIXED(GroupLogicalOrKHR, 6, group_arithmetic)                  \
    FIXED(GroupLogicalXorKHR, 6, group_arithmetic)                 \
    AT_LEAST(GroupNonUniformIAdd, 6, group_arithmetic)             \
    AT_LEAST(GroupNonUniformFAdd, 6, group_arithmetic)             \
    AT_LEAST(GroupNonUniformIMul, 6, group_arithmetic)             \
    AT_LEAST(GroupNonUniformFMul, 6, group_arithmetic)             \
    AT_LEAST(GroupNonUniformSMin, 6, group_arithmetic)             \
    AT_LEAST(GroupNonUniformUMin, 6, group_arithmetic)             \
    AT_LEAST(GroupNonUniformFMin, 6, group_arithmetic)             \
    AT_LEAST(GroupNonUniformSMax, 6, group_arithmetic)             \
    AT_LEAST(GroupNonUniformUMax, 6, group_arithmetic)             \
    AT_LEAST(GroupNonUniformFMax, 6, group_arithmetic)             \
    AT_LEAST(GroupNonUniformBitwiseAnd, 6, group_arithmetic)       \
    AT_LEAST(GroupNonUniformBitwiseOr, 6, group_arithmetic)        \
    AT_LEAST(GroupNonUniformBitwiseXor, 6, group_arithmetic)       \
    AT_LEAST(GroupNonUniformLogicalAnd, 6, group_arithmetic)       \
    AT_LEAST(GroupNonUniformLogicalOr, 6, group_arithmetic)        \
    AT_LEAST(GroupNonUniformLogicalXor, 6, group_arithmetic)       \
    FIXED(GroupNonUniformElect, 4, elect)                          \
    FIXED(GroupNonUniformBallot, 5, ballot)                        \
    FIXED(GroupNonUniformInverseBallot, 5, ballot_bit)             \
    FIXED(GroupNonUniformBallotBitExtract, 6, ballot_bit)          \
    FIXED(GroupNonUniformBallotBitCount, 6, ballot_count)          \
    FIXED(GroupNonUniformBallotFindLSB, 5, ballot_count)           \
    FIXED(GroupNonUniformBallotFindMSB, 5, ballot_count)           \
    FIXED(GroupNonUniformShuffle, 6, group_shuffle)                \
    FIXED(GroupNonUniformShuffleXor, 6, group_shuffle)             \
    FIXED(GroupNonUniformShuffleUp, 6, group_shuffle)              \
    FIXED(GroupNonUniformShuffleDown, 6, group_shuffle)            \
    AT_LEAST(GroupNonUniformRotateKHR, 6, group_shuffle)           \
    FIXED(SubgroupShuffleINTEL, 5, intel_shuffle)                  \
    FIXED(SubgroupShuffleDownINTEL, 6, intel_shuffle)              \
    FIXED(SubgroupShuffleUpINTEL, 6, intel_shuffle)                \
    FIXED(SubgroupShuffleXorINTEL, 5, intel_shuffle)               \
    FIXED(SubgroupBlockReadINTEL, 4, block_access)                 \
    FIXED(SubgroupBlockWriteINTEL, 3, block_access)                \
    FIXED(Subgroup2DBlockLoadINTEL, 11, 2d_block)                  \
    FIXED(Subgroup2DBlockLoadTransformINTEL, 11, 2d_block)         \
    FIXED(Subgroup2DBlockLoadTransposeINTEL, 11, 2d_block)         \
    FIXED(Subgroup2DBlockPrefetchINTEL, 10, 2d_block)              \
    FIXED(Subgroup2DBlockStoreINTEL, 11, 2d_block)                 \
    FIXED(SubgroupImageBlockReadINTEL, 5, image_block_access)      \
    FIXED(SubgroupImageBlockWriteINTEL, 4, image_block_access)     \
    FIXED(SubgroupImageMediaBlockReadINTEL, 7, media_block)        \
    FIXED(SubgroupImageMediaBlockWriteINTEL, 6, media_block)       \
    SPIRV_COOPERATIVE_OPCODES(FIXED, AT_LEAST, NAMED)              \
    FIXED(ConvertHandleToImageINTEL, 4, handle)                    \
    FIXED(ConvertHandleToSamplerINTEL, 4, handle)                  \
    FIXED(ConvertHandleToSampledImageINTEL, 4, handle)             \
    FIXED(SampledImage, 5, sampled_image)                          \
    FIXED(Image, 4, sampled_image)                                 \
    AT_LEAST(ImageRead, 5, image_read)                             \
    AT_LEAST(ImageFetch, 5, image_read)                            \
    AT_LEAST(ImageSampleExplicitLod, 6, image_read)                \
    AT_LEAST(ImageWrite, 4, image_write)                           \
    FIXED(ImageQueryFormat, 4, image_query)                        \
    FIXED(ImageQueryOrder, 4, image_query)                         \
    FIXED(ImageQuerySizeLod, 5, image_query)                       \
    FIXED(ImageQuerySize, 4, image_query)                          \
    FIXED(ImageQueryLevels, 4, image_query)                        \
    FIXED(ImageQuerySamples, 4, image_query)                       \
    NAMED(Source)                                                  \
    NAMED(Name)                                                    \
    NAMED(String)                                                  \
    NAMED(Extension)                                               \
    NAMED(ExtInstImport)                                           \
    NAMED(MemoryModel)                                             \
    NAMED(EntryPoint)                                              \
    NAMED(ExecutionMode)                                           \
    NAMED(ExecutionModeId)                                         \
    NAMED(Capability)                                              \
    NAMED(Decorate)                                                \
    NAMED(DecorateId)                                              \
    NAMED(GroupDecorate)                                           \
    NAMED(TypeVoid)                                                \
    NAMED(TypeBool)                                                \
    NAMED(TypeInt)                                                 \
    NAMED(TypeFloat)                                               \
    NAMED(TypeVector)                                              \
    NAMED(TypeVectorIdEXT)                                         \
    NAMED(TypeNamedBarrier)                                        \
    NAMED(TypeImage)                                               \
    NAMED(TypeSampler)                                             \
    NAMED(TypeSampledImage)                                        \
    NAMED(TypeArray)                                               \
    NAMED(TypeRuntimeArray)                                        \
    NAMED(TypeStruct)                                              \
    NAMED(TypeOpaque)                                              \
    NAMED(TypePointer)                                             \
    NAMED(TypeFunction)                                            \
    NAMED(TypeEvent)                                               \
    NAMED(TypeForwardPointer)                                      \
    NAMED(ConstantTrue)                                            \
    NAMED(ConstantFalse)                                           \
    NAMED(Constant)                                                \
    NAMED(ConstantComposite)                                       \
    NAMED(ConstantSampler)                                         \
    NAMED(ConstantNull)                                            \
    NAMED(ConstantFunctionPointerINTEL)                            \
    NAMED(SpecConstantTrue)                                        \
    NAMED(SpecConstantFalse)                                       \
    NAMED(SpecConstant)                                            \
    NAMED(SpecConstantComposite)                                   \
    NAMED(SpecConstantOp)                                          \
    NAMED(Function)                                                \
    NAMED(FunctionParameter)                                       \
    NAMED(FunctionEnd)                                             \
    NAMED(Label)

#endif
