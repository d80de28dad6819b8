/* Atomics. The IR's are relaxed, so an order becomes fences around them. */
#include "frontend_spirv/body/function.h"

static void emit_fence(struct spirv_reader *reader, struct ir_sync sync, enum ir_ordering order)
{
    sync.order = (uint8_t)order;
    spirv_emit_sync(&reader->builder, IR_FENCE, sync);
}

/* The pointer is at `at`, followed by the scope and the semantics. */
static struct spirv_place begin_atomic(struct spirv_reader *reader, struct spirv_inst inst,
                                       uint32_t at, enum ir_type type,
                                       struct spirv_ordering *ordering)
{
    struct spirv_place place = spirv_place_of(reader, inst.words[at], ir_type_bytes(type));

    *ordering = spirv_read_ordering(reader, inst.words[at + 1], inst.words[at + 2]);
    if (inst.opcode == SpvOpAtomicCompareExchange ||
        inst.opcode == SpvOpAtomicCompareExchangeWeak) {
        /* C++ and LLVM let a failure acquire even if a success does not. */
        const struct spirv_ordering on_failure =
            spirv_read_ordering(reader, inst.words[at + 1], inst.words[at + 3]);

        ordering->acquires |= on_failure.acquires;
        ordering->sync.memories |= on_failure.sync.memories;
    }
    /* Translators name no memory for an OpenCL atomic, which orders the memory that it is in. */
    if (place.space == IR_SPACE_LOCAL || place.space == IR_SPACE_GENERIC)
        ordering->sync.memories |= IR_MEMORY_LOCAL;
    if (place.space == IR_SPACE_GLOBAL || place.space == IR_SPACE_GENERIC)
        ordering->sync.memories |= IR_MEMORY_GLOBAL;
    if (ordering->releases)
        emit_fence(reader, ordering->sync, IR_ORDER_RELEASE);
    place.flags = IR_VOLATILE;
    return place;
}

static void end_atomic(struct spirv_reader *reader, struct spirv_ordering ordering)
{
    if (ordering.acquires)
        emit_fence(reader, ordering.sync, IR_ORDER_ACQUIRE);
}

static ir_value emit_update(struct ir_builder *builder, struct spirv_place place,
                            struct spirv_update update)
{
    const enum ir_type type = spirv_ir_type(builder, update.value);
    struct ir_inst inst = {.op = IR_ATOMIC,
                           .type = (uint8_t)type,
                           .args = {place.address, update.value, update.comparand},
                           .imm.access = spirv_access(place, type, 1)};

    inst.imm.access.atomic = (uint8_t)update.kind;
    return ir_emit(builder, inst);
}

ir_value spirv_emit_atomic(struct ir_builder *builder, struct spirv_place place,
                           enum ir_atomic kind, ir_value value)
{
    return emit_update(builder, place, (struct spirv_update){kind, value, IR_NONE});
}

ir_value spirv_update_memory(struct spirv_reader *reader, struct spirv_place place,
                             struct spirv_update update)
{
    spirv_check_writable(reader, place);
    return emit_update(&reader->builder, place, update);
}

/* A plain message may be served by L1, and is not ordered with atomic ones in L3. So a load is an
 * update that changes nothing, and a store an exchange, wherever others can write. */
static bool is_shared(struct spirv_place place)
{
    return place.space != IR_SPACE_PRIVATE && place.space != IR_SPACE_CONSTANT;
}

static enum ir_atomic atomic_kind(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpAtomicIIncrement:
    case SpvOpAtomicIAdd: return IR_ATOMIC_ADD;
    case SpvOpAtomicIDecrement:
    case SpvOpAtomicISub: return IR_ATOMIC_SUB;
    case SpvOpAtomicSMin: return IR_ATOMIC_SMIN;
    case SpvOpAtomicUMin: return IR_ATOMIC_UMIN;
    case SpvOpAtomicSMax: return IR_ATOMIC_SMAX;
    case SpvOpAtomicUMax: return IR_ATOMIC_UMAX;
    case SpvOpAtomicAnd: return IR_ATOMIC_AND;
    case SpvOpAtomicOr: return IR_ATOMIC_OR;
    case SpvOpAtomicXor: return IR_ATOMIC_XOR;
    case SpvOpAtomicFAddEXT: return IR_ATOMIC_FADD;
    case SpvOpAtomicFMinEXT: return IR_ATOMIC_FMIN;
    case SpvOpAtomicFMaxEXT: return IR_ATOMIC_FMAX;
    case SpvOpAtomicCompareExchange:
    case SpvOpAtomicCompareExchangeWeak: return IR_ATOMIC_COMPARE_EXCHANGE;
    default: return IR_ATOMIC_EXCHANGE;
    }
}

static void check_atomic_type(const struct spirv_reader *reader, const struct spirv_type *type,
                              enum ir_atomic kind)
{
    const bool moves_bits = kind == IR_ATOMIC_EXCHANGE || kind == IR_ATOMIC_COMPARE_EXCHANGE;
    const bool fits = moves_bits ? type->kind == TYPE_INT || type->kind == TYPE_FLOAT ||
                                       type->kind == TYPE_POINTER
                                 : type->kind == (kind >= IR_ATOMIC_FADD ? TYPE_FLOAT : TYPE_INT);

    spirv_check_usual_type(reader, type);
    if (type->format)
        spirv_unsupported(reader->module, "atomics on bfloat16 and 8-bit floats are not supported");
    if (!fits)
        spirv_invalid(reader->module, "this atomic cannot have the type %%%u", type->id);
}

static ir_value atomic_operand(struct spirv_reader *reader, uint32_t id,
                               const struct spirv_type *type, enum ir_atomic kind)
{
    const ir_value value =
        spirv_to_memory(&reader->builder, type, *spirv_typed_operand(reader, id, type));

    return kind >= IR_ATOMIC_FADD ? value : spirv_to_bits(&reader->builder, value);
}

static struct spirv_update read_update(struct spirv_reader *reader, struct spirv_inst inst,
                                       const struct spirv_type *type)
{
    struct spirv_update update = {.kind = atomic_kind(inst.opcode)};

    if (inst.opcode == SpvOpAtomicFlagTestAndSet) {
        spirv_result_of(reader, inst, TYPE_BOOL, 1);
        update.value = spirv_i32(&reader->builder, 1);
        return update;
    }
    check_atomic_type(reader, type, update.kind);
    if (update.kind == IR_ATOMIC_COMPARE_EXCHANGE) {
        update.value = atomic_operand(reader, inst.words[inst.word_count - 2], type, update.kind);
        update.comparand =
            atomic_operand(reader, inst.words[inst.word_count - 1], type, update.kind);
    } else if (inst.word_count > OPERAND_3) {
        update.value = atomic_operand(reader, inst.words[OPERAND_3], type, update.kind);
    } else {
        update.value = ir_const(&reader->builder, spirv_memory_type(type), 1);
    }
    return update;
}

static void end_update(struct spirv_reader *reader, const struct spirv_type *type, ir_value old,
                       struct spirv_ordering ordering)
{
    end_atomic(reader, ordering);
    *spirv_result(reader, type) = type->kind == TYPE_FLOAT
                                      ? ir_convert(&reader->builder, IR_BITCAST, type->scalar, old)
                                      : spirv_from_memory(&reader->builder, type, old);
}

void spirv_read_atomic(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_result_type(reader, inst);
    const struct spirv_update update = read_update(reader, inst, type);
    const enum ir_type memory_type = spirv_ir_type(builder, update.value);
    struct spirv_ordering ordering;
    const struct spirv_place place = begin_atomic(reader, inst, OPERAND_0, memory_type, &ordering);
    ir_value old;

    if (inst.opcode != SpvOpAtomicLoad)
        old = spirv_update_memory(reader, place, update);
    else if (is_shared(place))
        old =
            spirv_update_memory(reader, place,
                                (struct spirv_update){.kind = IR_ATOMIC_OR,
                                                      .value = ir_const(builder, memory_type, 0)});
    else
        spirv_load_components(builder, place, memory_type, 1, &old);
    end_update(reader, type, old, ordering);
}

void spirv_call_atomic(struct spirv_reader *reader, struct spirv_inst inst, enum ir_atomic kind,
                       bool is_ordered)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_result_type(reader, inst);
    const struct spirv_ordering ordering = {
        {IR_MEMORY_LOCAL | IR_MEMORY_GLOBAL, IR_SCOPE_DEVICE, IR_ORDER_BOTH},
        is_ordered,
        is_ordered};
    struct spirv_update update = {.kind = kind};

    check_atomic_type(reader, type, kind);
    const struct spirv_place place =
        spirv_place_of(reader, spirv_word(reader->module, inst, CALL_ARGUMENTS), type->alignment);

    update.value = inst.word_count > CALL_ARGUMENTS + 1
                       ? atomic_operand(reader, inst.words[CALL_ARGUMENTS + 1], type, kind)
                       : ir_const(builder, ir_integer_type(type->alignment), 1);
    if (ordering.releases)
        emit_fence(reader, ordering.sync, IR_ORDER_RELEASE);
    end_update(reader, type, spirv_update_memory(reader, place, update), ordering);
}

void spirv_read_atomic_store(struct spirv_reader *reader, struct spirv_inst inst)
{
    ir_value value = spirv_i32(&reader->builder, 0);
    struct spirv_ordering ordering;

    if (inst.opcode == SpvOpAtomicStore) {
        const struct spirv_type *type = spirv_operand(reader, inst.words[4]).type;

        check_atomic_type(reader, type, IR_ATOMIC_EXCHANGE);
        value = atomic_operand(reader, inst.words[4], type, IR_ATOMIC_EXCHANGE);
    }
    const enum ir_type type = ir_type_of(reader->func, value);
    const struct spirv_place place = begin_atomic(reader, inst, 1, type, &ordering);

    if (is_shared(place))
        spirv_update_memory(reader, place,
                            (struct spirv_update){.kind = IR_ATOMIC_EXCHANGE, .value = value});
    else
        spirv_store_components(reader, place, 1, &value);
    end_atomic(reader, ordering);
}
