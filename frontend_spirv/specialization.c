/* Lists the specialization constants, for runtimes that ask before they build. */
#include <stdlib.h>

#include "frontend_spirv/program.h"

static int compare_constants(const void *left, const void *right)
{
    const struct spirv_spec_constant *a = left, *b = right;

    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return (int)a->size_bytes - (int)b->size_bytes;
}

const struct spirv_spec_constant *spirv_list_spec_constants(struct context *ctx,
                                                            struct ir_maths maths,
                                                            const struct spirv_input *inputs,
                                                            uint32_t input_count, uint32_t *count)
{
    const struct spirv_program *program = spirv_open_program(ctx, maths, inputs, input_count);
    VECTOR(struct spirv_spec_constant) found = {0};

    for (uint32_t m = 0; m < input_count; m++) {
        const struct spirv_module *module = &program->modules[m];

        for (uint32_t i = 0; i < module->constants.count; i++) {
            const struct spirv_constant *constant = &module->constants.items[i];
            const struct spirv_inst inst = spirv_inst_at(module, constant->offset);
            const struct spirv_id *record = &module->ids[inst.words[2]];

            if (record->decorations & DECORATED_SPEC_ID && inst.opcode >= SpvOpSpecConstantTrue &&
                inst.opcode <= SpvOpSpecConstant)
                vector_push(&ctx->module, &found,
                            (struct spirv_spec_constant){record->name,
                                                         (uint32_t)constant->type->size_bytes});
        }
    }
    if (found.count > 0)
        qsort(found.items, found.count, sizeof *found.items, compare_constants);
    *count = 0;
    for (uint32_t i = 0; i < found.count; i++) {
        if (i == 0 || found.items[i].id != found.items[i - 1].id)
            found.items[(*count)++] = found.items[i];
    }
    return found.items;
}
