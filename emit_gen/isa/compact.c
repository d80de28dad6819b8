/* Finds the 8-byte form of an instruction: register numbers and a short immediate are copied, and
 * all other fields must be in the hardware's tables. */
#include "emit_gen/isa/compaction_tables.h"

enum { COMPACT_FLAG = 1 << 29, XE_IMMEDIATE_BITS = 12, GEN9_IMMEDIATE_BITS = 13 };

static inline uint64_t moved(struct gen_bits bits, uint32_t high, uint32_t low, uint32_t to)
{
    return (bits.words[low / 64] >> low % 64 & low_mask(high - low + 1)) << to;
}

/* Twelve bits: the highest of a float, or the lowest of an integer. */
static bool add_xe_immediate(const struct gen_operand *source, uint64_t *compact)
{
    const uint32_t width = gen_is_vector_immediate(source) ? 32 : 8 * gen_type_bytes(source->type);
    const uint32_t dropped = gen_type_is_float(source->type) ? width - XE_IMMEDIATE_BITS : 0;
    const bool is_signed = source->type == GEN_D || source->type == GEN_W;
    const uint64_t kept = source->immediate >> dropped & low_mask(XE_IMMEDIATE_BITS);
    const uint64_t restored =
        is_signed ? (uint64_t)sign_extend(kept, XE_IMMEDIATE_BITS) : kept << dropped;

    *compact |= kept << (64 - XE_IMMEDIATE_BITS);
    return ((restored ^ source->immediate) & low_mask(width)) == 0;
}

static bool add_gen9_immediate(struct gen_bits bits, uint64_t *compact)
{
    const uint64_t value = moved(bits, 127, 96, 0);

    *compact |= moved(bits, 103, 96, 56) | moved(bits, 108, 104, 35);
    return (uint32_t)sign_extend(value, GEN9_IMMEDIATE_BITS) == value;
}

static uint64_t copied_fields(const struct target_family *family, struct gen_bits bits,
                              enum compact_shape shape)
{
    const bool has_src1_register = shape != COMPACT_IMMEDIATE;
    const uint64_t common = COMPACT_FLAG | moved(bits, 6, 0, 0);

    if (gen_has_gen9_layout(family))
        return common | moved(bits, 28, 28, 23) | moved(bits, 27, 24, 24) |
               moved(bits, 60, 53, 40) | moved(bits, 76, 69, 48) |
               (has_src1_register ? moved(bits, 108, 101, 56) : 0);
    return common | moved(bits, 79, 72, 40) | (has_src1_register ? moved(bits, 111, 104, 56) : 0) |
           (shape == COMPACT_TERNARY ? moved(bits, 127, 120, 48) : 0) |
           (gen_has_wide_grfs(family) ? moved(bits, 17, 8, 8) | moved(bits, 63, 56, 32)
                                      : moved(bits, 15, 8, 8) | moved(bits, 63, 56, 16));
}

static inline bool add_index(const struct compact_table *table, struct gen_bits bits,
                             uint64_t *compact)
{
    const uint64_t high = bits.words[1] & table->mask.words[1];
    const uint64_t key = (bits.words[0] & table->mask.words[0]) | high << table->rotation |
                         high >> (-table->rotation % 64);
    const uint32_t number =
        (uint32_t)(table->slots[key * table->multiplier >> (64 - COMPACT_SLOT_BITS)] - '0');
    const struct compact_entry *entry = &compact_entries[table->first_entry + number];

    *compact |= entry->field;
    return entry->key == key;
}

uint64_t gen_compact(const struct target_family *family, const struct gen_inst *inst,
                     struct gen_bits bits)
{
    if (gen_facts(inst)->class == GEN_CLASS_ALU ? inst->opcode == GEN_MATH
                                                : inst->opcode != GEN_SYNC)
        return 0;
    const uint32_t count = gen_source_count(inst);
    const struct gen_operand *last = &inst->src[count - 1];
    const bool has_immediate = count < 3 && last->file == GEN_FILE_IMMEDIATE;
    const enum compact_shape shape = count == 3      ? COMPACT_TERNARY
                                     : has_immediate ? COMPACT_IMMEDIATE
                                                     : COMPACT_REGISTERS;
    const struct compact_form *form = &compact_forms[family->encoding][shape];

    if (form->table_count == 0 || (bits.words[0] & form->unavailable.words[0]) ||
        (bits.words[1] & form->unavailable.words[1]))
        return 0;
    uint64_t compact = copied_fields(family, bits, shape);

    if (has_immediate && (gen_type_bytes(last->type) == 8 ||
                          !(gen_has_gen9_layout(family) ? add_gen9_immediate(bits, &compact)
                                                        : add_xe_immediate(last, &compact))))
        return 0;
    for (uint32_t i = 0; i < form->table_count; i++) {
        if (!add_index(&compact_tables[form->tables[i]], bits, &compact))
            return 0;
    }
    return compact;
}
