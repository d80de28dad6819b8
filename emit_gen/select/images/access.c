/* Selects image reads, writes and queries. */
#include "emit_gen/select/images/images.h"

#define FLOAT_LEAST_NORMAL 0x00800000
#define FLOAT_SIGN 0x80000000

void emit_image_access(const struct image_access *access, enum gen_access kind,
                       const struct sampler *sampler, const struct parameters *parameters,
                       const struct mir_operand *texels)
{
    const bool is_store = kind == GEN_IMAGE_STORE;
    const bool is_fetch = !sampler && kind < GEN_IMAGE_LOAD;
    const uint8_t count = parameters->count;
    struct mir_operand operands[CHANNELS + MAX_PARAMETERS + IMAGE_STATE_OPERANDS];
    uint8_t channels = CHANNELS;

    while (channels > 1 && texels[channels - 1].kind == MIR_UNDEFINED && !is_store)
        channels--;
    for (uint32_t i = 0; i < count; i++)
        operands[(is_store ? 0 : channels) + i] = in_lanes(access->selector, parameters->items[i]);
    memcpy(operands + (is_store ? count : 0), texels, channels * sizeof *texels);
    emit_image_message(
        access->selector, &access->surface, sampler,
        (struct mir_message){
            .message = {.access = kind,
                        .element_bytes = DWORD_BYTES,
                        .is_awaited = is_fetch && !access->surface.is_read_only, /* M11 */
                        .components = count,
                        .channels = channels},
            .address_count = count,
            .data_count = is_store ? channels : 0,
            .result_count = is_store ? 0 : channels},
        operands);
}

/* Sampling flushes denormals, and a read without a sampler must give the same value. */
void emit_unsampled_read(const struct image_access *access, enum gen_access kind,
                         const struct parameters *parameters, const struct mir_operand *results)
{
    struct selector *selector = access->selector;
    struct mir_operand texels[CHANNELS];

    if (access->image.has_integers) {
        emit_image_access(access, kind, NULL, parameters, results);
        return;
    }
    for (uint32_t i = 0; i < CHANNELS; i++)
        texels[i] =
            results[i].kind != MIR_UNDEFINED ? new_value(selector, GEN_UD, true) : results[i];
    emit_image_access(access, kind, NULL, parameters, texels);
    for (uint32_t i = 0; i < CHANNELS; i++) {
        struct mir_operand magnitude = typed(texels[i], GEN_F);
        struct predicate is_denormal = {0};

        if (results[i].kind == MIR_UNDEFINED)
            continue;
        const struct mir_operand zero =
            combined(selector, GEN_AND, GEN_NO_CONDITION, texels[i], immediate(GEN_UD, FLOAT_SIGN));

        magnitude.modifiers = GEN_ABSOLUTE;
        add_test(&is_denormal, GEN_LT, magnitude, immediate(GEN_F, FLOAT_LEAST_NORMAL));
        emit_choice(selector, &is_denormal, typed(results[i], GEN_UD), zero, texels[i]);
    }
}

static struct image_access describe_image_access(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const struct ir_args args = ir_args(selector->source, value);
    const struct ir_image image = inst->imm.image;
    const enum ir_image_shape shape = ir_without_depth(image.shape);
    const bool has_layer =
        shape == IR_IMAGE_1D_ARRAY || shape == IR_IMAGE_2D_ARRAY || shape == IR_IMAGE_2D_ARRAY_MSAA;
    const ir_value *coordinates = args.items + (inst->op == IR_IMAGE_SAMPLE ? 2 : 1);

    return (struct image_access){.selector = selector,
                                 .image = image,
                                 .surface = find_surface(selector, value),
                                 .coordinates = coordinates,
                                 .details = image.detail == IR_DETAIL_NONE
                                                ? NULL
                                                : coordinates + image.coordinates +
                                                      (inst->op == IR_IMAGE_WRITE ? CHANNELS : 0),
                                 .axis_count = image.coordinates - (uint32_t)has_layer};
}

/* A pixel's samples may be compressed, and the control bits say which one is kept where. */
static struct parameters locate_sample(const struct image_access *access,
                                       const struct parameters *coordinates)
{
    struct selector *selector = access->selector;
    const struct gen_message fetch = {.access = GEN_IMAGE_FETCH_SAMPLE};
    struct mir_operand control[CHANNELS] = {0};
    struct parameters parameters = {0};

    for (uint32_t i = 0; i < 2; i++)
        control[i] = new_value(selector, GEN_UD, true);
    emit_image_access(access, GEN_IMAGE_FETCH_CONTROL, NULL, coordinates, control);
    add_parameter(&parameters, detail(access, 0));
    for (uint32_t i = 0; i < 2; i++) {
        add_parameter(&parameters, control[i]);
        if (gen_has_word_parameters(selector->family, &fetch))
            add_parameter(&parameters, combined(selector, GEN_SHR, GEN_NO_CONDITION, control[i],
                                                immediate(GEN_UD, 16)));
    }
    for (uint32_t i = 0; i < coordinates->count; i++)
        add_parameter(&parameters, coordinates->items[i]);
    return parameters;
}

static struct parameters locate_texel(const struct image_access *access, uint32_t level_at)
{
    struct parameters parameters = {0};

    for (uint32_t i = 0; i < access->image.coordinates; i++)
        add_parameter(&parameters, given_coordinate(access, i));
    if (access->image.detail == IR_DETAIL_LEVEL)
        insert_level(&parameters, level_at, detail(access, 0));
    return access->image.detail == IR_DETAIL_SAMPLE ? locate_sample(access, &parameters)
                                                    : parameters;
}

/* The sampler sees the kernel's own writes only once a fence has flushed it (M11). */
static enum gen_access reading_message(const struct image_access *access)
{
    if (access->image.detail == IR_DETAIL_SAMPLE)
        return GEN_IMAGE_FETCH_SAMPLE;
    if (!access->surface.is_read_only && access->selector->family->has_typed_reads)
        return GEN_IMAGE_LOAD;
    return access->image.detail == IR_DETAIL_LEVEL ? GEN_IMAGE_FETCH_LEVEL : GEN_IMAGE_FETCH;
}

void select_image(struct selector *selector, ir_value value)
{
    const enum ir_op op = inst_of(selector, value)->op;
    struct mir_operand texels[CHANNELS];

    if (!selector->family->has_images)
        fail(selector->ctx, FAILURE_UNSUPPORTED, "%s has no images", selector->ctx->target->name);
    if (op == IR_IMAGE_QUERY || op == IR_IMAGE_DESCRIBE) {
        const struct surface surface = find_surface(selector, value);
        const struct mir_operand answer =
            image_fact(selector, &surface, inst_of(selector, value)->imm.ref.index);

        emit_unary(selector, GEN_MOV, typed(own(selector, value), GEN_D), answer);
        return;
    }
    const struct image_access access = describe_image_access(selector, value);

    if (access.image.block_bytes) {
        select_image_block(selector, value, &access.surface);
        return;
    }
    for (uint32_t i = 0; i < CHANNELS; i++)
        texels[i] = op == IR_IMAGE_WRITE
                        ? use_lanes(selector, access.coordinates[access.image.coordinates + i])
                        : asked_result(selector, value, i);
    if (op == IR_IMAGE_SAMPLE) {
        select_sample(&access, value, texels);
        return;
    }
    const enum gen_access kind = op == IR_IMAGE_WRITE ? GEN_IMAGE_STORE : reading_message(&access);
    const struct parameters parameters =
        locate_texel(&access, kind == GEN_IMAGE_FETCH_LEVEL ? FETCH_LEVEL_AT : TYPED_LEVEL_AT);

    if (op == IR_IMAGE_READ)
        emit_unsampled_read(&access, kind, &parameters, texels);
    else
        emit_image_access(&access, kind, NULL, &parameters, texels);
}
