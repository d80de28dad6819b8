/* Images and samplers. A sampled image is a pair of the two. */
#include "ir/images.h"
#include "frontend_spirv/body/function.h"

enum { CHANNELS = 4, MAX_COORDINATES = 3, CL_FIRST_ORDER = 0x10b0, CL_FIRST_CHANNEL_TYPE = 0x10d0 };

enum ir_image_shape spirv_image_shape(const struct spirv_type *image)
{
    const struct spirv_image_type *form = &image->image;

    switch (form->dimension) {
    case SpvDim1D: return form->is_array ? IR_IMAGE_1D_ARRAY : IR_IMAGE_1D;
    case SpvDim3D: return IR_IMAGE_3D;
    case SpvDimBuffer: return IR_IMAGE_BUFFER;
    default: break;
    }
    if (form->is_multisampled && form->is_depth)
        return form->is_array ? IR_IMAGE_2D_ARRAY_MSAA_DEPTH : IR_IMAGE_2D_MSAA_DEPTH;
    if (form->is_multisampled)
        return form->is_array ? IR_IMAGE_2D_ARRAY_MSAA : IR_IMAGE_2D_MSAA;
    if (form->is_depth)
        return form->is_array ? IR_IMAGE_2D_ARRAY_DEPTH : IR_IMAGE_2D_DEPTH;
    return form->is_array ? IR_IMAGE_2D_ARRAY : IR_IMAGE_2D;
}

static uint32_t dimension_count(const struct spirv_type *image)
{
    return image->image.dimension == SpvDim3D ? 3 : image->image.dimension == SpvDim2D ? 2 : 1;
}

void spirv_read_sampled_image(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_type(reader, inst);

    if (inst.opcode == SpvOpImage) {
        const struct spirv_value pair =
            spirv_operand_of_kind(reader, inst.words[OPERAND_0], TYPE_SAMPLED_IMAGE);

        if (!spirv_same_type(type, pair.type->element))
            spirv_invalid(reader->module, "the result's type is not the image's");
        spirv_reuse_as_result(reader, type, pair.scalars);
        return;
    }
    if (type->kind != TYPE_SAMPLED_IMAGE)
        spirv_invalid(reader->module, "the result is not a sampled image");
    ir_value *pair = spirv_result(reader, type);

    pair[0] = *spirv_typed_operand(reader, inst.words[OPERAND_0], type->element);
    pair[1] = *spirv_operand_of_kind(reader, inst.words[OPERAND_1], TYPE_SAMPLER).scalars;
}

void spirv_read_handle(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const enum spirv_type_kind kind = inst.opcode == SpvOpConvertHandleToImageINTEL ? TYPE_IMAGE
                                      : inst.opcode == SpvOpConvertHandleToSamplerINTEL
                                          ? TYPE_SAMPLER
                                          : TYPE_SAMPLED_IMAGE;
    const struct spirv_type *type = spirv_result_type(reader, inst);
    const ir_value offset = spirv_integer_operand(reader, inst.words[OPERAND_0], IR_I32, false);

    if (type->kind != kind)
        spirv_invalid(reader->module, "a handle cannot be converted to the type %%%u", type->id);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->scalar_count; i++) {
        const ir_value state = ir_binary_const(builder, IR_ADD, offset, i * IR_HANDLE_TO_SAMPLER);

        results[i] =
            ir_emit(builder, (struct ir_inst){.op = IR_HANDLE, .type = IR_I64, .args = {state}});
    }
}

struct image_access {
    const struct spirv_type *image;
    struct ir_inst head;
    ir_value args[2 + MAX_COORDINATES + IR_MAX_COMPONENTS];
    uint32_t arg_count;
};

/* The driver describes an image to the GPU for the use that its qualifier states. */
static void check_qualifier(const struct spirv_reader *reader, const struct spirv_type *image,
                            bool writes)
{
    if (image->image.access == (writes ? SpvAccessQualifierReadOnly : SpvAccessQualifierWriteOnly))
        spirv_invalid(reader->module, writes ? "a read-only image cannot be written"
                                             : "a write-only image cannot be read");
}

static ir_value as_parameter(struct ir_builder *builder, ir_value number)
{
    return ir_type_is_float(spirv_ir_type(builder, number))
               ? ir_convert(builder, IR_FCONVERT, IR_F32, number)
               : ir_resize(builder, IR_I32, number, true);
}

static struct image_access begin_access(struct spirv_reader *reader, enum ir_op op,
                                        struct spirv_value handles, uint32_t coordinates_id)
{
    const struct spirv_type *image = handles.type->element;
    const struct spirv_value coordinates = spirv_operand(reader, coordinates_id);
    const bool are_floats = op == IR_IMAGE_SAMPLE && spirv_is_made_of(coordinates.type, TYPE_FLOAT);
    const uint32_t count = dimension_count(image) + image->image.is_array;
    struct image_access access = {
        .image = image,
        .head = {.op = (uint8_t)op, .type = op == IR_IMAGE_WRITE ? IR_VOID : IR_TUPLE}};

    check_qualifier(reader, image, op == IR_IMAGE_WRITE);
    if ((!are_floats && !spirv_is_made_of(coordinates.type, TYPE_INT)) ||
        coordinates.type->count < count)
        spirv_invalid(reader->module, "the coordinates do not suit the image");
    access.head.imm.image.shape = (uint8_t)spirv_image_shape(image);
    access.head.imm.image.coordinates = (uint8_t)count;
    access.head.imm.image.is_writable = image->image.access != SpvAccessQualifierReadOnly;
    for (uint32_t i = 0; i < (op == IR_IMAGE_SAMPLE ? 2U : 1U); i++)
        access.args[access.arg_count++] = handles.scalars[i];
    for (uint32_t i = 0; i < count; i++)
        access.args[access.arg_count++] = as_parameter(&reader->builder, coordinates.scalars[i]);
    return access;
}

/* A sampler takes floats, and the other accesses integers. */
static void add_details(struct spirv_reader *reader, struct image_access *access, uint32_t id,
                        uint32_t count)
{
    const struct spirv_value value =
        spirv_components(reader, id, access->head.op == IR_IMAGE_SAMPLE ? TYPE_FLOAT : TYPE_INT, 0);

    if (value.type->count < count)
        spirv_invalid(reader->module, "the gradients do not suit the image");
    for (uint32_t i = 0; i < count; i++)
        access->args[access->arg_count++] = as_parameter(&reader->builder, value.scalars[i]);
}

static bool is_zero(struct spirv_reader *reader, uint32_t id)
{
    const struct spirv_value level = spirv_operand(reader, id);

    return level.type->scalar_count == 1 && ir_is_const(reader->func, *level.scalars) &&
           ir_inst(reader->func, *level.scalars)->imm.bits == 0;
}

/* Reads the optional operands, whose mask is at word `at`. */
static void read_image_operands(struct spirv_reader *reader, struct spirv_inst inst, uint32_t at,
                                struct image_access *access)
{
    const uint32_t harmless = SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask |
                              SpvImageOperandsNontemporalMask;
    const uint32_t mask = at < inst.word_count ? inst.words[at] & ~harmless : 0;
    const uint32_t id = mask ? spirv_word(reader->module, inst, at + 1) : 0;
    struct ir_image *image = &access->head.imm.image;

    if (access->image->image.is_multisampled && access->head.op != IR_IMAGE_READ)
        spirv_unsupported(reader->module, "a multisampled image can only be read, with no sampler");
    if (access->image->image.is_multisampled != (mask == SpvImageOperandsSampleMask))
        spirv_invalid(reader->module, "a multisampled image, and no other, takes just a sample");
    if (mask == SpvImageOperandsGradMask && access->head.op == IR_IMAGE_SAMPLE) {
        image->detail = IR_DETAIL_GRADIENTS;
        add_details(reader, access, id, dimension_count(access->image));
        add_details(reader, access, spirv_word(reader->module, inst, at + 2),
                    dimension_count(access->image));
    } else if (mask == SpvImageOperandsSampleMask ||
               (mask == SpvImageOperandsLodMask && !is_zero(reader, id))) {
        image->detail = mask == SpvImageOperandsLodMask ? IR_DETAIL_LEVEL : IR_DETAIL_SAMPLE;
        add_details(reader, access, id, 1);
    } else if (mask && mask != SpvImageOperandsLodMask) {
        spirv_unsupported(reader->module,
                          "the image operands %#x, which OpenCL lacks, are not supported", mask);
    }
}

static enum ir_type channel_type(const struct spirv_reader *reader, const struct spirv_type *texel)
{
    if ((!spirv_is_made_of(texel, TYPE_INT) && !spirv_is_made_of(texel, TYPE_FLOAT)) ||
        texel->count > CHANNELS || texel->bits > 32)
        spirv_invalid(reader->module, "a texel cannot have the type %%%u", texel->id);
    return ir_type_is_float(texel->scalar) ? IR_F32 : IR_I32;
}

static ir_value convert_channel(struct ir_builder *builder, enum ir_type type, ir_value channel)
{
    return ir_type_is_float(type) ? ir_convert(builder, IR_FCONVERT, type, channel)
                                  : ir_resize(builder, type, channel, false);
}

static void finish_read(struct spirv_reader *reader, const struct spirv_type *type,
                        struct image_access access)
{
    struct ir_builder *builder = &reader->builder;
    const enum ir_type channel = channel_type(reader, type);

    access.head.imm.image.has_integers = channel == IR_I32;
    const ir_value texel = ir_emit_pooled(builder, access.head, access.args, access.arg_count);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++)
        results[i] = convert_channel(builder, type->scalar, ir_extract(builder, channel, texel, i));
}

void spirv_read_image_read(struct spirv_reader *reader, struct spirv_inst inst)
{
    const bool is_sampled = inst.opcode == SpvOpImageSampleExplicitLod;
    const struct spirv_value handles = spirv_operand_of_kind(
        reader, inst.words[OPERAND_0], is_sampled ? TYPE_SAMPLED_IMAGE : TYPE_IMAGE);
    struct image_access access = begin_access(reader, is_sampled ? IR_IMAGE_SAMPLE : IR_IMAGE_READ,
                                              handles, inst.words[OPERAND_1]);

    read_image_operands(reader, inst, OPERAND_2, &access);
    finish_read(reader, spirv_result_type(reader, inst), access);
}

void spirv_call_image_read(struct spirv_reader *reader, struct spirv_inst inst)
{
    const bool is_sampled = inst.word_count > CALL_ARGUMENTS + 2;

    spirv_check_word_count(reader, inst, CALL_ARGUMENTS + (is_sampled ? 3 : 2));
    const struct spirv_value image =
        spirv_operand_of_kind(reader, inst.words[CALL_ARGUMENTS], TYPE_IMAGE);
    ir_value handles[2] = {*image.scalars};

    if (image.type->image.is_multisampled)
        spirv_unsupported(reader->module, "halves are not read from a multisampled image");
    if (is_sampled)
        handles[1] =
            *spirv_operand_of_kind(reader, inst.words[CALL_ARGUMENTS + 1], TYPE_SAMPLER).scalars;
    finish_read(reader, spirv_result_type(reader, inst),
                begin_access(reader, is_sampled ? IR_IMAGE_SAMPLE : IR_IMAGE_READ,
                             (struct spirv_value){image.type, handles},
                             inst.words[inst.word_count - 1]));
}

void spirv_read_image_write(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_value texel = spirv_operand(reader, inst.words[3]);
    const enum ir_type channel = channel_type(reader, texel.type);
    struct image_access access =
        begin_access(reader, IR_IMAGE_WRITE,
                     spirv_operand_of_kind(reader, inst.words[1], TYPE_IMAGE), inst.words[2]);
    /* The translator marks all that is unsigned, but not all that is signed. */
    const bool is_signed = channel == IR_I32 &&
                           !(inst.word_count > 4 && inst.words[4] & SpvImageOperandsZeroExtendMask);

    access.head.imm.image.has_integers = channel == IR_I32;
    for (uint32_t i = 0; i < CHANNELS; i++) {
        const ir_value given =
            i < texel.type->count ? texel.scalars[i] : ir_const(builder, channel, 0);

        access.args[access.arg_count++] = is_signed ? ir_resize(builder, channel, given, true)
                                                    : convert_channel(builder, channel, given);
    }
    read_image_operands(reader, inst, 4, &access);
    ir_emit_pooled(builder, access.head, access.args, access.arg_count);
}

static ir_value query(struct spirv_reader *reader, ir_value image, enum ir_image_query what)
{
    const enum ir_op op = reader->module->has_image_handles ? IR_IMAGE_DESCRIBE : IR_IMAGE_QUERY;

    return ir_emit(
        &reader->builder,
        (struct ir_inst){.op = (uint8_t)op, .type = IR_I32, .args = {image}, .imm.bits = what});
}

void spirv_call_image_query(struct spirv_reader *reader, struct spirv_inst inst, uint32_t what)
{
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_INT, 1);
    const ir_value image =
        *spirv_operand_of_kind(reader, inst.words[CALL_ARGUMENTS], TYPE_IMAGE).scalars;

    *spirv_result(reader, type) =
        ir_resize(&reader->builder, type->scalar, query(reader, image, what), false);
}

static ir_value answer(struct spirv_reader *reader, uint32_t opcode, struct spirv_value image,
                       uint32_t index, ir_value level)
{
    struct ir_builder *builder = &reader->builder;

    switch (opcode) {
    case SpvOpImageQueryLevels: return query(reader, *image.scalars, IR_IMAGE_LEVELS);
    case SpvOpImageQuerySamples: return query(reader, *image.scalars, IR_IMAGE_SAMPLES);
    case SpvOpImageQueryFormat:
        return ir_binary_const(builder, IR_SUB,
                               query(reader, *image.scalars, IR_IMAGE_CHANNEL_TYPE),
                               CL_FIRST_CHANNEL_TYPE);
    case SpvOpImageQueryOrder:
        return ir_binary_const(
            builder, IR_SUB, query(reader, *image.scalars, IR_IMAGE_CHANNEL_ORDER), CL_FIRST_ORDER);
    default:
        if (index < dimension_count(image.type)) {
            const ir_value size = query(reader, *image.scalars, IR_IMAGE_WIDTH + index);

            return level ? ir_binary_const(builder, IR_UMAX,
                                           ir_binary(builder, IR_LSHR, size, level), 1)
                         : size;
        }
        return index == dimension_count(image.type) && image.type->image.is_array
                   ? query(reader, *image.scalars, IR_IMAGE_ARRAY_SIZE)
                   : spirv_i32(builder, 0);
    }
}

void spirv_read_image_query(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_INT, 0);
    const struct spirv_value image =
        spirv_operand_of_kind(reader, inst.words[OPERAND_0], TYPE_IMAGE);
    const ir_value level =
        inst.opcode == SpvOpImageQuerySizeLod && !is_zero(reader, inst.words[OPERAND_1])
            ? spirv_integer_operand(reader, inst.words[OPERAND_1], IR_I32, false)
            : IR_NONE;
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++)
        results[i] = ir_resize(&reader->builder, type->scalar,
                               answer(reader, inst.opcode, image, i, level), false);
}

/* Each lane has elements of this type, and the first lane's coordinates count. */
static struct image_access begin_block(struct spirv_reader *reader, const struct spirv_type *type,
                                       const uint32_t *ids, bool is_read)
{
    const struct spirv_value image = spirv_operand_of_kind(reader, ids[0], TYPE_IMAGE);

    if (spirv_image_shape(image.type) != IR_IMAGE_2D)
        spirv_invalid(reader->module, "a block access needs a plain 2D image");
    if (!spirv_is_made_of(type, TYPE_INT) || type->count > IR_MAX_COMPONENTS)
        spirv_unsupported(reader->module, "block accesses to images take only up to %d integers",
                          IR_MAX_COMPONENTS);
    struct image_access access =
        begin_access(reader, is_read ? IR_IMAGE_READ : IR_IMAGE_WRITE, image, ids[1]);

    access.head.imm.image.block_bytes = (uint8_t)ir_type_bytes(type->scalar);
    access.head.imm.image.has_integers = true;
    for (uint32_t i = 1; i < access.arg_count; i++)
        access.args[i] = spirv_from_first_lane(&reader->builder, access.args[i]);
    return access;
}

static ir_value row_element(struct ir_builder *builder, enum ir_type type, ir_value row)
{
    const ir_value low = ir_extract(builder, IR_I32, row, 0);
    ir_value whole;

    if (type != IR_I64)
        return convert_channel(builder, type, low);
    spirv_repack(builder, (ir_value[]){low, ir_extract(builder, IR_I32, row, 1)}, 2, type, &whole);
    return whole;
}

/* Component i is in row y + i. */
void spirv_read_image_block_access(struct spirv_reader *reader, struct spirv_inst inst)
{
    enum { Y = 2, DATA };
    struct ir_builder *builder = &reader->builder;
    const bool is_read = inst.opcode == SpvOpSubgroupImageBlockReadINTEL;
    const struct spirv_type *type = spirv_block_type(reader, inst, is_read);
    struct image_access access =
        begin_block(reader, type, inst.words + (is_read ? OPERAND_0 : 1), is_read);
    const ir_value *data = is_read ? NULL : spirv_operand(reader, inst.words[3]).scalars;
    ir_value *scalars = is_read ? spirv_result(reader, type) : NULL;

    while (!is_read && access.arg_count < DATA + CHANNELS)
        access.args[access.arg_count++] = spirv_i32(builder, 0);
    for (uint32_t i = 0; i < type->count; i++) {
        if (data && type->scalar == IR_I64)
            spirv_repack(builder, &data[i], 1, IR_I32, &access.args[DATA]);
        else if (data)
            access.args[DATA] = convert_channel(builder, IR_I32, data[i]);
        const ir_value row = ir_emit_pooled(builder, access.head, access.args, access.arg_count);

        if (is_read)
            scalars[i] = row_element(builder, type->scalar, row);
        access.args[Y] = ir_binary_const(builder, IR_ADD, access.args[Y], 1);
    }
}

void spirv_move_media_block(struct spirv_reader *reader, struct spirv_inst inst,
                            const uint32_t *ids, bool is_read)
{
    enum { WIDTH = 2, HEIGHT, DATA };
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type =
        is_read ? spirv_result_type(reader, inst) : spirv_operand(reader, ids[DATA]).type;
    struct image_access access = begin_block(reader, type, ids, is_read);

    if (type->scalar == IR_I64)
        spirv_invalid(reader->module, "a media block has elements of at most 32 bits");
    access.head.imm.image.media_components = (uint8_t)type->count;
    for (uint32_t i = WIDTH; i <= HEIGHT; i++)
        access.args[access.arg_count++] = spirv_integer_operand(reader, ids[i], IR_I32, false);
    for (uint32_t i = 0; !is_read && i < type->count; i++)
        access.args[access.arg_count++] =
            convert_channel(builder, IR_I32, spirv_operand(reader, ids[DATA]).scalars[i]);
    const ir_value block = ir_emit_pooled(builder, access.head, access.args, access.arg_count);
    ir_value *scalars = is_read ? spirv_result(reader, type) : NULL;

    for (uint32_t i = 0; is_read && i < type->count; i++)
        scalars[i] = convert_channel(builder, type->scalar, ir_extract(builder, IR_I32, block, i));
}

void spirv_read_media_block(struct spirv_reader *reader, struct spirv_inst inst)
{
    const bool is_read = inst.opcode == SpvOpSubgroupImageMediaBlockReadINTEL;

    spirv_move_media_block(reader, inst, inst.words + (is_read ? OPERAND_0 : 1), is_read);
}
