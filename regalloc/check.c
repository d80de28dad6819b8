/* Proves an allocation by following which value each location holds, trusting none of the
 * allocator's analyses.
 *
 * Lane values are followed along the logical graph. Each block's recorded entry state is a claim:
 * the block is run from it, and every edge must establish the claim at its far end, which covers
 * loops by induction. Uniform values are followed along the physical graph: through all blocks in
 * layout order, and nothing in a loop may overwrite what the next round will read again. */
#include "ir/machine/splice.h"
#include "regalloc/internal.h"

/* Names a value, or an operand that is not one, which a copy may still carry. */
struct content {
    uint32_t value, offset_bytes;
    uint16_t part;
    uint8_t kind;
};

struct cell {
    struct content content;
    struct content alias;     /* the value that was collected as this part of a run */
    uint32_t stamp;           /* lane cells count only in the block that wrote them */
    ir_block_id pinned_until; /* a uniform one is read again until this block; 0: not so */
};

struct checker {
    struct context *ctx;
    const struct mir_unit *unit;
    const struct mir_func *func;
    struct cell *slots[MIR_LANE_ZONES], *spills, *uniforms, *spilled_uniforms;
    ir_block_id *def_blocks;
    ir_block_id block;
};

static void require(const struct checker *checker, bool holds, const char *fault, uint32_t value)
{
    if (!holds)
        fail(checker->ctx, FAILURE_INTERNAL, "allocation of %s, block %u: v%u %s",
             checker->func->name, checker->block, value, fault);
}

static struct content content_of(const struct checker *checker, const struct mir_operand *operand)
{
    const bool is_whole = mir_is_lane_value(checker->func, operand);

    return (struct content){operand->value, is_whole ? 0 : operand->offset_bytes,
                            is_whole ? operand->part : 0, operand->kind};
}

static bool same_content(struct content a, struct content b)
{
    return a.kind == b.kind && a.value == b.value && a.offset_bytes == b.offset_bytes &&
           a.part == b.part;
}

static uint32_t dwords_of(const struct checker *checker, const struct mir_operand *operand)
{
    const struct mir_class class = mir_class_of(checker->func, operand->value);

    if (class.zone >= MIR_ZONE_UNIFORM)
        return mir_uniform_bytes(class, checker->unit->layout.width) / DWORD_BYTES;
    return operand->flags & MIR_IN_MEMORY ? mir_spill_dwords(class.zone) : 1;
}

static uint32_t part_count(const struct checker *checker, const struct mir_operand *operand)
{
    return mir_is_lane_value(checker->func, operand)
               ? mir_class_of(checker->func, operand->value).size
               : 1;
}

/* Another part of the same run, where it must be if the run is whole. */
static struct mir_operand part_of(struct mir_operand operand, uint32_t part)
{
    operand.slot = (uint16_t)(operand.slot - operand.part + part);
    operand.part = (uint8_t)part;
    return operand;
}

/* Returns the first of the operand's dwords_of() cells. */
static struct cell *cells_of(const struct checker *checker, const struct mir_operand *operand)
{
    const struct mir_func *func = checker->func;
    const struct mir_value_info *info = &func->values.items[operand->value];
    const uint32_t dwords = dwords_of(checker, operand);

    const enum mir_zone zone = info->class.zone;

    if (zone == MIR_ZONE_UNIFORM) {
        require(checker, info->home + dwords * DWORD_BYTES <= func->uniform_bytes,
                "is outside the uniform area", operand->value);
        require(checker, (func->uniform_base_byte + info->home) % info->class.alignment == 0,
                "is misaligned", operand->value);
        return &checker->uniforms[info->home / DWORD_BYTES];
    }
    if (zone == MIR_ZONE_SPILLED) {
        require(checker, info->home + dwords * DWORD_BYTES <= func->spilled_bytes,
                "is outside the spill area", operand->value);
        return &checker->spilled_uniforms[info->home / DWORD_BYTES];
    }
    if (operand->flags & MIR_IN_MEMORY) {
        const uint32_t first = info->home + operand->part * dwords;

        require(checker,
                first + dwords <= func->spill_dwords &&
                    (first + dwords <= func->spilled_home ||
                     (first - func->spilled_home) * DWORD_BYTES * checker->unit->layout.width >=
                         func->spilled_bytes),
                "is outside the spill area", operand->value);
        return &checker->spills[first];
    }
    require(checker,
            operand->slot < checker->unit->layout.zones[zone].usable_count &&
                operand->slot < func->slots_used[zone],
            "is outside its zone", operand->value);
    require(checker,
            !mir_spans_seam(checker->unit->layout.zones[zone].seam, operand->slot - operand->part,
                            operand->part + 1U),
            "spans the seam", operand->value);
    return &checker->slots[zone][operand->slot];
}

static void overwrite(const struct checker *checker, struct cell *cell, struct content content,
                      mir_value writer)
{
    require(checker, !cell->pinned_until || checker->block > cell->pinned_until,
            "overwrites what a loop reads again", writer);
    *cell = (struct cell){.content = content, .stamp = checker->block + 1};
}

static void put(struct checker *checker, const struct mir_operand *to, struct content content)
{
    struct cell *cells = cells_of(checker, to);

    for (uint32_t i = 0; i < dwords_of(checker, to); i++)
        overwrite(checker, &cells[i], content, to->value);
}

static void define(struct checker *checker, const struct mir_operand *def)
{
    for (uint32_t i = 0; i < part_count(checker, def); i++) {
        const struct mir_operand part = part_of(*def, i);

        put(checker, &part, (struct content){def->value, 0, part.part, MIR_VALUE});
    }
}

/* Returns nothing unless all of the operand's cells agree. */
static struct content get(const struct checker *checker, const struct mir_operand *from)
{
    if (from->kind != MIR_VALUE)
        return content_of(checker, from);
    const struct cell *cells = cells_of(checker, from);
    const bool is_uniform = mir_is_uniform_value(checker->func, from);
    struct content content = cells->content;

    for (uint32_t i = 0; i < dwords_of(checker, from); i++) {
        if (!same_content(cells[i].content, content) ||
            (!is_uniform && cells[i].stamp != checker->block + 1))
            return (struct content){0};
    }
    content.offset_bytes += is_uniform ? from->offset_bytes : 0;
    return content;
}

static void pin_for_loops(const struct checker *checker, struct cell *cells, uint32_t count,
                          ir_block_id def_block)
{
    const struct ir_block_shape *shapes = checker->func->shape->blocks;

    for (ir_block_id loop = shapes[checker->block].loop; loop != IR_NO_INDEX && loop > def_block;
         loop = shapes[loop].outer_loop) {
        for (uint32_t i = 0; i < count; i++)
            cells[i].pinned_until = max_u32(cells[i].pinned_until, shapes[loop].latch);
    }
}

static void check_input(const struct checker *checker, const struct mir_operand *use)
{
    const struct mir_input input = checker->unit->inputs[use->value];

    if (!input.size_bytes || !mir_is_kernel(checker->unit, checker->func))
        return;
    struct cell *cell = &checker->uniforms[(input.byte + use->offset_bytes) / DWORD_BYTES];
    require(checker, cell->content.kind == MIR_FIXED, "is an input that has been overwritten",
            use->value);
    pin_for_loops(checker, cell, 1, IR_ENTRY_BLOCK);
}

static void note_read(const struct checker *checker, const struct mir_operand *use)
{
    if (use->kind == MIR_FIXED)
        check_input(checker, use);
    else if (mir_is_uniform_value(checker->func, use))
        pin_for_loops(checker, cells_of(checker, use), dwords_of(checker, use),
                      checker->def_blocks[use->value]);
}

static void check_use(const struct checker *checker, const struct mir_operand *use)
{
    for (uint32_t i = 0; i < part_count(checker, use); i++) {
        const struct mir_operand part = part_of(*use, i);

        require(checker, same_content(get(checker, &part), content_of(checker, &part)),
                "is not where it is used", use->value);
    }
    note_read(checker, use);
}

static const struct cell *first_cell(const struct checker *checker,
                                     const struct mir_operand *operand)
{
    const struct mir_operand first = part_of(*operand, 0);

    return cells_of(checker, &first);
}

static bool share_register(const struct checker *checker, const struct mir_operand *a,
                           const struct mir_operand *b)
{
    if (a->kind != MIR_VALUE || b->kind != MIR_VALUE ||
        mir_zone_of(checker->func, a->value) != mir_zone_of(checker->func, b->value))
        return false;
    const struct cell *first = first_cell(checker, a), *second = first_cell(checker, b);
    return first < second + dwords_of(checker, b) * part_count(checker, b) &&
           second < first + dwords_of(checker, a) * part_count(checker, a);
}

static void check_constraints(const struct checker *checker, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(checker->func, inst);
    const bool is_tied = inst->flags & MIR_TIED;
    const bool is_transfer = mir_op_has(inst->op, MIR_TRANSFER);
    const bool is_in_place = is_tied && operands[0].slot == operands[inst->def_count].slot;

    for (uint32_t k = 0; k < inst->operand_count; k++) {
        const struct mir_operand *operand = &operands[k];
        const uint32_t rivals =
            inst->flags & MIR_EARLY_DEFS ? inst->operand_count : inst->def_count;

        require(checker, inst->op == MIR_COPY || !(operand->flags & MIR_IN_MEMORY),
                "is used in memory", operand->value);
        require(checker,
                !mir_is_run(checker->func, operand) ||
                    (operand->slot - operand->part) %
                            mir_class_of(checker->func, operand->value).alignment ==
                        0,
                "is misaligned", operand->value);
        require(checker,
                !is_transfer || operand->slot == (k < inst->def_count ? k : k - inst->def_count),
                "is not in the slot that calls use", operand->value);
        for (uint32_t other = k + 1; k < inst->def_count && other < rivals; other++)
            require(checker,
                    (is_tied && k == 0 && other == inst->def_count && is_in_place) ||
                        !share_register(checker, operand, &operands[other]),
                    "overlaps another operand", operand->value);
    }
    require(checker, !is_tied || is_in_place || inst->op == MIR_DPAS,
            "is apart from the use that it is tied to", is_tied ? operands->value : 0);
}

static void clobber_for_call(const struct checker *checker, const struct mir_inst *inst)
{
    const struct mir_unit *unit = checker->unit;
    const struct mir_func *callee = unit->uses_stack ? NULL : &unit->funcs[inst->detail];

    for (uint32_t zone = 0; zone < MIR_LANE_ZONES; zone++)
        memset(checker->slots[zone], 0,
               (callee ? callee->slots_used[zone] : MIR_MAX_SLOTS) * sizeof(struct cell));
    if (!callee || checker->func->uniform_base_byte + checker->func->uniform_bytes -
                           checker->func->sheltered_bytes <=
                       callee->uniform_base_byte)
        return;
    require(checker,
            callee->uniform_base_byte == checker->func->uniform_base_byte &&
                callee->uniform_bytes <= checker->func->return_home,
            "calls a subroutine that overwrites its return address", 0);
    for (uint32_t i = 0; i < callee->uniform_bytes / DWORD_BYTES; i++)
        overwrite(checker, &checker->uniforms[i], (struct content){0}, 0);
}

/* Only the payload and the shelter are sure to be as they were. */
static void clobber_for_splice(const struct checker *checker, const struct mir_inst *inst)
{
    const struct mir_func *func = checker->func;

    for (enum mir_zone zone = 0; zone < MIR_ZONE_UNIFORM; zone++) {
        for (uint32_t slot = 0; slot < func->slots_used[zone]; slot++) {
            if (mir_splice_touches(checker->unit, func, inst, SPLICE_OVERWRITTEN, zone, slot))
                checker->slots[zone][slot] = (struct cell){0};
        }
    }
    for (uint32_t byte = 0; byte + func->sheltered_bytes < func->uniform_bytes;
         byte += DWORD_BYTES) {
        if (checker->uniforms[byte / DWORD_BYTES].content.kind != MIR_FIXED)
            overwrite(checker, &checker->uniforms[byte / DWORD_BYTES], (struct content){0}, 0);
    }
}

static void run_copy(struct checker *checker, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(checker->func, inst);
    const struct content first = get(checker, &operands[0]), second = get(checker, &operands[1]);
    struct content aliases[2] = {0};

    for (uint32_t i = 0; i < 2; i++) {
        if (mir_is_lane_value(checker->func, &operands[i]))
            aliases[i] = cells_of(checker, &operands[i])->alias;
    }
    note_read(checker, &operands[1]);

    put(checker, &operands[0], second);
    cells_of(checker, &operands[0])->alias = aliases[1];
    if (inst->op == MIR_SWAP) {
        put(checker, &operands[1], first);
        cells_of(checker, &operands[1])->alias = aliases[0];
    }
}

/* COLLECT and SPLIT become no code: each part must be in its place, which gets a new name. */
static void rename_parts(struct checker *checker, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(checker->func, inst);
    const bool collects = inst->op == MIR_COLLECT;
    const struct mir_operand *run = collects ? operands : operands + inst->def_count;

    for (uint32_t i = 0; i + 1 < inst->operand_count; i++) {
        struct mir_operand part = part_of(*run, i);
        const struct mir_operand *single = &operands[collects + i];

        if (single->kind == MIR_VALUE && !collects)
            part.slot = single->slot;
        const struct content old = content_of(checker, collects ? single : &part);

        require(checker, single->kind != MIR_VALUE || same_content(get(checker, &part), old),
                "is not in its place in a run", single->value);
        if (!collects && single->kind != MIR_VALUE)
            continue;
        put(checker, &part, content_of(checker, collects ? &part : single));
        if (collects)
            cells_of(checker, &part)->alias = old;
        else
            checker->def_blocks[single->value] = checker->block;
    }
}

/* A message only reads its payload, so the values in a run that it ends are still there. */
static void recover_parts(struct checker *checker, const struct mir_operand *run)
{
    for (uint32_t i = 0; i < part_count(checker, run); i++) {
        const struct mir_operand part = part_of(*run, i);

        put(checker, &part, cells_of(checker, &part)->alias);
    }
}

static void run_instruction(struct checker *checker, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(checker->func, inst);

    if (mir_op_has(inst->op, MIR_INSERTED)) {
        run_copy(checker, inst);
        return;
    }
    check_constraints(checker, inst);
    if (inst->op == MIR_COLLECT || inst->op == MIR_SPLIT) {
        rename_parts(checker, inst);
        return;
    }
    for (uint32_t k = inst->def_count; k < inst->operand_count; k++)
        check_use(checker, &operands[k]);
    for (uint32_t k = inst->def_count; inst->op == MIR_SEND && k < inst->operand_count; k++) {
        if (mir_is_run(checker->func, &operands[k]) && operands[k].flags & MIR_LAST_USE)
            recover_parts(checker, &operands[k]);
    }
    if (inst->op == MIR_CALL)
        clobber_for_call(checker, inst);
    if (inst->op == MIR_SPLICE)
        clobber_for_splice(checker, inst);
    for (uint32_t k = 0; k < inst->def_count; k++) {
        if (operands[k].kind != MIR_VALUE)
            continue;
        define(checker, &operands[k]);
        checker->def_blocks[operands[k].value] = checker->block;
    }
}

/* Assumes the block's claim about its live-in values, or else proves it. */
static void visit_claim(struct checker *checker, const struct mir_block *block, bool assumes)
{
    const struct arena_mark mark = arena_save(&checker->ctx->scratch);
    const struct mir_places *claim =
        mir_all_places(&checker->ctx->scratch, checker->func, block->live_in, block->entry);

    for (uint32_t i = 0; i < 2 * claim->count; i++) {
        const struct mir_place place = claim->items[i / 2].place;
        struct mir_operand operand = mir_value_operand(claim->items[i / 2].value);

        if (i % 2 ? !place.in_memory : place.slot == MIR_NO_SLOT)
            continue;
        operand.slot = place.slot;
        operand.flags = i % 2 ? MIR_IN_MEMORY : 0;
        if (assumes)
            define(checker, &operand);
        else
            check_use(checker, &operand);
    }
    arena_restore(&checker->ctx->scratch, mark);
}

static void check_edge(struct checker *checker, const struct mir_block *succ)
{
    const struct mir_func *func = checker->func;
    const uint32_t index = mir_pred_index(succ, checker->block);

    visit_claim(checker, succ, false);
    for (uint32_t i = 0; i < succ->phi_count; i++) {
        const struct mir_operand *phi = mir_operands(func, mir_inst(func, succ->insts.items[i]));
        const struct mir_operand *incoming = &phi[1 + index];

        for (uint32_t part = 0; incoming->kind != MIR_UNDEFINED && part < part_count(checker, phi);
             part++) {
            const struct mir_operand to = part_of(*phi, part), from = part_of(*incoming, part);

            require(checker, same_content(get(checker, &to), content_of(checker, &from)),
                    "does not receive its operand", phi->value);
        }
    }
    /* From here on nothing else may take a uniform phi's home, even in blocks that are skipped. A
     * thread that leaves a loop has not made the latch's copies, unless its branch did. */
    const struct mir_block *block = &func->blocks[checker->block];
    const bool is_forward = succ > block;

    for (uint32_t i = 0; i < succ->phi_count; i++) {
        const struct mir_operand *phi = mir_operands(func, mir_inst(func, succ->insts.items[i]));

        if (mir_is_uniform_value(func, phi) &&
            (is_forward ||
             (!block->is_predicated && !share_register(checker, phi, &phi[1 + index]))))
            put(checker, phi, content_of(checker, phi));
    }
}

/* Where the copies that end a block start. */
static uint32_t first_edge_copy(const struct mir_func *func, const struct mir_block *block)
{
    uint32_t first = block->insts.count - 1;

    while (first > 0 && mir_op_has(mir_inst(func, block->insts.items[first - 1])->op, MIR_INSERTED))
        first--;
    return first;
}

/* Lanes that leave a loop all at once skip its latch, and find the uniform phis that were still
 * intact before the latch's copies. */
static index_vector phis_left_intact(const struct checker *checker, const struct mir_block *block)
{
    const struct mir_func *func = checker->func;
    const struct mir_block *header = &func->blocks[block->succs[0]];
    index_vector intact = {0};

    if (block->succ_count != 1 || block->succs[0] > checker->block || block->is_predicated ||
        func->shape->blocks[block->succs[0]].has_divergent_exit)
        return intact;
    for (uint32_t i = 0; i < header->phi_count; i++) {
        const struct mir_operand *phi = mir_operands(func, mir_inst(func, header->insts.items[i]));

        if (mir_is_uniform_value(func, phi) &&
            same_content(get(checker, phi), content_of(checker, phi)))
            vector_push(&checker->ctx->scratch, &intact, phi->value);
    }
    return intact;
}

static void check_block(struct checker *checker)
{
    const struct mir_func *func = checker->func;
    const struct mir_block *block = &func->blocks[checker->block];

    const uint32_t edge_start = first_edge_copy(func, block);
    index_vector intact = {0};

    visit_claim(checker, block, true);
    for (uint32_t i = 0; i < block->insts.count; i++) {
        const struct mir_inst *inst = mir_inst(func, block->insts.items[i]);
        const struct mir_operand *def = mir_operands(func, inst);

        if (i == edge_start)
            intact = phis_left_intact(checker, block);
        if (inst->op != MIR_PHI) {
            run_instruction(checker, inst);
            continue;
        }
        checker->def_blocks[def->value] = checker->block;
        if (mir_is_uniform_value(func, def))
            check_use(checker, def);
        else
            define(checker, def);
    }
    for (uint32_t s = 0; s < block->succ_count; s++)
        check_edge(checker, &func->blocks[block->succs[s]]);
    for (uint32_t i = 0; i < intact.count; i++) {
        const struct mir_operand phi = mir_value_operand(intact.items[i]);

        put(checker, &phi, content_of(checker, &phi));
    }
}

static void check_function(struct context *ctx, const struct mir_unit *unit,
                           const struct mir_func *func)
{
    struct arena *arena = &ctx->scratch;
    struct checker checker = {
        .ctx = ctx,
        .unit = unit,
        .func = func,
        .spills = arena_array(arena, struct cell, func->spill_dwords),
        .uniforms = arena_array(arena, struct cell, func->uniform_bytes / DWORD_BYTES),
        .spilled_uniforms = arena_array(arena, struct cell, func->spilled_bytes / DWORD_BYTES),
        .def_blocks = arena_array(arena, ir_block_id, func->values.count),
    };

    for (uint32_t zone = 0; zone < MIR_LANE_ZONES; zone++)
        checker.slots[zone] = arena_array(arena, struct cell, MIR_MAX_SLOTS);
    for (uint32_t fixed = 0; mir_is_kernel(unit, func) && fixed < unit->fixed_count; fixed++) {
        const struct mir_input input = unit->inputs[fixed];

        for (uint32_t byte = input.byte; byte < input.byte + input.size_bytes; byte++)
            checker.uniforms[byte / DWORD_BYTES].content.kind = MIR_FIXED;
    }
    for (checker.block = 0; checker.block < func->block_count; checker.block++)
        check_block(&checker);
}

void regalloc_check(struct context *ctx, const struct mir_unit *unit)
{
    for (uint32_t i = 0; i < unit->func_count; i++) {
        const struct arena_mark mark = arena_save(&ctx->scratch);

        check_function(ctx, unit, &unit->funcs[i]);
        arena_restore(&ctx->scratch, mark);
    }
}
