/* Lays a constant out as bytes, with relocations for the addresses in it. */
#include "frontend_spirv/body/function.h"

struct layout {
    struct spirv_reader reader; /* folds what is not a plain number */
    ir_global_id global;
    uint8_t *bytes;
};

bool spirv_find_address(const struct ir_func *func, ir_value value, struct ir_relocation *found)
{
    for (;;) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (inst->op == IR_FUNCTION || inst->op == IR_GLOBAL) {
            found->is_function = inst->op == IR_FUNCTION;
            found->target = inst->imm.ref.index;
            return inst->type == IR_I64;
        }
        if ((inst->op == IR_OFFSET || inst->op == IR_ADD) && ir_is_const(func, inst->args[1]))
            found->addend =
                (int64_t)((uint64_t)found->addend + ir_inst(func, inst->args[1])->imm.bits);
        else if (inst->op != IR_TO_GENERIC && inst->op != IR_FROM_GENERIC)
            return false;
        if (inst->type != IR_I64)
            return false;
        value = inst->args[0];
    }
}

static void put_scalar(struct layout *layout, ir_value value, const struct spirv_type *type,
                       uint64_t offset_bytes)
{
    const struct spirv_module *module = layout->reader.module;
    const struct ir_inst *inst = ir_inst(layout->reader.func, value);
    struct ir_relocation relocation = {.offset_bytes = (uint32_t)offset_bytes,
                                       .is_short = type->size_bytes < SPIRV_POINTER_BYTES};

    if (type->kind == TYPE_POINTER && relocation.is_short && type->space == IR_SPACE_GENERIC)
        spirv_unsupported(module, "an initialiser holds a generic pointer of 32 bits");
    if (inst->op == IR_CONST)
        memcpy(layout->bytes + offset_bytes, &inst->imm.bits, type->size_bytes);
    else if (spirv_find_address(layout->reader.func, value, &relocation))
        vector_push(&module->ctx->module,
                    &module->program->ir->globals.items[layout->global].relocations, relocation);
    else if (inst->op != IR_UNDEF)
        spirv_unsupported(module, "an initialiser holds something other than a number, or a "
                                  "global address plus a number");
}

/* Returns how many scalars it took. */
static uint32_t put_odd_integers(struct layout *layout, struct spirv_value value,
                                 uint64_t offset_bytes)
{
    const ir_value *words = spirv_pack_words(&layout->reader.builder, value.type, value.scalars);

    for (uint32_t i = 0; i < divide_rounding_up(spirv_packed_bits(value.type), 8); i++) {
        const struct ir_inst *word = ir_inst(layout->reader.func, words[i / 4]);

        if (word->op != IR_CONST)
            spirv_unsupported(layout->reader.module,
                              "an initialiser holds an integer of %u bits that is no number",
                              value.type->bits);
        layout->bytes[offset_bytes + i] = (uint8_t)(word->imm.bits >> i % 4 * 8);
    }
    return value.type->scalar_count;
}

static void put_value(struct layout *layout, uint32_t id, uint64_t offset_bytes)
{
    const struct spirv_value value = spirv_operand(&layout->reader, id);
    const struct spirv_leaf *leaves = spirv_leaves(layout->reader.module, value.type);

    spirv_charge(layout->reader.module, value.type->scalar_count);
    for (uint32_t i = 0; i < value.type->scalar_count;) {
        const struct spirv_leaf leaf = leaves[i];

        if (spirv_has_odd_width(leaf.type))
            i += put_odd_integers(layout, (struct spirv_value){leaf.type, value.scalars + i},
                                  offset_bytes + leaf.offset_bytes);
        else
            put_scalar(layout, value.scalars[i++], leaf.type, offset_bytes + leaf.offset_bytes);
    }
}

/* SPIRV_MAX_TYPE_DEPTH bounds the recursion. */
static void put(struct layout *layout, uint32_t id, uint64_t offset_bytes)
{
    const struct spirv_module *module = layout->reader.module;
    const struct spirv_id *record = &module->ids[id];
    const struct spirv_constant *constant =
        record->kind == ID_CONSTANT ? &module->constants.items[record->index] : NULL;
    const bool is_plain = constant && !spirv_has_odd_width(constant->type);

    switch (is_plain ? constant->kind : CONSTANT_EXPRESSION) {
    case CONSTANT_NULL:
    case CONSTANT_UNDEFINED: break;
    case CONSTANT_SCALAR:
        memcpy(layout->bytes + offset_bytes, &constant->bits, constant->type->size_bytes);
        break;
    case CONSTANT_COMPOSITE:
        spirv_charge(module, constant->type->count);
        for (uint32_t i = 0; i < constant->type->count; i++)
            put(layout, constant->parts[i],
                offset_bytes + spirv_part(constant->type, i).offset_bytes);
        break;
    default: put_value(layout, id, offset_bytes);
    }
}

enum content { CONTENT_UNDEFINED, CONTENT_ZEROS, CONTENT_OTHER };

/* Translators spell an undefined structure member by member. The type's depth bounds the
 * recursion. */
static enum content content_of(const struct spirv_module *module, uint32_t id)
{
    const struct spirv_id *record = &module->ids[id];

    if (record->kind != ID_CONSTANT)
        return CONTENT_OTHER;
    const struct spirv_constant *constant = &module->constants.items[record->index];
    enum content content = CONTENT_UNDEFINED;

    if (constant->kind == CONSTANT_NULL ||
        (constant->kind == CONSTANT_SCALAR && !constant->bits && !constant->high_bits))
        return CONTENT_ZEROS;
    if (constant->kind != CONSTANT_COMPOSITE)
        return constant->kind == CONSTANT_UNDEFINED ? CONTENT_UNDEFINED : CONTENT_OTHER;
    for (uint32_t i = 0; i < constant->type->count && content != CONTENT_OTHER; i++) {
        spirv_charge(module, 1);
        content = max_u32(content, content_of(module, constant->parts[i]));
    }
    return content;
}

void spirv_read_initialiser(struct spirv_module *module, ir_global_id global, uint32_t constant_id)
{
    struct spirv_program *program = module->program;
    const struct ir_global described = program->ir->globals.items[global];
    const enum content content = content_of(module, constant_id);
    struct layout layout = {.global = global};

    if (content == CONTENT_ZEROS && described.space == IR_SPACE_LOCAL)
        program->origins.items[global].is_zeroed = program->has_zeroed_variables = true;
    program->ir->globals.items[global].is_unread = content == CONTENT_OTHER;
    if (content != CONTENT_OTHER)
        return;
    if (described.space == IR_SPACE_LOCAL)
        spirv_unsupported(module, "the local variable %s has an initialiser other than zeros",
                          described.name);
    layout.bytes = arena_array(&module->ctx->module, uint8_t, described.size_bytes);
    spirv_begin_function(&layout.reader, module, NULL);
    put(&layout, constant_id, 0);
    program->ir->globals.items[global].initialiser = layout.bytes;
    program->ir->globals.items[global].is_unread = false;
}
