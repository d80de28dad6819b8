/* Decodes debug instructions, trusting nothing in them. */
#include "frontend_spirv/debug/debug.h"

enum { MAX_WRAPPERS = 8 };

static enum spirv_id_kind kind_of(const struct spirv_module *module, uint32_t id)
{
    return id < module->id_bound ? (enum spirv_id_kind)module->ids[id].kind : ID_UNDEFINED;
}

struct debug_inst debug_decode(const struct spirv_module *module, struct spirv_inst inst)
{
    const uint32_t set = module->ids[inst.words[EXTENDED_SET]].index;

    if (set != SET_OPENCL_DEBUG && set != SET_SHADER_DEBUG)
        return (struct debug_inst){.module = module, .op = NO_DEBUG_OP};
    return (struct debug_inst){module, inst.words[EXTENDED_NUMBER], inst.words + EXTENDED_0,
                               inst.word_count - EXTENDED_0, set == SET_SHADER_DEBUG};
}

struct debug_inst debug_definition(const struct spirv_module *module, uint32_t id)
{
    if (kind_of(module, id) != ID_DEBUG_INFO)
        return (struct debug_inst){.module = module, .op = NO_DEBUG_OP};
    return debug_decode(module, spirv_inst_at(module, module->ids[id].index));
}

const struct spirv_constant *debug_constant(const struct spirv_module *module, uint32_t id)
{
    if (kind_of(module, id) != ID_CONSTANT)
        return NULL;
    const struct spirv_constant *constant = &module->constants.items[module->ids[id].index];

    return constant->kind == CONSTANT_SCALAR || constant->kind == CONSTANT_NULL ? constant : NULL;
}

uint32_t debug_word(struct debug_inst inst, uint32_t index)
{
    return index < inst.count ? inst.operands[index] : 0;
}

uint64_t debug_number(struct debug_inst inst, uint32_t index)
{
    const struct spirv_constant *constant = debug_constant(inst.module, debug_word(inst, index));

    return constant && constant->kind == CONSTANT_SCALAR ? constant->bits : 0;
}

uint32_t debug_literal(struct debug_inst inst, uint32_t index)
{
    return inst.has_constants ? (uint32_t)debug_number(inst, index) : debug_word(inst, index);
}

static const char *text_of(const struct spirv_module *module, uint32_t id)
{
    if (kind_of(module, id) != ID_STRING)
        return NULL;
    const char **text = &module->debug_ids[id].text;

    if (!*text)
        *text = spirv_share_string(module->program, spirv_string_of(module, id));
    return **text ? *text : NULL;
}

const char *debug_text(struct debug_inst inst, uint32_t index)
{
    return text_of(inst.module, debug_word(inst, index));
}

/* Where a DebugSource belongs, the oldest set has the string itself, and so has the translator's
 * DebugLine. */
uint32_t debug_file_id(struct debug_inst inst, uint32_t index)
{
    const struct debug_inst source = debug_definition(inst.module, debug_word(inst, index));

    return source.op == DEBUG_OP(Source) ? debug_word(source, 0) : debug_word(inst, index);
}

const char *debug_file(struct debug_inst inst, uint32_t index)
{
    return text_of(inst.module, debug_file_id(inst, index));
}

/* A template stands for its instance, and a discriminator for its block. */
uint32_t debug_entry(struct debug_inst inst, uint32_t index)
{
    for (uint32_t steps = 0; steps < MAX_WRAPPERS; steps++) {
        const uint32_t id = debug_word(inst, index);

        inst = debug_definition(inst.module, id);
        if (inst.op == NO_DEBUG_OP || inst.op == DEBUG_OP(InlinedAt))
            break;
        if (inst.op != DEBUG_OP(TypeTemplate) && inst.op != DEBUG_OP(LexicalBlockDiscriminator))
            return inst.module->debug_ids[id].entry;
        index = inst.op == DEBUG_OP(TypeTemplate) ? 0 : 2;
    }
    return 0;
}
