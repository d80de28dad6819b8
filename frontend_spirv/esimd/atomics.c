/* The intrinsics that update memory atomically. */
#include "frontend_spirv/assembly/assembly.h"
#include "frontend_spirv/esimd/messages.h"

/* How an operation differs from the IR's. */
enum variant { PLAIN, OF_ZERO, OF_ONE, NEGATED, COMPARES_FLOATS };

static const struct atomic {
    char name[8];      /* in the older intrinsics */
    uint8_t operation; /* of the load/store cache */
    uint8_t kind;      /* enum ir_atomic */
    uint8_t source_count;
    uint8_t variant;
} atomics[] = {
    {"inc", 0x08, IR_ATOMIC_ADD, 0, OF_ONE},
    {"dec", 0x09, IR_ATOMIC_SUB, 0, OF_ONE},
    {"load", 0x0a, IR_ATOMIC_OR, 0, OF_ZERO},
    {"xchg", 0x0b, IR_ATOMIC_EXCHANGE, 1, PLAIN},
    {"add", 0x0c, IR_ATOMIC_ADD, 1, PLAIN},
    {"sub", 0x0d, IR_ATOMIC_SUB, 1, PLAIN},
    {"imin", 0x0e, IR_ATOMIC_SMIN, 1, PLAIN},
    {"imax", 0x0f, IR_ATOMIC_SMAX, 1, PLAIN},
    {"min", 0x10, IR_ATOMIC_UMIN, 1, PLAIN},
    {"max", 0x11, IR_ATOMIC_UMAX, 1, PLAIN},
    {"cmpxchg", 0x12, IR_ATOMIC_COMPARE_EXCHANGE, 2, PLAIN},
    {"fadd", 0x13, IR_ATOMIC_FADD, 1, PLAIN},
    {"fsub", 0x14, IR_ATOMIC_FADD, 1, NEGATED},
    {"fmin", 0x15, IR_ATOMIC_FMIN, 1, PLAIN},
    {"fmax", 0x16, IR_ATOMIC_FMAX, 1, PLAIN},
    {"fcmpwr", 0x17, IR_ATOMIC_COMPARE_EXCHANGE, 2, COMPARES_FLOATS},
    {"and", 0x18, IR_ATOMIC_AND, 1, PLAIN},
    {"or", 0x19, IR_ATOMIC_OR, 1, PLAIN},
    {"xor", 0x1a, IR_ATOMIC_XOR, 1, PLAIN},
};

/* The indices of a call's arguments. `old` is what elements that are masked off give. */
struct arguments {
    uint32_t value, comparand, old;
};

static ir_value as_float(struct ir_builder *builder, ir_value bits)
{
    const enum ir_type type = spirv_ir_type(builder, bits);

    return ir_convert(builder, IR_BITCAST,
                      type == IR_I16   ? IR_F16
                      : type == IR_I32 ? IR_F32
                                       : IR_F64,
                      bits);
}

/* The IR compares bits. But a NaN equals nothing, and a zero also the zero of the other sign. */
static ir_value exchange_equal_floats(struct spirv_reader *reader, struct spirv_place place,
                                      struct spirv_update update)
{
    struct ir_builder *builder = &reader->builder;
    const ir_value wanted = as_float(builder, update.comparand);

    update.value = spirv_select(builder, ir_binary(builder, IR_FEQ, wanted, wanted), update.value,
                                update.comparand);
    const struct spirv_loop loop =
        spirv_begin_loop(builder, update.comparand, spirv_update_memory(reader, place, update));
    const ir_value tried = loop.counter, seen = loop.total;
    const ir_value is_equal = ir_binary(builder, IR_FEQ, as_float(builder, seen), wanted);

    spirv_loop_while(builder, &loop,
                     ir_binary(builder, IR_AND, is_equal, ir_binary(builder, IR_NE, seen, tried)));
    update.comparand = seen;
    spirv_end_loop(builder, &loop, seen, spirv_update_memory(reader, place, update));
    return seen;
}

/* Takes and gives integers. */
static ir_value update_row(struct spirv_reader *reader, const struct atomic *atomic,
                           struct spirv_place place, struct spirv_update update)
{
    struct ir_builder *builder = &reader->builder;

    if (atomic->variant == COMPARES_FLOATS)
        return exchange_equal_floats(reader, place, update);
    if (atomic->kind >= IR_ATOMIC_FADD)
        update.value = as_float(builder, update.value);
    if (atomic->variant == NEGATED)
        update.value = ir_unary(builder, IR_FNEG, update.value);
    return spirv_to_bits(builder, spirv_update_memory(reader, place, update));
}

static struct esimd_vector read_data(const struct esimd_call *call, uint32_t index)
{
    const struct esimd_vector data = esimd_argument(call, index);
    const struct spirv_type *result = spirv_result_type(call->esimd->reader, call->inst);

    esimd_require(call, data.count == result->count && data.type == result->scalar,
                  "data of this length");
    return data;
}

static ir_value argument_row(const struct esimd_call *call, uint32_t index, uint32_t first,
                             enum ir_type type)
{
    return esimd_resize(call->esimd->builder, type,
                        esimd_row(call->esimd, read_data(call, index), first));
}

/* Words may travel in a dword each. */
static void update_each(const struct esimd_call *call, const struct atomic *atomic,
                        struct esimd_places places, struct arguments arguments)
{
    struct esimd *esimd = call->esimd;
    struct ir_builder *builder = esimd->builder;
    const struct esimd_vector result = esimd_blank_result(call);
    ir_value *rows = esimd_room(esimd, esimd_row_count(esimd, result.count));

    esimd_require(call,
                  places.element != IR_I8 && result.count == places.addresses.count &&
                      ir_type_bytes(result.type) >= ir_type_bytes(places.element) &&
                      places.channels == 1,
                  "elements of other than 16, 32 or 64 bits");
    if (places.base.space == IR_SPACE_GENERIC) /* the hardware has no atomics on private memory */
        places.base.space = IR_SPACE_GLOBAL;
    visa_keep_order(builder);
    for (uint32_t first = 0; first < result.count; first += esimd->lanes) {
        const struct esimd_row_access access = esimd_access_row(esimd, &places, first);
        const ir_value skipped =
            esimd_skipped_row(esimd, &places, read_data(call, arguments.old), first);
        struct spirv_update update = {
            atomic->kind, ir_const(builder, places.element, atomic->variant == OF_ONE), IR_NONE};
        ir_value *row = rows + first / esimd->lanes;

        if (atomic->source_count > 0)
            update.value = argument_row(call, arguments.value, first, places.element);
        if (atomic->source_count > 1)
            update.comparand = argument_row(call, arguments.comparand, first, places.element);
        const ir_block_id join = esimd_begin_if(builder, access.is_on);

        *row = esimd_resize(builder, result.type,
                            update_row(esimd->reader, atomic, access.place, update));
        esimd_end_if_with(builder, join, row, &skipped, 1);
    }
    visa_keep_order(builder);
    esimd_give(esimd, call->inst, esimd_refer_to(esimd, rows, result.type, result.count));
}

void esimd_call_lsc_atomic(const struct esimd_call *call)
{
    enum { FIRST = LSC_FURTHER, SECOND, SURFACE, OLD };
    const struct atomic *atomic = atomics;

    while (atomic->operation != esimd_constant(call, LSC_OPERATION))
        esimd_require(call, ++atomic < atomics + COUNT_OF(atomics), "this operation");
    update_each(call, atomic, esimd_read_lsc_places(call),
                (struct arguments){atomic->source_count == 2 ? SECOND : FIRST, FIRST, OLD});
}

/* Here only a comparison of floats has its comparand first. */
void esimd_call_atomic(const struct esimd_call *call)
{
    const struct atomic *atomic = atomics;
    const uint32_t addresses = call->detail & ESIMD_SURFACE ? 2 : 1, first = addresses + 1;
    const uint32_t size_bytes = ir_type_bytes(esimd_blank_result(call).type);

    while (strcmp(atomic->name, strrchr(call->name, '.') + 1) != 0)
        esimd_require(call, ++atomic < atomics + COUNT_OF(atomics), "this operation");
    if (call->detail & ESIMD_SURFACE)
        esimd_check_surface(call, 1);
    const bool is_swapped = atomic->variant == COMPARES_FLOATS;

    update_each(
        call, atomic, esimd_read_places(call, 0, addresses, size_bytes),
        (struct arguments){first + is_swapped, first + !is_swapped, first + atomic->source_count});
}
