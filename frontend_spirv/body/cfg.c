/* Finds a function's blocks and edges. Producers list blocks before their dominators, so the order
 * in the file cannot be the order of reading. */
#include "frontend_spirv/body/cfg.h"

enum { SWITCH_FIRST_CASE = 3 };

static bool is_label(const struct spirv_cfg *cfg, const struct spirv_id *record, uint32_t id)
{
    return record->kind == ID_LABEL && record->index < cfg->blocks.count &&
           cfg->blocks.items[record->index].label == id;
}

uint32_t spirv_block_of(const struct spirv_cfg *cfg, const struct spirv_module *module,
                        uint32_t label)
{
    const struct spirv_id *record = spirv_id(module, label);

    if (!is_label(cfg, record, label))
        spirv_invalid(module, "%%%u is not a block of this function", label);
    return record->index;
}

static uint32_t extra_words_of(const struct spirv_type *type)
{
    return type->bits > 32 ? (type->bits - 1) / 32 : 0;
}

uint32_t spirv_case_words(const struct spirv_module *module, struct spirv_inst inst)
{
    const uint32_t selector = spirv_word(module, inst, 1);
    const struct spirv_id *record = spirv_id(module, selector);

    return 2 + (record->kind == ID_CONSTANT
                    ? extra_words_of(spirv_global_type(module, selector))
                    : (record->decorations & DECORATED_EXTRA_WORDS) / DECORATED_EXTRA_WORD);
}

/* An OpSwitch cannot be decoded without its selector's width. Only a result type can name a type
 * in word 1; a literal that looks like one is caught when the switch is read. */
static void mark_wide_integers(struct spirv_module *module, uint32_t offset, uint32_t end_offset)
{
    while (offset < end_offset) {
        const struct spirv_inst inst = spirv_inst_at(module, offset);

        offset += inst.word_count;
        if (inst.word_count < 3 || inst.opcode == SpvOpLoopControlINTEL ||
            inst.words[1] >= module->id_bound || inst.words[2] >= module->id_bound ||
            module->ids[inst.words[1]].kind != ID_TYPE)
            continue;
        module->ids[inst.words[2]].decorations |=
            extra_words_of(spirv_any_type(module, inst.words[1])) * DECORATED_EXTRA_WORD;
    }
}

static void add_block(struct spirv_cfg *cfg, struct spirv_module *module, uint32_t offset)
{
    const uint32_t label = spirv_word(module, spirv_visit(module, offset), 1);
    struct spirv_id *record = spirv_id(module, label);

    if (cfg->blocks.count > 0 && !vector_last(&cfg->blocks).terminator_offset)
        spirv_invalid(module, "the block before this one has no terminator");
    if (record->kind == ID_LABEL && !is_label(cfg, record, label))
        record->kind = ID_UNDEFINED; /* the function has been read before */
    spirv_define(module, label, ID_LABEL, cfg->blocks.count);
    vector_push(&module->ctx->scratch, &cfg->blocks,
                (struct spirv_block){.label = label, .offset = offset, .position = IR_NO_INDEX});
}

static void end_block(struct spirv_cfg *cfg, const struct spirv_module *module, uint32_t offset)
{
    if (cfg->blocks.count == 0 || vector_last(&cfg->blocks).terminator_offset) {
        spirv_visit(module, offset);
        spirv_invalid(module, "the instruction is in no block");
    }
    vector_last(&cfg->blocks).terminator_offset = offset;
}

static void add_edge(struct spirv_cfg *cfg, struct spirv_module *module, uint32_t from,
                     uint32_t label)
{
    const uint32_t to = spirv_block_of(cfg, module, label);

    if (to == 0)
        spirv_invalid(module, "nothing may branch to the entry block");
    if (cfg->blocks.items[to].stamp == from + 1)
        return;
    cfg->blocks.items[to].stamp = from + 1;
    cfg->blocks.items[from].successor_count++;
    vector_push(&module->ctx->scratch, &cfg->successors, to);
}

static void add_edges(struct spirv_cfg *cfg, struct spirv_module *module, uint32_t from)
{
    const struct spirv_inst inst = spirv_visit(module, cfg->blocks.items[from].terminator_offset);

    cfg->blocks.items[from].first_successor = cfg->successors.count;
    if (inst.opcode == SpvOpBranch) {
        add_edge(cfg, module, from, spirv_word(module, inst, 1));
    } else if (inst.opcode == SpvOpBranchConditional) {
        add_edge(cfg, module, from, spirv_word(module, inst, 2));
        add_edge(cfg, module, from, spirv_word(module, inst, 3));
    } else if (inst.opcode == SpvOpSwitch) {
        const uint32_t case_words = spirv_case_words(module, inst);

        add_edge(cfg, module, from, spirv_word(module, inst, 2));
        for (uint32_t i = SWITCH_FIRST_CASE; i < inst.word_count; i += case_words)
            add_edge(cfg, module, from, spirv_word(module, inst, i + case_words - 1));
    }
}

void spirv_find_cfg(struct spirv_cfg *cfg, struct spirv_module *module, uint32_t offset,
                    uint32_t end_offset)
{
    bool has_switch = false;

    *cfg = (struct spirv_cfg){0};
    for (uint32_t at = offset; at < end_offset; at += module->words[at] >> SpvWordCountShift) {
        const uint32_t opcode = module->words[at] & SpvOpCodeMask;

        if (opcode == SpvOpLabel) {
            add_block(cfg, module, at);
        } else if (opcode >= SpvOpBranch && opcode <= SpvOpUnreachable) {
            end_block(cfg, module, at);
            has_switch |= opcode == SpvOpSwitch;
        }
    }
    spirv_visit(module, end_offset);
    if (!vector_last(&cfg->blocks).terminator_offset)
        spirv_invalid(module, "the last block has no terminator");
    if (has_switch)
        mark_wide_integers(module, offset, end_offset);
    for (uint32_t i = 0; i < cfg->blocks.count; i++)
        add_edges(cfg, module, i);
    spirv_order_blocks(cfg, &module->ctx->scratch);
}
