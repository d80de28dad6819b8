/* Lists the specialization constants, for runtimes that ask before they build. */
#include <stdlib.h>

#include "frontend_spirv/program.h"

typedef VECTOR(struct spirv_spec_constant) constant_list;

static int compare_constants(const void *left, const void *right)
{
    const struct spirv_spec_constant *a = left, *b = right;

    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return (int)a->size_bytes - (int)b->size_bytes;
}

/* Reads no type but the scalar ones. The others may depend on default values, which need not make
 * a valid module. */
static void add_constants(struct spirv_module *module, constant_list *found)
{
    for (uint32_t i = 0; i < module->declarations.count; i++) {
        const struct spirv_inst inst = spirv_visit(module, module->declarations.items[i]);

        if (inst.opcode >= SpvOpTypeBool && inst.opcode <= SpvOpTypeFloat)
            spirv_declare_type(module, inst);
        if (inst.opcode < SpvOpSpecConstantTrue || inst.opcode > SpvOpSpecConstant)
            continue;
        const struct spirv_id *record = spirv_id(module, spirv_word(module, inst, RESULT_ID));
        const struct spirv_type *type = spirv_any_type(module, inst.words[RESULT_TYPE]);

        if (record->decorations & DECORATED_SPEC_ID)
            vector_push(&module->ctx->module, found,
                        (struct spirv_spec_constant){record->name, (uint32_t)type->size_bytes});
    }
}

const struct spirv_spec_constant *spirv_list_spec_constants(struct context *ctx,
                                                            struct ir_maths maths,
                                                            const struct spirv_input *inputs,
                                                            uint32_t input_count, uint32_t *count)
{
    const struct spirv_program *program = spirv_open_program(ctx, maths, inputs, input_count);
    constant_list found = {0};

    for (uint32_t i = 0; i < input_count; i++)
        add_constants(&program->modules[i], &found);
    ctx->where.word_offset = 0;
    if (found.count > 0)
        qsort(found.items, found.count, sizeof *found.items, compare_constants);
    *count = 0;
    for (uint32_t i = 0; i < found.count; i++) {
        if (i == 0 || found.items[i].id != found.items[i - 1].id)
            found.items[(*count)++] = found.items[i];
    }
    return found.items;
}
