/* The rules on where the operands of arithmetic and logic may lie. */
#include "sim/check/rules_common.h"

static bool is_register(const struct sim_operand *operand)
{
    return operand->file != SIM_FILE_NULL && operand->file != SIM_FILE_IMM;
}

static uint32_t dst_stride_bytes(const struct sim_inst *inst)
{
    return inst->dst.hstride * sim_type_bytes(inst->dst.type);
}

static void check_shape(const struct sim_subject *s, const struct sim_operand *src)
{
    const uint32_t lanes = s->inst->exec_size;

    sim_forbid(s, src->width > lanes, "R2", "a region is wider than the execution size");
    /* On an Atom IGC writes <4;1,4>, for the sake of R27. */
    sim_forbid(s,
               src->width == 1 && src->hstride != 0 && (s->rules->strict || !s->platform->is_atom),
               "R2", "width 1 needs horizontal stride 0");
    if (src->per_row)
        return;
    sim_forbid(
        s, lanes == src->width && src->hstride != 0 && src->vstride != src->width * src->hstride,
        "R2", "a single row needs a vertical stride of its width times its horizontal stride");
    sim_forbid(s, lanes == 1 && src->vstride != 0, "R2", "one lane needs the region <0;1,0>");
    sim_forbid(s, src->vstride == 0 && src->hstride == 0 && src->width != 1, "R2",
               "strides of 0 need width 1");
}

static void check_rows(const struct sim_subject *s, const struct sim_operand *src)
{
    const uint32_t grf_bytes = s->platform->grf_bytes;
    bool crosses = false;

    for (uint32_t lane = 0; src->width > 1 && lane + src->width <= s->inst->exec_size;
         lane += src->width)
        crosses |= sim_lane_offset(src, lane) / grf_bytes !=
                   sim_lane_offset(src, lane + src->width - 1) / grf_bytes;
    sim_forbid(s, crosses, "R3", "a row crosses a register boundary");
}

static bool is_plain_copy(const struct sim_inst *inst)
{
    const struct sim_operand *src = &inst->src[0];

    return inst->opcode == SIM_OP_MOV && !inst->saturate && !src->negate && !src->absolute &&
           (sim_type_bytes(src->type) == 1 ||
            (src->file == SIM_FILE_IMM && sim_type_bytes(src->type) == 2 && src->type < SIM_HF));
}

static void check_narrow_destination(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const uint32_t execution_bytes = sim_execution_bytes(inst);
    const uint32_t size = sim_type_bytes(inst->dst.type);
    const uint32_t misalignment = inst->dst.offset_bytes % execution_bytes;

    if (size >= execution_bytes)
        return;
    if (size == 1 && inst->dst.hstride == 1) {
        sim_forbid(s, !is_plain_copy(inst), "R6", "only a plain copy may write packed bytes");
        return;
    }
    if (sim_mixes_floats(inst) || (size == 1 && is_plain_copy(inst)))
        return;
    if (size == 1 && dst_stride_bytes(inst) > execution_bytes && !s->rules->strict)
        return;
    sim_forbid(s, dst_stride_bytes(inst) != execution_bytes, "R5",
               "the destination's stride is not the execution type's size");
    /* With 64-byte registers IGC writes any byte of the dword. */
    if (size == 1 && s->platform->family >= SIM_XE_HPC && !s->rules->strict)
        return;
    sim_forbid(s, misalignment > (size == 1), "R5",
               "the destination is not aligned to the execution type");
}

static void check_half_conversion(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const bool to_half = inst->dst.type == SIM_HF && !sim_type_is_float(inst->src[0].type);
    const bool from_half = inst->src[0].type == SIM_HF && !sim_type_is_float(inst->dst.type);

    if (inst->opcode != SIM_OP_CMP && (to_half || from_half)) {
        sim_forbid(s, dst_stride_bytes(inst) != 4 || inst->dst.offset_bytes % 4 != 0, "R7",
                   "a conversion between integer and half must write aligned dwords");
    }
}

static void check_vector_immediate(const struct sim_subject *s, const struct sim_operand *src)
{
    sim_forbid(s,
               s->inst->dst.offset_bytes % 16 != 0 ||
                   (dst_stride_bytes(s->inst) != sim_type_bytes(src->type) && s->rules->strict),
               "R9",
               "a vector immediate needs a 16-byte-aligned destination with its element's stride");
}

static bool is_on_float_or_long_pipe(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;

    return s->family >= SIM_XE_HPG &&
           (sim_execution_bytes(inst) == 8 || sim_type_bytes(inst->dst.type) == 8 ||
            sim_type_is_float(inst->dst.type));
}

static bool is_special_register(const struct sim_operand *operand)
{
    return is_register(operand) && operand->file != SIM_FILE_GRF && operand->file != SIM_FILE_ACC;
}

/* The float and 64-bit pipes cannot move data between lanes. */
static void check_lane_alignment(const struct sim_subject *s, const struct sim_operand *src)
{
    const struct sim_inst *inst = s->inst;

    sim_forbid(s, is_special_register(src), "R10",
               "a float or 64-bit operation reads an architecture register");
    if (sim_is_scalar(inst, src) || src->indirect || src->file == SIM_FILE_NULL)
        return;
    if (sim_mixes_floats(inst) && inst->opcode == SIM_OP_MOV &&
        (dst_stride_bytes(inst) == 2 || sim_byte_stride(inst, src) == 2))
        return;
    sim_forbid(
        s,
        sim_byte_stride(inst, src) != max_u32(dst_stride_bytes(inst), sim_type_bytes(src->type)) ||
            src->offset_bytes != inst->dst.offset_bytes,
        "R10", "a source of a float or 64-bit operation is not laid out like the destination");
}

static bool takes_qword_path(const struct sim_inst *inst)
{
    const bool multiplies_dwords =
        inst->opcode == SIM_OP_MUL && !sim_type_is_float(inst->src[0].type) &&
        sim_type_bytes(inst->src[0].type) == 4 && sim_type_bytes(inst->src[1].type) == 4;

    return multiplies_dwords || sim_execution_bytes(inst) == 8 ||
           sim_type_bytes(inst->dst.type) == 8;
}

static bool is_direct_grf_or_none(const struct sim_operand *operand)
{
    return !is_register(operand) || (operand->file == SIM_FILE_GRF && !operand->indirect);
}

/* An Atom's 64-bit unit has no crossbar, and only general registers are wired to it. */
static void check_qword_path(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    bool is_plain =
        is_direct_grf_or_none(&inst->dst) && !inst->acc_write && inst->opcode != SIM_OP_MAC;

    for (uint32_t i = 0; i < inst->src_count; i++) {
        const struct sim_operand *src = &inst->src[i];

        is_plain &= is_direct_grf_or_none(src);
        if (inst->align16 || sim_is_scalar(inst, src))
            continue;
        sim_forbid(s,
                   sim_byte_stride(inst, src) != dst_stride_bytes(inst) ||
                       dst_stride_bytes(inst) % 8 != 0 ||
                       src->offset_bytes != inst->dst.offset_bytes,
                   "R27", "a source does not lie in the destination's qwords");
        sim_forbid(s, src->vstride != src->width * src->hstride, "R27",
                   "the vertical stride is not the width times the horizontal one");
    }
    sim_forbid(s, !is_plain, "R27", "an operand is indirect, or an architecture register");
}

/* Packing narrow elements goes through a crossbar that keeps each in its place within a wrap. */
static void check_crossbar(const struct sim_subject *s, uint32_t index)
{
    const struct sim_inst *inst = s->inst;
    const struct sim_operand *src = &inst->src[index];
    const uint32_t size = sim_type_bytes(src->type);
    const uint32_t stride = sim_byte_stride(inst, src);
    const uint32_t dst_stride = dst_stride_bytes(inst);

    if (size > 2 || dst_stride > 2 || sim_type_is_float(inst->dst.type) ||
        sim_is_scalar(inst, src) || src->indirect || stride == SIM_IRREGULAR ||
        stride < (dst_stride == 1 ? 2 : 4))
        return;

    const uint32_t wrap = max_u32(1, s->platform->grf_bytes / stride);

    sim_forbid(s, inst->dst.offset_bytes / dst_stride % wrap != src->offset_bytes / stride, "R11",
               "a strided byte or word source does not line up with its packed destination");
    sim_forbid(s,
               s->rules->strict && s->family >= SIM_XE2 && size == 1 && stride == 4 &&
                   sim_type_bytes(inst->dst.type) == 2 && (index > 0 || src->offset_bytes % 4 >= 2),
               "R11", "a packed word takes a byte that is not in the low word of src0");
}

static void check_three_sources(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const struct sim_operand *src2 = &inst->src[2];

    if (s->family == SIM_GEN9) {
        bool misaligned = inst->exec_size > 1 && inst->dst.offset_bytes % 16 != 0;

        for (uint32_t i = 0; i < 3; i++)
            misaligned |= !sim_is_scalar(inst, &inst->src[i]) && inst->src[i].hstride &&
                          inst->src[i].offset_bytes % 16 != 0;
        sim_forbid(s, misaligned, "R12", "an Align16 operand is not 16-byte aligned");
        return;
    }
    sim_forbid(s, s->family <= SIM_GEN12LP && inst->dst.offset_bytes % 8 != 0, "R12",
               "the destination is not 8-byte aligned");
    if (!sim_is_scalar(inst, src2) && !sim_mixes_floats(inst) && inst->dst.file != SIM_FILE_NULL) {
        sim_forbid(s,
                   sim_byte_stride(inst, src2) != dst_stride_bytes(inst) ||
                       src2->offset_bytes != inst->dst.offset_bytes,
                   "R12", "src2 is neither scalar nor laid out like the destination");
    }
}

static void check_mixed_floats(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const bool packs = inst->dst.type == SIM_HF && inst->dst.hstride == 1;

    sim_forbid(s, packs && inst->dst.offset_bytes % 16 != 0, "R13",
               "a packed half destination is not 16-byte aligned");
    sim_forbid(s, inst->dst.type == SIM_HF && inst->dst.hstride > 2 && inst->exec_size > 1, "R13",
               "halves made from floats are neither packed nor one to a dword");
    sim_forbid(s, sim_has_indirect_source(inst) && (inst->opcode != SIM_OP_MOV || s->rules->strict),
               "R13", "an operation on half and float has an indirect source");
    sim_forbid(
        s, s->family == SIM_GEN11 && (inst->opcode != SIM_OP_MOV || (packs && inst->exec_size > 1)),
        "R13", "half and float meet only in a mov, which writes dwords");
    if (inst->opcode == SIM_OP_MOV)
        return;
    sim_forbid(s, s->family < SIM_XE2 && inst->exec_size > s->platform->native_lanes, "R13",
               "an operation on half and float is wider than native");
    sim_forbid(s,
               inst->opcode == SIM_OP_SEL && inst->dst.type == SIM_HF &&
                   (s->family < SIM_XE_HPG || sim_is_dg2(s->platform)),
               "R13", "sel cannot narrow float to half");
}

static void check_second_pass(const struct sim_subject *s, const struct sim_operand *src)
{
    const struct sim_inst *inst = s->inst;
    const uint32_t grf_bytes = s->platform->grf_bytes;
    const uint32_t half = inst->exec_size / 2U;
    const uint32_t dst_size = sim_type_bytes(inst->dst.type);
    uint64_t written = 0; /* a bit for each dword, from the destination's register on */
    bool hazard = false;

    if (src->reg > inst->dst.reg + 1 || src->reg + 1 < inst->dst.reg ||
        sim_lane_offset(&inst->dst, inst->exec_size - 1U) / grf_bytes != 1)
        return;
    for (uint32_t lane = 0; lane < half; lane++)
        written |= low_mask(divide_rounding_up(dst_size, 4))
                   << sim_lane_offset(&inst->dst, lane) / 4;
    for (uint32_t lane = half; lane < inst->exec_size; lane++) {
        const uint32_t dword =
            (src->reg * grf_bytes + sim_lane_offset(src, lane) - inst->dst.reg * grf_bytes) / 4;

        hazard |= dword < 64 &&
                  (written >> dword & low_mask(divide_rounding_up(sim_type_bytes(src->type), 4)));
    }
    sim_forbid(s, hazard, "R19", "the second pass reads what the first has written");
}

static void check_indirect(const struct sim_subject *s, uint32_t index)
{
    enum { ADDRESS_WORDS = 16, OFFSET_LIMIT = 512 };
    const struct sim_inst *inst = s->inst;
    const struct sim_operand *src = &inst->src[index];

    sim_forbid(s, src->address_offset < -OFFSET_LIMIT || src->address_offset >= OFFSET_LIMIT, "R20",
               "the indirect offset is out of range");
    if (!src->per_row)
        return;
    sim_forbid(s, index != 0 || (inst->condition != SIM_COND_NONE && inst->opcode != SIM_OP_SEL),
               "R20", "per-lane addressing is for src0 only, and without a condition");
    sim_forbid(s,
               s->family >= SIM_XE_HPG &&
                   (sim_type_is_float(src->type) || sim_type_bytes(src->type) == 8),
               "R20", "per-lane addressing is for integers of at most 32 bits");
    sim_forbid(s, src->address_subreg + inst->exec_size / src->width > ADDRESS_WORDS, "R20",
               "the addresses reach past a0");
}

static void check_source(const struct sim_subject *s, uint32_t index)
{
    const struct sim_inst *inst = s->inst;
    const struct sim_operand *src = &inst->src[index];
    const bool is_direct_grf = src->file == SIM_FILE_GRF && !src->indirect;

    if (src->type >= SIM_UV)
        check_vector_immediate(s, src);
    sim_forbid(s, src->file == SIM_FILE_NULL && inst->src_count < 3 && inst->opcode != SIM_OP_MOVI,
               "R9", "a source is null");
    if (!is_register(src))
        return;
    sim_forbid(s, !src->indirect && src->offset_bytes % sim_type_bytes(src->type) != 0, "R2",
               "a source is not aligned to its type");
    if (inst->src_count < 3 && src->mme == SIM_NO_MME && inst->condition != SIM_COND_EARLY_OUT) {
        check_shape(s, src);
        if (is_direct_grf && s->family < SIM_XE_HPC)
            check_rows(s, src);
    }
    if (is_on_float_or_long_pipe(s))
        check_lane_alignment(s, src);
    if (s->family >= SIM_XE_HPC)
        check_crossbar(s, index);
    if (src->indirect)
        check_indirect(s, index);
    if (is_direct_grf && inst->dst.file == SIM_FILE_GRF && !inst->dst.indirect &&
        (sim_is_xe(s->family) || s->rules->strict))
        check_second_pass(s, src);
}

void sim_check_regions(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;

    sim_forbid(s, inst->dst.hstride == 0, "R2", "the destination's stride is 0");
    if (inst->dst.hstride == 0)
        return;
    sim_forbid(s, inst->dst.offset_bytes % sim_type_bytes(inst->dst.type) != 0, "R2",
               "the destination is not aligned to its type");
    sim_forbid(s,
               s->rules->strict && is_on_float_or_long_pipe(s) && is_special_register(&inst->dst) &&
                   inst->dst.file != SIM_FILE_SCALAR,
               "R10", "a float or 64-bit operation writes an architecture register");
    for (uint32_t i = 0; i < inst->src_count; i++)
        check_source(s, i);
    if (s->platform->is_atom && takes_qword_path(inst))
        check_qword_path(s);
    check_narrow_destination(s);
    check_half_conversion(s);
    if (inst->src_count == 3)
        check_three_sources(s);
    if (sim_mixes_floats(inst))
        check_mixed_floats(s);
}
