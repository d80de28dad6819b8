/* Selects image reads, writes and queries. Each image and sampler has a fixed slot, so it must be
 * known which one an instruction uses. */
#include "emit_gen/select/selector.h"

enum { CHANNELS = 4, MAX_COORDINATES = 3, MAX_PARAMETERS = 3 * MAX_COORDINATES };

/* How the driver describes a sampler argument. */
enum { DRIVER_ADDRESSING_MASK = 7, DRIVER_CLAMP_TO_BORDER = 1 };

#define FLOAT_MINUS_ONE 0xbf800000
#define FLOAT_LEAST_NORMAL 0x00800000
#define FLOAT_SIGN 0x80000000

struct image_access {
    struct selector *selector;
    struct ir_image image;
    uint32_t argument;
    bool is_read_only;
    const ir_value *coordinates, *details;
    uint32_t axis_count; /* the coordinates without the layer */
};

struct sampler {
    bool is_constant;
    struct zebin_inline_sampler state; /* of an argument, only the slot */
    uint32_t argument;
};

static uint32_t argument_index(struct selector *selector, ir_value value, enum ir_arg_kind kind)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const struct ir_kernel *kernel = selector->unit->ir->kernel;

    if (inst->op != IR_PARAM || !mir_is_kernel(&selector->unit->mir, selector->func) ||
        kernel->args[inst->imm.ref.index].kind != kind)
        fail(selector->ctx, FAILURE_UNSUPPORTED,
             "%s that is not plainly one of the kernel's arguments is not supported",
             kind == IR_ARG_IMAGE ? "an image" : "a sampler");
    return inst->imm.ref.index;
}

static struct mir_operand fact(struct selector *selector, enum zebin_argument_kind kind,
                               uint32_t argument)
{
    return fixed_register(GEN_D, gen_implicit_argument(selector->unit, kind, argument), 0);
}

static struct sampler find_sampler(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);

    if (inst->op == IR_CONST)
        return (struct sampler){true, gen_inline_sampler(selector->unit, inst->imm.bits), 0};
    const uint32_t argument = argument_index(selector, value, IR_ARG_SAMPLER);

    return (struct sampler){.state.slot = gen_argument_slot(selector->unit, argument),
                            .argument = argument};
}

void emit_image_message(struct selector *selector, uint32_t argument, struct mir_message selected,
                        struct mir_operand *operands)
{
    struct gen_message *message = &selected.message;
    const bool is_read_only =
        selector->unit->ir->kernel->args[argument].access == IR_ACCESS_READ_ONLY;
    uint32_t count = (uint32_t)selected.result_count + selected.address_count + selected.data_count;

    message->space = gen_is_bindless(selector->unit) ? GEN_SPACE_BINDLESS : GEN_SPACE_TABLE;
    message->surface = (uint8_t)gen_argument_slot(selector->unit, argument);
    if (message->space == GEN_SPACE_BINDLESS)
        operands[count++] =
            fixed_register(GEN_UD, gen_explicit_argument(selector->unit, argument), 0);
    emit_message(selector, selected, operands, count,
                 selected.data_count ? MIR_ORDERED
                 : is_read_only      ? 0
                                     : MIR_READS_MEMORY);
}

/* What a message takes for each lane, in its order. */
struct parameters {
    struct mir_operand items[MAX_PARAMETERS];
    uint8_t count;
};

static void add_parameter(struct parameters *parameters, struct mir_operand operand)
{
    parameters->items[parameters->count++] = operand;
}

/* `texels` are the data of a store, or else the results. */
static void emit_access(const struct image_access *access, enum gen_access kind,
                        const struct sampler *sampler, const struct parameters *parameters,
                        const struct mir_operand *texels)
{
    const bool is_store = kind == GEN_IMAGE_STORE;
    const bool is_fetch = !sampler && kind < GEN_IMAGE_LOAD;
    const uint8_t count = parameters->count;
    struct mir_operand operands[CHANNELS + MAX_PARAMETERS + 1];
    uint8_t channels = CHANNELS;

    while (channels > 1 && texels[channels - 1].kind == MIR_UNDEFINED && !is_store)
        channels--;
    for (uint32_t i = 0; i < count; i++)
        operands[(is_store ? 0 : channels) + i] = in_lanes(access->selector, parameters->items[i]);
    memcpy(operands + (is_store ? count : 0), texels, channels * sizeof *texels);
    emit_image_message(
        access->selector, access->argument,
        (struct mir_message){.message = {.access = kind,
                                         .element_bytes = DWORD_BYTES,
                                         .is_awaited = is_fetch && !access->is_read_only, /* M11 */
                                         .components = count,
                                         .channels = channels,
                                         .sampler = sampler ? (uint8_t)sampler->state.slot : 0},
                             .address_count = count,
                             .data_count = is_store ? channels : 0,
                             .result_count = is_store ? 0 : channels},
        operands);
}

static struct mir_operand converted(struct selector *selector, enum gen_opcode opcode,
                                    enum gen_type type, struct mir_operand source)
{
    const struct mir_operand result = new_temporary(selector, type, source);

    emit_unary(selector, opcode, result, source);
    return result;
}

static struct mir_operand combined(struct selector *selector, enum gen_opcode opcode,
                                   enum gen_condition condition, struct mir_operand a,
                                   struct mir_operand b)
{
    const struct mir_operand result =
        new_value(selector, a.type, varies(selector, a) || varies(selector, b));

    emit_binary(selector, opcode, result, a, b)->condition = (uint8_t)condition;
    return result;
}

static void add_test(struct predicate *predicate, enum gen_condition condition,
                     struct mir_operand a, struct mir_operand b)
{
    predicate->operands[2 * predicate->count] = a;
    predicate->operands[2 * predicate->count + 1] = b;
    predicate->tests[predicate->count++] = (struct mir_test){GEN_CMP, (uint8_t)condition, false};
}

static void emit_choice(struct selector *selector, const struct predicate *predicate,
                        struct mir_operand result, struct mir_operand chosen,
                        struct mir_operand other)
{
    const struct mir_operand operands[] = {result, chosen, other};

    emit_tested(selector, (struct mir_inst){.op = MIR_ALU, .opcode = GEN_SEL, .def_count = 1},
                operands, COUNT_OF(operands), predicate);
}

static bool has_float_coordinates(const struct image_access *access)
{
    return inst_of(access->selector, access->coordinates[0])->type == IR_F32;
}

static struct mir_operand given_coordinate(const struct image_access *access, uint32_t index)
{
    return typed(use(access->selector, access->coordinates[index]),
                 has_float_coordinates(access) ? GEN_F : GEN_D);
}

/* The sampler rounds a slightly negative coordinate up to 0, and would miss the border. */
static struct mir_operand snapped(struct selector *selector, const struct sampler *sampler,
                                  struct mir_operand coordinate)
{
    struct predicate is_outside = {.is_inverted = true};

    if (sampler->is_constant &&
        (sampler->state.addressing != ZEBIN_CLAMP_BORDER || sampler->state.is_linear))
        return coordinate;
    const struct mir_operand result = new_value(selector, GEN_F, true);

    coordinate = in_register(selector, coordinate);
    add_test(&is_outside, GEN_LT, coordinate, immediate(GEN_F, 0));
    if (!sampler->is_constant)
        add_test(&is_outside, GEN_NE, fact(selector, ZEBIN_SAMPLER_SNAP, sampler->argument),
                 immediate(GEN_D, 0));
    emit_choice(selector, &is_outside, result, coordinate, immediate(GEN_F, FLOAT_MINUS_ONE));
    return result;
}

static struct mir_operand detail(const struct image_access *access, uint32_t index)
{
    const ir_value value = access->details[index];

    return typed(use(access->selector, value),
                 inst_of(access->selector, value)->type == IR_F32 ? GEN_F : GEN_D);
}

static struct mir_operand sampled_coordinate(const struct image_access *access,
                                             const struct sampler *sampler, uint32_t index)
{
    const struct mir_operand given = given_coordinate(access, index);

    if (!has_float_coordinates(access)) {
        const struct mir_operand as_float = new_value(access->selector, GEN_F, true);

        emit_unary(access->selector, GEN_MOV, as_float, given);
        return as_float;
    }
    const bool may_reach_border =
        !access->image.has_integers || access->image.detail != IR_DETAIL_NONE;

    return index < access->axis_count && may_reach_border
               ? snapped(access->selector, sampler, given)
               : given;
}

static void emit_sample(const struct image_access *access, const struct sampler *sampler,
                        const struct mir_operand *results)
{
    const bool has_level = access->image.detail == IR_DETAIL_LEVEL;
    const bool has_gradients = access->image.detail == IR_DETAIL_GRADIENTS;
    struct parameters parameters = {0};

    if (has_level)
        add_parameter(&parameters, detail(access, 0));
    for (uint32_t i = 0; i < access->image.coordinates; i++) {
        add_parameter(&parameters, sampled_coordinate(access, sampler, i));
        for (uint32_t k = 0; has_gradients && i < access->axis_count && k < 2; k++)
            add_parameter(&parameters, detail(access, k * access->axis_count + i));
    }
    emit_access(access,
                has_level       ? GEN_IMAGE_SAMPLE_LEVEL
                : has_gradients ? GEN_IMAGE_SAMPLE_GRADIENTS
                                : GEN_IMAGE_SAMPLE,
                sampler, &parameters, results);
}

/* The number of the texel that the coordinate falls in. */
static struct mir_operand nearest_texel(const struct image_access *access,
                                        const struct sampler *sampler, uint32_t axis)
{
    struct selector *selector = access->selector;
    struct mir_operand position = given_coordinate(access, axis);

    if (!has_float_coordinates(access))
        return position;
    if (!sampler->is_constant || sampler->state.is_normalised) {
        struct mir_operand size = fact(selector, ZEBIN_IMAGE_WIDTH + axis, access->argument);

        if (!sampler->is_constant) {
            const struct mir_operand scale = new_value(selector, GEN_D, false);
            struct predicate is_normalised = {0};

            add_test(&is_normalised, GEN_NE,
                     fact(selector, ZEBIN_SAMPLER_NORMALISED, sampler->argument),
                     immediate(GEN_D, 0));
            emit_choice(selector, &is_normalised, scale, size, immediate(GEN_D, 1));
            size = scale;
        }
        position = combined(selector, GEN_MUL, GEN_NO_CONDITION, position,
                            converted(selector, GEN_MOV, GEN_F, size));
    }
    return converted(selector, GEN_MOV, GEN_D, converted(selector, GEN_RNDD, GEN_F, position));
}

static struct mir_operand nearest_layer(const struct image_access *access)
{
    struct selector *selector = access->selector;
    struct mir_operand layer = given_coordinate(access, access->axis_count);
    const struct mir_operand last =
        combined(selector, GEN_ADD, GEN_NO_CONDITION,
                 fact(selector, ZEBIN_IMAGE_ARRAY_SIZE, access->argument), immediate(GEN_D, ~0U));

    if (has_float_coordinates(access))
        layer = converted(selector, GEN_MOV, GEN_D, converted(selector, GEN_RNDE, GEN_F, layer));
    return combined(selector, GEN_SEL, GEN_GE, combined(selector, GEN_SEL, GEN_LT, layer, last),
                    immediate(GEN_D, 0));
}

/* The sampler's border is made of floats, whereas a fetch outside an image gives the right one. */
static void emit_fetch_with_border(const struct image_access *access, const struct sampler *sampler,
                                   const struct mir_operand *results)
{
    struct parameters parameters = {0};

    for (uint32_t i = 0; i < access->image.coordinates; i++)
        add_parameter(&parameters, i < access->axis_count ? nearest_texel(access, sampler, i)
                                                          : nearest_layer(access));
    emit_access(access, GEN_IMAGE_FETCH, NULL, &parameters, results);
}

/* As with IGC, only level 0 gets the fetch. */
static void emit_fetch_or_sample(const struct image_access *access, const struct sampler *sampler,
                                 const struct mir_operand *results)
{
    struct selector *selector = access->selector;
    struct mir_operand fetched[CHANNELS], sampled[CHANNELS];
    struct predicate has_border = {0};

    for (uint32_t i = 0; i < CHANNELS; i++) {
        const bool is_asked = results[i].kind != MIR_UNDEFINED;

        fetched[i] = is_asked ? new_value(selector, GEN_UD, true) : results[i];
        sampled[i] = is_asked ? new_value(selector, GEN_UD, true) : results[i];
    }
    emit_fetch_with_border(access, sampler, fetched);
    emit_sample(access, sampler, sampled);
    if (access->image.detail == IR_DETAIL_LEVEL)
        add_test(&has_border, GEN_EQ, in_register(selector, detail(access, 0)),
                 immediate(GEN_F, 0));
    if (!sampler->is_constant)
        add_test(&has_border, GEN_EQ,
                 combined(selector, GEN_AND, GEN_NO_CONDITION,
                          fact(selector, ZEBIN_SAMPLER_ADDRESSING, sampler->argument),
                          immediate(GEN_D, DRIVER_ADDRESSING_MASK)),
                 immediate(GEN_D, DRIVER_CLAMP_TO_BORDER));
    for (uint32_t i = 0; i < CHANNELS; i++) {
        if (results[i].kind != MIR_UNDEFINED)
            emit_choice(selector, &has_border, results[i], fetched[i], sampled[i]);
    }
}

static void select_sample(const struct image_access *access, ir_value sampler_value,
                          const struct mir_operand *results)
{
    const struct sampler sampler = find_sampler(access->selector, sampler_value);
    const bool may_need_fetch =
        access->image.has_integers && access->image.detail != IR_DETAIL_GRADIENTS &&
        (!sampler.is_constant || sampler.state.addressing == ZEBIN_CLAMP_BORDER);

    if (!may_need_fetch)
        emit_sample(access, &sampler, results);
    else if (sampler.is_constant && access->image.detail == IR_DETAIL_NONE)
        emit_fetch_with_border(access, &sampler, results);
    else
        emit_fetch_or_sample(access, &sampler, results);
}

/* Sampling flushes denormals, and a read without a sampler must give the same value. */
static void emit_flushed_read(const struct image_access *access, enum gen_access kind,
                              const struct parameters *parameters,
                              const struct mir_operand *results)
{
    struct selector *selector = access->selector;
    struct mir_operand texels[CHANNELS];

    for (uint32_t i = 0; i < CHANNELS; i++)
        texels[i] =
            results[i].kind != MIR_UNDEFINED ? new_value(selector, GEN_UD, true) : results[i];
    emit_access(access, kind, NULL, parameters, texels);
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

static void select_image_query(struct selector *selector, ir_value value)
{
    static const uint8_t kinds[] = {
        [IR_IMAGE_WIDTH] = ZEBIN_IMAGE_WIDTH,
        [IR_IMAGE_HEIGHT] = ZEBIN_IMAGE_HEIGHT,
        [IR_IMAGE_DEPTH] = ZEBIN_IMAGE_DEPTH,
        [IR_IMAGE_ARRAY_SIZE] = ZEBIN_IMAGE_ARRAY_SIZE,
        [IR_IMAGE_CHANNEL_TYPE] = ZEBIN_IMAGE_DATA_TYPE,
        [IR_IMAGE_CHANNEL_ORDER] = ZEBIN_IMAGE_ORDER,
        [IR_IMAGE_LEVELS] = ZEBIN_IMAGE_LEVELS,
        [IR_IMAGE_SAMPLES] = ZEBIN_IMAGE_SAMPLES,
    };
    const struct ir_inst *inst = inst_of(selector, value);

    ensure(selector->ctx, inst->imm.bits < COUNT_OF(kinds));
    const struct mir_operand answer = fact(selector, kinds[inst->imm.bits],
                                           argument_index(selector, inst->args[0], IR_ARG_IMAGE));

    emit_unary(selector, GEN_MOV, typed(own(selector, value), GEN_D), answer);
}

static enum ir_image_shape without_depth(enum ir_image_shape shape)
{
    switch (shape) {
    case IR_IMAGE_2D_DEPTH: return IR_IMAGE_2D;
    case IR_IMAGE_2D_ARRAY_DEPTH: return IR_IMAGE_2D_ARRAY;
    case IR_IMAGE_2D_MSAA_DEPTH: return IR_IMAGE_2D_MSAA;
    case IR_IMAGE_2D_ARRAY_MSAA_DEPTH: return IR_IMAGE_2D_ARRAY_MSAA;
    default: return shape;
    }
}

/* Calls and casts can give an image another type. The driver binds it as the kernel declares it. */
static void check_use(const struct selector *selector, const struct ir_inst *inst,
                      uint32_t argument)
{
    const struct ir_kernel_arg *declared = &selector->unit->ir->kernel->args[argument];
    const bool writes = inst->op == IR_IMAGE_WRITE;

    if (declared->access == (writes ? IR_ACCESS_READ_ONLY : IR_ACCESS_WRITE_ONLY))
        fail(selector->ctx, FAILURE_INVALID, "argument %u is a %s", argument,
             writes ? "read-only image, but is written" : "write-only image, but is read");
    if (without_depth(declared->shape) != without_depth(inst->imm.image.shape))
        fail(selector->ctx, FAILURE_INVALID, "argument %u is used as an image of another shape",
             argument);
}

static struct image_access describe_image_access(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const struct ir_args args = ir_args(selector->source, value);
    const struct ir_image image = inst->imm.image;
    const enum ir_image_shape shape = without_depth(image.shape);
    const bool has_layer =
        shape == IR_IMAGE_1D_ARRAY || shape == IR_IMAGE_2D_ARRAY || shape == IR_IMAGE_2D_ARRAY_MSAA;
    const ir_value *coordinates = args.items + (inst->op == IR_IMAGE_SAMPLE ? 2 : 1);
    const uint32_t argument = argument_index(selector, args.items[0], IR_ARG_IMAGE);

    check_use(selector, inst, argument);
    return (struct image_access){
        .selector = selector,
        .image = image,
        .argument = argument,
        .is_read_only = selector->unit->ir->kernel->args[argument].access == IR_ACCESS_READ_ONLY,
        .coordinates = coordinates,
        .details = image.detail == IR_DETAIL_NONE ? NULL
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
    emit_access(access, GEN_IMAGE_FETCH_CONTROL, NULL, coordinates, control);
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

/* The level comes at `level_at`, after zeros for the coordinates that the image lacks. */
static struct parameters locate_texel(const struct image_access *access, uint32_t level_at)
{
    const bool has_level = access->image.detail == IR_DETAIL_LEVEL;
    const uint32_t count = access->image.coordinates;
    struct parameters parameters = {0};

    for (uint32_t i = 0; i < count || (has_level && i <= level_at); i++) {
        if (has_level && i == level_at)
            add_parameter(&parameters, detail(access, 0));
        if (i < count || i < level_at)
            add_parameter(&parameters,
                          i < count ? given_coordinate(access, i) : immediate(GEN_D, 0));
    }
    return access->image.detail == IR_DETAIL_SAMPLE ? locate_sample(access, &parameters)
                                                    : parameters;
}

/* The sampler sees the kernel's own writes only once a fence has flushed it (M11). */
static enum gen_access reading_message(const struct image_access *access)
{
    if (access->image.detail == IR_DETAIL_SAMPLE)
        return GEN_IMAGE_FETCH_SAMPLE;
    if (!access->is_read_only && access->selector->family->has_typed_reads)
        return GEN_IMAGE_LOAD;
    return access->image.detail == IR_DETAIL_LEVEL ? GEN_IMAGE_FETCH_LEVEL : GEN_IMAGE_FETCH;
}

void select_image(struct selector *selector, ir_value value)
{
    const enum ir_op op = inst_of(selector, value)->op;
    struct mir_operand texels[CHANNELS];

    if (!selector->family->has_images)
        fail(selector->ctx, FAILURE_UNSUPPORTED, "%s has no images", selector->ctx->target->name);
    if (op == IR_IMAGE_QUERY) {
        select_image_query(selector, value);
        return;
    }
    const struct image_access access = describe_image_access(selector, value);

    if (access.image.block_bytes) {
        select_image_block(selector, value, access.argument);
        return;
    }
    for (uint32_t i = 0; i < CHANNELS; i++)
        texels[i] = op == IR_IMAGE_WRITE
                        ? use_lanes(selector, access.coordinates[access.image.coordinates + i])
                        : asked_result(selector, value, i);
    if (op == IR_IMAGE_SAMPLE) {
        select_sample(&access, access.coordinates[-1], texels);
        return;
    }
    const enum gen_access kind = op == IR_IMAGE_WRITE ? GEN_IMAGE_STORE : reading_message(&access);
    const struct parameters parameters =
        locate_texel(&access, kind == GEN_IMAGE_FETCH_LEVEL ? 2 : MAX_COORDINATES);

    if (op == IR_IMAGE_READ && !access.image.has_integers)
        emit_flushed_read(&access, kind, &parameters, texels);
    else
        emit_access(&access, kind, NULL, &parameters, texels);
}
