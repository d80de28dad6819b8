/* Splits private variables that are accessed with several types into one slot per scalar. Where
 * accesses overlap, the variable is cut at all their ends and they go piece by piece.
 *
 *     %s = slot size=8 align=8    %s0 = slot size=4 align=4;  %s1 = slot size=4 align=4
 *     store i64 private %s, %x    store i32 private %s0, %x_low;  store i32 private %s1, %x_high
 *     %v = load i32 private %s    %v = load i32 private %s0
 */
#include "ir/build/rewrite.h"
#include "ir/debug/notes.h"
#include "opt/memory/bytes.h"
#include "opt/memory/variables.h"

enum { MAX_PIECE_BYTES = 8 };

struct byte_state {
    bool is_cut;  /* an access starts here, or ends just before */
    uint8_t type; /* of an access that starts here: a float one, if there is one */
    ir_value piece;
};

struct variable {
    uint32_t size_bytes;
    struct byte_state *bytes;          /* null if it stays as it is */
    const struct ir_slot_homes *homes; /* null without notes */
};

struct splitter {
    const struct ir_func *func;
    struct variable *variables; /* per slot */
};

/* Returns null unless the value is a slot's address plus a constant. */
static struct variable *find_variable(const struct splitter *splitter, ir_value address,
                                      uint64_t *offset)
{
    const uint32_t slot = opt_fixed_slot(splitter->func, address, offset);

    return slot == IR_NO_INDEX ? NULL : &splitter->variables[slot];
}

static void mark_cuts(const struct splitter *splitter, ir_value value)
{
    const struct ir_access access = ir_inst(splitter->func, value)->imm.access;
    const uint32_t size = ir_type_bytes(access.element);
    uint64_t at;
    struct variable *variable =
        find_variable(splitter, ir_args(splitter->func, value).items[0], &at);

    if (!variable || !variable->bytes)
        return;
    for (uint32_t i = 0; i < access.count && at + size <= variable->size_bytes; i++, at += size) {
        variable->bytes[at].is_cut = variable->bytes[at + size].is_cut = true;
        if (!ir_type_is_float(variable->bytes[at].type))
            variable->bytes[at].type = access.element;
    }
}

/* Gives the access and the slot of the piece that starts at a byte. */
static ir_value find_piece(struct ir_builder *builder, const struct variable *variable, uint64_t at,
                           struct ir_access *access)
{
    struct byte_state *byte = &variable->bytes[at];
    uint32_t size = 1;

    while (size < MAX_PIECE_BYTES && !byte[size].is_cut)
        size++;
    size = 1U << highest_bit(size);
    *access = (struct ir_access){
        .space = IR_SPACE_PRIVATE,
        .element = ir_type_bytes(byte->type) == size ? byte->type : (uint8_t)ir_integer_type(size),
        .count = 1,
        .alignment_log2 = (uint8_t)lowest_bit(size),
    };
    if (byte->piece != IR_NONE)
        return byte->piece;
    byte->piece = ir_leaf(builder, IR_SLOT, IR_I32, ir_add_slot(builder->func, size, size), 0);
    if (variable->homes)
        ir_note_split(builder->func, variable->homes, (uint32_t)at, size, byte->piece);
    return byte->piece;
}

static ir_value load_pieces(struct ir_builder *builder, const struct variable *variable,
                            uint64_t first, enum ir_type type)
{
    ir_value parts[MAX_PIECE_BYTES];
    struct ir_access access;
    uint32_t count = 0;

    for (uint32_t at = 0; at < ir_type_bytes(type); at += ir_access_bytes(access)) {
        const ir_value piece = find_piece(builder, variable, first + at, &access);

        ir_load(builder, access, 0, piece, &parts[count++]);
    }
    return opt_join_bytes(builder, type, parts, count);
}

static void store_pieces(struct ir_builder *builder, const struct variable *variable,
                         uint64_t first, ir_value value)
{
    const uint32_t size = ir_type_bytes(ir_type_of(builder->func, value));
    struct ir_access access;

    for (uint32_t at = 0; at < size; at += ir_access_bytes(access)) {
        const ir_value piece = find_piece(builder, variable, first + at, &access);
        const ir_value part = opt_take_bytes(builder, access.element, value, at);

        ir_store(builder, access, 0, piece, &part);
    }
}

static ir_value lower(struct ir_rewrite *rewrite, struct ir_inst *inst)
{
    if (inst->op != IR_LOAD && inst->op != IR_STORE)
        return IR_UNCHANGED;

    const struct ir_access access = inst->imm.access;
    const uint32_t size = ir_type_bytes(access.element);
    ir_value loaded[IR_MAX_COMPONENTS];
    uint64_t at;
    const struct variable *variable =
        find_variable(rewrite->data, ir_args(rewrite->old, rewrite->value).items[0], &at);

    if (!variable || !variable->bytes)
        return IR_UNCHANGED;
    /* Unrolling leaves accesses out of bounds on paths that are never taken. */
    for (uint32_t i = 0; i < access.count; i++, at += size) {
        const bool is_inside = at + size <= variable->size_bytes;

        if (inst->op == IR_LOAD)
            loaded[i] = is_inside ? load_pieces(rewrite->builder, variable, at, access.element)
                                  : ir_undef(rewrite->builder, access.element);
        else if (is_inside)
            store_pieces(rewrite->builder, variable, at, rewrite->args.items[1 + i]);
    }
    return inst->op == IR_LOAD ? ir_replace_tuple(rewrite, loaded, access.count) : IR_NONE;
}

void opt_split_variables(struct context *ctx, struct ir_module *module, struct ir_func *func,
                         const struct variable_use *uses)
{
    struct splitter splitter = {func,
                                arena_array(&ctx->scratch, struct variable, func->slots.count)};
    const struct ir_slot_homes *homes = ir_find_homes(&ctx->scratch, func);

    for (uint32_t slot = 0; slot < func->slots.count; slot++) {
        const uint32_t size_bytes = func->slots.items[slot].size_bytes;

        if (uses[slot].kind == VARIABLE_IRREGULAR)
            splitter.variables[slot] = (struct variable){
                size_bytes, arena_array(&ctx->scratch, struct byte_state, size_bytes + 1),
                homes ? &homes[slot] : NULL};
    }
    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        if (ir_inst(func, value)->op == IR_LOAD || ir_inst(func, value)->op == IR_STORE)
            mark_cuts(&splitter, value);
    }
    ir_rewrite(ctx, module, func, &(struct ir_rules){.lower = lower, .data = &splitter});
}
