/* As in the allocator, lane values are followed along the logical graph and uniform ones along the
 * physical one. A loop's header forgets whatever the loop overwrites. */
#include "emit_gen/debug/contents.h"

#include "emit_gen/lower/lowering.h"
#include "ir/analysis/dominators.h"

/* A cell is a slot or a dword. It holds twice a value, plus 1 for its second spilled dword. */
enum { EMPTY = 0, INPUT = 1 };

struct whereabouts {
    uint32_t slots[2], spill; /* cells where it was last put; they may have lost it since */
    ir_block_id def_block;
};

struct debug_contents {
    struct lowering lowering;
    ir_dominators dominators;
    /* The lane zones, the lanes' spills, spilled uniform values, then the register file. */
    uint32_t *cells;
    uint32_t first_slots[MIR_LANE_ZONES], first_spill, first_spilled, first_register, cell_count;
    uint32_t *exits; /* per block: the cells before `first_spilled` */
    uint32_t
        *unmasked_until; /* per such cell: 1 + the last block that may write idle lanes of it */
    struct whereabouts *values;
    mir_value carried[2]; /* what the copy in hand takes to each operand */
    bool only_erases;
};

struct cell_range {
    uint32_t first, count;
};

static uint32_t register_byte(const struct debug_contents *contents, struct mir_operand operand)
{
    operand.type = GEN_UW;
    return (uint32_t)locate(&contents->lowering, &operand).first.byte;
}

/* Of a lane value, those of the operand's part. */
static struct cell_range cells_of(const struct debug_contents *contents,
                                  const struct mir_operand *operand)
{
    const struct mir_value_info *info = &contents->lowering.func->values.items[operand->value];
    const enum mir_zone zone = info->class.zone;

    if (zone >= MIR_ZONE_UNIFORM)
        return (struct cell_range){
            zone == MIR_ZONE_SPILLED
                ? contents->first_spilled + info->home / DWORD_BYTES
                : contents->first_register +
                      register_byte(contents, mir_value_operand(operand->value)) / DWORD_BYTES,
            mir_uniform_bytes(info->class, contents->lowering.layout->width) / DWORD_BYTES};
    if (operand->flags & MIR_IN_MEMORY)
        return (struct cell_range){contents->first_spill + info->home +
                                       operand->part * mir_spill_dwords(zone),
                                   mir_spill_dwords(zone)};
    return (struct cell_range){contents->first_slots[zone] + operand->slot, 1};
}

static void remember(struct debug_contents *contents, uint32_t cell)
{
    const uint32_t content = contents->cells[cell];
    struct whereabouts *value = &contents->values[content / 2];

    if (content % 2 != 0 || cell >= contents->first_spilled)
        return;
    if (cell >= contents->first_spill)
        value->spill = cell;
    else
        value->slots[value->slots[0] != cell && contents->cells[value->slots[0]] == content] = cell;
}

static void put(struct debug_contents *contents, struct cell_range range, mir_value value)
{
    for (uint32_t i = 0, cell = range.first; i < range.count; i++, cell++) {
        contents->cells[cell] =
            value ? 2 * value + (cell < contents->first_spilled ? i : 0) : EMPTY;
        remember(contents, cell);
    }
}

static void erase(struct debug_contents *contents, struct cell_range range, bool is_masked)
{
    put(contents, range, 0);
    for (uint32_t i = 0; !is_masked && !contents->only_erases && i < range.count &&
                         range.first + i < contents->first_spill;
         i++)
        contents->unmasked_until[range.first + i] = contents->lowering.block + 1;
}

/* The allocator keeps waiting lanes' values from such writes only if they are live. */
static bool keeps_to_mask(const struct debug_contents *contents, const struct mir_inst *inst)
{
    const struct lowering *lowering = &contents->lowering;
    const bool loads_do = !target_needs(lowering->ctx->target, WA_SEND_WRITES_ALL_LANES);

    switch (inst->op) {
    case MIR_MOVE:
        return loads_do || !(mir_operands(lowering->func, inst)[1].flags & MIR_IN_MEMORY);
    case MIR_SEND: return loads_do && !lowering->unit->mir.messages.items[inst->detail].is_uniform;
    case MIR_PHI:
    case MIR_SWAP:
    case MIR_SPLIT:
    case MIR_ALU:
    case MIR_MULTIPLY:
    case MIR_CARRY:
    case MIR_PACK: return true;
    default: return false;
    }
}

static void erase_for_call(struct debug_contents *contents, const struct mir_inst *inst)
{
    const struct mir_unit *unit = &contents->lowering.unit->mir;
    const struct mir_func *func = contents->lowering.func,
                          *callee = unit->uses_stack ? func : &unit->funcs[inst->detail];

    for (enum mir_zone zone = 0; zone < MIR_ZONE_UNIFORM; zone++)
        erase(contents,
              (struct cell_range){contents->first_slots[zone],
                                  min_u32(callee->slots_used[zone], func->slots_used[zone])},
              false);
    if (!unit->uses_stack)
        erase(
            contents,
            (struct cell_range){contents->first_register + callee->uniform_base_byte / DWORD_BYTES,
                                callee->uniform_bytes / DWORD_BYTES},
            true);
}

static uint32_t written_count(const struct mir_inst *inst)
{
    return inst->op == MIR_SWAP ? 2 : inst->op == MIR_COLLECT ? 0 : inst->def_count;
}

static void erase_results(struct debug_contents *contents, const struct mir_inst *inst)
{
    const struct mir_func *func = contents->lowering.func;

    for (uint32_t k = 0; k < written_count(inst); k++) {
        const struct mir_operand *def = &mir_operands(func, inst)[k];

        if (def->kind != MIR_VALUE)
            continue;
        struct cell_range range = cells_of(contents, def);

        if (mir_is_run(func, def) && !mir_op_has(inst->op, MIR_INSERTED)) {
            range.first -= def->part * range.count;
            range.count *= mir_class_of(func, def->value).size;
        }
        erase(contents, range, keeps_to_mask(contents, inst));
    }
    if (inst->op == MIR_CALL)
        erase_for_call(contents, inst);
    if (inst->op == MIR_SPLICE) {
        erase(contents, (struct cell_range){0, contents->first_spill}, false);
        put(contents,
            (struct cell_range){contents->first_register,
                                contents->cell_count - contents->first_register},
            0);
    }
}

/* The lane value that a copy finds whole in one operand, and takes to the other. */
static mir_value carried_value(const struct debug_contents *contents,
                               const struct mir_operand *from, const struct mir_operand *to)
{
    const struct mir_func *func = contents->lowering.func;

    if (!mir_is_lane_value(func, from) ||
        mir_zone_of(func, from->value) != mir_zone_of(func, to->value))
        return 0;
    const struct cell_range range = cells_of(contents, from);
    const uint32_t *cells = &contents->cells[range.first];

    return cells[0] % 2 == 0 && cells[range.count - 1] == cells[0] + range.count - 1 ? cells[0] / 2
                                                                                     : 0;
}

void debug_begin_inst(struct debug_contents *contents, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(contents->lowering.func, inst);

    for (uint32_t k = 0; mir_op_has(inst->op, MIR_INSERTED) && k < written_count(inst); k++)
        contents->carried[k] = carried_value(contents, &operands[1 - k], &operands[k]);
    erase_results(contents, inst);
}

/* The parts of a run have no names of their own, until it is split. */
void debug_end_inst(struct debug_contents *contents, const struct mir_inst *inst)
{
    const struct mir_func *func = contents->lowering.func;

    for (uint32_t k = 0; k < written_count(inst); k++) {
        const struct mir_operand *def = &mir_operands(func, inst)[k];

        if (mir_op_has(inst->op, MIR_INSERTED)) {
            put(contents, cells_of(contents, def), contents->carried[k]);
        } else if (def->kind == MIR_VALUE && !mir_is_run(func, def) &&
                   !(def->flags & MIR_ACCUMULATOR)) {
            put(contents, cells_of(contents, def), def->value);
            contents->values[def->value].def_block = contents->lowering.block;
        }
    }
}

/* The first block that the thread may run while lanes wait on the edge. */
static ir_block_id first_passed(const struct ir_shape *shape, ir_block_id from, ir_block_id to)
{
    ir_block_id first = from + 1;

    for (ir_block_id loop = shape->blocks[from].loop;
         loop != IR_NO_INDEX && to > shape->blocks[loop].latch;
         loop = shape->blocks[loop].outer_loop)
        first = loop;
    return first;
}

static void merge_lanes(struct debug_contents *contents, ir_block_id id)
{
    const struct mir_func *func = contents->lowering.func;
    const index_vector *preds = &func->blocks[id].preds;
    const uint32_t count = contents->first_spilled;

    for (uint32_t i = 0; i < preds->count && preds->items[i] < id; i++) {
        const uint32_t *exit = contents->exits + (size_t)preds->items[i] * count;
        const ir_block_id first = first_passed(func->shape, preds->items[i], id);

        for (uint32_t cell = 0; cell < count; cell++) {
            const bool is_kept = contents->unmasked_until[cell] <= first &&
                                 (i == 0 || contents->cells[cell] == exit[cell]);

            contents->cells[cell] = is_kept ? exit[cell] : EMPTY;
        }
    }
    for (uint32_t cell = 0; cell < count; cell++)
        remember(contents, cell);
}

static void erase_for_block(struct debug_contents *contents, const struct mir_block *block,
                            bool only_uniform)
{
    const struct mir_func *func = contents->lowering.func;

    for (uint32_t i = 0; i < block->insts.count; i++) {
        const struct mir_inst *inst = mir_inst(func, block->insts.items[i]);

        if (!only_uniform ||
            (written_count(inst) > 0 && mir_is_uniform_value(func, mir_operands(func, inst))))
            erase_results(contents, inst);
    }
}

void debug_enter_block(struct debug_contents *contents, ir_block_id id)
{
    const struct mir_func *func = contents->lowering.func;

    contents->lowering.block = id;
    merge_lanes(contents, id);
    contents->only_erases = true;
    for (ir_block_id in = id;
         ir_is_loop_header(func->shape, id) && in <= func->shape->blocks[id].latch; in++)
        erase_for_block(contents, &func->blocks[in], false);
    contents->only_erases = false;
}

/* A branch makes the uniform copies of a predicated edge whichever way it goes. */
void debug_leave_block(struct debug_contents *contents)
{
    const struct mir_block *blocks = contents->lowering.func->blocks,
                           *block = &blocks[contents->lowering.block];

    for (uint32_t i = 0; i < block->succ_count; i++) {
        if (blocks[block->succs[i]].is_predicated)
            erase_for_block(contents, &blocks[block->succs[i]], true);
    }
    memcpy(contents->exits + (size_t)contents->lowering.block * contents->first_spilled,
           contents->cells, contents->first_spilled * sizeof *contents->cells);
}

static int64_t expected_work(const struct mir_func *func, uint32_t lane_cells)
{
    int64_t work = (int64_t)lane_cells * func->block_count;

    for (ir_block_id id = 0; id < func->block_count; id++) {
        if (ir_is_loop_header(func->shape, id))
            work += func->blocks[func->shape->blocks[id].latch].last_position -
                    func->blocks[id].first_position;
    }
    return work;
}

struct debug_contents *debug_begin_contents(const struct gen_unit *unit,
                                            const struct mir_func *func,
                                            const struct ir_func *source, int64_t *work_left)
{
    struct arena *arena = &unit->ctx->scratch;
    struct debug_contents *contents = arena_new(arena, struct debug_contents);
    const struct target_family *family = unit->ctx->target->family;

    contents->lowering = (struct lowering){.ctx = unit->ctx,
                                           .family = family,
                                           .unit = unit,
                                           .layout = &unit->mir.layout,
                                           .func = func};
    for (enum mir_zone zone = 0; zone < MIR_ZONE_UNIFORM; zone++) {
        contents->first_slots[zone] = contents->first_spill;
        contents->first_spill += func->slots_used[zone];
    }
    contents->first_spilled = contents->first_spill + func->spill_dwords;
    contents->first_register = contents->first_spilled + func->spilled_bytes / DWORD_BYTES;
    contents->cell_count =
        contents->first_register + unit->mir.layout.grf_count * family->grf_bytes / DWORD_BYTES;
    if ((*work_left -= expected_work(func, contents->first_spilled)) < 0)
        return NULL;
    contents->dominators = ir_find_dominators(arena, source);
    contents->cells = arena_array(arena, uint32_t, contents->cell_count);
    contents->exits =
        arena_raw_array(arena, uint32_t, (size_t)contents->first_spilled * func->block_count);
    contents->unmasked_until = arena_array(arena, uint32_t, contents->first_spilled);
    contents->values = arena_array(arena, struct whereabouts, func->values.count);
    for (uint32_t cell = contents->first_register; cell < contents->cell_count; cell++)
        contents->cells[cell] = INPUT;
    return contents;
}

static struct debug_place find_uniform(const struct debug_contents *contents, mir_value value,
                                       uint32_t byte)
{
    const struct mir_func *func = contents->lowering.func;
    const ir_block_id block = contents->lowering.block,
                      def_block = contents->values[value].def_block;
    const struct mir_operand operand = mir_value_operand(value);
    const struct cell_range range = cells_of(contents, &operand);

    if (byte / DWORD_BYTES >= range.count ||
        contents->cells[range.first + byte / DWORD_BYTES] != 2 * value ||
        !ir_dominates(&contents->dominators, def_block, block) ||
        ir_leaves_divergent_loop(func->shape, def_block, block))
        return (struct debug_place){0};
    if (range.first >= contents->first_register)
        return (struct debug_place){.storage = DEBUG_REGISTERS,
                                    .byte = register_byte(contents, operand) + byte};
    return (struct debug_place){.storage = DEBUG_SPILLS,
                                .byte = (func->spill_base + DWORD_BYTES * func->spilled_home) *
                                            contents->lowering.layout->width +
                                        func->values.items[value].home + byte};
}

struct debug_place debug_find_value(const struct debug_contents *contents, mir_value value,
                                    uint32_t byte, uint32_t size_bytes)
{
    const struct lowering *lowering = &contents->lowering;
    const struct whereabouts *known = &contents->values[value];
    const enum mir_zone zone = mir_zone_of(lowering->func, value);

    if (zone >= MIR_ZONE_UNIFORM)
        return find_uniform(contents, value, byte);
    const uint32_t lane_bytes = mir_zone_lane_bytes(zone), dword = byte / DWORD_BYTES;

    if (byte + size_bytes > lane_bytes)
        return (struct debug_place){0};
    for (uint32_t i = 0; i < COUNT_OF(known->slots); i++) {
        if (known->slots[i] >= contents->first_spill ||
            contents->cells[known->slots[i]] != 2 * value)
            continue;
        const struct mir_operand operand =
            mir_placed(value, 0, known->slots[i] - contents->first_slots[zone]);
        const uint32_t gap_bytes =
            locate(lowering, &operand).bank_bytes - lowering->layout->bank_lanes * lane_bytes;

        return (struct debug_place){register_byte(contents, operand) + byte, (uint16_t)gap_bytes,
                                    (uint8_t)lane_bytes, DEBUG_REGISTERS};
    }
    if (known->spill < contents->first_spill ||
        contents->cells[known->spill + dword] != 2 * value + dword)
        return (struct debug_place){0};
    const uint32_t address =
        lowering->func->spill_base + DWORD_BYTES * (known->spill + dword - contents->first_spill);

    return (struct debug_place){address * lowering->layout->width + byte % DWORD_BYTES, 0,
                                DWORD_BYTES, DEBUG_SPILLS};
}

/* A local pointer arrives as an offset from the kernel's own variables. */
struct debug_place debug_find_argument(const struct debug_contents *contents, uint32_t index,
                                       uint32_t byte)
{
    const struct gen_unit *unit = contents->lowering.unit;
    const struct zebin_argument *argument =
        &unit->kernel.arguments.items[unit->first_explicit_argument + index];
    const struct mir_input input = unit->mir.inputs[gen_explicit_argument(unit, index)];

    if (argument->kind > ZEBIN_CONSTANT_POINTER || argument->is_unused || argument->is_withheld ||
        byte >= input.size_bytes ||
        contents->cells[contents->first_register + (input.byte + byte) / DWORD_BYTES] != INPUT)
        return (struct debug_place){0};
    return (struct debug_place){.storage = DEBUG_REGISTERS, .byte = input.byte + byte};
}
