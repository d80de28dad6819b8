/* Turns finished code into bytes. Branches are never compacted, so one sweep fixes every offset and
 * the branches are then encoded again with their distances. */
#include "emit_gen/isa/encoding.h"

enum { NO_OFFSET = -1 };

struct placed_branch {
    const struct gen_inst *inst;
    uint32_t offset;
};

struct encoder {
    const struct gen_code *code;
    struct gen_binary binary;
    uint8_t *bytes;
    uint32_t *label_offsets;
    uint8_t *sizes; /* of each instruction; for a label, of the padding before it */
    VECTOR(struct placed_branch) branches;
};

enum { CACHE_LINE_BYTES = 64 };

static const struct gen_inst nop = {.opcode = GEN_NOP, .exec_size = 1};
static const struct gen_inst idle_sync = {.opcode = GEN_SYNC, .exec_size = 1, .no_mask = true};

static struct gen_bits encode(const struct gen_code *code, const struct gen_inst *inst,
                              struct gen_jumps jumps)
{
    if (gen_has_gen9_layout(code->family))
        return gen_encode_gen9(code, inst, jumps);
    return gen_encode_xe(code, inst, jumps);
}

/* Hosts are little-endian, like the devices. */
static void append(struct encoder *encoder, struct gen_bits bits, uint32_t size_bytes)
{
    memcpy(encoder->bytes + encoder->binary.size_bytes, bits.words, sizeof bits.words);
    encoder->binary.size_bytes += size_bytes;
    encoder->binary.inst_count++;
}

/* The immediate is the addend, which moves to the relocation. */
static void add_relocation(struct encoder *encoder, const struct gen_inst *inst)
{
    const bool is_wide = inst->relocation == GEN_RELOCATE_ADDRESS;
    const struct gen_operand *source = &inst->src[gen_source_count(inst) - 1];
    const uint64_t wide_addend = (uint64_t)inst->src[1].immediate << 32 | source->immediate;

    /* From Xe on the halves of a 64-bit immediate are swapped, which no relocation can say. */
    ensure(encoder->code->ctx, source->file == GEN_FILE_IMMEDIATE &&
                                   (!is_wide || gen_has_gen9_layout(encoder->code->family)));
    vector_push(&encoder->code->ctx->module, &encoder->binary.relocations,
                (struct gen_relocation){
                    .offset = encoder->binary.size_bytes + GEN_INST_BYTES - (is_wide ? 8 : 4),
                    .symbol = inst->symbol,
                    .kind = inst->relocation,
                    .addend = is_wide ? (int64_t)wide_addend : (int32_t)source->immediate});
}

static uint32_t place_label(struct encoder *encoder, const struct gen_inst *label)
{
    const uint32_t start = encoder->binary.size_bytes;

    if (label->is_entry) {
        while (encoder->binary.size_bytes % GEN_ENTRY_ALIGNMENT != 0)
            append(encoder, encode(encoder->code, &nop, (struct gen_jumps){0}), GEN_INST_BYTES);
        encoder->binary.second_entry_offset = encoder->binary.size_bytes;
    }
    encoder->label_offsets[label->label] = encoder->binary.size_bytes;
    return encoder->binary.size_bytes - start;
}

/* W29. */
static uint32_t pad_before_pair(struct encoder *encoder)
{
    const uint32_t start = encoder->binary.size_bytes;

    while (encoder->binary.size_bytes % CACHE_LINE_BYTES > CACHE_LINE_BYTES - 2 * GEN_INST_BYTES)
        append(encoder, encode(encoder->code, &idle_sync, (struct gen_jumps){0}), GEN_INST_BYTES);
    return encoder->binary.size_bytes - start;
}

static uint32_t place_inst(struct encoder *encoder, const struct gen_inst *inst, bool may_compact)
{
    const struct gen_code *code = encoder->code;
    struct gen_bits bits = encode(code, inst, (struct gen_jumps){0});
    const uint32_t padding_bytes = inst->starts_pair ? pad_before_pair(encoder) : 0;
    uint64_t compact = 0;

    if (gen_facts(inst)->class == GEN_CLASS_BRANCH)
        vector_push(&code->ctx->scratch, &encoder->branches,
                    (struct placed_branch){inst, encoder->binary.size_bytes});
    else if (inst->relocation)
        add_relocation(encoder, inst);
    else if (may_compact && !inst->keeps_full_size)
        compact = gen_compact(code->family, inst, bits);
    if (compact != 0) {
        bits.words[0] = compact;
        encoder->binary.compacted_count++;
    }
    append(encoder, bits, compact ? GEN_COMPACT_BYTES : GEN_INST_BYTES);
    return compact ? GEN_COMPACT_BYTES : GEN_INST_BYTES + padding_bytes;
}

static int32_t distance_to(const struct encoder *encoder, uint32_t label, uint32_t offset)
{
    ensure(encoder->code->ctx, label < encoder->code->label_count &&
                                   encoder->label_offsets[label] != (uint32_t)NO_OFFSET);
    return (int32_t)(encoder->label_offsets[label] - offset);
}

static void resolve_branches(struct encoder *encoder)
{
    for (uint32_t i = 0; i < encoder->branches.count; i++) {
        const struct placed_branch branch = encoder->branches.items[i];
        struct gen_jumps jumps = {0};

        if (gen_source_count(branch.inst) == 0)
            jumps.jip = distance_to(encoder, branch.inst->branch.jip, branch.offset);
        if (branch.inst->opcode == GEN_GOTO)
            jumps.uip = distance_to(encoder, branch.inst->branch.uip, branch.offset);
        const struct gen_bits bits = encode(encoder->code, branch.inst, jumps);

        memcpy(encoder->bytes + branch.offset, bits.words, sizeof bits.words);
    }
}

static void record_line_starts(struct encoder *encoder)
{
    const struct gen_code *code = encoder->code;

    for (uint32_t i = 0, offset = 0, line = 0; i < code->insts.count;
         offset += encoder->sizes[i++]) {
        const struct gen_inst *inst = &code->insts.items[i];

        if (inst->opcode == GEN_LABEL || inst->line == 0 || inst->line == line)
            continue;
        line = inst->line;
        vector_push(&code->ctx->module, &encoder->binary.line_starts,
                    (struct gen_line_start){offset, line, code->lines.items[line - 1]});
    }
}

/* Many entries name the same line. */
static bool starts_line(const struct gen_code *code, uint32_t previous, uint32_t line)
{
    if (line == 0 || code->lines.items[line - 1].line == 0)
        return false;
    if (previous == 0)
        return true;
    const struct gen_line before = code->lines.items[previous - 1],
                          now = code->lines.items[line - 1];

    return now.line != before.line || now.file != before.file;
}

static void list(const struct encoder *encoder, struct text *out)
{
    const struct gen_code *code = encoder->code;
    const struct gen_listing listing = {code, out, encoder->label_offsets};
    uint32_t labelled_offset = (uint32_t)NO_OFFSET, line = 0;

    for (uint32_t i = 0, offset = 0; i < code->insts.count; offset += encoder->sizes[i++]) {
        const struct gen_inst *inst = &code->insts.items[i];

        if (inst->opcode == GEN_LABEL) {
            for (uint32_t padding = 0; padding < encoder->sizes[i]; padding += GEN_INST_BYTES)
                gen_list_inst(&listing, &nop, false, false);
            if (labelled_offset != encoder->label_offsets[inst->label])
                gen_list_label(&listing, inst->label);
            labelled_offset = encoder->label_offsets[inst->label];
            continue;
        }
        if (code->ctx->options.debug_lines && starts_line(code, line, inst->line)) {
            line = inst->line;
            gen_list_source_line(&listing, line);
        }
        for (uint32_t size = GEN_INST_BYTES; size < encoder->sizes[i]; size += GEN_INST_BYTES)
            gen_list_inst(&listing, &idle_sync, false, false);
        gen_list_inst(&listing, inst,
                      inst->opcode == GEN_GOTO &&
                          encoder->label_offsets[inst->branch.uip] <= offset,
                      encoder->sizes[i] == GEN_COMPACT_BYTES);
    }
}

struct gen_binary gen_encode(struct gen_code *code, struct text *listing)
{
    struct context *ctx = code->ctx;
    struct encoder encoder = {.code = code};
    size_t capacity = ((size_t)code->insts.count + 1) * GEN_INST_BYTES;
    uint32_t first_compactable = 0; /* the padding before an entry is made of whole nops */

    for (uint32_t i = 0; i < code->insts.count; i++) {
        if (code->insts.items[i].starts_pair)
            capacity += CACHE_LINE_BYTES;
        if (code->insts.items[i].opcode == GEN_LABEL && code->insts.items[i].is_entry) {
            capacity += GEN_ENTRY_ALIGNMENT;
            first_compactable = i;
        }
    }
    if (capacity > INT32_MAX)
        fail(ctx, FAILURE_LIMIT, "the machine code would be larger than 2 GiB");
    encoder.bytes = arena_allocate(&ctx->module, capacity);
    encoder.sizes = arena_raw_array(&ctx->scratch, uint8_t, code->insts.count);
    encoder.label_offsets = arena_raw_array(&ctx->scratch, uint32_t, code->label_count + 1);
    memset(encoder.label_offsets, NO_OFFSET, code->label_count * sizeof *encoder.label_offsets);
    for (uint32_t i = 0; i < code->insts.count; i++) {
        const struct gen_inst *inst = &code->insts.items[i];

        encoder.sizes[i] = (uint8_t)(inst->opcode == GEN_LABEL
                                         ? place_label(&encoder, inst)
                                         : place_inst(&encoder, inst, i >= first_compactable));
    }
    resolve_branches(&encoder);
    if (ctx->options.debug_lines)
        record_line_starts(&encoder);
    if (listing)
        list(&encoder, listing);
    encoder.binary.bytes = encoder.bytes;
    encoder.binary.debug = code->debug;
    encoder.binary.is_preemptible = code->is_preemptible;
    return encoder.binary;
}
