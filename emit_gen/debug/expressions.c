#include "emit_gen/debug/expressions.h"

#include "emit_gen/lower/lowering.h"

void dwarf_put(struct text *out, uint64_t value, size_t size_bytes)
{
    text_append(out, &value, size_bytes);
}

void dwarf_put_number(struct text *out, int64_t number)
{
    for (; number < -64 || number >= 64; number >>= 7)
        dwarf_put(out, (uint64_t)number | 0x80, 1);
    dwarf_put(out, (uint64_t)number & 0x7f, 1);
}

void dwarf_put_operation(struct text *out, uint32_t operation, int64_t operand)
{
    dwarf_put(out, operation, 1);
    dwarf_put_number(out, operand);
}

static void push(struct text *out, uint32_t number)
{
    if (number < 32)
        dwarf_put(out, OP_LIT0 + number, 1);
    else
        dwarf_put_operation(out, OP_CONSTU, number);
}

static void apply(struct text *out, enum dwarf_operation operation, uint32_t number)
{
    push(out, number);
    dwarf_put(out, operation, 1);
}

static void add_scaled(struct text *out, uint32_t factor)
{
    apply(out, OP_MUL, factor);
    dwarf_put(out, OP_PLUS, 1);
}

static void read_bits(struct text *out, uint32_t size_bytes)
{
    dwarf_put(out, OP_INTEL_REGVAL_BITS, 1);
    dwarf_put(out, 8 * size_bytes, 1);
}

static uint32_t grf_bytes_of(const struct text *out)
{
    return out->arena->ctx->target->family->grf_bytes;
}

void dwarf_read_register(struct text *out, uint32_t byte, uint32_t size_bytes)
{
    push(out, REGISTER_FIRST_GRF + byte / grf_bytes_of(out));
    push(out, byte % grf_bytes_of(out) * 8);
    read_bits(out, size_bytes);
}

/* Works out the lane's byte in the register file, and cuts that into a register and a bit. */
static void read_lane(struct text *out, const struct mir_layout *layout, struct debug_place place,
                      uint32_t size_bytes)
{
    const uint32_t grf_bytes = grf_bytes_of(out);

    push(out, REGISTER_FIRST_GRF * grf_bytes + place.byte);
    dwarf_put(out, OP_INTEL_PUSH_SIMD_LANE, 1);
    add_scaled(out, place.lane_bytes);
    if (layout->bank_lanes < layout->width) {
        dwarf_put(out, OP_INTEL_PUSH_SIMD_LANE, 1);
        apply(out, OP_SHR, lowest_bit(layout->bank_lanes));
        add_scaled(out, place.gap_bytes);
    }
    dwarf_put(out, OP_DUP, 1);
    apply(out, OP_SHR, lowest_bit(grf_bytes));
    dwarf_put(out, OP_SWAP, 1);
    apply(out, OP_AND, grf_bytes - 1);
    apply(out, OP_MUL, 8);
    read_bits(out, size_bytes);
}

static void add_frame(struct text *out, const struct gen_unit *unit, const struct mir_func *func,
                      enum call_state frame, uint32_t factor)
{
    if (!unit->mir.uses_stack || mir_is_kernel(&unit->mir, func))
        return;
    dwarf_read_register(out, unit->mir.layout.frame_byte + frame, DWORD_BYTES);
    add_scaled(out, factor);
}

static void read_spill(struct text *out, const struct gen_unit *unit, const struct mir_func *func,
                       struct debug_place place, uint32_t size_bytes)
{
    dwarf_put_operation(out, OP_BREG0 + REGISTER_SCRATCH_BASE, place.byte);
    add_frame(out, unit, func, STATE_SPILL_FRAME, 1);
    if (place.lane_bytes != 0) {
        dwarf_put(out, OP_INTEL_PUSH_SIMD_LANE, 1);
        add_scaled(out, place.lane_bytes);
    }
    dwarf_put_operation(out, OP_DEREF_SIZE, size_bytes);
}

void dwarf_read_assigned(struct text *out, const struct gen_unit *unit, const struct mir_func *func,
                         const struct ir_note *note, struct debug_place place, uint32_t skipped)
{
    if (note->kind == IR_NOTE_CONSTANT)
        push(out, note->value);
    else if (place.storage == DEBUG_SPILLS)
        read_spill(out, unit, func, place, note->size_bytes);
    else if (place.lane_bytes != 0)
        read_lane(out, &unit->mir.layout, place, note->size_bytes);
    else
        dwarf_read_register(out, place.byte, note->size_bytes);
    if (note->addend != 0)
        dwarf_put_operation(out, OP_PLUS_UCONST, note->addend);
    if (note->is_sign) {
        apply(out, OP_SHR, 31);
        apply(out, OP_AND, 1);
        dwarf_put(out, OP_NEG, 1);
    }
    if (skipped != 0)
        apply(out, OP_SHR, 8 * skipped);
}

void dwarf_find_frame(struct text *out, const struct gen_unit *unit, const struct mir_func *func)
{
    if (unit->has_global_variables)
        dwarf_read_register(out, unit->mir.inputs[unit->private_base].byte, sizeof(uint64_t));
    else
        dwarf_put_operation(out, OP_BREG0 + REGISTER_SCRATCH_BASE, 0);
    add_frame(out, unit, func, STATE_FRAME, unit->mir.layout.width);
    dwarf_put(out, OP_INTEL_PUSH_SIMD_LANE, 1);
    add_scaled(out, DWORD_BYTES);
}

void dwarf_put_private_pieces(struct text *out, uint32_t width, uint32_t address,
                              uint32_t size_bytes)
{
    for (uint32_t count; size_bytes > 0; address += count, size_bytes -= count) {
        count = min_u32(size_bytes, DWORD_BYTES - address % DWORD_BYTES);
        dwarf_put_operation(out, OP_FBREG,
                            (int64_t)(address - address % DWORD_BYTES) * width +
                                address % DWORD_BYTES);
        dwarf_put_operation(out, OP_PIECE, count);
    }
}
