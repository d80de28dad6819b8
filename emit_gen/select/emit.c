/* Adds values and instructions to the function that is being selected. */
#include "emit_gen/select/selector.h"

enum { ALIGN16_BYTES = 16, TERNARY_ALIGNMENT = 8 };

struct mir_operand new_value(struct selector *selector, enum gen_type type, bool is_varying)
{
    const uint32_t size_bytes = max_u32(gen_type_bytes(type), DWORD_BYTES);
    const struct mir_class in_lanes = {size_bytes > DWORD_BYTES ? MIR_ZONE_WIDE : MIR_ZONE_LANE, 1,
                                       1, 0};
    const struct mir_class scalar = {MIR_ZONE_UNIFORM, (uint8_t)size_bytes, (uint16_t)size_bytes,
                                     0};

    return typed(mir_value_operand(mir_add_value(selector->func, is_varying ? in_lanes : scalar)),
                 type);
}

struct mir_operand new_block(struct selector *selector, uint32_t size_bytes, uint32_t lane_bytes)
{
    const struct mir_class class = {MIR_ZONE_UNIFORM, (uint8_t)selector->family->grf_bytes,
                                    (uint16_t)size_bytes, (uint16_t)lane_bytes};

    return typed(mir_value_operand(mir_add_value(selector->func, class)), GEN_UD);
}

/* A narrow slot can be half a GRF. */
struct mir_operand new_run(struct selector *selector, enum mir_zone zone, uint32_t part_count)
{
    const uint32_t alignment = zone == MIR_ZONE_NARROW ? 2 : 1;
    const struct mir_class class = {(uint8_t)zone, (uint8_t)alignment,
                                    (uint16_t)align_u32(part_count, alignment), 0};

    return mir_value_operand(mir_add_value(selector->func, class));
}

struct mir_operand emit_collect(struct selector *selector, const struct mir_operand *parts,
                                uint32_t count)
{
    const enum mir_zone zone = mir_zone_of(selector->func, parts->value);

    if (count == 1 && zone != MIR_ZONE_NARROW)
        return *parts;
    const struct mir_operand run = new_run(selector, zone, count);
    const uint32_t size = mir_class_of(selector->func, run.value).size;
    struct mir_operand operands[1 + MIR_MAX_RUN];
    operands[0] = run;
    for (uint32_t i = 0; i < size; i++)
        operands[1 + i] = i < count ? mir_value_operand(parts[i].value) : (struct mir_operand){0};
    emit(selector, (struct mir_inst){.op = MIR_COLLECT, .def_count = 1}, operands, 1 + size);
    return run;
}

void emit_split(struct selector *selector, const struct mir_operand *parts, uint32_t count,
                struct mir_operand run)
{
    const uint32_t size = mir_class_of(selector->func, run.value).size;
    struct mir_operand operands[MIR_MAX_RUN + 1];

    for (uint32_t i = 0; i < size; i++)
        operands[i] = i < count ? parts[i] : (struct mir_operand){0};
    operands[size] = run;
    emit(selector, (struct mir_inst){.op = MIR_SPLIT, .def_count = (uint8_t)size}, operands,
         size + 1);
}

struct mir_operand new_temporary(struct selector *selector, enum gen_type type,
                                 struct mir_operand like)
{
    return new_value(selector, type, varies(selector, like));
}

struct mir_inst *emit(struct selector *selector, struct mir_inst inst,
                      const struct mir_operand *operands, uint32_t count)
{
    inst.line = selector->line;
    const mir_inst_id id = mir_add_inst(selector->func, inst, operands, count);

    vector_push(&selector->ctx->scratch, &selector->output, id);
    return mir_inst(selector->func, id);
}

struct mir_inst *emit_tested(struct selector *selector, struct mir_inst inst,
                             const struct mir_operand *operands, uint32_t count,
                             const struct predicate *predicate)
{
    struct mir_operand all[MAX_TESTED_OPERANDS + 2 * MIR_MAX_TESTS];

    for (uint32_t i = 0; i < count; i++)
        all[i] = operands[i];
    for (uint32_t i = 0; i < predicate->count; i++) {
        inst.tests[i] = predicate->tests[i];
        all[count++] = predicate->operands[2 * i];
        all[count++] = predicate->operands[2 * i + 1];
    }
    inst.test_count = (uint8_t)predicate->count;
    inst.flags |= predicate->is_inverted ? MIR_INVERTED : 0;
    return emit(selector, inst, all, count);
}

static struct mir_inst alu(enum gen_opcode opcode)
{
    return (struct mir_inst){.op = MIR_ALU, .opcode = (uint8_t)opcode, .def_count = 1};
}

struct mir_inst *emit_unary(struct selector *selector, enum gen_opcode opcode,
                            struct mir_operand dst, struct mir_operand a)
{
    const struct mir_operand operands[] = {dst, opcode == GEN_MOV ? a : in_register(selector, a)};

    return emit(selector, alu(opcode), operands, COUNT_OF(operands));
}

static bool commutes(enum gen_opcode opcode)
{
    return opcode == GEN_ADD || opcode == GEN_AND || opcode == GEN_OR || opcode == GEN_XOR ||
           opcode == GEN_SEL || opcode == GEN_MUL;
}

struct mir_inst *emit_binary(struct selector *selector, enum gen_opcode opcode,
                             struct mir_operand dst, struct mir_operand a, struct mir_operand b)
{
    /* An integer multiplication's word must stay in src1 (R14). */
    const bool may_swap = commutes(opcode) && gen_type_bytes(b.type) > 1 &&
                          (opcode != GEN_MUL || gen_type_is_float(a.type));
    const bool swaps = may_swap && is_immediate(a);
    const struct mir_operand operands[] = {dst, in_register(selector, swaps ? b : a),
                                           swaps ? a : b};

    return emit(selector, alu(opcode), operands, COUNT_OF(operands));
}

/* R12: at most one immediate, of 16 bits, and never in src1. R18: bfn's is unsigned. */
static struct mir_operand ternary_source(struct selector *selector, struct mir_operand source,
                                         bool *takes_immediate)
{
    if (source.kind == MIR_IMMEDIATE && !gen_type_is_float(source.type) &&
        gen_type_bytes(source.type) == DWORD_BYTES) {
        if (source.value <= UINT16_MAX)
            source.type = GEN_UW;
        else if (source.type == GEN_D && sign_extend(source.value, 16) == (int32_t)source.value)
            source.type = GEN_W;
    }
    if (!is_immediate(source) || !*takes_immediate || gen_type_bytes(source.type) != 2)
        return in_register(selector, source);
    *takes_immediate = false;
    return source;
}

struct mir_inst *emit_ternary(struct selector *selector, enum gen_opcode opcode,
                              struct mir_operand dst, struct mir_operand a, struct mir_operand b,
                              struct mir_operand c)
{
    bool takes_immediate = selector->family->has_ternary_immediates;
    struct mir_operand operands[4] = {dst};

    if (c.type == GEN_HF && selector->family->lacks_half_src2_immediate)
        c = in_register(selector, c);
    operands[3] = ternary_source(selector, c, &takes_immediate);
    operands[1] = ternary_source(selector, a, &takes_immediate);
    operands[2] = in_register(selector, b);
    if (!varies(selector, dst)) {
        struct mir_class *class = &selector->func->values.items[dst.value].class;

        class->alignment = (uint8_t)max_u32(
            class->alignment,
            selector->family->has_ternary_immediates ? TERNARY_ALIGNMENT : ALIGN16_BYTES);
    }
    return emit(selector, alu(opcode), operands, COUNT_OF(operands));
}

void emit_pack(struct selector *selector, struct mir_operand dst, struct mir_operand low,
               struct mir_operand high)
{
    const struct mir_operand operands[] = {dst, low, high};

    emit(selector, (struct mir_inst){.op = MIR_PACK, .def_count = 1, .flags = MIR_EARLY_DEFS},
         operands, COUNT_OF(operands));
}
