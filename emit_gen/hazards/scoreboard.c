/* Gives each instruction the waits that its dependencies need, on every path that the hardware can
 * take (rules S1 to S15). Nothing may move or be added afterwards.
 *
 * One sweep in layout order carries the pending instructions along forward branches. A loop is
 * rehearsed first, to learn what its back edges bring to its head. Whatever the real sweep brings
 * beyond that is awaited before the branch, so there is no fixed point to find.
 *
 *     add (16) r9:d r7:d 4:w            add (16) r9:d r7:d 4:w
 *     send.ugm (16) r11 r9         =>   send.ugm (16) r11 r9         {A@1,$3}
 *     mul (16) r13:f r11:f r11:f        mul (16) r13:f r11:f r11:f   {$3.dst}
 */
#include "emit_gen/hazards/scoreboard.h"

struct label_state {
    struct arrival *arrivals; /* once a loop's head is passed: what was assumed there */
    uint32_t position;
    uint32_t loop_end; /* the position of the last branch back to it, or 0 */
    bool is_called;
};

/* After a call or return only the branch itself is pending, but its registers are unknown. */
static void arrive_from_elsewhere(struct scoreboard *board)
{
    struct arrival branch = {.pipe = GEN_PIPE_INT, .age_or_token = 1};

    memset(&branch.inst.footprint, 0xff, sizeof branch.inst.footprint);
    pending_merge(&board->now, &branch);
}

static void follow_edge(struct scoreboard *board, uint32_t position, uint32_t label)
{
    struct label_state *target = &board->labels[label];

    if (board->rehearsal_end == 0 && target->position < position)
        scoreboard_await_excess(board, position, target->arrivals);
    else if (board->rehearsal_end == 0 || target->position <= board->rehearsal_end)
        pending_record(&board->now, &board->pool, &target->arrivals);
}

/* S12: even an unconditional goto falls through while other lanes, or a fused thread, go on. */
static void follow_branch(struct scoreboard *board, uint32_t position)
{
    const struct gen_inst *inst = &board->code->insts.items[position];

    if (leaves_function(inst)) {
        pending_clear(&board->now);
        arrive_from_elsewhere(board);
        return;
    }
    pending_change_mask(&board->now);
    if (inst->opcode == GEN_GOTO && inst->branch.uip != inst->branch.jip)
        follow_edge(board, position, inst->branch.uip);
    follow_edge(board, position, inst->branch.jip);
    if (inst->opcode == GEN_JMPI && !inst->predicate && !board->family->has_fused_eus)
        pending_clear(&board->now);
}

static void arrive(struct scoreboard *board, struct label_state *label)
{
    pending_merge(&board->now, label->arrivals);
    scoreboard_index_tokens(board, board->now.busy_tokens);
    if (label->is_called)
        arrive_from_elsewhere(board);
    pending_change_mask(&board->now);
    if (board->rehearsal_end != 0 && label->loop_end != 0) {
        board->rehearsal_end = max_u32(board->rehearsal_end, label->loop_end);
    } else if (board->rehearsal_end == 0) {
        pending_release(&board->pool, &label->arrivals);
        if (label->loop_end != 0)
            pending_record(&board->now, &board->pool, &label->arrivals);
    }
}

static void visit(struct scoreboard *board, uint32_t position)
{
    const struct gen_inst *inst = &board->code->insts.items[position];

    if (inst->opcode == GEN_LABEL) {
        arrive(board, &board->labels[inst->label]);
        return;
    }
    scoreboard_annotate(board, position);
    if (gen_facts(inst)->class == GEN_CLASS_BRANCH)
        follow_branch(board, position);
}

/* Runs through the loop at `head` and all that it contains. Returns the position of its end. */
static uint32_t rehearse(struct scoreboard *board, uint32_t head, uint32_t loop_end)
{
    const bool must_drain = board->must_drain;
    struct arrival *before = NULL;
    uint32_t position = head;

    pending_record(&board->now, &board->pool, &before);
    for (board->rehearsal_end = loop_end; position <= board->rehearsal_end; position++)
        visit(board, position);
    board->rehearsal_end = 0;
    board->must_drain = must_drain;
    pending_clear(&board->now);
    pending_merge(&board->now, before);
    pending_release(&board->pool, &before);
    return position;
}

static void find_loops(struct scoreboard *board)
{
    const struct gen_code *code = board->code;

    for (uint32_t label = 0; label < code->label_count; label++)
        board->labels[label] = (struct label_state){.position = UINT32_MAX};
    for (uint32_t position = 0; position < code->insts.count; position++) {
        const struct gen_inst *inst = &code->insts.items[position];

        if (inst->opcode == GEN_LABEL) {
            board->labels[inst->label].position = position;
        } else if (inst->opcode == GEN_CALL) {
            board->labels[inst->branch.jip].is_called = true;
        } else if (inst->opcode == GEN_GOTO || inst->opcode == GEN_JMPI) {
            struct label_state *target =
                &board->labels[inst->opcode == GEN_GOTO ? inst->branch.uip : inst->branch.jip];

            if (target->position < position)
                target->loop_end = position;
        }
    }
}

void gen_set_scoreboard(struct gen_code *code)
{
    struct context *ctx = code->ctx;

    if (code->family->scoreboard == SCOREBOARD_HARDWARE)
        return;
    struct scoreboard *board = arena_raw_array(&ctx->scratch, struct scoreboard, 1);
    uint32_t rehearsed_until = 0;

    board->code = code;
    board->family = code->family;
    board->labels = arena_raw_array(&ctx->scratch, struct label_state, code->label_count + 1);
    board->pool = (struct arrival_pool){.arena = &ctx->scratch};
    board->syncs = (gen_insertions){0};
    board->token_count = target_grf_mode(ctx->target, code->grf_count)->token_count;
    board->token_clock = STALL_PENALTY;
    memset(board->token_set_at, 0, sizeof board->token_set_at);
    memset(board->twins, 0, sizeof board->twins);
    board->rehearsal_end = 0;
    board->must_drain = false;
    board->writers = board->readers = (struct token_index){0};
    pending_clear(&board->now);
    arrive_from_elsewhere(board);
    find_loops(board);
    for (uint32_t position = 0; position < code->insts.count; position++) {
        const struct gen_inst *inst = &code->insts.items[position];

        if (inst->opcode == GEN_LABEL && position >= rehearsed_until &&
            board->labels[inst->label].loop_end != 0)
            rehearsed_until = rehearse(board, position, board->labels[inst->label].loop_end);
        visit(board, position);
    }
    gen_merge_insertions(code, &board->syncs);
}
