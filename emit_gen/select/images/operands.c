/* How a message names its image and its sampler, and what the driver says of them. An argument has
 * a slot, and its facts arrive in the payload. A handle is an offset, and they lie in a buffer. */
#include "emit_gen/select/images/images.h"

enum { FROM_BINDLESS_BASE = 1 }; /* in the pointer to a sampler's state */

/* The bytes are those of compute-runtime's ImageImplicitArgs. */
static const struct {
    uint8_t kind; /* enum zebin_argument_kind */
    uint8_t byte;
} facts[] = {
    [IR_IMAGE_WIDTH] = {ZEBIN_IMAGE_WIDTH, 8},
    [IR_IMAGE_HEIGHT] = {ZEBIN_IMAGE_HEIGHT, 16},
    [IR_IMAGE_DEPTH] = {ZEBIN_IMAGE_DEPTH, 24},
    [IR_IMAGE_ARRAY_SIZE] = {ZEBIN_IMAGE_ARRAY_SIZE, 32},
    [IR_IMAGE_SAMPLES] = {ZEBIN_IMAGE_SAMPLES, 40},
    [IR_IMAGE_CHANNEL_TYPE] = {ZEBIN_IMAGE_DATA_TYPE, 44},
    [IR_IMAGE_CHANNEL_ORDER] = {ZEBIN_IMAGE_ORDER, 48},
    [IR_IMAGE_LEVELS] = {ZEBIN_IMAGE_LEVELS, 52},
};

static uint32_t argument_index(const struct selector *selector, ir_value value,
                               enum ir_arg_kind kind)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const struct ir_kernel *kernel = selector->source->kernel;

    if (inst->op != IR_PARAM || !kernel || kernel->args[inst->imm.ref.index].kind != kind)
        fail(selector->ctx, FAILURE_INVALID, "a value of another type is used as %s",
             kind == IR_ARG_IMAGE ? "an image" : "a sampler");
    return inst->imm.ref.index;
}

/* The active lanes agree on it, but it may be held for each. */
static struct mir_operand use_offset(struct selector *selector, ir_value handle)
{
    return from_first_lane(selector, typed(use(selector, handle), GEN_UD));
}

static struct mir_operand adjusted(struct selector *selector, enum gen_opcode opcode,
                                   struct mir_operand offset, uint32_t bits)
{
    const struct mir_operand result = new_value(selector, GEN_UD, false);

    emit_binary(selector, opcode, result, offset, immediate(GEN_UD, bits));
    return result;
}

/* Calls and casts can give an image another type. The driver binds it as the kernel declares it. */
static void check_use(const struct selector *selector, const struct ir_inst *inst,
                      uint32_t argument)
{
    const struct ir_kernel_arg *declared = &selector->source->kernel->args[argument];

    if (!ir_allows_access(declared, inst->op))
        fail(selector->ctx, FAILURE_INVALID, "argument %u is a %s", argument,
             inst->op == IR_IMAGE_WRITE ? "read-only image, but is written"
                                        : "write-only image, but is read");
    if (ir_without_depth(declared->shape) != ir_without_depth(inst->imm.image.shape))
        fail(selector->ctx, FAILURE_INVALID, "argument %u is used as an image of another shape",
             argument);
}

struct surface find_surface(struct selector *selector, ir_value user)
{
    const struct ir_inst *inst = inst_of(selector, user);
    const ir_value image = ir_args(selector->source, user).items[0];
    const bool is_access = ir_op_infos[inst->op].immediate == IR_IMM_IMAGE;

    if (inst_of(selector, image)->type == IR_I32)
        return (struct surface){.is_handle = true,
                                .is_read_only = is_access && !inst->imm.image.is_writable,
                                .offset = use_offset(selector, image)};
    const uint32_t argument = argument_index(selector, image, IR_ARG_IMAGE);

    if (is_access)
        check_use(selector, inst, argument);
    return (struct surface){
        .is_read_only = selector->source->kernel->args[argument].access == IR_ACCESS_READ_ONLY,
        .argument = argument,
        .offset = fixed_register(GEN_UD, gen_explicit_argument(selector->unit, argument), 0)};
}

static bool comes_from_argument(const struct selector *selector, ir_value offset)
{
    const struct ir_inst *inst = inst_of(selector, offset);

    if (inst->op == IR_ADD && ir_is_const(selector->source, inst->args[1]))
        inst = inst_of(selector, inst->args[0]);
    if (inst->op == IR_LOW)
        inst = inst_of(selector, inst->args[0]);
    return inst->op == IR_PARAM && selector->source->kernel;
}

struct sampler find_sampler(struct selector *selector, ir_value user)
{
    const ir_value value = ir_args(selector->source, user).items[1];
    const struct ir_inst *inst = inst_of(selector, value);

    if (inst->type == IR_I32)
        return (struct sampler){
            .kind = SAMPLER_HANDLE,
            .pointer = adjusted(selector, GEN_OR, use_offset(selector, value), FROM_BINDLESS_BASE),
            .differs_between_threads = !comes_from_argument(selector, value)};
    if (inst->op == IR_CONST)
        return (struct sampler){.kind = SAMPLER_CONSTANT,
                                .state = gen_inline_sampler(selector->unit, inst->imm.bits)};
    const uint32_t argument = argument_index(selector, value, IR_ARG_SAMPLER);

    return (struct sampler){.kind = SAMPLER_ARGUMENT,
                            .state.slot = gen_argument_slot(selector->unit, argument),
                            .argument = argument};
}

static struct mir_operand load_fact(struct selector *selector, struct mir_operand handle,
                                    uint32_t byte)
{
    const struct mir_operand operands[] = {
        new_value(selector, GEN_UD, true), in_lanes(selector, immediate(GEN_UD, byte)),
        adjusted(selector, GEN_ADD, handle, IR_HANDLE_TO_DESCRIPTION)};

    emit_message(selector,
                 (struct mir_message){.message = {.access = GEN_LOAD,
                                                  .space = GEN_SPACE_BINDLESS,
                                                  .element_bytes = DWORD_BYTES,
                                                  .components = 1},
                                      .address_count = 1,
                                      .result_count = 1},
                 operands, COUNT_OF(operands), 0);
    return typed(operands[0], GEN_D);
}

struct mir_operand image_fact(struct selector *selector, const struct surface *surface,
                              enum ir_image_query query)
{
    ensure(selector->ctx, query < COUNT_OF(facts));
    if (surface->is_handle)
        return load_fact(selector, surface->offset, facts[query].byte);
    return fixed_register(
        GEN_D, gen_implicit_argument(selector->unit, facts[query].kind, surface->argument), 0);
}

struct mir_operand sampler_fact(struct selector *selector, const struct sampler *sampler,
                                enum zebin_argument_kind kind)
{
    return fixed_register(GEN_D, gen_implicit_argument(selector->unit, kind, sampler->argument), 0);
}

void emit_image_message(struct selector *selector, const struct surface *surface,
                        const struct sampler *sampler, struct mir_message selected,
                        struct mir_operand *operands)
{
    struct gen_message *message = &selected.message;
    uint32_t count = (uint32_t)selected.result_count + selected.address_count + selected.data_count;
    /* Another handle may write the same image. */
    const bool may_change = surface->is_handle || !surface->is_read_only;

    message->space = surface->is_handle || gen_is_bindless(selector->unit) ? GEN_SPACE_BINDLESS
                                                                           : GEN_SPACE_TABLE;
    if (!surface->is_handle)
        message->surface = (uint8_t)gen_argument_slot(selector->unit, surface->argument);
    if (message->space == GEN_SPACE_BINDLESS)
        operands[count++] = surface->offset;
    if (sampler && sampler->kind == SAMPLER_HANDLE) {
        message->has_sampler_pointer = true;
        message->is_serialised =
            sampler->differs_between_threads && selector->family->has_fused_eus; /* M15 */
        operands[count++] = sampler->pointer;
    } else if (sampler) {
        message->sampler = (uint8_t)sampler->state.slot;
    }
    emit_message(selector, selected, operands, count,
                 selected.data_count ? MIR_ORDERED
                 : may_change        ? MIR_READS_MEMORY
                                     : 0);
}
