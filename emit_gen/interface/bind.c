/* Settles what selection must know of a unit's interface: how it makes calls, its arguments, and
 * the slots of its surfaces and samplers. Selection only looks these up.
 *
 *     kernel @k(%a0: global, %a1: image, %a2: global)          %a1: surface 0
 *     %1 = load f32 surface argument=2 %0                =>    %a2: surface 1
 */
#include "emit_gen/unit.h"
#include "ir/analysis/uniformity.h"

enum { MAX_SURFACES = 240, MAX_SUBROUTINE_DEPTH = 12 };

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
        [IR_IMAGE_2D_MSAA] = ZEBIN_IMAGE_2D_MSAA,
        [IR_IMAGE_2D_ARRAY_MSAA] = ZEBIN_IMAGE_2D_ARRAY_MSAA,
        [IR_IMAGE_2D_MSAA_DEPTH] = ZEBIN_IMAGE_2D_MSAA_DEPTH,
        [IR_IMAGE_2D_ARRAY_MSAA_DEPTH] = ZEBIN_IMAGE_2D_ARRAY_MSAA_DEPTH,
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

static void add_argument(struct gen_unit *unit, struct zebin_argument argument)
{
    vector_push(&unit->ctx->module, &unit->kernel.arguments, argument);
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
    unit->kernel.local_id_dimensions = GEN_LOCAL_ID_DIMENSIONS;
    unit->kernel.needs_linear_order = true;
}

static void bind_argument(struct gen_unit *unit, uint32_t index)
{
    struct zebin_argument *argument =
        &unit->kernel.arguments.items[unit->first_explicit_argument + index];
    const bool is_sampler = argument->kind == ZEBIN_SAMPLER;
    const uint32_t limit = is_sampler ? GEN_MAX_SAMPLERS : MAX_SURFACES;

    if (argument->is_stateful)
        return;
    argument->is_stateful = true;
    argument->is_bindless = !is_sampler && gen_is_bindless(unit);
    argument->slot = is_sampler ? unit->sampler_count++ : unit->surface_count++;
    if (argument->slot >= limit)
        fail(unit->ctx, FAILURE_LIMIT, "the kernel uses more than %u %s", limit,
             is_sampler ? "samplers" : "images and buffers");
}

static void list_arguments(struct gen_unit *unit)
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
    kernel->is_esimd = source->is_esimd;
    kernel->named_barrier_count = source->named_barrier_count;
    if (kernel->is_esimd && unit->mir.uses_stack)
        fail(unit->ctx, FAILURE_UNSUPPORTED,
             "stack calls and arrays of variable length are not supported in ESIMD code");
    kernel->required_sub_group_size = source->is_esimd ? 0 : source->required_simd_width;
    kernel->needs_linear_order |= kernel->required_sub_group_size != 0;
    kernel->vector_type_hint = source->vector_type_hint;
    memcpy(kernel->required_group_size, source->required_group_size,
           sizeof kernel->required_group_size);
    memcpy(kernel->group_size_hint, source->group_size_hint, sizeof kernel->group_size_hint);
    for (uint32_t i = 0; i < source->arg_count; i++) {
        const struct ir_kernel_arg *arg = &source->args[i];

        add_argument(unit, describe(arg, i));

        /* The driver binds these whether or not they are used. */
        if (arg->kind == IR_ARG_IMAGE || arg->kind == IR_ARG_SAMPLER)
            bind_argument(unit, i);
        if (unit->ctx->options.kernel_arg_info || arg->type_name)
            vector_push(&unit->ctx->module, &kernel->argument_infos, describe_for_host(arg));
    }
    if (kernel->argument_infos.count != source->arg_count)
        kernel->argument_infos.count = 0;
}

static uint32_t overflow_bytes(uint32_t word_count)
{
    return DWORD_BYTES * (max_u32(word_count, MIR_CALL_SLOTS) - MIR_CALL_SLOTS);
}

/* Returns how deep the calls of one function nest, given the depths of those before it. */
static uint32_t survey_calls(struct gen_unit *unit, uint32_t index, const uint32_t *depths)
{
    const struct ir_func *func = unit->ir->funcs[index];
    uint32_t depth = 0;

    unit->calls_unknown_code |= ir_func_has_op(func, IR_CALL_INDIRECT);
    for (ir_value value = func->leaf_end; unit->func_indices && value < func->insts.count;
         value++) {
        if (ir_inst(func, value)->op != IR_CALL)
            continue;
        const uint32_t callee = unit->func_indices[ir_inst(func, value)->imm.ref.index];

        if (callee == IR_NO_INDEX)
            unit->calls_unknown_code = true;
        else if (callee >= index)
            unit->is_recursive = true;
        else
            depth = max_u32(depth, depths[callee] + 1);
    }
    return depth;
}

/* One stack call makes all of the unit's calls follow that ABI. So does a long chain of
 * subroutines, each of which would hold uniform registers. */
static void choose_convention(struct gen_unit *unit)
{
    const struct ir_unit *ir = unit->ir;
    uint32_t *depths = arena_raw_array(&unit->ctx->scratch, uint32_t, ir->func_count);

    if (ir->func_count > 1 || ir_func_has_op(ir->funcs[0], IR_CALL)) {
        unit->func_indices = arena_raw_array(&unit->ctx->kernel, uint32_t, ir->module->funcs.count);
        memset(unit->func_indices, 0xff, ir->module->funcs.count * sizeof *unit->func_indices);
        for (uint32_t i = 0; i < ir->func_count; i++)
            unit->func_indices[ir->ids[i]] = i;
    }
    for (uint32_t i = 0; i < ir->func_count; i++) {
        const struct ir_func *func = ir->funcs[i];

        unit->mir.uses_stack |= !func->kernel && func->flags & IR_FUNC_STACK_CALL;
        unit->overflow_bytes = max_u32(
            unit->overflow_bytes, overflow_bytes(max_u32(func->param_count, func->result_count)));
        unit->has_stack_checks |= ir_func_has_op(func, IR_CHECK_STACK);
        depths[i] = survey_calls(unit, i, depths);
    }
    unit->mir.shares_abi = !ir->kernel || unit->calls_unknown_code;
    unit->mir.uses_stack |=
        gen_checks_stack(unit) || depths[ir->func_count - 1] > MAX_SUBROUTINE_DEPTH;
    if (unit->mir.shares_abi)
        unit->overflow_bytes = GEN_ABI_OVERFLOW_BYTES;
}

struct zebin_inline_sampler gen_inline_sampler(const struct gen_unit *unit, uint64_t bits)
{
    const struct zebin_inline_sampler wanted = {
        .slot = unit->sampler_count,
        .addressing =
            (enum zebin_addressing)min_u32(bits & IR_SAMPLER_ADDRESSING_MASK, ZEBIN_MIRROR),
        .is_linear = bits & IR_SAMPLER_LINEAR,
        .is_normalised = bits & IR_SAMPLER_NORMALISED};

    for (uint32_t i = 0; i < unit->kernel.inline_samplers.count; i++) {
        const struct zebin_inline_sampler known = unit->kernel.inline_samplers.items[i];

        if (known.addressing == wanted.addressing && known.is_linear == wanted.is_linear &&
            known.is_normalised == wanted.is_normalised)
            return known;
    }
    return wanted;
}

static void bind_inline_sampler(struct gen_unit *unit, uint64_t bits)
{
    const struct zebin_inline_sampler sampler = gen_inline_sampler(unit, bits);

    if (sampler.slot < unit->sampler_count)
        return;
    if (++unit->sampler_count > GEN_MAX_SAMPLERS)
        fail(unit->ctx, FAILURE_LIMIT, "the kernel uses more than %u samplers", GEN_MAX_SAMPLERS);
    vector_push(&unit->ctx->module, &unit->kernel.inline_samplers, sampler);
}

static void bind_query(struct gen_unit *unit, const struct ir_func *func,
                       const struct ir_inst *query)
{
    if (query->imm.bits == IR_QUERY_BUFFER_OFFSET)
        bind_argument(unit, (uint32_t)ir_inst(func, query->args[0])->imm.bits);
    /* It cannot be among the ABI's arguments: the driver gives it only to cooperative launches. */
    if (query->imm.bits == IR_QUERY_SYNC_BUFFER && unit->mir.uses_stack && !func->kernel)
        fail(unit->ctx, FAILURE_UNSUPPORTED,
             "a barrier of all work-groups in a function that is called on the stack is not "
             "supported");
    unit->uses_sub_groups |= query->imm.bits == IR_QUERY_SUB_GROUP_MAX_SIZE ||
                             query->imm.bits == IR_QUERY_THREAD_INDEX ||
                             query->imm.bits == IR_QUERY_SUB_GROUP_LOCAL_ID;
}

/* The driver then states the image's width in dwords. */
static void bind_media_block(struct gen_unit *unit, const struct ir_func *func,
                             const struct ir_inst *image)
{
    if (func->kernel && image->op == IR_PARAM && image->type == IR_I64)
        unit->kernel.arguments.items[unit->first_explicit_argument + image->imm.ref.index]
            .image_type = ZEBIN_IMAGE_2D_MEDIA_BLOCK;
    unit->uses_sub_groups = true;
}

static void bind_image_access(struct gen_unit *unit, const struct ir_func *func, ir_value value)
{
    const struct ir_inst *inst = ir_inst(func, value);
    const ir_value *args = ir_args(func, value).items;
    const struct ir_inst *image = ir_inst(func, args[0]), *sampler = ir_inst(func, args[1]);

    unit->kernel.reads_image_handles |= image->type == IR_I32 && inst->op != IR_IMAGE_WRITE;
    if (inst->op == IR_IMAGE_SAMPLE && sampler->op == IR_CONST && sampler->type == IR_I64)
        bind_inline_sampler(unit, sampler->imm.bits);
    if (inst->imm.image.media_components)
        bind_media_block(unit, func, image);
}

/* Fused EUs share one systolic array, so like IGC we part them where only one may come to a dpas.
 * A dpasw needs them both. */
static void bind_matrices(struct gen_unit *unit, const struct ir_func *func)
{
    const struct ir_shape *shape = unit->ctx->target->family->has_fused_eus
                                       ? ir_analyse_unfused_uniformity(unit->ctx, func)
                                       : NULL;
    bool diverges = false, is_split = false;

    for (ir_value value = func->leaf_end; shape && value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        diverges |= inst->op == IR_DPAS && shape->blocks[inst->block].is_divergent;
        is_split |= inst->op == IR_DPAS && inst->imm.dpas.product.is_split;
    }
    unit->kernel.has_divergent_dpas |= diverges && !is_split;
    unit->kernel.has_dpas = unit->uses_sub_groups = unit->uses_floats = true;
}

static void bind_function(struct gen_unit *unit, const struct ir_func *func)
{
    if (ir_func_has_op(func, IR_DPAS))
        bind_matrices(unit, func);
    for (enum ir_type type = IR_F16; type <= IR_F64; type++)
        unit->uses_floats |= ir_func_has_type(func, type);
    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (inst->op == IR_WORKITEM) {
            bind_query(unit, func, inst);
        } else if (ir_op_infos[inst->op].immediate == IR_IMM_IMAGE) {
            bind_image_access(unit, func, value);
        } else if (ir_is_access(inst)) {
            if (inst->imm.access.space == IR_SPACE_SURFACE)
                bind_argument(unit, inst->imm.access.surface);
            unit->uses_sub_groups |= ir_is_block_access(inst->op);
        } else {
            unit->uses_sub_groups |=
                ir_op_is(inst->op, IR_CLASS_SUB_GROUP) || ir_op_is(inst->op, IR_CLASS_BLOCK_2D);
        }
    }
}

/* Until the interface is settled, every implicit argument that there could be has a number. */
uint32_t gen_implicit_argument(const struct gen_unit *unit, enum zebin_argument_kind kind,
                               uint32_t index)
{
    for (uint32_t i = 0; i < unit->first_explicit_argument; i++) {
        if (unit->kernel.arguments.items[i].kind == kind)
            return MIR_FIXED_ARGUMENT + i;
    }
    return unit->first_implicit_input + index * ZEBIN_ARGUMENT_KIND_COUNT + kind;
}

void gen_bind(struct gen_unit *unit)
{
    const struct ir_kernel *source = unit->ir->kernel;
    struct mir_unit *mir = &unit->mir;

    mir->has_kernel = source != NULL;
    choose_convention(unit);
    list_arguments(unit);
    for (uint32_t i = 0; i < unit->ir->func_count; i++)
        bind_function(unit, unit->ir->funcs[i]);
    unit->kernel.needs_linear_order |= unit->uses_sub_groups;
    unit->first_implicit_input = MIR_FIXED_ARGUMENT + unit->kernel.arguments.count;
    mir->fixed_count = unit->first_implicit_input +
                       ZEBIN_ARGUMENT_KIND_COUNT * max_u32(source ? source->arg_count : 0, 1);
    mir->inputs = arena_array(&unit->ctx->kernel, struct mir_input, mir->fixed_count);
}
