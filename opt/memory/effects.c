#include "opt/memory/effects.h"

uint32_t opt_memories_changed(const struct ir_module *module, const struct ir_inst *inst)
{
    const uint32_t shared = 1U << MEMORY_LOCAL | 1U << MEMORY_GLOBAL;

    switch (inst->op) {
    case IR_LOAD:
        return inst->flags & IR_VOLATILE ? 1U << opt_memory_kind(inst->imm.access.space) : 0;
    case IR_STORE:
    case IR_BLOCK_STORE:
    case IR_ATOMIC: return 1U << opt_memory_kind(inst->imm.access.space);
    case IR_SPLICE:
    case IR_FENCE:
    case IR_NAMED_BARRIER:
    case IR_BARRIER: return shared;
    case IR_STORE_2D:
    case IR_IMAGE_WRITE: return 1U << MEMORY_GLOBAL;
    case IR_CALL:
        return module->funcs.items[inst->imm.ref.index]->flags & IR_FUNC_NO_MEMORY
                   ? 0
                   : (1U << MEMORY_KINDS) - 1;
    case IR_CALL_INDIRECT:
    case IR_COPY_MEMORY: return (1U << MEMORY_KINDS) - 1;
    default: return 0;
    }
}

uint8_t *opt_find_loop_writes(struct arena *arena, const struct ir_module *module,
                              const struct ir_func *func, const struct ir_loop_info *loops)
{
    uint8_t *writes = arena_array(arena, uint8_t, func->blocks.count);

    for (ir_value value = func->leaf_end; func->loop_count > 0 && value < func->insts.count;
         value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (!ir_op_has(inst->op, IR_PURE) && loops[inst->block].loop != IR_NO_INDEX)
            writes[loops[inst->block].loop] |= (uint8_t)opt_memories_changed(module, inst);
    }
    for (ir_block_id id = func->blocks.count; id-- > 0;) {
        if (loops[id].loop == id && loops[id].outer_loop != IR_NO_INDEX)
            writes[loops[id].outer_loop] |= writes[id];
    }
    return writes;
}

void opt_mark_invariant_loads(struct arena *arena, const struct ir_module *module,
                              struct ir_func *func, const ir_value *roots)
{
    const struct ir_kernel_arg *args = func->kernel->args;
    bool *is_written = arena_array(arena, bool, func->leaf_end);
    bool writes_unrestricted = false;
    index_vector loads = {0};

    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (ir_op_has(inst->op, IR_PURE) || inst->op == IR_BARRIER)
            continue;

        const ir_value root = ir_is_access(inst) ? roots[ir_args(func, value).items[0]] : IR_NONE;
        const struct ir_inst *leaf = ir_inst(func, root);

        /* With a fence, the host or another kernel may be the writer. */
        if (opt_memories_changed(module, inst) >> MEMORY_GLOBAL & 1) {
            if (leaf->op != IR_PARAM)
                return;
            is_written[root] = true;
            writes_unrestricted |= !args[leaf->imm.ref.index].is_restrict;
        } else if (ir_is_load(inst->op) && leaf->op == IR_PARAM &&
                   inst->imm.access.space == IR_SPACE_GLOBAL) {
            vector_push(arena, &loads, value);
        }
    }
    for (uint32_t i = 0; i < loads.count; i++) {
        struct ir_inst *load = ir_inst(func, loads.items[i]);
        const ir_value root = roots[load->args[0]];

        if (!is_written[root] &&
            (!writes_unrestricted || args[ir_inst(func, root)->imm.ref.index].is_restrict))
            load->flags |= IR_INVARIANT;
    }
}
