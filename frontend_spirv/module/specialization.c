/* Sets the specialization constants, and lists them for runtimes that ask before they build. */
#include <stdlib.h>

#include "frontend_spirv/program.h"

/* Runtimes pass no more, so a wider constant is listed with this size and takes it zero-extended.
 */
enum { MAX_VALUE_BYTES = 8 };

void spirv_specialise(const struct spirv_module *module, uint32_t id,
                      struct spirv_constant *constant)
{
    const struct options *options = &module->ctx->options;
    const struct spirv_id *record = spirv_id(module, id);
    const uint32_t *starts = options->spec_constant_starts;
    const ptrdiff_t position = module - module->program->modules;
    const uint32_t end = starts ? starts[position + 1] : options->spec_constant_count;

    if (!(record->decorations & DECORATED_SPEC_ID))
        return;
    for (uint32_t i = starts ? starts[position] : 0; i < end; i++) {
        const uint64_t bits = options->spec_constants[i].bits;

        if (options->spec_constants[i].id == record->name)
            spirv_set_bits(constant, constant->type->kind == TYPE_BOOL ? bits != 0 : bits, 0);
    }
}

typedef VECTOR(struct spirv_spec_constant) constant_list;

static int compare_constants(const void *left, const void *right)
{
    const struct spirv_spec_constant *a = left, *b = right;

    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return (int)a->size_bytes - (int)b->size_bytes;
}

/* Here a scalar type's `index` is its size in bytes. */
static void note_inst(struct spirv_module *module, struct spirv_inst inst, constant_list *found)
{
    if (inst.opcode == SpvOpDecorate && spirv_word(module, inst, 2) == SpvDecorationSpecId) {
        struct spirv_id *target = spirv_id(module, inst.words[1]);

        target->decorations |= DECORATED_SPEC_ID;
        target->name = spirv_word(module, inst, 3);
    } else if (inst.opcode >= SpvOpTypeBool && inst.opcode <= SpvOpTypeFloat) {
        const uint32_t bits = inst.opcode == SpvOpTypeBool ? 1 : spirv_word(module, inst, 2);

        spirv_id(module, spirv_word(module, inst, 1))->index =
            next_power_of_two(min_u32(bits / 8 + (bits % 8 != 0), MAX_VALUE_BYTES));
    } else if (inst.opcode >= SpvOpSpecConstantTrue && inst.opcode <= SpvOpSpecConstant) {
        const struct spirv_id *record = spirv_id(module, spirv_word(module, inst, RESULT_ID));
        const uint32_t size_bytes = spirv_id(module, inst.words[RESULT_TYPE])->index;

        if (size_bytes == 0 || size_bytes > MAX_VALUE_BYTES)
            spirv_invalid(module, "the specialization constant's type is not a scalar");
        if (record->decorations & DECORATED_SPEC_ID)
            vector_push(&module->ctx->module, found,
                        (struct spirv_spec_constant){record->name, size_bytes});
    }
}

/* Checks no more than it reads. A driver shows no log for this query, so whatever else is wrong
 * with the module must wait for the build. */
static void add_constants(struct context *ctx, const struct spirv_input *input,
                          bool is_one_of_several, constant_list *found)
{
    struct spirv_module module = {
        .ctx = ctx, .arena = &ctx->scratch, .name = is_one_of_several ? input->name : NULL};
    uint32_t offset = SPIRV_HEADER_WORDS;

    check_cancelled(ctx);
    spirv_read_header(&module, input);
    while (!spirv_ends_at(&module, offset)) {
        const struct spirv_inst inst = spirv_checked_inst(&module, offset);

        if (inst.opcode == SpvOpFunction)
            break;
        note_inst(&module, inst, found);
        offset += inst.word_count;
    }
    arena_reset(&ctx->scratch);
}

const struct spirv_spec_constant *spirv_list_spec_constants(struct context *ctx,
                                                            const struct spirv_input *inputs,
                                                            uint32_t input_count, uint32_t *count)
{
    constant_list found = {0};

    for (uint32_t i = 0; i < input_count; i++)
        add_constants(ctx, &inputs[i], input_count > 1, &found);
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
