/* Lowers messages: splits them to the lanes that the device takes at once, and builds headers. */
#include "emit_gen/lower/lowering.h"
#include "emit_gen/lower/sequences.h"

enum { SURFACE_ADDRESS_BYTE = 8 };
enum { CHANNELS_BYTE = 8, SAMPLER_BYTE = 12, CLEARED_BYTE = 16, CHANNELS_SHIFT = 12 };

struct send {
    struct gen_message message;
    struct gen_message_layout layout;
    const struct mir_operand *result, *addresses, *data,
        *bindless;         /* the first and third may be null */
    uint32_t staging_byte; /* 0: none */
    uint32_t header_byte;  /* with a sampler's pointer */
    bool stages_results;
    bool stages_row; /* each lane has a dword of its own there, and is copied after all messages */
    bool is_redirected; /* from scratch to global memory */
};

void prepare_scratch(struct lowering *lowering)
{
    if (lowering->family->messages == MESSAGES_LSC && !lowering->has_scratch_surface)
        gen_emit_scratch_setup(lowering->code, grf_of(lowering, lowering->layout->temp_byte));
    lowering->has_scratch_surface = true;
}

struct gen_operand read_first_lane(struct lowering *lowering, struct gen_operand values,
                                   uint32_t flag, uint32_t first, uint32_t count)
{
    const uint32_t lane_bytes = values.stride * DWORD_BYTES;
    const struct gen_operand found = temp_register(lowering, GEN_UD, 0);

    clear_flag(lowering, flag, true);
    mark_live_lanes(lowering, flag, first, count);
    /* With no lane this gives -1, which still addresses a register. */
    scalar1(lowering, GEN_FBL, found, gen_flag(GEN_UD, flag));
    scalar2(lowering, GEN_SHL, found, found, gen_immediate(GEN_UW, lowest_bit(lane_bytes)));
    scalar2(lowering, GEN_ADD, gen_register(GEN_FILE_ADDRESS, GEN_UW, 0, 1),
            temp_register(lowering, GEN_UW, 0),
            gen_immediate(GEN_UW, (uint32_t)values.byte - first * lane_bytes));
    scalar1(lowering, GEN_MOV, found, gen_register(GEN_FILE_INDIRECT, GEN_UD, 0, 0));
    return found;
}

static uint32_t byte_at(const struct lowering *lowering, const struct mir_operand *operand,
                        uint32_t lane)
{
    return (uint32_t)at_lane(lowering, locate_dword(lowering, *operand, 0), lane).byte;
}

static void build_header(const struct lowering *lowering, const struct send *send,
                         const struct mir_operand *address)
{
    const struct gen_operand header = gen_grf(GEN_UD, send->staging_byte, 1);
    const struct gen_operand offset = shifted(header, send->layout.address_byte);
    const uint32_t dwords = gen_address_bytes(&send->message) / DWORD_BYTES;

    gen_emit1(lowering->code, GEN_MOV, lowering->family->grf_bytes / DWORD_BYTES, header,
              gen_immediate(GEN_UD, 0))
        ->no_mask = true;
    if (gen_block_counts_owords(&send->message)) {
        struct gen_operand bytes = locate_dword(lowering, *address, 0).first;

        /* The high word of a local address is only its tag. */
        if (send->message.space == GEN_SPACE_SLM)
            bytes = bytes.file == GEN_FILE_IMMEDIATE
                        ? gen_immediate(GEN_UW, bytes.immediate & UINT16_MAX)
                        : gen_scalar(GEN_UW, (uint32_t)bytes.byte);
        if (bytes.file == GEN_FILE_IMMEDIATE)
            scalar1(lowering, GEN_MOV, offset,
                    gen_immediate(GEN_UD, bytes.immediate / GEN_OWORD_BYTES));
        else
            scalar2(lowering, GEN_SHR, offset, bytes,
                    gen_immediate(GEN_UW, lowest_bit(GEN_OWORD_BYTES)));
        return;
    }
    for (uint32_t i = 0; i < dwords; i++)
        scalar1(lowering, GEN_MOV, shifted(offset, i * DWORD_BYTES),
                locate_dword(lowering, *address, i).first);
}

/* Lane n of a uniform message reads the nth dword from its address. The lanes' numbers come after
 * their addresses. */
static void step_addresses(const struct lowering *lowering, const struct send *send)
{
    const bool is_wide = send->message.space == GEN_SPACE_A64;
    const enum gen_type type = is_wide ? GEN_UQ : GEN_UD;
    const uint32_t lanes = send->message.lanes;
    const uint32_t numbers_byte =
        send->staging_byte + send->layout.src0_grfs * lowering->family->grf_bytes;
    const struct gen_operand steps = gen_grf(GEN_UD, send->staging_byte, is_wide ? 2 : 1);

    count_lanes(lowering, numbers_byte, lanes);
    gen_emit2(lowering->code, GEN_SHL, lanes, steps, gen_grf(GEN_UW, numbers_byte, 1),
              gen_immediate(GEN_UW, lowest_bit(DWORD_BYTES)))
        ->no_mask = true;
    gen_emit2(lowering->code, GEN_ADD, lanes, gen_grf(type, send->staging_byte, 1),
              gen_scalar(type, byte_at(lowering, send->addresses, 0)), steps)
        ->no_mask = true;
}

static void lower_uniform_send(struct lowering *lowering, struct send *send)
{
    const bool is_gather = !send->message.is_block && send->message.lanes > 1;

    send->layout = gen_lay_out_message(lowering->family, &send->message);
    if (send->layout.header)
        build_header(lowering, send, send->addresses);
    else if (is_gather)
        step_addresses(lowering, send);
    const struct guard guard = find_guard(lowering);
    const uint32_t address_byte = send->layout.header || is_gather
                                      ? send->staging_byte
                                      : byte_at(lowering, send->addresses, 0);

    const uint32_t result_byte = send->result ? byte_at(lowering, send->result, 0) : 0;
    const uint32_t data_byte = send->data ? byte_at(lowering, send->data, 0) : 0;

    apply_guard(gen_emit_message(lowering->code, &send->message, grf_of(lowering, result_byte),
                                 grf_of(lowering, address_byte), grf_of(lowering, data_byte)),
                guard);
}

/* Copies some lanes of each part to or from consecutive rows, and returns the byte after them. */
static uint32_t stage(const struct lowering *lowering, const struct send *send,
                      const struct mir_operand *payload, uint32_t lane, uint32_t byte)
{
    const struct mir_class class = mir_class_of(lowering->func, payload->value);
    const uint32_t lanes = send->message.lanes,
                   dwords = mir_zone_lane_bytes(class.zone) / DWORD_BYTES;
    const uint32_t piece = min_u32(lanes, 2 * lowering->family->grf_bytes / (dwords * DWORD_BYTES));
    const bool is_result = payload == send->result;

    for (uint32_t part = 0; part < class.size; part++) {
        for (uint32_t done = 0; done < lanes; done += piece) {
            for (uint32_t dword = 0; dword < dwords; dword++) {
                const struct gen_operand slot = at_lane(
                    lowering, locate_dword(lowering, part_of(*payload, part), dword), lane + done);
                const struct gen_operand staged =
                    gen_grf(GEN_UD, byte + (done * dwords + dword) * DWORD_BYTES, dwords);

                gen_emit1(lowering->code, GEN_MOV, piece, is_result ? slot : staged,
                          is_result ? staged : slot)
                    ->channel_offset = (uint8_t)(lane + done);
            }
        }
        byte += lanes * dwords * DWORD_BYTES;
    }
    return byte;
}

/* Likewise for a native width of lanes, as a row of packed words in each register. */
static uint32_t stage_words(const struct lowering *lowering, const struct send *send, uint32_t lane,
                            uint32_t byte)
{
    for (uint32_t part = 0; part < send->message.components; part++) {
        struct mir_operand word = part_of(*send->addresses, part);

        word.type = GEN_UW;
        gen_emit1(lowering->code, GEN_MOV, send->message.lanes, gen_grf(GEN_UW, byte, 1),
                  at_lane(lowering, locate(lowering, &word), lane))
            ->channel_offset = (uint8_t)lane;
        byte += lowering->family->grf_bytes;
    }
    return byte;
}

/* Returns where the payload's rows are, after moving them together if the message takes only some
 * of a bank's lanes. */
static uint32_t gather(const struct lowering *lowering, const struct send *send,
                       const struct mir_operand *payload, uint32_t lane, uint32_t *free_byte)
{
    const uint32_t byte = *free_byte;

    if (!payload)
        return 0;
    if (payload == send->addresses && gen_has_word_parameters(lowering->family, &send->message)) {
        *free_byte = stage_words(lowering, send, lane, byte);
        return byte;
    }
    if (!mir_is_run(lowering->func, payload) || send->message.lanes == lowering->layout->bank_lanes)
        return byte_at(lowering, payload, lane);
    if (payload != send->result)
        *free_byte = stage(lowering, send, payload, lane, byte);
    return byte;
}

static struct gen_inst *emit_lanes(const struct lowering *lowering, const struct send *send,
                                   uint32_t lane)
{
    uint32_t free_byte = send->staging_byte + (send->stages_row ? lane * DWORD_BYTES : 0);
    uint32_t src0 = send->is_redirected ? lowering->layout->spill_address_byte +
                                              lane * gen_address_bytes(&send->message)
                                        : gather(lowering, send, send->addresses, lane, &free_byte);
    uint32_t src1 = gather(lowering, send, send->data, lane, &free_byte);
    const uint32_t dst =
        send->stages_results ? free_byte : gather(lowering, send, send->result, lane, &free_byte);

    if (send->message.has_sampler_pointer) {
        src1 = src0;
        src0 = send->header_byte;
    }
    struct gen_inst *inst = gen_emit_message(lowering->code, &send->message, grf_of(lowering, dst),
                                             grf_of(lowering, src0), grf_of(lowering, src1));

    inst->channel_offset = (uint8_t)lane;
    if (send->message.is_awaited)
        scalar1(lowering, GEN_MOV, gen_null(GEN_UD), gen_scalar(GEN_UD, dst));
    if (dst != 0 && dst == free_byte && !send->stages_row)
        stage(lowering, send, send->result, lane, dst);
    return &vector_last(&lowering->code->insts);
}

/* W1: each round serves the lanes whose upper address bits are those of the first one left. */
static void emit_by_high_bits(struct lowering *lowering, const struct send *send, uint32_t lane)
{
    const uint32_t again = gen_new_label(lowering->code), flag = take_flag(lowering, true);
    const uint32_t lanes = send->message.lanes, piece = lowering->family->min_simd;
    const struct spread high = locate_dword(lowering, *send->addresses, 1);

    gen_emit_label(lowering->code, again);
    const struct gen_operand chosen =
        read_first_lane(lowering, at_lane(lowering, high, lane), flag, lane, lanes);
    for (uint32_t first = lane; first < lane + lanes; first += piece) {
        struct gen_inst *compare = gen_emit2(lowering->code, GEN_CMP, piece, gen_null(GEN_UD),
                                             at_lane(lowering, high, first), chosen);

        compare->channel_offset = (uint8_t)first;
        compare->condition = GEN_NE;
        compare->flag = (uint8_t)flag;
    }
    struct gen_inst *inst = emit_lanes(lowering, send, lane);

    inst->predicate = GEN_PER_LANE;
    inst->invert_predicate = true;
    inst->flag = (uint8_t)flag;
    emit_goto(lowering, again, true, flag, true);
    emit_join(lowering, gen_new_label(lowering->code));
}

static void emit_all_lanes(struct lowering *lowering, const struct send *send,
                           bool has_scattered_high_bits)
{
    const uint32_t width = lowering->layout->width;

    for (uint32_t lane = 0; lane < width; lane += send->message.lanes) {
        if (has_scattered_high_bits)
            emit_by_high_bits(lowering, send, lane);
        else
            emit_lanes(lowering, send, lane);
    }
    for (uint32_t lane = 0; send->stages_row && lane < width; lane += send->message.lanes)
        stage(lowering, send, send->result, lane, send->staging_byte + lane * DWORD_BYTES);
}

/* W1: a slice has at most two values of the upper address bits. */
static void lower_redirected_send(struct lowering *lowering, struct send *send)
{
    const uint32_t carry =
        widen_private_offsets(lowering, locate_dword(lowering, *send->addresses, 0));
    const bool splits = target_needs(lowering->ctx->target, WA_A64_SHARED_HIGH_BITS);

    send->is_redirected = true;
    send->message.space = gen_global_space(lowering->ctx);
    send->message.lanes = (uint8_t)min_u32(lowering->layout->bank_lanes,
                                           gen_message_max_lanes(lowering->family, &send->message));
    for (uint32_t lane = 0; lane < lowering->layout->width; lane += send->message.lanes) {
        struct gen_inst *inst = emit_lanes(lowering, send, lane);

        if (!splits)
            continue;
        only_if(inst, carry);
        inst->invert_predicate = true;
        only_if(emit_lanes(lowering, send, lane), carry);
    }
}

static struct gen_operand rectangle_corner(const struct send *send)
{
    return gen_grf(GEN_UD, send->staging_byte + send->layout.address_byte, 1);
}

/* `last` is the last byte and row. */
static void describe_rectangle(const struct lowering *lowering, const struct send *send,
                               uint32_t last)
{
    const struct gen_operand corner = rectangle_corner(send);

    gen_emit1(lowering->code, GEN_MOV, lowering->family->min_simd,
              gen_grf(GEN_UD, send->staging_byte, 1), gen_immediate(GEN_UD, 0))
        ->no_mask = true;
    for (uint32_t i = 0; i < 2; i++)
        scalar1(lowering, GEN_MOV, shifted(corner, i * DWORD_BYTES),
                locate_dword(lowering, send->addresses[i], 0).first);
    scalar1(lowering, GEN_MOV, shifted(corner, 2 * DWORD_BYTES), gen_immediate(GEN_UD, last));
}

/* Copies a native width of lanes to or from the packed elements after the header. An element of 64
 * bits is two parts of a run. */
static void stage_row(const struct lowering *lowering, const struct send *send, uint32_t lane)
{
    const uint32_t parts = divide_rounding_up(send->message.element_bytes, DWORD_BYTES);
    const enum gen_type type = GEN_UB + lowest_bit(send->message.element_bytes / parts);

    for (uint32_t part = 0; part < parts; part++) {
        const struct gen_operand packed = gen_grf(
            type, send->staging_byte + lowering->family->grf_bytes + part * DWORD_BYTES, parts);
        struct mir_operand value = part_of(send->data ? *send->data : *send->result, part);

        value.type = (uint8_t)(send->data ? type : GEN_UD);
        const struct gen_operand own = at_lane(lowering, locate(lowering, &value), lane);

        gen_emit1(lowering->code, GEN_MOV, lowering->family->min_simd, send->data ? packed : own,
                  send->data ? own : packed)
            ->channel_offset = (uint8_t)lane;
    }
}

static void lower_image_row(struct lowering *lowering, struct send *send)
{
    const uint32_t lanes = lowering->family->min_simd,
                   header_grf = grf_of(lowering, send->staging_byte);
    const uint32_t bytes = lanes * send->message.element_bytes,
                   piece_bytes = min_u32(bytes, lowering->family->grf_bytes);
    const struct guard guard = find_guard(lowering);

    send->layout = gen_lay_out_message(lowering->family, &send->message);
    describe_rectangle(lowering, send, piece_bytes - 1);
    for (uint32_t lane = 0; lane < lowering->layout->width; lane += lanes) {
        if (send->data)
            stage_row(lowering, send, lane);
        for (uint32_t piece = 0; piece < bytes / piece_bytes; piece++) {
            const uint32_t data_grf = header_grf + 1 + piece;

            if (lane + piece > 0)
                scalar2(lowering, GEN_ADD, rectangle_corner(send), rectangle_corner(send),
                        gen_immediate(GEN_UW, piece_bytes));
            apply_guard(
                gen_emit_message(lowering->code, &send->message, data_grf, header_grf, data_grf),
                guard);
        }
        if (!send->data)
            stage_row(lowering, send, lane);
    }
}

static void lower_media_block(struct lowering *lowering, struct send *send)
{
    const uint32_t data_grf =
        grf_of(lowering, byte_at(lowering, send->data ? send->data : send->result, 0));
    const struct guard guard = find_guard(lowering);

    send->layout = gen_lay_out_message(lowering->family, &send->message);
    const uint32_t height_bit = send->layout.function == GEN_SFID_TGM ? 8 : 16;

    describe_rectangle(lowering, send,
                       (send->message.rows - 1U) << height_bit | (send->message.row_bytes - 1U));
    apply_guard(gen_emit_message(lowering->code, &send->message, data_grf,
                                 grf_of(lowering, send->staging_byte), data_grf),
                guard);
}

static void point_at_surface(struct lowering *lowering, const struct send *send)
{
    if (send->message.space == GEN_SPACE_SCRATCH)
        prepare_scratch(lowering);
    if (send->message.space != GEN_SPACE_BINDLESS)
        return;
    scalar1(lowering, GEN_MOV, gen_register(GEN_FILE_ADDRESS, GEN_UD, SURFACE_ADDRESS_BYTE, 1),
            locate_dword(lowering, *send->bindless, 0).first);
    lowering->has_scratch_surface = false;
}

/* The header takes the first staging register, and names the channels that are not wanted. */
static void point_at_sampler(const struct lowering *lowering, struct send *send)
{
    const struct mir_operand *pointer =
        send->bindless + (send->message.space == GEN_SPACE_BINDLESS);
    const struct gen_operand header = gen_grf(GEN_UD, send->staging_byte, 1);

    send->header_byte = send->staging_byte;
    send->staging_byte += lowering->family->grf_bytes;
    gen_emit1(lowering->code, GEN_MOV, lowering->family->min_simd, header, gen_grf(GEN_UD, 0, 1))
        ->no_mask = true;
    scalar1(lowering, GEN_MOV, shifted(header, CHANNELS_BYTE),
            gen_immediate(GEN_UD, (0xfU << send->message.channels & 0xf) << CHANNELS_SHIFT));
    scalar1(lowering, GEN_MOV, shifted(header, SAMPLER_BYTE),
            locate_dword(lowering, *pointer, 0).first);
    /* IGC clears this dword of r0 from Xe2 on. */
    if (lowering->family->has_lsc_images)
        scalar1(lowering, GEN_MOV, shifted(header, CLEARED_BYTE), gen_immediate(GEN_UD, 0));
}

void lower_send(struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_message *selected = &lowering->unit->mir.messages.items[inst->detail];
    const struct mir_operand *operands = mir_operands(lowering->func, inst),
                             *uses = operands + inst->def_count;
    struct send send = {
        .message = selected->message,
        .result = selected->result_count ? operands : NULL,
        .addresses = uses,
        .data = selected->data_count ? uses + selected->address_count : NULL,
        .bindless = uses + selected->address_count + selected->data_count,
        .staging_byte =
            inst->def_count > selected->result_count ? byte_at(lowering, uses - 1, 0) : 0,
        .stages_results = inst->flags & MIR_STAGED,
    };

    ensure(lowering->ctx, !send.stages_results || send.staging_byte != 0);
    if (send.message.space == GEN_SPACE_SCRATCH && lowering->unit->has_global_variables) {
        lower_redirected_send(lowering, &send);
        return;
    }
    if (send.message.has_sampler_pointer)
        point_at_sampler(lowering, &send);
    point_at_surface(lowering, &send);
    if (send.message.rows != 0) {
        lower_media_block(lowering, &send);
        return;
    }
    if (gen_is_image_row(&send.message)) {
        lower_image_row(lowering, &send);
        return;
    }
    if (send.message.is_2d)
        send.message = address_2d_block(lowering, send.message);
    if (selected->scales_with_width)
        send.message.components = (uint8_t)(send.message.components * lowering->layout->width /
                                            lowering->family->min_simd);
    if (selected->is_uniform) {
        lower_uniform_send(lowering, &send);
        return;
    }
    send.message.lanes = (uint8_t)min_u32(lowering->layout->bank_lanes,
                                          gen_message_max_lanes(lowering->family, &send.message));
    send.stages_row =
        send.stages_results && mir_class_of(lowering->func, uses[-1].value).lane_bytes;
    emit_all_lanes(lowering, &send, selected->has_scattered_high_bits);
}
