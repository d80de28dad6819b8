/* Finds the operand that holds a value, looking through what a source can do by itself. */
#include "emit_gen/selector.h"

enum gen_type machine_type(enum ir_type type)
{
    static const uint8_t types[IR_TUPLE + 1] = {
        [IR_BOOL] = GEN_D, [IR_I8] = GEN_UW,  [IR_I16] = GEN_UW, [IR_I32] = GEN_D,
        [IR_I64] = GEN_UQ, [IR_F16] = GEN_HF, [IR_F32] = GEN_F,  [IR_F64] = GEN_DF};

    return (enum gen_type)types[type];
}

struct mir_operand own(struct selector *selector, ir_value value)
{
    const enum gen_type type = machine_type(inst_of(selector, value)->type);
    struct selected_value *state = &selector->values[value];

    if (!state->own)
        state->own = new_value(selector, type, selector->shape->is_varying[value]).value;
    return typed(mir_value_operand(state->own), type);
}

static uint32_t component_count(const struct selector *selector, const struct ir_inst *tuple)
{
    enum { IMAGE_CHANNELS = 4 };

    switch (tuple->op) {
    case IR_LOAD: return tuple->imm.access.count;
    case IR_CALL_INDIRECT: return (uint32_t)tuple->imm.bits;
    case IR_CALL: {
        const uint32_t index = selector->unit_indices[tuple->imm.ref.index];

        /* The module's own copy may have 64-bit results still. */
        return index != IR_NO_INDEX
                   ? selector->unit->ir->funcs[index]->result_count
                   : 2 * selector->unit->ir->module->funcs.items[tuple->imm.ref.index]
                             ->result_count;
    }
    default: return IMAGE_CHANNELS;
    }
}

static struct mir_operand use_component(struct selector *selector, const struct ir_inst *extract)
{
    struct selected_value *tuple = &selector->values[extract->args[0]];

    if (!tuple->first_result) {
        tuple->first_result = 1 + selector->results.count;
        for (uint32_t i = component_count(selector, inst_of(selector, extract->args[0])); i > 0;
             i--)
            vector_push(&selector->ctx->scratch, &selector->results, 0);
    }
    mir_value *result = &selector->results.items[tuple->first_result - 1 + extract->imm.bits];
    if (!*result)
        *result = new_value(selector, GEN_UD, true).value;
    return mir_value_operand(*result);
}

struct mir_operand asked_result(struct selector *selector, ir_value value, uint32_t index)
{
    const struct selected_value *state = &selector->values[value];
    mir_value result = index == 0 ? state->own : 0;

    if (state->first_result && index < component_count(selector, inst_of(selector, value)))
        result = selector->results.items[state->first_result - 1 + index];
    return result ? typed(mir_value_operand(result), GEN_UD)
                  : (struct mir_operand){.kind = MIR_UNDEFINED};
}

uint32_t asked_result_count(struct selector *selector, ir_value value)
{
    uint32_t count = selector->values[value].first_result
                         ? component_count(selector, inst_of(selector, value))
                         : 1;

    while (count > 0 && asked_result(selector, value, count - 1).kind == MIR_UNDEFINED)
        count--;
    return count;
}

static mir_value find_constant(const struct selector *selector, const struct constant_pool *pool,
                               uint64_t bits, uint32_t size_bytes)
{
    for (uint32_t i = 0; i < pool->count; i++) {
        if (pool->items[i].bits == bits &&
            selector->func->values.items[pool->items[i].value].size_bytes == size_bytes)
            return pool->items[i].value;
    }
    return 0;
}

static void load_constant(struct selector *selector, struct pooled_constant constant)
{
    const struct mir_operand dst = typed(mir_value_operand(constant.value), GEN_UD);
    const struct mir_operand low = immediate(GEN_UD, (uint32_t)constant.bits);

    if (selector->func->values.items[constant.value].size_bytes > DWORD_BYTES)
        emit_pack(selector, dst, low, immediate(GEN_UD, (uint32_t)(constant.bits >> 32)));
    else
        emit_unary(selector, GEN_MOV, dst, low);
}

void flush_constants(struct selector *selector, struct constant_pool *pool)
{
    while (pool->count > 0)
        load_constant(selector, pool->items[--pool->count]);
}

static struct mir_operand constant_register(struct selector *selector, enum gen_type type,
                                            uint64_t bits)
{
    const uint32_t size_bytes = max_u32(gen_type_bytes(type), DWORD_BYTES);
    const bool is_in_loop = selector->shape->blocks[selector->block].loop != IR_NO_INDEX;
    mir_value value = find_constant(selector, &selector->loop_constants, bits, size_bytes);

    if (!value)
        value = find_constant(selector, &selector->block_constants, bits, size_bytes);
    if (!value) {
        struct constant_pool *pool =
            is_in_loop && selector->loop_constants.count < MAX_POOLED_CONSTANTS
                ? &selector->loop_constants
                : &selector->block_constants;
        const struct pooled_constant constant = {bits, new_value(selector, type, false).value};

        value = constant.value;
        if (pool->count < MAX_POOLED_CONSTANTS)
            pool->items[pool->count++] = constant;
        else
            load_constant(selector, constant);
    }
    return typed(mir_value_operand(value), type);
}

struct mir_operand in_register(struct selector *selector, struct mir_operand operand)
{
    if (operand.kind == MIR_IMMEDIATE)
        return constant_register(selector, operand.type, operand.value);
    if (operand.kind != MIR_TIMES_WIDTH)
        return operand;
    const struct mir_operand copy = new_value(selector, GEN_UD, false);
    emit_unary(selector, GEN_MOV, copy, typed(operand, GEN_UD));
    return typed(copy, operand.type);
}

struct mir_operand in_lanes(struct selector *selector, struct mir_operand operand)
{
    if (mir_is_lane_value(selector->func, &operand))
        return operand;
    const struct mir_operand copy = new_value(selector, operand.type, true);
    struct mir_operand low = typed(operand, gen_type_bytes(operand.type) == 2 ? GEN_UW : GEN_UD);

    if (gen_type_bytes(operand.type) > DWORD_BYTES) {
        struct mir_operand high = low;

        high.offset_bytes += DWORD_BYTES;
        emit_pack(selector, copy, low, high);
    } else {
        emit_unary(selector, GEN_MOV, typed(copy, GEN_UD), low);
    }
    return copy;
}

static struct mir_operand use_own(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const struct mir_operand operand = own(selector, value);
    struct selected_value *state = &selector->values[value];

    if (inst->block == selector->block || selector->shape->is_varying[value] ||
        ir_op_has(inst->op, IR_LEAF) ||
        !ir_leaves_scattering_loop(selector->shape, inst->block, selector->block))
        return operand;
    if (!state->lane_copy)
        state->lane_copy = new_value(selector, operand.type, true).value;
    return typed(mir_value_operand(state->lane_copy), operand.type);
}

/* Skips the instructions that leave the low bits as they are. */
static ir_value same_bits(const struct selector *selector, ir_value value)
{
    for (;;) {
        const struct ir_inst *inst = inst_of(selector, value);

        if (inst->op == IR_TRUNC || inst->op == IR_BITCAST ||
            (inst->op == IR_SEXT && inst_of(selector, inst->args[0])->type == IR_BOOL))
            value = inst->args[0];
        else if ((inst->op == IR_LOW || inst->op == IR_HIGH) &&
                 inst_of(selector, inst->args[0])->op == IR_PACK)
            value = inst_of(selector, inst->args[0])->args[inst->op == IR_HIGH];
        else
            return value;
    }
}

static bool is_uniform_here(const struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);

    return !selector->shape->is_varying[value] &&
           (ir_op_has(inst->op, IR_LEAF) ||
            !ir_leaves_scattering_loop(selector->shape, inst->block, selector->block));
}

/* A uniform load's registers are many, so only its own block reads them. */
static bool reads_in_place(const struct selector *selector, ir_value load)
{
    const struct ir_inst *inst = inst_of(selector, load);

    return !selector->shape->is_varying[load] && inst->block == selector->block &&
           ir_type_bytes(inst->imm.access.element) == DWORD_BYTES;
}

static struct mir_operand use_constant(struct selector *selector, const struct ir_inst *inst)
{
    const uint64_t bits = inst->op == IR_UNDEF ? 0 : inst->imm.bits;

    if (ir_type_bits(inst->type) == 64)
        return constant_register(selector, GEN_DF, bits);
    return immediate(GEN_UD, inst->type == IR_BOOL ? (uint32_t)-bits : (uint32_t)bits);
}

static struct mir_operand use_bits(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    struct mir_operand operand;

    switch (inst->op) {
    case IR_CONST:
    case IR_UNDEF: return use_constant(selector, inst);
    case IR_PARAM:
        if (selector->source->kernel && ir_type_bytes(inst->type) >= DWORD_BYTES)
            return fixed_register(GEN_UD,
                                  gen_explicit_argument(selector->unit, inst->imm.ref.index),
                                  inst->imm.ref.offset_bytes);
        break;
    case IR_SLOT:
        if (!selector->has_frame)
            return immediate(GEN_UD, selector->slot_addresses[inst->imm.ref.index] +
                                         inst->imm.ref.offset_bytes);
        break;
    case IR_WORKITEM:
        if (find_query_register(selector, value, &operand) && !(operand.flags & MIR_PACKED))
            return operand;
        break;
    case IR_LOAD:
        if (reads_in_place(selector, value))
            return uniform_load_result(selector, value, 0);
        break;
    case IR_EXTRACT:
        if (selector->shape->is_varying[inst->args[0]])
            return use_component(selector, inst);
        if (reads_in_place(selector, inst->args[0]))
            return uniform_load_result(selector, inst->args[0], (uint32_t)inst->imm.bits);
        break;
    case IR_LOW:
    case IR_HIGH:
        if (is_uniform_here(selector, inst->args[0]))
            return use_half(selector, inst->args[0], inst->op == IR_HIGH);
        break;
    default: break;
    }
    return use_own(selector, value);
}

struct mir_operand use(struct selector *selector, ir_value value)
{
    return typed(use_bits(selector, same_bits(selector, value)),
                 machine_type(inst_of(selector, value)->type));
}

struct mir_operand use_half(struct selector *selector, ir_value value, uint32_t index)
{
    value = same_bits(selector, value);
    const struct ir_inst *inst = inst_of(selector, value);

    if (inst->op == IR_CONST || inst->op == IR_UNDEF)
        return immediate(GEN_UD,
                         inst->op == IR_CONST ? (uint32_t)(inst->imm.bits >> 32 * index) : 0);
    if (inst->op == IR_PACK)
        return typed(use(selector, inst->args[index]), GEN_UD);
    struct mir_operand operand = typed(use(selector, value), GEN_UD);
    operand.offset_bytes += DWORD_BYTES * index;
    return operand;
}

/* Its message defines no more than the byte, so its own value is a widened copy. */
static bool is_loaded_byte(const struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);

    return inst->op == IR_LOAD && inst->type == IR_I8 && selector->shape->is_varying[value];
}

static struct mir_operand use_loaded_byte(struct selector *selector, ir_value load)
{
    struct selected_value *state = &selector->values[load];

    if (!state->raw)
        state->raw = new_value(selector, GEN_UD, true).value;
    return typed(mir_value_operand(state->raw), GEN_UB);
}

struct mir_operand use_lanes(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);

    /* Packing an address anew for each message keeps the wide zone small. */
    if (inst->type == IR_I64 && inst->op != IR_ATOMIC && !ir_is_address_step(inst->op)) {
        const struct mir_operand low = use_half(selector, value, 0);
        const struct mir_operand high = use_half(selector, value, 1);
        const struct mir_operand packed = new_value(selector, GEN_UQ, true);

        emit_pack(selector, packed, low, high);
        return packed;
    }
    return in_lanes(selector, use(selector, value));
}

/* Some bytes of a value, which read as a number give the value wanted. */
struct field {
    ir_value value;
    uint32_t offset_bytes, size_bytes;
    bool is_signed;
};

static bool is_shift_by_bytes(const struct selector *selector, const struct ir_inst *inst)
{
    return (inst->op == IR_LSHR || inst->op == IR_ASHR) &&
           inst_of(selector, inst->args[1])->op == IR_CONST &&
           inst_of(selector, inst->args[1])->imm.bits % 8 == 0 &&
           inst_of(selector, inst->args[1])->imm.bits < ir_type_bits(inst->type);
}

static uint32_t shift_bytes(const struct selector *selector, const struct ir_inst *shift)
{
    return (uint32_t)inst_of(selector, shift->args[1])->imm.bits / 8;
}

/* Moves a field down through a shift, if it stays aligned and inside the value. */
static struct field look_through_shift(const struct selector *selector, struct field field)
{
    field.value = same_bits(selector, field.value);
    const struct ir_inst *inst = inst_of(selector, field.value);

    if (!is_shift_by_bytes(selector, inst))
        return field;
    const uint32_t offset_bytes = field.offset_bytes + shift_bytes(selector, inst);
    if (offset_bytes % field.size_bytes == 0 &&
        offset_bytes + field.size_bytes <= ir_type_bytes(inst->type)) {
        field.value = same_bits(selector, inst->args[0]);
        field.offset_bytes = offset_bytes;
    }
    return field;
}

/* Recognises an instruction that only extends a byte or a word. */
static bool find_field(const struct selector *selector, ir_value value, struct field *field)
{
    const struct ir_inst *inst = inst_of(selector, value);

    if (inst->op == IR_ZEXT || inst->op == IR_SEXT) {
        const enum ir_type from = inst_of(selector, inst->args[0])->type;

        *field = (struct field){inst->args[0], 0, ir_type_bytes(from), inst->op == IR_SEXT};
        return from != IR_BOOL;
    }
    if (inst->op == IR_AND && inst->type != IR_BOOL) {
        *field = (struct field){inst->args[0], 0,
                                is_constant(selector, inst->args[1], UINT8_MAX) ? 1 : 2, false};
        return field->size_bytes < ir_type_bytes(inst->type) &&
               (field->size_bytes == 1 || is_constant(selector, inst->args[1], UINT16_MAX));
    }
    if (!is_shift_by_bytes(selector, inst))
        return false;
    const uint32_t offset_bytes = shift_bytes(selector, inst);
    *field = (struct field){inst->args[0], offset_bytes, ir_type_bytes(inst->type) - offset_bytes,
                            inst->op == IR_ASHR};
    return offset_bytes != 0 && field->size_bytes <= 2;
}

static enum gen_type field_type(struct field field)
{
    if (field.size_bytes == 1)
        return field.is_signed ? GEN_B : GEN_UB;
    return field.is_signed ? GEN_W : GEN_UW;
}

static struct mir_operand use_field(struct selector *selector, struct field field, uint32_t folds)
{
    const struct field deeper = look_through_shift(selector, field);

    field.value = same_bits(selector, field.value);
    if (!(folds & FOLD_ALIGNED))
        field = deeper;
    struct mir_operand operand = is_loaded_byte(selector, field.value)
                                     ? use_loaded_byte(selector, field.value)
                                     : use(selector, field.value);

    if (operand.kind == MIR_IMMEDIATE) {
        const uint64_t bits =
            operand.value >> 8 * field.offset_bytes & low_mask(8 * field.size_bytes);

        return immediate(
            field.is_signed ? GEN_W : GEN_UW,
            (uint32_t)(field.is_signed ? (uint64_t)sign_extend(bits, 8 * field.size_bytes) : bits));
    }
    operand = typed(in_register(selector, typed(operand, GEN_UD)), field_type(field));
    operand.offset_bytes += field.offset_bytes;
    return operand;
}

static bool accepts_field(struct field field, uint32_t folds)
{
    return folds & (field.is_signed ? FOLD_SIGN_EXTENSION : FOLD_ZERO_EXTENSION) &&
           (field.size_bytes > 1 || folds & FOLD_BYTES) &&
           (field.offset_bytes == 0 || !(folds & FOLD_ALIGNED));
}

static bool is_whole_dword(const struct selector *selector, ir_value value)
{
    return inst_of(selector, value)->type == IR_I32 || inst_of(selector, value)->type == IR_BOOL;
}

struct mir_operand use_integer(struct selector *selector, ir_value value, uint32_t folds)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const bool is_negation = inst->op == IR_SUB && is_constant(selector, inst->args[0], 0);
    struct mir_operand operand;
    struct field field;

    if (((is_negation && folds & FOLD_NEGATION) ||
         (inst->op == IR_NOT && folds & FOLD_COMPLEMENT)) &&
        is_whole_dword(selector, value)) {
        operand = in_register(selector, use(selector, inst->args[is_negation]));
        operand.modifiers = GEN_NEGATE;
        return operand;
    }
    if (find_field(selector, value, &field) && accepts_field(field, folds))
        return use_field(selector, field, folds);
    if (inst->op == IR_WORKITEM && folds & FOLD_ZERO_EXTENSION && !(folds & FOLD_ALIGNED) &&
        find_query_register(selector, value, &operand) && operand.flags & MIR_PACKED)
        return operand;
    if (folds & FOLD_BYTES && is_loaded_byte(selector, value))
        return use_loaded_byte(selector, value);
    return use(selector, value);
}

/* Whether a narrow value's instruction happens to leave it extended to the whole dword. */
static bool comes_extended(const struct selector *selector, ir_value value, bool is_signed)
{
    const struct ir_inst *inst = inst_of(selector, value);

    if (is_signed)
        return inst->op == IR_SMIN || inst->op == IR_SMAX || inst->op == IR_ASHR ||
               inst->op == IR_SEXT;
    return inst->op == IR_UMIN || inst->op == IR_UMAX || inst->op == IR_LSHR || inst->op == IR_ZEXT;
}

struct mir_operand use_extended(struct selector *selector, ir_value value, bool is_signed,
                                uint32_t folds)
{
    const enum ir_type type = inst_of(selector, value)->type;

    if (is_whole_dword(selector, value)) {
        const struct mir_operand operand = use_integer(
            selector, value, folds | (is_signed ? FOLD_EXTENSIONS : FOLD_ZERO_EXTENSION));

        return operand.type == GEN_D && !is_signed ? typed(operand, GEN_UD) : operand;
    }
    if (comes_extended(selector, value, is_signed) ||
        (!is_signed && !(folds & FOLD_BYTES) && is_loaded_byte(selector, value)))
        return typed(use(selector, value), is_signed ? GEN_D : GEN_UD);
    const struct mir_operand operand =
        use_field(selector, (struct field){value, 0, ir_type_bytes(type), is_signed}, folds);
    if (gen_type_bytes(operand.type) > 1 || folds & FOLD_BYTES)
        return operand;
    const struct mir_operand widened = new_temporary(selector, is_signed ? GEN_D : GEN_UD, operand);
    emit_unary(selector, GEN_MOV, widened, operand);
    return widened;
}

struct mir_operand use_float(struct selector *selector, ir_value value)
{
    uint32_t modifiers = 0;

    for (const struct ir_inst *inst = inst_of(selector, value);
         inst->op == IR_FNEG || inst->op == IR_FABS; inst = inst_of(selector, value)) {
        if (!(modifiers & GEN_ABSOLUTE))
            modifiers ^= inst->op == IR_FNEG ? GEN_NEGATE : GEN_ABSOLUTE;
        value = inst->args[0];
    }
    struct mir_operand operand = use(selector, value);
    if (modifiers)
        operand = in_register(selector, operand);
    operand.modifiers = (uint8_t)modifiers;
    return operand;
}

bool can_absorb(const struct selector *selector, ir_value user, ir_value value, enum ir_op op)
{
    const struct ir_inst *inst = inst_of(selector, value);

    return inst->op == op && inst->block == selector->block &&
           selector->values[value].use_count == 1 &&
           selector->shape->is_varying[value] == selector->shape->is_varying[user];
}
