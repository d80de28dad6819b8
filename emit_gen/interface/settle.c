/* Decides from the selected code what a kernel asks of the driver: which arguments and local ids
 * arrive, and what it does to memory. Implicit arguments that it reads join the list.
 *
 *     v1 = add argument19, local_id_y<1>        v1 = add argument2, local_id_y<1>
 *     send store a64 data w2, v1           =>   global offset, two rows of ids, stateless writes
 */
#include "emit_gen/lower/sequences.h"
#include "emit_gen/unit.h"

/* Returns its enum mir_fixed, given the one that selection used. */
static uint32_t add_implicit_argument(struct gen_unit *unit, uint32_t fixed)
{
    const uint32_t number = fixed - unit->first_implicit_input;
    const struct zebin_argument argument = {.kind = number % ZEBIN_ARGUMENT_KIND_COUNT,
                                            .index = number / ZEBIN_ARGUMENT_KIND_COUNT};

    if (fixed < unit->first_implicit_input)
        return fixed;
    vector_push(&unit->ctx->module, &unit->kernel.arguments, argument);
    return MIR_FIXED_ARGUMENT + unit->kernel.arguments.count - 1;
}

/* Debian 12's driver writes all three rows of ids, however few the kernel has room for. So does the
 * current one for a kernel that takes only images. */
static void request_local_id(struct gen_unit *unit, uint32_t dimension)
{
    bool may_leave_out = unit->ctx->target->family->has_optional_id_rows || unit->kernel.is_esimd;

    for (uint32_t i = 0; i < unit->kernel.arguments.count; i++)
        may_leave_out &=
            unit->kernel.is_esimd || unit->kernel.arguments.items[i].kind != ZEBIN_IMAGE;
    unit->kernel.local_id_dimensions = max_u32(
        unit->kernel.local_id_dimensions, may_leave_out ? dimension + 1 : GEN_LOCAL_ID_DIMENSIONS);
}

/* Returns its enum mir_fixed from now on. */
static uint32_t request_input(struct gen_unit *unit, uint32_t fixed)
{
    if (fixed >= unit->first_implicit_input)
        return add_implicit_argument(unit, fixed);
    if (fixed >= MIR_FIXED_ARGUMENT)
        unit->kernel.arguments.items[fixed - MIR_FIXED_ARGUMENT].is_unused = false;
    else if (fixed >= MIR_FIXED_LOCAL_ID)
        request_local_id(unit, fixed - MIR_FIXED_LOCAL_ID);
    else if (fixed ==
             MIR_FIXED_LANE_OFFSETS) /* a generic pointer may be tested for private memory */
        unit->mir.private_bytes = max_u32(unit->mir.private_bytes, GEN_OVERFLOW_ADDRESS);
    return fixed;
}

static void request_inputs(struct gen_unit *unit)
{
    uint32_t *settled = arena_array(&unit->ctx->scratch, uint32_t, unit->mir.fixed_count);

    for (uint32_t i = 0; i < unit->mir.func_count; i++) {
        const struct mir_func *func = &unit->mir.funcs[i];

        for (uint32_t k = 0; k < func->operands.count; k++) {
            struct mir_operand *operand = &func->operands.items[k];

            if (operand->kind != MIR_FIXED)
                continue;
            if (!settled[operand->value])
                settled[operand->value] = request_input(unit, operand->value);
            operand->value = settled[operand->value];
        }
        unit->kernel.has_barrier |= ir_func_has_op(unit->ir->funcs[i], IR_BARRIER);
    }
}

static void note_message(struct gen_unit *unit, const struct gen_message *message)
{
    struct zebin_kernel *kernel = &unit->kernel;
    const bool is_stateless = message->space == GEN_SPACE_A64 || message->space == GEN_SPACE_A32;

    kernel->has_indirect_access |= is_stateless;
    kernel->has_sample |= message->access == GEN_IMAGE_SAMPLE ||
                          message->access == GEN_IMAGE_SAMPLE_LEVEL ||
                          message->access == GEN_IMAGE_SAMPLE_GRADIENTS;
    if (message->access == GEN_IMAGE_STORE)
        unit->written_memories |= GEN_MEMORY_IMAGE;
    if (message->access != GEN_STORE && message->access != GEN_ATOMIC)
        return;
    unit->written_memories |= message->space == GEN_SPACE_SLM ? GEN_MEMORY_SLM : GEN_MEMORY_GLOBAL;
    kernel->has_stateless_writes |= is_stateless;
    kernel->has_global_atomics |= message->access == GEN_ATOMIC && message->space != GEN_SPACE_SLM;
}

static bool has_slm(const struct zebin_kernel *kernel)
{
    bool has_any = kernel->slm_bytes != 0;

    for (uint32_t i = 0; i < kernel->arguments.count; i++)
        has_any |= kernel->arguments.items[i].kind == ZEBIN_LOCAL_POINTER;
    return has_any;
}

/* A thread that is stopped says why, and tells its group through a dword of SLM (stops.c). */
static void prepare_for_reports(struct gen_unit *unit)
{
    unit->printf_buffer = gen_implicit_argument(unit, ZEBIN_PRINTF_BUFFER, 0);
    unit->assert_buffer = gen_implicit_argument(unit, ZEBIN_ASSERT_BUFFER, 0);
    unit->written_memories |= GEN_MEMORY_GLOBAL | (unit->kernel.has_barrier ? GEN_MEMORY_SLM : 0);
    unit->kernel.has_stateless_writes = true;
    if (unit->kernel.has_barrier && !has_slm(&unit->kernel))
        unit->kernel.slm_bytes = DWORD_BYTES;
}

/* It may come from another module, so it may do anything: wait at a barrier, too. */
static void allow_for_unknown_code(struct gen_unit *unit)
{
    unit->written_memories |= GEN_MEMORY_GLOBAL | GEN_MEMORY_SLM;
    unit->uses_floats = true;
    unit->kernel.has_stateless_writes = unit->kernel.has_indirect_access = true;
    unit->kernel.has_barrier = true;
    unit->kernel.reads_image_handles |= gen_is_bindless(unit);
}

void gen_settle_interface(struct gen_unit *unit)
{
    struct mir_unit *mir = &unit->mir;

    request_inputs(unit);
    for (uint32_t i = 0; i < mir->messages.count; i++)
        note_message(unit, &mir->messages.items[i].message);
    /* Whether the variables fit in scratch is known only with the spills, which is too late. */
    if (mir->uses_stack || mir->private_bytes > GEN_FEW_VARIABLE_BYTES)
        unit->private_base =
            add_implicit_argument(unit, gen_implicit_argument(unit, ZEBIN_PRIVATE_BASE, 0));
    if (unit->calls_unknown_code)
        allow_for_unknown_code(unit);
    if (mir->has_kernel)
        unit->kernel.has_indirect_access &= !unit->ir->kernel->stays_in_arguments;
    if (mir->has_kernel && gen_checks_stack(unit))
        prepare_for_reports(unit);
    mir->fixed_count = MIR_FIXED_ARGUMENT + unit->kernel.arguments.count;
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
