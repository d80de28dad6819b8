/* Selects reads with a sampler, and makes up for where it falls short of OpenCL. */
#include "emit_gen/select/images/images.h"

/* How the driver describes a sampler argument. */
enum { DRIVER_ADDRESSING_MASK = 7, DRIVER_CLAMP_TO_BORDER = 1 };

#define FLOAT_MINUS_ONE 0xbf800000

static struct mir_operand converted(struct selector *selector, enum gen_opcode opcode,
                                    enum gen_type type, struct mir_operand source)
{
    const struct mir_operand result = new_temporary(selector, type, source);

    emit_unary(selector, opcode, result, source);
    return result;
}

/* The sampler rounds a slightly negative coordinate up to 0, and would miss the border. Nothing
 * says whether a handle's has one, and IGC leaves those alone too. */
static struct mir_operand snapped(struct selector *selector, const struct sampler *sampler,
                                  struct mir_operand coordinate)
{
    struct predicate is_outside = {.is_inverted = true};

    if (sampler->kind == SAMPLER_HANDLE ||
        (sampler->kind == SAMPLER_CONSTANT &&
         (sampler->state.addressing != ZEBIN_CLAMP_BORDER || sampler->state.is_linear)))
        return coordinate;
    const struct mir_operand result = new_value(selector, GEN_F, true);

    coordinate = in_register(selector, coordinate);
    add_test(&is_outside, GEN_LT, coordinate, immediate(GEN_F, 0));
    if (sampler->kind == SAMPLER_ARGUMENT)
        add_test(&is_outside, GEN_NE, sampler_fact(selector, sampler, ZEBIN_SAMPLER_SNAP),
                 immediate(GEN_D, 0));
    emit_choice(selector, &is_outside, result, coordinate, immediate(GEN_F, FLOAT_MINUS_ONE));
    return result;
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
    emit_image_access(access,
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
    if (sampler->kind == SAMPLER_ARGUMENT || sampler->state.is_normalised) {
        struct mir_operand size = image_fact(selector, &access->surface, IR_IMAGE_WIDTH + axis);

        if (sampler->kind == SAMPLER_ARGUMENT) {
            const struct mir_operand scale = new_temporary(selector, GEN_D, size);
            struct predicate is_normalised = {0};

            add_test(&is_normalised, GEN_NE,
                     sampler_fact(selector, sampler, ZEBIN_SAMPLER_NORMALISED),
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
    const struct mir_operand last = combined(
        selector, GEN_ADD, GEN_NO_CONDITION,
        image_fact(selector, &access->surface, IR_IMAGE_ARRAY_SIZE), immediate(GEN_D, ~0U));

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
    emit_image_access(access, GEN_IMAGE_FETCH, NULL, &parameters, results);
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
    if (sampler->kind == SAMPLER_ARGUMENT)
        add_test(&has_border, GEN_EQ,
                 combined(selector, GEN_AND, GEN_NO_CONDITION,
                          sampler_fact(selector, sampler, ZEBIN_SAMPLER_ADDRESSING),
                          immediate(GEN_D, DRIVER_ADDRESSING_MASK)),
                 immediate(GEN_D, DRIVER_CLAMP_TO_BORDER));
    for (uint32_t i = 0; i < CHANNELS; i++) {
        if (results[i].kind != MIR_UNDEFINED)
            emit_choice(selector, &has_border, results[i], fetched[i], sampled[i]);
    }
}

/* SYCL fetches from a sampled image so. These are the cases in which IGC takes no notice of
 * the sampler. */
static bool is_fetch_by_handle(const struct image_access *access, const struct sampler *sampler)
{
    return sampler->kind == SAMPLER_HANDLE &&
           (access->image.has_integers || access->image.shape == IR_IMAGE_1D) &&
           !has_float_coordinates(access) && access->image.detail != IR_DETAIL_GRADIENTS;
}

static void emit_fetch_by_handle(const struct image_access *access,
                                 const struct mir_operand *results)
{
    const bool has_level = access->image.detail == IR_DETAIL_LEVEL;
    struct parameters parameters = {0};

    for (uint32_t i = 0; i < access->image.coordinates; i++)
        add_parameter(&parameters,
                      i < access->axis_count ? given_coordinate(access, i) : nearest_layer(access));
    if (has_level)
        insert_level(&parameters, FETCH_LEVEL_AT,
                     converted(access->selector, GEN_MOV, GEN_D,
                               in_register(access->selector, detail(access, 0))));
    emit_unsampled_read(access, has_level ? GEN_IMAGE_FETCH_LEVEL : GEN_IMAGE_FETCH, &parameters,
                        results);
}

void select_sample(const struct image_access *access, ir_value value,
                   const struct mir_operand *results)
{
    const struct sampler sampler = find_sampler(access->selector, value);
    const bool may_need_fetch =
        access->image.has_integers && access->image.detail != IR_DETAIL_GRADIENTS &&
        (sampler.kind == SAMPLER_ARGUMENT || sampler.state.addressing == ZEBIN_CLAMP_BORDER);

    if (is_fetch_by_handle(access, &sampler))
        emit_fetch_by_handle(access, results);
    else if (!may_need_fetch)
        emit_sample(access, &sampler, results);
    else if (sampler.kind == SAMPLER_CONSTANT && access->image.detail == IR_DETAIL_NONE)
        emit_fetch_with_border(access, &sampler, results);
    else
        emit_fetch_or_sample(access, &sampler, results);
}
