/* Lets the system routine stop a thread in mid-course (P7). The routine needs r0 for itself, so the
 * kernel works from a copy, for which the layout has a register:
 *
 *     mul (1) r5.0 r0.1 r3.0      mov (8) r9 r0
 *                                 mul (1) r5.0 r9.1 r3.0
 *
 * On most families it needs r1 too. No value is given that, and what arrives there may be read. */
#include "emit_gen/isa/descriptors.h"
#include "emit_gen/isa/operands.h"
#include "emit_gen/lower/lowering.h"

static bool is_in_grf(const struct target_family *family, const struct gen_operand *operand,
                      uint32_t grf)
{
    return (uint32_t)operand->byte - grf * family->grf_bytes < family->grf_bytes &&
           operand->file == GEN_FILE_GRF;
}

/* An argument in r1 can be a message's payload as it lies. */
static bool stands_in_the_way(const struct target_family *family, const struct gen_inst *inst)
{
    const struct target_preemption needs = family->preemption;
    const bool needs_r1 = needs.grf_count > 1;

    if (needs_r1 && is_in_grf(family, &inst->dst, 1))
        return true;
    if (inst->opcode != GEN_SEND)
        return false;
    if (needs_r1 && (is_in_grf(family, &inst->src[0], 1) || is_in_grf(family, &inst->src[1], 1)))
        return true;
    return inst->function == GEN_SFID_SAMPLER && !(inst->send.descriptor & DESCRIPTOR_HEADER) &&
           (gen_is_fetch(inst) ? needs.fetch_header : needs.sample_header);
}

void allow_preemption(const struct gen_unit *unit, struct gen_code *code)
{
    const struct target_family *family = code->family;
    const uint32_t copy_byte = unit->mir.layout.r0_copy_byte;
    VECTOR(struct gen_operand *) readers = {0};
    gen_insertions insertions = {0};

    if (copy_byte == 0)
        return;
    for (uint32_t i = code->start_count; i < code->insts.count; i++) {
        struct gen_inst *inst = &code->insts.items[i];

        if (stands_in_the_way(family, inst))
            return;
        for (uint32_t k = 0; k < gen_source_count(inst); k++) {
            if (is_in_grf(family, &inst->src[k], 0))
                vector_push(&code->ctx->scratch, &readers, &inst->src[k]);
        }
    }
    code->is_preemptible = true;
    for (uint32_t i = 0; i < readers.count; i++)
        readers.items[i]->byte = (int16_t)((uint32_t)readers.items[i]->byte + copy_byte);
    struct gen_inst *copy = gen_insert(code, &insertions, code->start_count, GEN_MOV);

    copy->exec_size = (uint8_t)(family->grf_bytes / DWORD_BYTES);
    copy->dst = gen_grf(GEN_UD, copy_byte, 1);
    copy->src[0] = gen_grf(GEN_UD, 0, 1);
    gen_merge_insertions(code, &insertions);
}
