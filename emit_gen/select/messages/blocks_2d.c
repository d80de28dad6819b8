/* Selects 2D block messages, and decides which of them share an address payload.
 *
 * A payload is built once: before the loop if the matrix stays the same there, and else before its
 * first message. Its coordinates are either fixed, or a scratch pad that each message sets for
 * itself, so it is one SSA value however often they change.
 *
 *     b0: u1 = record base, width, height, pitch, undef, m, shape
 *     b1: send load a64 two_d sets_x u1, k
 *         send load a64 two_d sets_x y_offset=8 u1, k
 */
#include "emit_gen/select/selector.h"
#include "ir/block_2d.h"

/* A payload takes a register for the whole loop. With few, messages have their own, and none waits
 * for another to be read. With more, they share, and the rest are built in the loop. */
enum { FEW_PAYLOADS = 16, MOST_PAYLOADS = 20, RECENT_PAYLOADS = 8 };
enum { AXES = 2, RECORD_DWORDS = IR_2D_OPERANDS + 1 };

struct coordinate {
    ir_value value; /* IR_NONE for 0 */
    int32_t offset;
    bool is_fixed; /* `value` is in the payload for good, and the descriptor takes the offset */
};

struct payload {
    mir_value record;
    ir_value first_user;
    struct coordinate coordinates[AXES]; /* the first user's */
    bool precedes_loop;
    struct payload *next; /* of those that the same block builds */
};

struct payload_plan {
    struct payload **of_message; /* per value */
    struct payload **of_block;   /* per block: the latest that it builds for itself */
    struct payload **of_loop;    /* per block: the latest that it builds for the loop it enters */
};

static uint32_t shape_dword(struct ir_block_2d block)
{
    return (block.count - 1U) << 16 | (block.height - 1U) << 8 | (block.width - 1U);
}

static bool is_half(const struct ir_inst *inst)
{
    return inst->op == IR_LOW || inst->op == IR_HIGH;
}

/* Code motion leaves in a loop what costs nothing there. */
static bool is_defined_before(const struct selector *selector, ir_value value, ir_block_id loop)
{
    const struct ir_inst *inst = inst_of(selector, same_bits(selector, value));

    if (is_half(inst))
        inst = inst_of(selector, same_bits(selector, inst->args[0]));
    return value == IR_NONE || ir_op_has(inst->op, IR_LEAF) || inst->block < loop;
}

/* The innermost loop, if the message's matrix is the same throughout it; else IR_NO_INDEX. */
static ir_block_id steady_loop(const struct selector *selector, ir_value message)
{
    const ir_block_id loop = selector->shape->blocks[inst_of(selector, message)->block].loop;

    for (uint32_t i = 0; loop != IR_NO_INDEX && i < IR_2D_X; i++) {
        if (!is_defined_before(selector, ir_args(selector->source, message).items[i], loop))
            return IR_NO_INDEX;
    }
    return loop;
}

static struct coordinate split_constant(const struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);

    if (inst->op == IR_CONST)
        return (struct coordinate){.offset = (int32_t)inst->imm.bits};
    if (inst->op != IR_ADD || !ir_is_const(selector->source, inst->args[1]))
        return (struct coordinate){.value = value};
    return (struct coordinate){.value = inst->args[0],
                               .offset = (int32_t)inst_of(selector, inst->args[1])->imm.bits};
}

/* For a payload that is built before `loop`, or with IR_NO_INDEX in the message's block. */
static struct coordinate find_coordinate(const struct selector *selector, ir_value message,
                                         uint32_t axis, ir_block_id loop)
{
    const ir_value value = ir_args(selector->source, message).items[IR_2D_X + axis];
    const uint32_t element_bytes = inst_of(selector, message)->imm.block_2d.element_bytes;
    struct coordinate coordinate = split_constant(selector, value);

    if (loop == IR_NO_INDEX)
        return coordinate;
    if (gen_2d_takes_offset(selector->family, element_bytes, axis, coordinate.offset))
        coordinate.is_fixed = is_defined_before(selector, coordinate.value, loop);
    else if (is_defined_before(selector, value, loop))
        coordinate = (struct coordinate){.value = value, .is_fixed = true};
    return coordinate;
}

static bool has_same_matrix(const struct selector *selector, ir_value a, ir_value b)
{
    return memcmp(ir_args(selector->source, a).items, ir_args(selector->source, b).items,
                  IR_2D_X * sizeof(ir_value)) == 0 &&
           shape_dword(inst_of(selector, a)->imm.block_2d) ==
               shape_dword(inst_of(selector, b)->imm.block_2d);
}

/* With `is_choosy`, only if the two messages would write the same coordinates into it. */
static bool suits(const struct selector *selector, const struct payload *payload, ir_value message,
                  ir_block_id loop, bool is_choosy)
{
    const uint32_t element_bytes = inst_of(selector, message)->imm.block_2d.element_bytes;

    if (!has_same_matrix(selector, payload->first_user, message))
        return false;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        const struct coordinate held = payload->coordinates[axis];
        const struct coordinate wanted = find_coordinate(selector, message, axis, loop);

        if (held.is_fixed && !(wanted.is_fixed && wanted.value == held.value))
            return false;
        if (is_choosy &&
            (held.value != wanted.value ||
             (held.offset != wanted.offset &&
              !(gen_2d_takes_offset(selector->family, element_bytes, axis, held.offset) &&
                gen_2d_takes_offset(selector->family, element_bytes, axis, wanted.offset)))))
            return false;
    }
    return true;
}

static uint32_t count_payloads(const struct payload *payload)
{
    uint32_t count = 0;

    for (; payload && count < MOST_PAYLOADS; payload = payload->next)
        count++;
    return count;
}

static struct payload *find_payload(const struct selector *selector, struct payload *payload,
                                    ir_value message, ir_block_id loop, bool is_choosy)
{
    const uint32_t most = loop == IR_NO_INDEX ? RECENT_PAYLOADS : MOST_PAYLOADS;

    for (uint32_t i = 0; payload && i < most; payload = payload->next, i++) {
        if (suits(selector, payload, message, loop, is_choosy))
            return payload;
    }
    return NULL;
}

static struct payload *add_payload(struct selector *selector, struct payload **list,
                                   ir_value message, ir_block_id loop, bool may_fix)
{
    struct payload *payload = arena_new(&selector->ctx->scratch, struct payload);

    *payload = (struct payload){.record = new_block(selector, selector->family->grf_bytes, 0).value,
                                .first_user = message,
                                .precedes_loop = loop != IR_NO_INDEX,
                                .next = *list};
    for (uint32_t axis = 0; axis < AXES; axis++)
        payload->coordinates[axis] =
            find_coordinate(selector, message, axis, may_fix ? loop : IR_NO_INDEX);
    return *list = payload;
}

/* Returns null if the loop has too many. */
static struct payload *payload_before(struct selector *selector, ir_value message, ir_block_id loop)
{
    struct payload **list =
        &selector->payloads->of_loop[ir_block(selector->source, loop)->preds.items[0]];
    struct payload *payload = find_payload(selector, *list, message, loop, true);
    const uint32_t count = count_payloads(*list);

    if (!payload && count >= FEW_PAYLOADS)
        payload = find_payload(selector, *list, message, loop, false);
    if (!payload && count < MOST_PAYLOADS)
        payload = add_payload(selector, list, message, loop, count < FEW_PAYLOADS);
    return payload;
}

static struct payload *choose_payload(struct selector *selector, ir_value message)
{
    const ir_block_id loop = steady_loop(selector, message);
    struct payload **list = &selector->payloads->of_block[inst_of(selector, message)->block];
    struct payload *payload = loop == IR_NO_INDEX ? NULL : payload_before(selector, message, loop);
    /* W13: to change a load's payload, the thread must wait for its result. */
    const bool is_choosy = inst_of(selector, message)->op == IR_LOAD_2D &&
                           target_needs(selector->ctx->target, WA_DISTRUST_SOURCE_WAITS);

    if (!payload)
        payload = find_payload(selector, *list, message, IR_NO_INDEX, is_choosy);
    return payload ? payload : add_payload(selector, list, message, IR_NO_INDEX, false);
}

void plan_payloads(struct selector *selector)
{
    const struct ir_func *source = selector->source;
    struct arena *arena = &selector->ctx->scratch;

    if (!selector->unit->ir->matrix_simd)
        return;
    selector->payloads = arena_new(arena, struct payload_plan);
    *selector->payloads =
        (struct payload_plan){arena_array(arena, struct payload *, source->insts.count),
                              arena_array(arena, struct payload *, source->blocks.count),
                              arena_array(arena, struct payload *, source->blocks.count)};
    for (ir_value value = source->leaf_end; value < source->insts.count; value++) {
        if (!ir_op_is(inst_of(selector, value)->op, IR_CLASS_BLOCK_2D))
            continue;
        selector->payloads->of_message[value] = choose_payload(selector, value);
        /* It may build a payload for others, so it stays even if its users turn out not to ask. */
        if (inst_of(selector, value)->op == IR_LOAD_2D)
            reserve_results(selector, value);
    }
}

/* All lanes take part, so the first is there. */
static struct mir_operand use_scalar(struct selector *selector, ir_value value)
{
    if (value == IR_NONE)
        return immediate(GEN_UD, 0);
    const struct ir_inst *inst = inst_of(selector, same_bits(selector, value));
    const struct mir_operand dword = is_half(inst)
                                         ? use_half(selector, inst->args[0], inst->op == IR_HIGH)
                                         : use(selector, value);

    return from_lane(selector, typed(dword, GEN_UD), 0);
}

/* Lowering sees that a message need not set a coordinate that the record has just got. */
static bool starts_with(const struct selector *selector, const struct payload *payload,
                        uint32_t axis)
{
    const struct coordinate coordinate = payload->coordinates[axis];

    if (payload->precedes_loop)
        return coordinate.is_fixed;
    return coordinate.offset == 0 &&
           (coordinate.value == IR_NONE || is_uniform_here(selector, coordinate.value));
}

static void build_payload(struct selector *selector, const struct payload *payload)
{
    const ir_value *args = ir_args(selector->source, payload->first_user).items;
    struct mir_operand operands[1 + RECORD_DWORDS] = {0}, *dwords = operands + 1;

    operands[0] = typed(mir_value_operand(payload->record), GEN_UD);
    for (uint32_t i = 0; i < IR_2D_X; i++)
        dwords[i] = use_scalar(selector, args[i]);
    for (uint32_t axis = 0; axis < AXES; axis++) {
        if (starts_with(selector, payload, axis))
            dwords[IR_2D_X + axis] = use_scalar(selector, payload->coordinates[axis].value);
    }
    dwords[IR_2D_OPERANDS] =
        immediate(GEN_UD, shape_dword(inst_of(selector, payload->first_user)->imm.block_2d));
    emit(selector, (struct mir_inst){.op = MIR_RECORD, .flags = MIR_EARLY_DEFS, .def_count = 1},
         operands, COUNT_OF(operands));
}

void build_loop_payloads(struct selector *selector)
{
    for (const struct payload *payload = selector->payloads->of_loop[selector->block]; payload;
         payload = payload->next)
        build_payload(selector, payload);
}

/* Gives the payload, and then each coordinate that the message must set in it. */
static void use_payload(struct selector *selector, ir_value value, struct mir_message *selected,
                        struct mir_operand *addresses)
{
    const struct payload *payload = selector->payloads->of_message[value];

    if (!payload->precedes_loop && payload->first_user == value)
        build_payload(selector, payload);
    addresses[selected->address_count++] = mir_value_operand(payload->record);
    for (uint32_t axis = 0; axis < AXES; axis++) {
        const bool is_fixed = payload->coordinates[axis].is_fixed;
        const struct coordinate coordinate = find_coordinate(
            selector, value, axis, is_fixed ? steady_loop(selector, value) : IR_NO_INDEX);

        selected->message.offsets_2d[axis] = coordinate.offset;
        selected->sets_coordinate[axis] = !is_fixed;
        if (!is_fixed)
            addresses[selected->address_count++] = use_scalar(selector, coordinate.value);
    }
}

/* No lane waits elsewhere, so a result may go straight to slots. */
void select_2d_block(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const struct ir_block_2d block = inst->imm.block_2d;
    const struct packed_rows rows =
        packed_rows(selector, ir_2d_component_type(block), ir_2d_component_count(block),
                    block.item_bytes > DWORD_BYTES);
    struct mir_message selected = {
        .message = {.access = inst->op == IR_STORE_2D ? GEN_STORE : GEN_LOAD,
                    .space = GEN_SPACE_A64,
                    .element_bytes = block.element_bytes,
                    .components = (uint8_t)(ir_2d_bytes(block) / selector->family->grf_bytes),
                    .caching = block.caching,
                    .is_block = true,
                    .is_2d = true,
                    .transforms = block.layout == IR_2D_TRANSFORMED,
                    .transposes = block.layout == IR_2D_TRANSPOSED,
                    .is_prefetch = inst->op == IR_PREFETCH_2D},
        .is_uniform = true};
    struct mir_operand uses[1 + AXES + 1];

    selector->func->has_matrices = selector->func->keeps_runs = true;
    use_payload(selector, value, &selected, uses);
    if (inst->op == IR_LOAD_2D) {
        load_rows(selector, value, rows, selected, uses, MIR_READS_MEMORY);
        return;
    }
    if (inst->op == IR_STORE_2D) {
        uses[selected.address_count] =
            use_rows(selector, rows, ir_args(selector->source, value).items + IR_2D_OPERANDS);
        selected.data_count = 1;
    }
    emit_message(selector, selected, uses, (uint32_t)selected.address_count + selected.data_count,
                 inst->op == IR_STORE_2D ? MIR_ORDERED : MIR_READS_MEMORY);
}
