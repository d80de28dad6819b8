/* Selects what a sub-group moves to and from an image at once: a row, or a media block. */
#include "emit_gen/select/images/images.h"

enum { X = 1, Y, ROW_DATA, WIDTH = ROW_DATA, HEIGHT, BLOCK_DATA };
enum { CORNER_OPERANDS = 2, MOST_ROW_BYTES = 32, MOST_BLOCK_BYTES = 256 };

static struct mir_message describe(const struct ir_inst *inst)
{
    const bool is_store = inst->op == IR_IMAGE_WRITE;

    return (struct mir_message){.message = {.access = is_store ? GEN_IMAGE_STORE : GEN_IMAGE_LOAD,
                                            .element_bytes = inst->imm.image.block_bytes,
                                            .components = CORNER_OPERANDS,
                                            .channels = 1,
                                            .is_block = true},
                                .address_count = CORNER_OPERANDS,
                                .data_count = is_store,
                                .result_count = !is_store,
                                .is_uniform = true};
}

static void put_corner(struct selector *selector, const ir_value *args, struct mir_operand *corner)
{
    for (uint32_t i = 0; i < CORNER_OPERANDS; i++)
        corner[i] = from_first_lane(selector, typed(use(selector, args[X + i]), GEN_D));
}

static void select_row(struct selector *selector, ir_value value, const struct surface *surface)
{
    const ir_value *args = ir_args(selector->source, value).items;
    struct mir_message selected = describe(inst_of(selector, value));
    const uint32_t dwords = divide_rounding_up(selected.message.element_bytes, DWORD_BYTES);
    struct mir_operand operands[2 + CORNER_OPERANDS + IMAGE_STATE_OPERANDS], parts[2];

    for (uint32_t i = 0; i < dwords; i++) {
        if (selected.data_count)
            parts[i] = use_lanes(selector, args[ROW_DATA + i]);
        else
            operands[i] = asked_result(selector, value, i);
    }
    if (selected.data_count)
        operands[CORNER_OPERANDS] = emit_collect(selector, parts, dwords);
    else
        selected.result_count = (uint8_t)dwords;
    put_corner(selector, args, operands + selected.result_count);
    emit_image_message(selector, surface, NULL, selected, operands);
}

static void size_media_block(const struct selector *selector, const ir_value *args,
                             struct gen_message *message)
{
    if (selector->family->has_lsc_images && !selector->unit->kernel.is_esimd)
        fail(selector->ctx, FAILURE_UNSUPPORTED, "media blocks are not supported on %s",
             selector->ctx->target->name);
    if (!ir_is_const(selector->source, args[WIDTH]) || !ir_is_const(selector->source, args[HEIGHT]))
        fail(selector->ctx, FAILURE_UNSUPPORTED,
             "a media block whose width or height is not a constant is not supported");
    const uint64_t row_bytes = inst_of(selector, args[WIDTH])->imm.bits * message->element_bytes;
    const uint64_t rows = inst_of(selector, args[HEIGHT])->imm.bits;

    if (row_bytes == 0 || row_bytes > MOST_ROW_BYTES || row_bytes % DWORD_BYTES != 0)
        fail(selector->ctx, FAILURE_INVALID,
             "a media block's width must be a multiple of 4 bytes, up to %d", MOST_ROW_BYTES);
    const uint32_t most_rows = MOST_BLOCK_BYTES / next_power_of_two((uint32_t)row_bytes);

    if (rows == 0 || rows > most_rows)
        fail(selector->ctx, FAILURE_INVALID, "a media block of that width has 1 to %u rows",
             most_rows);
    message->row_bytes = (uint8_t)row_bytes;
    message->rows = (uint8_t)rows;
}

/* The padded rows are dealt out to the lanes, component after component. The block need not have
 * the size of those, so the array has room for what the narrowest sub-group would leave over. */
static struct mir_operand new_array(struct selector *selector, const struct gen_message *message,
                                    uint32_t count)
{
    const uint32_t lane_bytes = count * message->element_bytes;
    const uint32_t least_bytes = lane_bytes * selector->family->min_simd;
    const uint32_t block_bytes =
        align_u32(gen_media_block_bytes(message), selector->family->grf_bytes);
    struct mir_operand array =
        typed(new_block(selector, max_u32(block_bytes, least_bytes) - least_bytes, lane_bytes),
              GEN_UB + lowest_bit(message->element_bytes));

    array.flags = MIR_PACKED;
    return array;
}

static void select_media_block(struct selector *selector, ir_value value,
                               const struct surface *surface)
{
    const ir_value *args = ir_args(selector->source, value).items;
    const uint32_t count = inst_of(selector, value)->imm.image.media_components;
    struct mir_message selected = describe(inst_of(selector, value));
    struct mir_operand operands[1 + CORNER_OPERANDS + IMAGE_STATE_OPERANDS],
        parts[1 + IR_MAX_COMPONENTS];

    size_media_block(selector, args, &selected.message);
    const struct mir_operand array = new_array(selector, &selected.message, count);

    if (selected.data_count) {
        parts[0] = array;
        for (uint32_t i = 0; i < count; i++)
            parts[1 + i] = typed(use_lanes(selector, args[BLOCK_DATA + i]), array.type);
        emit(selector,
             (struct mir_inst){.op = MIR_CONCATENATE, .flags = MIR_EARLY_DEFS, .def_count = 1},
             parts, 1 + count);
    }
    operands[selected.data_count ? CORNER_OPERANDS : 0] = array;
    put_corner(selector, args, operands + selected.result_count);
    emit_image_message(selector, surface, NULL, selected, operands);
    for (uint32_t i = 0; selected.result_count && i < count; i++) {
        const struct mir_operand component = asked_result(selector, value, i);

        if (component.kind != MIR_UNDEFINED)
            emit_unary(selector, GEN_MOV, component, mir_component(array, i));
    }
}

void select_image_block(struct selector *selector, ir_value value, const struct surface *surface)
{
    if (inst_of(selector, value)->imm.image.media_components)
        select_media_block(selector, value, surface);
    else
        select_row(selector, value, surface);
}
