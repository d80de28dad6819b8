/* Align16 has no strides (R12). So a mad of halves that lie one to a dword runs on every word, into
 * the temporary register, from where the live lanes take theirs:
 *
 *     (W) mad (16) r7<1>:hf r10<1>:hf r12<1>:hf r14<1>:hf
 *         mov (8)  r16<2>:uw r7<2>:uw
 */
#include "emit_gen/lower/lowering.h"

static struct gen_operand as_packed(const struct lowering *lowering, struct gen_operand source)
{
    ensure(lowering->ctx,
           source.stride == 0 ||
               (source.stride == 2 && (uint32_t)source.byte % lowering->family->grf_bytes == 0));
    source.stride /= 2;
    return source;
}

void emit_spaced_half_mad(const struct lowering *lowering, const struct gen_inst *model,
                          const struct spread *operands)
{
    const uint32_t lanes = lowering->family->min_simd, temp_byte = lowering->layout->temp_byte;

    for (uint32_t lane = 0; lane < lowering->layout->width; lane += lanes) {
        struct gen_inst *inst = gen_emit(lowering->code, GEN_MAD, 2 * lanes);
        struct gen_operand dst = at_lane(lowering, operands[0], lane);

        inst->no_mask = true;
        inst->saturate = model->saturate;
        inst->dst = gen_grf(GEN_HF, temp_byte, 1);
        for (uint32_t i = 0; i < COUNT_OF(inst->src); i++)
            inst->src[i] = as_packed(lowering, at_lane(lowering, operands[1 + i], lane));
        dst.type = GEN_UW;
        inst = gen_emit1(lowering->code, GEN_MOV, lanes, dst, gen_grf(GEN_UW, temp_byte, 2));
        inst->channel_offset = (uint8_t)lane;
        inst->predicate = model->predicate;
        inst->invert_predicate = model->invert_predicate;
        inst->flag = model->flag;
    }
}
