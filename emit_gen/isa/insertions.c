/* Adds instructions in the middle of code, in place and in linear time. */
#include "emit_gen/isa/operands.h"

struct gen_inst *gen_insert(struct gen_code *code, gen_insertions *insertions, uint32_t before,
                            enum gen_opcode opcode)
{
    const uint32_t line = before < code->insts.count ? code->insts.items[before].line : 0;

    vector_push(
        &code->ctx->scratch, insertions,
        (struct gen_insertion){
            before, {.opcode = (uint8_t)opcode, .exec_size = 1, .no_mask = true, .line = line}});
    return &vector_last(insertions).inst;
}

void gen_merge_insertions(struct gen_code *code, const gen_insertions *insertions)
{
    uint32_t end = code->insts.count;

    vector_reserve(&code->ctx->kernel, &code->insts, (size_t)end + insertions->count);
    code->insts.count += insertions->count;
    for (uint32_t shift = insertions->count; shift > 0; shift--) {
        const struct gen_insertion *insertion = &insertions->items[shift - 1];
        struct gen_inst *first = &code->insts.items[insertion->before];

        memmove(first + shift, first, (end - insertion->before) * sizeof *first);
        first[shift - 1] = insertion->inst;
        end = insertion->before;
    }
}
