/* Lets arithmetic read a constant lane where it lies, as a scalar region, so that no broadcast is
 * needed. Within a block the same lanes are active, so the allocator's copies keep that element.
 *
 *     u2:ud = shuffle v1:ud, 3
 *     v5:f = mad v4:f, v3:f, u2:f   =>   v5:f = mad v4:f, v3:f, v1 lane 3:f
 */
#include "emit_gen/mir_passes.h"
#include "ir/machine/regions.h"
#include "target/target.h"

/* A whole slot stays live for one element, so not for many more instructions than this. */
enum { MOST_EXTRA_LIFE = 32 };

struct value_uses {
    const struct mir_inst *broadcast; /* that defines it, while all its uses can do without */
    ir_block_id block;
    uint32_t last_position; /* of its uses so far, apart from those that would be folded in */
};

struct folder {
    const struct target_family *family;
    struct mir_func *func;
    struct value_uses *values;
};

static bool is_broadcast(const struct mir_func *func, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(func, inst);

    return inst->op == MIR_SHUFFLE && inst->def_count == 1 &&
           mir_is_uniform_value(func, operands) && operands[1].kind == MIR_VALUE &&
           operands[2].kind == MIR_IMMEDIATE;
}

static bool can_fold(const struct folder *folder, const struct mir_inst *user, uint32_t index,
                     const struct mir_operand *source)
{
    enum { TERNARY_OPERANDS = 4 };
    const struct mir_operand *use = mir_operands(folder->func, user) + index;

    if (mir_is_window_offset(user, index))
        return true;
    if (user->op != MIR_ALU || index >= user->operand_count - 2U * user->test_count ||
        (user->flags & MIR_TIED && index == user->def_count) ||
        use->offset_bytes + gen_type_bytes(use->type) > gen_type_bytes(source->type) ||
        (source->flags & MIR_PACKED && gen_type_bytes(use->type) != gen_type_bytes(source->type)))
        return false;
    /* Align16 names only dwords, and its halves pass through the register that holds such copies.
     */
    return !folder->family->has_align16_ternaries || user->operand_count < TERNARY_OPERANDS ||
           (mir_zone_of(folder->func, source->value) == MIR_ZONE_LANE &&
            source->offset_bytes == 0 && use->type != GEN_HF);
}

static void find_broadcasts(const struct folder *folder)
{
    const struct mir_func *func = folder->func;
    uint32_t position = 0;

    for (ir_block_id id = 0; id < func->block_count; id++) {
        for (uint32_t i = 0; i < func->blocks[id].insts.count; i++, position++) {
            const struct mir_inst *inst = mir_inst(func, func->blocks[id].insts.items[i]);
            const struct mir_operand *operands = mir_operands(func, inst);

            for (uint32_t k = inst->def_count; k < inst->operand_count; k++) {
                if (operands[k].kind == MIR_VALUE)
                    folder->values[operands[k].value].last_position = position;
            }
            if (is_broadcast(func, inst)) {
                folder->values[operands->value].broadcast = inst;
                folder->values[operands->value].block = id;
            }
        }
    }
}

/* With `rewrites`, folds the broadcasts that are left; without, strikes out those it cannot. */
static void visit_uses(const struct folder *folder, const struct mir_inst *user, ir_block_id block,
                       bool rewrites)
{
    struct mir_operand *operands = mir_operands(folder->func, user);

    for (uint32_t k = user->def_count; k < user->operand_count; k++) {
        if (operands[k].kind != MIR_VALUE || !folder->values[operands[k].value].broadcast)
            continue;
        struct value_uses *value = &folder->values[operands[k].value];
        const struct mir_operand *source = mir_operands(folder->func, value->broadcast) + 1;

        if (rewrites) {
            const struct mir_operand use = operands[k];

            operands[k] = *source;
            operands[k].type = use.type;
            operands[k].modifiers = use.modifiers;
            operands[k].offset_bytes += use.offset_bytes;
            operands[k].one_lane = (uint8_t)(1 + source[1].value % IR_MAX_SIMD_WIDTH);
        } else if (value->block != block || !can_fold(folder, user, k, source) ||
                   value->last_position >
                       folder->values[source->value].last_position + MOST_EXTRA_LIFE) {
            value->broadcast = NULL;
        }
    }
}

static void visit_function(const struct folder *folder, bool rewrites)
{
    const struct mir_func *func = folder->func;

    for (ir_block_id id = 0; id < func->block_count; id++) {
        for (uint32_t i = 0; i < func->blocks[id].insts.count; i++)
            visit_uses(folder, mir_inst(func, func->blocks[id].insts.items[i]), id, rewrites);
    }
}

static void drop_broadcasts(const struct folder *folder)
{
    const struct mir_func *func = folder->func;

    for (ir_block_id id = 0; id < func->block_count; id++) {
        index_vector *insts = &func->blocks[id].insts;
        uint32_t kept = 0;

        for (uint32_t i = 0; i < insts->count; i++) {
            struct mir_inst *inst = mir_inst(func, insts->items[i]);

            /* Later passes walk all of a function's instructions, so it must have no operands. */
            if (inst->op == MIR_SHUFFLE &&
                folder->values[mir_operands(func, inst)->value].broadcast)
                *inst = (struct mir_inst){.op = MIR_JUMP};
            else
                insts->items[kept++] = insts->items[i];
        }
        insts->count = kept;
    }
}

void gen_fold_broadcasts(struct context *ctx, struct mir_func *func)
{
    if (!func->has_broadcasts)
        return;
    const struct folder folder = {
        ctx->target->family, func,
        arena_array(&ctx->scratch, struct value_uses, func->values.count)};

    find_broadcasts(&folder);
    visit_function(&folder, false);
    visit_function(&folder, true);
    drop_broadcasts(&folder);
}
