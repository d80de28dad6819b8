/* Errata that need instructions added once registers are assigned. The ids are those of
 * docs/hardware-rules.md. Those at the end of a thread are in sequences.c. W23 needs nothing,
 * since fdiv and pow are never selected. */
#include "emit_gen/operands.h"

static bool needs_operand_cache_flush(const struct gen_inst *inst)
{
    return inst->opcode == GEN_GOTO ||
           (inst->opcode == GEN_SEND && inst->predicate && gen_result_grfs(inst) != 0);
}

static bool is_low_multiply(const struct gen_inst *inst)
{
    return inst->opcode == GEN_MUL || inst->opcode == GEN_MAC;
}

static bool is_high_multiply(const struct gen_inst *inst)
{
    return inst->opcode == GEN_MACH || inst->opcode == GEN_MACL;
}

static bool is_packed(const struct gen_inst *inst, const struct gen_operand *source)
{
    return inst->exec_size > 1 && source->stride == 1;
}

static bool src1_registers_overlap(const struct gen_code *code, const struct gen_inst *a,
                                   const struct gen_inst *b)
{
    if (gen_source_count(a) < 2 || a->src[1].file != GEN_FILE_GRF || b->src[1].file != GEN_FILE_GRF)
        return false;
    const struct gen_span first = gen_source_span(code->family, a, 1),
                          second = gen_source_span(code->family, b, 1);

    return first.first_grf <= second.last_grf && second.first_grf <= first.last_grf;
}

/* W14, for neighbours in the integer pipe. */
static bool multiplies_conflict(const struct gen_code *code, const struct gen_inst *first,
                                const struct gen_inst *second)
{
    const bool is_same_kind = (is_low_multiply(first) && is_low_multiply(second)) ||
                              (is_high_multiply(first) && is_high_multiply(second));
    const bool follows_other =
        is_high_multiply(second) && !is_low_multiply(first) && !is_high_multiply(first);

    return ((is_same_kind && !is_packed(first, &first->src[1])) || follows_other) &&
           is_packed(second, &second->src[1]) && src1_registers_overlap(code, first, second);
}

static void separate_multiplies(struct gen_inst *add)
{
    add->dst = gen_null(GEN_UD);
    add->src[0] = gen_scalar(GEN_UD, 0);
    add->src[1] = gen_immediate(GEN_UD, 0);
}

void gen_make_cache_flush(struct gen_inst *inst, struct gen_operand operand)
{
    inst->exec_size = 4;
    inst->no_mask = true;
    inst->condition = GEN_EQ;
    inst->dst = inst->src[0] = inst->src[1] = inst->src[2] = operand;
}

void gen_apply_workarounds(struct gen_code *code)
{
    const struct target *target = code->ctx->target;
    const struct gen_inst *previous_integer = NULL;
    gen_insertions insertions = {0};

    for (uint32_t i = 0; i < code->insts.count; i++) {
        const struct gen_inst *inst = &code->insts.items[i];

        if (inst->opcode == GEN_LABEL)
            continue;
        if (target_needs(target, WA_FLUSH_OPERAND_CACHE) && needs_operand_cache_flush(inst))
            gen_make_cache_flush(gen_insert(code, &insertions, i, GEN_CSEL),
                                 gen_grf(GEN_W, code->family->grf_bytes, 1));

        if (target_needs(target, WA_SEPARATE_MULTIPLIES) &&
            gen_pipe_of(code->family, inst) == GEN_PIPE_INT &&
            gen_facts(inst)->class == GEN_CLASS_ALU) {
            if (previous_integer && multiplies_conflict(code, previous_integer, inst))
                separate_multiplies(gen_insert(code, &insertions, i, GEN_ADD));
            previous_integer = inst;
        }
    }
    gen_merge_insertions(code, &insertions);
}
