/* What a kernel receives from the driver: its arguments, their surfaces and where they arrive. */
#include "emit_gen/unit.h"

enum { MAX_SURFACES = 240, LOCAL_ID_DIMENSIONS = 3 };

static enum zebin_argument_kind kind_of(const struct ir_kernel_arg *arg)
{
    switch (arg->kind) {
    case IR_ARG_VALUE: return ZEBIN_VALUE;
    case IR_ARG_IMAGE: return ZEBIN_IMAGE;
    case IR_ARG_SAMPLER: return ZEBIN_SAMPLER;
    case IR_ARG_POINTER: break;
    }
    return arg->space == IR_SPACE_LOCAL      ? ZEBIN_LOCAL_POINTER
           : arg->space == IR_SPACE_CONSTANT ? ZEBIN_CONSTANT_POINTER
                                             : ZEBIN_GLOBAL_POINTER;
}

static struct zebin_argument describe(const struct ir_kernel_arg *arg, uint32_t index)
{
    static const uint8_t image_types[] = {
        [IR_IMAGE_1D] = ZEBIN_IMAGE_1D,
        [IR_IMAGE_1D_ARRAY] = ZEBIN_IMAGE_1D_ARRAY,
        [IR_IMAGE_BUFFER] = ZEBIN_IMAGE_BUFFER,
        [IR_IMAGE_2D] = ZEBIN_IMAGE_2D,
        [IR_IMAGE_2D_ARRAY] = ZEBIN_IMAGE_2D_ARRAY,
        [IR_IMAGE_3D] = ZEBIN_IMAGE_3D,
        [IR_IMAGE_2D_DEPTH] = ZEBIN_IMAGE_2D_DEPTH,
        [IR_IMAGE_2D_ARRAY_DEPTH] = ZEBIN_IMAGE_2D_ARRAY_DEPTH,
    };
    static const uint8_t accesses[] = {[IR_ACCESS_READ_WRITE] = ZEBIN_READ_WRITE,
                                       [IR_ACCESS_READ_ONLY] = ZEBIN_READ_ONLY,
                                       [IR_ACCESS_WRITE_ONLY] = ZEBIN_WRITE_ONLY};
    /* A parameter of up to 8 bytes is read whole, however a packed structure is aligned. */
    const uint32_t piece_bytes = min_u32(next_power_of_two(arg->size_bytes), sizeof(uint64_t));

    return (struct zebin_argument){
        .kind = kind_of(arg),
        .index = index,
        .size_bytes = arg->size_bytes,
        .alignment =
            arg->kind == IR_ARG_VALUE ? max_u32(arg->alignment, piece_bytes) : arg->alignment,
        .access = (enum zebin_access)accesses[arg->access],
        .image_type = (enum zebin_image_type)image_types[arg->shape],
        .is_unused = true,
    };
}

static struct zebin_argument_info describe_for_host(const struct ir_kernel_arg *arg)
{
    static const char accesses[][13] = {[IR_ACCESS_READ_WRITE] = "__read_write",
                                        [IR_ACCESS_READ_ONLY] = "__read_only",
                                        [IR_ACCESS_WRITE_ONLY] = "__write_only"};
    const enum zebin_argument_kind kind = kind_of(arg);

    return (struct zebin_argument_info){
        .name = arg->name,
        .address_qualifier = kind == ZEBIN_LOCAL_POINTER                           ? "__local"
                             : kind == ZEBIN_CONSTANT_POINTER                      ? "__constant"
                             : kind == ZEBIN_GLOBAL_POINTER || kind == ZEBIN_IMAGE ? "__global"
                                                                                   : "__private",
        .access_qualifier = kind == ZEBIN_IMAGE ? accesses[arg->access] : NULL,
        .type_name = arg->type_name,
        .type_qualifiers = arg->type_qualifiers,
        .size_bytes = arg->kind == IR_ARG_VALUE ? arg->size_bytes : sizeof(uint64_t),
    };
}

static uint32_t add_argument(struct gen_unit *unit, struct zebin_argument argument)
{
    vector_push(&unit->ctx->module, &unit->kernel.arguments, argument);
    return MIR_FIXED_ARGUMENT + unit->kernel.arguments.count - 1;
}

/* A stack call cannot know its kernel, so all kernels that make one start their payloads alike. */
static void add_abi_arguments(struct gen_unit *unit)
{
    static const uint8_t kinds[] = {
        ZEBIN_GLOBAL_OFFSET,       ZEBIN_GLOBAL_SIZE,     ZEBIN_PRINTF_BUFFER, ZEBIN_LOCAL_SIZE,
        ZEBIN_ENQUEUED_LOCAL_SIZE, ZEBIN_WORK_DIMENSIONS, ZEBIN_GROUP_COUNT,   ZEBIN_PRIVATE_BASE};

    for (uint32_t i = 0; i < COUNT_OF(kinds); i++)
        add_argument(unit, (struct zebin_argument){.kind = (enum zebin_argument_kind)kinds[i]});
    add_argument(unit, (struct zebin_argument){.kind = ZEBIN_ASSERT_BUFFER,
                                               .is_withheld = !ir_has_assert_buffer(unit->ctx)});
    unit->kernel.local_id_dimensions = LOCAL_ID_DIMENSIONS;
    unit->kernel.needs_linear_order = true;
}

void gen_begin_interface(struct gen_unit *unit)
{
    const struct ir_kernel *source = unit->ir->kernel;
    struct zebin_kernel *kernel = &unit->kernel;

    if (unit->mir.uses_stack)
        add_abi_arguments(unit);
    unit->first_explicit_argument = kernel->arguments.count;
    if (!source)
        return;
    kernel->name = unit->ir->funcs[unit->ir->func_count - 1]->name;
    kernel->slm_bytes = source->slm_bytes;
    kernel->required_sub_group_size = source->required_simd_width;
    kernel->needs_linear_order |= source->required_simd_width != 0;
    kernel->vector_type_hint = source->vector_type_hint;
    memcpy(kernel->required_group_size, source->required_group_size,
           sizeof kernel->required_group_size);
    memcpy(kernel->group_size_hint, source->group_size_hint, sizeof kernel->group_size_hint);
    for (uint32_t i = 0; i < source->arg_count; i++) {
        const struct ir_kernel_arg *arg = &source->args[i];

        add_argument(unit, describe(arg, i));
        unit->has_images |= arg->kind == IR_ARG_IMAGE;
        /* The driver binds these whether or not they are used. */
        if (arg->kind == IR_ARG_IMAGE || arg->kind == IR_ARG_SAMPLER)
            gen_argument_slot(unit, i);
        if (unit->ctx->options.kernel_arg_info || arg->type_name)
            vector_push(&unit->ctx->module, &kernel->argument_infos, describe_for_host(arg));
    }
    if (kernel->argument_infos.count != source->arg_count)
        kernel->argument_infos.count = 0;
}

uint32_t gen_implicit_argument(struct gen_unit *unit, enum zebin_argument_kind kind, uint32_t index)
{
    const uint32_t explicit_count = unit->ir->kernel ? unit->ir->kernel->arg_count : 0;

    for (uint32_t i = 0; i < unit->kernel.arguments.count; i++) {
        if (i == unit->first_explicit_argument)
            i += explicit_count;
        if (i < unit->kernel.arguments.count && unit->kernel.arguments.items[i].kind == kind &&
            unit->kernel.arguments.items[i].index == index)
            return MIR_FIXED_ARGUMENT + i;
    }
    return add_argument(unit, (struct zebin_argument){.kind = kind, .index = index});
}

/* Debian 12's driver writes all three rows of ids, however few the kernel has room for. So does the
 * current one for a kernel that takes only images. */
void gen_request_local_id(struct gen_unit *unit, uint32_t dimension)
{
    const bool may_leave_out = unit->ctx->target->family->has_optional_id_rows && !unit->has_images;

    unit->kernel.local_id_dimensions = max_u32(unit->kernel.local_id_dimensions,
                                               may_leave_out ? dimension + 1 : LOCAL_ID_DIMENSIONS);
}

uint32_t gen_explicit_argument(struct gen_unit *unit, uint32_t index)
{
    unit->kernel.arguments.items[unit->first_explicit_argument + index].is_unused = false;
    return MIR_FIXED_ARGUMENT + unit->first_explicit_argument + index;
}

uint32_t gen_argument_slot(struct gen_unit *unit, uint32_t index)
{
    struct zebin_argument *argument =
        &unit->kernel.arguments.items[unit->first_explicit_argument + index];
    const bool is_sampler = argument->kind == ZEBIN_SAMPLER;
    const uint32_t limit = is_sampler ? GEN_MAX_SAMPLERS : MAX_SURFACES;

    if (!argument->is_stateful) {
        argument->is_stateful = true;
        argument->is_bindless = !is_sampler && gen_is_bindless(unit);
        argument->slot = is_sampler ? unit->sampler_count++ : unit->surface_count++;
        if (argument->slot >= limit)
            fail(unit->ctx, FAILURE_LIMIT, "the kernel uses more than %u %s", limit,
                 is_sampler ? "samplers" : "images and buffers");
    }
    return argument->slot;
}

void gen_place_inputs(struct gen_unit *unit, uint32_t width)
{
    const struct gen_payload *payload = &unit->payload;
    struct mir_input *inputs = unit->mir.inputs;

    unit->payload = gen_lay_out_payload(unit->ctx, &unit->kernel, width);
    inputs[MIR_FIXED_R0] = (struct mir_input){0, unit->ctx->target->family->grf_bytes, true};
    for (uint32_t i = 0; i < payload->local_id_dimensions; i++)
        inputs[MIR_FIXED_LOCAL_ID + i] = (struct mir_input){
            payload->local_id_byte[i], width * (uint32_t)sizeof(uint16_t), unit->mir.uses_stack};
    for (uint32_t i = 0; i < unit->kernel.arguments.count; i++) {
        const struct zebin_argument *argument = &unit->kernel.arguments.items[i];

        if (!argument->is_unused)
            inputs[MIR_FIXED_ARGUMENT + i] = (struct mir_input){
                gen_argument_byte(payload, argument), argument->size_bytes,
                i < unit->first_explicit_argument || argument->kind == ZEBIN_PRIVATE_BASE};
    }
}
