/* Replaces calla, which takes no register before Xe-HPG (W25), by a jump over a computed distance.
 * That counts instructions, so this follows the scoreboard and writes its own waits. */
#include "emit_gen/isa/operands.h"

static const struct gen_scoreboard after_previous = {.pipe = GEN_PIPE_IMPLIED, .distance = 1};

static struct gen_operand dword_at(struct gen_operand place)
{
    return gen_scalar(GEN_D, (uint32_t)place.byte);
}

static struct gen_operand negative(struct gen_operand operand)
{
    operand.modifiers = GEN_NEGATE;
    return operand;
}

static struct gen_inst *insert_add(struct gen_code *code, gen_insertions *insertions,
                                   uint32_t before, struct gen_operand sum,
                                   struct gen_operand first, struct gen_operand second)
{
    struct gen_inst *add = gen_insert(code, insertions, before, GEN_ADD);

    add->dst = sum;
    add->src[0] = first;
    add->src[1] = second;
    add->keeps_full_size = true;
    return add;
}

static void call_by_distance(struct gen_code *code, gen_insertions *insertions, uint32_t position)
{
    enum { INSTS_BEFORE_CALL = 3 };
    struct gen_inst *call = &code->insts.items[position];
    const struct gen_operand target = dword_at(call->src[0]);
    const struct gen_operand here = gen_register(GEN_FILE_IP, GEN_UD, 0, 0);

    if (call->scoreboard.token_use != GEN_NO_TOKEN)
        gen_insert(code, insertions, position, GEN_SYNC)->scoreboard = call->scoreboard;
    insert_add(code, insertions, position, target, negative(here), target)->scoreboard =
        after_previous;
    insert_add(code, insertions, position, target, target,
               gen_immediate(GEN_D, (uint32_t) - (INSTS_BEFORE_CALL * GEN_INST_BYTES)))
        ->scoreboard = after_previous;

    /* A call without lanes may be dropped with its wait (S14). */
    struct gen_inst *wait = gen_insert(code, insertions, position, GEN_SYNC);

    wait->scoreboard = after_previous;
    wait->keeps_full_size = true;
    call->opcode = GEN_CALL_BY;
    call->scoreboard = (struct gen_scoreboard){0};
}

/* Before Xe call takes no register either. A call of the next instruction still gives the callee a
 * mask of its own, without which a recursive one would wake its caller's lanes. */
static void call_by_jump(struct gen_code *code, gen_insertions *insertions, uint32_t position)
{
    enum { INSTS_AFTER_CALL = 3 };
    const struct gen_inst absolute = code->insts.items[position];
    const struct gen_operand target = dword_at(absolute.src[0]), link = dword_at(absolute.dst);
    const uint32_t next = gen_new_label(code);
    struct gen_inst *call = gen_insert(code, insertions, position, GEN_CALL);

    *call = absolute;
    call->opcode = GEN_CALL;
    call->branch.jip = next;
    gen_insert(code, insertions, position, GEN_LABEL)->label = next;
    insert_add(code, insertions, position, link, link,
               gen_immediate(GEN_D, INSTS_AFTER_CALL * GEN_INST_BYTES))
        ->switches_thread = target_needs(code->ctx->target, WA_SWITCH_AFTER_CALL);
    /* jmpi counts from the next instruction (C4), which is where the callee now returns. */
    insert_add(code, insertions, position, target, target, negative(link));
    code->insts.items[position] = (struct gen_inst){.opcode = GEN_JMPI_BY,
                                                    .exec_size = 1,
                                                    .no_mask = true,
                                                    .src[0] = target,
                                                    .line = absolute.line};
}

void gen_make_calls_relative(struct gen_code *code)
{
    gen_insertions insertions = {0};

    if (!target_needs(code->ctx->target, WA_RELATIVE_CALLS))
        return;
    for (uint32_t i = 0; i < code->insts.count; i++) {
        if (code->insts.items[i].opcode != GEN_CALLA)
            continue;
        if (code->family->calls_by_jump)
            call_by_jump(code, &insertions, i);
        else
            call_by_distance(code, &insertions, i);
    }
    gen_merge_insertions(code, &insertions);
}
