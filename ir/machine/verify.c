/* Checks all that the passes on MIR take for granted of its form. */
#include "ir/analysis/dominators.h"
#include "ir/machine/live_sets.h"
#include "ir/machine/regions.h"
#include "ir/machine/splice.h"
#include "ir/machine/text.h"

struct verifier {
    struct context *ctx;
    const struct mir_unit *unit;
    const struct mir_func *func;
    ir_dominators dominators;
    ir_block_id *def_blocks; /* per value: 1 + its block, once it is defined */
    ir_block_id block;
};

static const char *complain(struct context *ctx, const struct mir_func *func, ir_block_id block,
                            const char *subject, const char *fault)
{
    struct text text = text_new(&ctx->scratch);

    text_format(&text, "%s%sb%u: %s %s", func->name, *func->name ? ", " : "", block, subject,
                fault);
    return text_string(&text);
}

static const char *edge_fault(const struct mir_func *func, ir_block_id id)
{
    const struct mir_block *block = &func->blocks[id];
    const index_vector *preds = &block->preds;

    if (id == IR_ENTRY_BLOCK ? preds->count > 0 : preds->count == 0 || preds->items[0] >= id)
        return "is not entered from an earlier one";
    if (preds->count > 0 && vector_last(preds) >= id && preds->count != 2)
        return "heads a loop, and needs one way in and one latch";
    if ((block->succ_count == 0) != (id + 1 == func->block_count))
        return "must return if it is the last, and only then";
    for (uint32_t i = 0; block->succ_count == 2 && i < 2; i++) {
        if (func->blocks[block->succs[i]].preds.count != 1)
            return "has a critical edge";
    }
    return NULL;
}

const char *mir_verify_edges(struct context *ctx, const struct mir_func *func)
{
    for (ir_block_id id = 0; id < func->block_count; id++) {
        const char *fault = edge_fault(func, id);

        if (fault)
            return complain(ctx, func, id, "the block", fault);
    }
    return NULL;
}

static bool has_valid_class(struct mir_class class)
{
    if (!is_power_of_two(class.alignment))
        return false;
    if (class.zone < MIR_ZONE_UNIFORM)
        return class.size >= 1 && class.size <= MIR_MAX_RUN && class.size % class.alignment == 0 &&
               class.lane_bytes == 0;
    return class.alignment >= DWORD_BYTES && class.size % DWORD_BYTES == 0 &&
           class.size + class.lane_bytes > 0;
}

static bool is_single_of(const struct mir_func *func, const struct mir_operand *operand,
                         enum mir_zone zone)
{
    return operand->kind == MIR_VALUE && mir_zone_of(func, operand->value) == zone &&
           !mir_is_run(func, operand);
}

static bool are_alike(const struct mir_func *func, const struct mir_operand *a,
                      const struct mir_operand *b)
{
    return mir_is_lane_value(func, a) && mir_is_lane_value(func, b) && a->part == 0 &&
           b->part == 0 &&
           memcmp(&func->values.items[a->value].class, &func->values.items[b->value].class,
                  sizeof(struct mir_class)) == 0;
}

/* Whether a value that is there lies inside the areas that the function says it has. */
static bool is_in_bounds(const struct verifier *verifier, mir_value value, uint32_t slot,
                         bool in_memory)
{
    const struct mir_func *func = verifier->func;
    const struct mir_value_info *info = &func->values.items[value];
    const struct mir_class class = info->class;

    if (class.zone >= MIR_ZONE_UNIFORM)
        return info->home + mir_uniform_bytes(class, verifier->unit->layout.width) <=
               (class.zone == MIR_ZONE_UNIFORM ? func->uniform_bytes : func->spilled_bytes);
    return (slot == MIR_NO_SLOT || slot < func->slots_used[class.zone]) &&
           (!in_memory ||
            info->home + class.size * mir_spill_dwords(class.zone) <= func->spill_dwords);
}

static const char *operand_fault(const struct verifier *verifier, const struct mir_inst *inst,
                                 uint32_t index)
{
    const struct mir_func *func = verifier->func;
    const struct mir_operand *operand = &mir_operands(func, inst)[index];
    const bool is_def = index < inst->def_count;

    if (operand->one_lane && (is_def || inst->op != MIR_ALU) && !mir_is_window_offset(inst, index))
        return "cannot name one lane";
    if (operand->kind == MIR_UNDEFINED)
        return inst->op == (is_def ? MIR_SPLIT : MIR_COLLECT) ||
                       ((inst->op == MIR_PHI || inst->op == MIR_RECORD) && !is_def)
                   ? NULL
                   : "has an undefined operand";
    if (operand->kind == MIR_FIXED && !is_def) {
        const uint32_t size_bytes = verifier->unit->inputs[operand->value].size_bytes;

        return size_bytes == 0 || operand->offset_bytes < size_bytes ? NULL : "reads past an input";
    }
    if (operand->kind != MIR_VALUE)
        return is_def || inst->op == MIR_SWAP ? "writes what is no value" : NULL;
    const struct mir_class class = mir_class_of(func, operand->value);
    const bool is_lane = class.zone < MIR_ZONE_UNIFORM,
               is_inserted = mir_op_has(inst->op, MIR_INSERTED);

    if (!has_valid_class(class))
        return "names a value of no valid class";
    if (is_lane && (operand->part >= class.size || operand->flags & MIR_PACKED ||
                    (is_def && operand->part && !is_inserted)))
        return "names a part that it cannot";
    if (operand->flags & MIR_IN_MEMORY && inst->op != MIR_PHI && inst->op != MIR_MOVE &&
        (is_lane ? !mir_op_has(inst->op, MIR_TRANSFER) : inst->op != MIR_COPY))
        return "cannot work in memory";
    if (operand->flags & MIR_ACCUMULATOR &&
        (inst->op != MIR_ALU || operand->type != GEN_F || class.zone != MIR_ZONE_LANE))
        return "cannot use an accumulator";
    if (is_def && class.size > 1 && is_lane && !is_inserted && inst->op != MIR_PHI &&
        inst->op != MIR_COLLECT && (index > 0 || !(inst->flags & (MIR_EARLY_DEFS | MIR_TIED))))
        return "may define a run only first, and early or tied";
    const uint32_t last_slot =
        operand->flags & MIR_IN_MEMORY
            ? MIR_NO_SLOT
            : operand->slot + (is_inserted ? 0U : class.size - operand->part - 1U);

    return verifier->unit->stage < MIR_ASSIGNED ||
                   (is_in_bounds(verifier, operand->value, last_slot,
                                 operand->flags & MIR_IN_MEMORY) &&
                    (!is_lane || is_inserted || operand->slot >= operand->part))
               ? NULL
               : "has an operand outside the function's registers or spills";
}

static bool is_scalar_source(const struct mir_func *func, const struct mir_operand *to,
                             const struct mir_operand *from)
{
    if (mir_is_run(func, to) || mir_is_lane_value(func, from) || from->flags & MIR_PACKED)
        return false;
    return mir_is_lane_value(func, to) || (mir_class_of(func, to->value).size <= 2 * DWORD_BYTES &&
                                           mir_class_of(func, to->value).lane_bytes == 0);
}

static bool parts_suit_run(const struct mir_func *func, const struct mir_operand *run,
                           const struct mir_operand *parts, uint32_t count)
{
    if (!mir_is_run(func, run) || run->part != 0 || mir_class_of(func, run->value).size != count)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (parts[i].kind != MIR_UNDEFINED &&
            !is_single_of(func, &parts[i], mir_zone_of(func, run->value)))
            return false;
    }
    return true;
}

static bool classes_suit_operation(const struct verifier *verifier, const struct mir_inst *inst)
{
    const struct mir_func *func = verifier->func;
    const struct mir_operand *operands = mir_operands(func, inst),
                             *uses = operands + inst->def_count;

    for (uint32_t k = 0; k < inst->operand_count; k++) {
        if (mir_op_has(inst->op, MIR_TRANSFER) && !is_single_of(func, &operands[k], MIR_ZONE_LANE))
            return false;
        if (inst->op == MIR_PHI && k > 0 && operands[k].kind != MIR_UNDEFINED &&
            !are_alike(func, operands, &operands[k]) &&
            !is_scalar_source(func, operands, &operands[k]))
            return false;
        if (inst->flags & MIR_REMATERIALISABLE &&
            (k == 0 ? !mir_is_lane_value(func, operands) || mir_is_run(func, operands)
                    : mir_is_lane_value(func, &operands[k])))
            return false;
    }
    if (inst->flags & MIR_TIED && ((inst->op != MIR_ALU && inst->op != MIR_SEND &&
                                    inst->op != MIR_REGION && !mir_keeps_runs(inst)) ||
                                   inst->def_count == 0 || !are_alike(func, operands, uses)))
        return false;
    switch (inst->op) {
    case MIR_COLLECT: return parts_suit_run(func, operands, uses, inst->operand_count - 1);
    case MIR_SPLIT: return parts_suit_run(func, uses, operands, inst->def_count);
    case MIR_DPAS: return gen_product_is_valid(mir_product(inst)) && inst->flags & MIR_EARLY_DEFS;
    case MIR_REGION: return mir_region_is_well_formed(func, inst);
    case MIR_PICK:
    case MIR_PLACE: return mir_array_access_is_well_formed(func, inst);
    case MIR_SPLICE:
        return mir_is_kernel(verifier->unit, func) && !verifier->unit->uses_stack &&
               mir_splice_is_well_formed(func, inst);
    case MIR_COPY: return mir_is_uniform_value(func, operands) && mir_is_uniform_value(func, uses);
    default: return true;
    }
}

static bool is_valid_call(const struct verifier *verifier, const struct mir_inst *inst)
{
    const struct mir_unit *unit = verifier->unit;

    if (!unit->uses_stack)
        return inst->detail < verifier->func - unit->funcs;
    return inst->detail == MIR_INDIRECT || inst->detail < unit->func_count - unit->has_kernel;
}

static const char *form_fault(const struct verifier *verifier, const struct mir_inst *inst,
                              uint32_t index)
{
    const struct mir_block *block = &verifier->func->blocks[verifier->block];
    const struct mir_op_info *info = &mir_op_infos[inst->op];
    const uint32_t use_count = inst->operand_count - inst->def_count - 2U * inst->test_count;

    if (inst->def_count < info->least_defs || inst->def_count > info->most_defs ||
        (inst->op == MIR_PHI ? use_count != block->preds.count
                             : use_count > info->most_uses && info->most_uses != MIR_MANY) ||
        use_count < info->least_uses)
        return "has the wrong number of operands";
    if (inst->test_count > 0 ? !(info->properties & MIR_TESTS) : inst->op == MIR_BRANCH)
        return "has tests that it cannot, or lacks them";
    if (((info->properties & MIR_TERMINATOR) != 0) != (index + 1 == block->insts.count) ||
        (inst->op == MIR_PHI) != (index < block->phi_count) ||
        (inst->op == MIR_ENTRY && (index > 0 || verifier->block != IR_ENTRY_BLOCK)))
        return "is out of its place";
    if (info->properties & MIR_TERMINATOR &&
        block->succ_count != (inst->op == MIR_BRANCH ? 2 : inst->op == MIR_JUMP))
        return "has the wrong number of successors";
    if (info->properties & MIR_INSERTED && verifier->unit->stage < MIR_ASSIGNED)
        return "comes before assignment";
    if (inst->flags & MIR_REMATERIALISABLE && (inst->op != MIR_ALU || inst->flags & MIR_TIED))
        return "cannot run again";
    if (inst->op == MIR_CALL && !is_valid_call(verifier, inst))
        return "has no such callee";
    for (uint32_t k = 0; k < inst->operand_count; k++) {
        const char *fault = operand_fault(verifier, inst, k);

        if (fault)
            return fault;
    }
    return classes_suit_operation(verifier, inst) ? NULL : "has operands of the wrong classes";
}

/* Lanes that leave a loop in different rounds would all find the last round's uniform values. */
static bool is_available(const struct verifier *verifier, const struct mir_operand *use)
{
    const ir_block_id definer = use->kind == MIR_VALUE ? verifier->def_blocks[use->value] : 0;

    if (use->kind != MIR_VALUE)
        return true;
    return definer > 0 && ir_dominates(&verifier->dominators, definer - 1, verifier->block) &&
           (mir_is_lane_value(verifier->func, use) ||
            !ir_leaves_divergent_loop(verifier->func->shape, definer - 1, verifier->block));
}

/* What is rematerialised is defined again, and copies define nothing. */
static const char *ssa_fault(const struct verifier *verifier, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(verifier->func, inst);

    if (mir_op_has(inst->op, MIR_INSERTED))
        return NULL;
    for (uint32_t k = inst->def_count; inst->op != MIR_PHI && k < inst->operand_count; k++) {
        if (!is_available(verifier, &operands[k]))
            return "uses a value that does not reach it";
    }
    for (uint32_t k = 0; k < inst->def_count; k++) {
        if (operands[k].kind != MIR_VALUE)
            continue;
        if (!verifier->def_blocks[operands[k].value])
            verifier->def_blocks[operands[k].value] = verifier->block + 1;
        else if (verifier->unit->stage < MIR_ASSIGNED || !(inst->flags & MIR_REMATERIALISABLE))
            return "defines a value again";
    }
    return NULL;
}

static bool is_valid_place(const struct verifier *verifier, mir_value value, struct mir_place place)
{
    const struct mir_func *func = verifier->func;
    const struct mir_operand operand = mir_value_operand(value);
    const bool has_slot = place.slot != MIR_NO_SLOT;

    return mir_is_lane_value(func, &operand) && is_available(verifier, &operand) &&
           is_in_bounds(verifier, value,
                        has_slot ? place.slot + mir_class_of(func, value).size - 1U : MIR_NO_SLOT,
                        place.in_memory) &&
           (has_slot || place.in_memory || !mir_place_without_slot(func, value).in_memory);
}

static bool places_are_valid(const struct verifier *verifier, const struct mir_set *live,
                             const struct mir_places *listed)
{
    struct arena *scratch = &verifier->func->arena->ctx->scratch;
    const struct arena_mark mark = arena_save(scratch);
    const struct mir_places *places = mir_all_places(scratch, verifier->func, live, listed);
    bool are_valid = true;

    for (uint32_t i = 0; are_valid && i < places->count; i++)
        are_valid = is_valid_place(verifier, places->items[i].value, places->items[i].place);
    arena_restore(scratch, mark);
    return are_valid;
}

/* Follows removed blocks, of which a run leads back at most once. `skips` has where each leads. */
static bool targets_are_valid(const struct mir_func *func, const struct mir_block *block,
                              const ir_block_id *skips)
{
    for (uint32_t i = 0; i < block->succ_count; i++) {
        if (block->targets[i] != skips[skips[block->succs[i]]] ||
            func->blocks[block->targets[i]].is_removed)
            return false;
    }
    return true;
}

static bool is_only_copies(const struct mir_func *func, const struct mir_block *block)
{
    for (uint32_t i = 0; i + 1 < block->insts.count; i++) {
        const struct mir_inst *inst = mir_inst(func, block->insts.items[i]);
        const struct mir_operand *operands = mir_operands(func, inst);

        if (!mir_op_has(inst->op, MIR_INSERTED) ||
            (operands[0].flags | operands[1].flags) & MIR_IN_MEMORY)
            return false;
    }
    return block->succ_count == 1 && block->preds.count == 1 &&
           func->blocks[block->preds.items[0]].succ_count == 2;
}

static const char *block_fault(const struct verifier *verifier, const ir_block_id *skips)
{
    const struct mir_func *func = verifier->func;
    const ir_block_id id = verifier->block;
    const struct mir_block *block = &func->blocks[id];
    const struct ir_block_shape *shape = &func->shape->blocks[id];
    const ir_block_id outer = shape->loop == id ? shape->outer_loop : shape->loop;

    if (block->insts.count == 0)
        return "is empty";
    if ((shape->loop == id && shape->latch != vector_last(&block->preds)) ||
        (outer != IR_NO_INDEX && block->preds.items[0] < outer))
        return "breaks the nesting of loops";
    if ((block->is_removed || block->is_predicated) && verifier->unit->stage != MIR_SEQUENCED)
        return "is changed before SSA is left";
    if (block->is_predicated && !is_only_copies(func, block))
        return "cannot be predicated";
    if (block->is_removed && (id == IR_ENTRY_BLOCK || block->succ_count != 1 ||
                              mir_first_lowered(block) + 1 != block->insts.count))
        return "cannot be removed";
    if (!targets_are_valid(func, block, skips))
        return "goes elsewhere than its edges lead";
    if (verifier->unit->stage >= MIR_ASSIGNED &&
        (!places_are_valid(verifier, block->live_in, block->entry) ||
         (block->exit && !places_are_valid(verifier, block->live_out, block->exit))))
        return "has a value in no valid place";
    return NULL;
}

static bool phi_operands_reach(const struct verifier *verifier)
{
    const struct mir_func *func = verifier->func;
    const struct mir_block *succ = &func->blocks[func->blocks[verifier->block].succs[0]];

    for (uint32_t i = 0; func->blocks[verifier->block].succ_count == 1 && i < succ->phi_count;
         i++) {
        const struct mir_operand *phi = mir_operands(func, mir_inst(func, succ->insts.items[i]));

        if (!is_available(verifier, &phi[1 + mir_pred_index(succ, verifier->block)]))
            return false;
    }
    return true;
}

static const char *instructions_fault(struct verifier *verifier)
{
    const struct mir_func *func = verifier->func;

    for (verifier->block = 0; verifier->block < func->block_count; verifier->block++) {
        const index_vector *insts = &func->blocks[verifier->block].insts;

        for (uint32_t i = 0; i < insts->count; i++) {
            const struct mir_inst *inst = mir_inst(func, insts->items[i]);
            const char *fault = form_fault(verifier, inst, i);

            fault = fault ? fault : ssa_fault(verifier, inst);
            if (fault) {
                struct text subject = text_new(&verifier->ctx->scratch);

                text_format(&subject, "instruction %u (%s)", i + 1, mir_op_infos[inst->op].name);
                return complain(verifier->ctx, func, verifier->block, text_string(&subject), fault);
            }
        }
    }
    return NULL;
}

static const char *function_fault(struct context *ctx, const struct mir_unit *unit,
                                  const struct mir_func *func)
{
    struct arena *scratch = &ctx->scratch;
    const char *fault = mir_verify_edges(ctx, func);

    if (fault)
        return fault;
    struct verifier verifier = {ctx,
                                unit,
                                func,
                                ir_find_dominators(scratch, mir_graph_of(scratch, func)),
                                arena_array(scratch, ir_block_id, func->values.count),
                                0};
    ir_block_id *skips = arena_raw_array(scratch, ir_block_id, func->block_count);

    for (ir_block_id id = func->block_count; id-- > 0;) {
        const ir_block_id succ = func->blocks[id].succs[0];

        skips[id] = !func->blocks[id].is_removed ? id : succ > id ? skips[succ] : succ;
    }
    fault = instructions_fault(&verifier);
    for (verifier.block = 0; !fault && verifier.block < func->block_count; verifier.block++) {
        fault = block_fault(&verifier, skips);
        fault = fault || phi_operands_reach(&verifier)
                    ? fault
                    : "gives a phi a value that does not reach it";
        fault = fault ? complain(ctx, func, verifier.block, "the block", fault) : NULL;
    }
    return fault;
}

const char *mir_verify(struct context *ctx, const struct mir_unit *unit)
{
    if (unit->func_count == 0)
        return "the unit has no function";
    if ((!unit->has_kernel || unit->shares_abi) && !unit->uses_stack)
        return "a unit with no kernel, or with a shared ABI, needs a stack";
    if (unit->stage >= MIR_ASSIGNED && unit->layout.width == 0)
        return "an assigned unit needs a SIMD width";
    for (uint32_t fixed = 0;
         unit->has_kernel && unit->stage >= MIR_ASSIGNED && fixed < unit->fixed_count; fixed++) {
        if (unit->inputs[fixed].size_bytes &&
            unit->inputs[fixed].byte + unit->inputs[fixed].size_bytes >
                unit->funcs[unit->func_count - 1].uniform_bytes)
            return "an input lies outside the kernel's uniform area";
    }
    for (uint32_t i = 0; i < unit->func_count; i++) {
        const char *fault = function_fault(ctx, unit, &unit->funcs[i]);

        if (fault)
            return fault;
    }
    return NULL;
}
