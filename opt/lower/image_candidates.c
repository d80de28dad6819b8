/* Finds which arguments, constant samplers or handles an image instruction may be given. */
#include "opt/lower/images.h"

enum { MOST_TRACED = 64 };

static void add_number(struct context *ctx, index_vector *numbers, uint32_t number)
{
    for (uint32_t i = 0; i < numbers->count; i++) {
        if (numbers->items[i] == number)
            return;
    }
    vector_push(&ctx->scratch, numbers, number);
}

static bool suits(const struct ir_kernel_arg *arg, const struct ir_inst *inst, enum operand operand)
{
    if (arg->kind != (operand == IMAGE ? IR_ARG_IMAGE : IR_ARG_SAMPLER))
        return false;
    return operand == SAMPLER || ir_op_infos[inst->op].immediate != IR_IMM_IMAGE ||
           (ir_allows_access(arg, inst->op) &&
            ir_without_depth(arg->shape) == ir_without_depth(inst->imm.image.shape));
}

static bool is_declared_sampler(const struct ir_module *module, uint64_t bits)
{
    return bits < IR_SAMPLER_STATES && module->constant_samplers >> bits & 1;
}

/* Follows selections and phis. Returns false if it meets anything else, or too many of those. What
 * has the wrong type is left out: an array of structures becomes selections among all its members.
 */
static bool trace(const struct resolver *resolver, const struct ir_func *func, ir_value user,
                  enum operand operand, struct candidates *found)
{
    struct context *ctx = resolver->ctx;
    index_vector met = {0};

    add_number(ctx, &met, ir_args(func, user).items[operand]);
    for (uint32_t next = 0; next < met.count; next++) {
        const struct ir_inst *inst = ir_inst(func, met.items[next]);
        const struct ir_args args = ir_args(func, met.items[next]);
        const uint32_t index = inst->imm.ref.index;

        if (inst->op == IR_HANDLE) {
            found->has_handle = true;
        } else if (is_argument(func, inst)) {
            if (next == 0 || suits(&func->kernel->args[index], ir_inst(func, user), operand))
                add_number(ctx, &found->numbers, FIRST_ARGUMENT + index);
        } else if (inst->op == IR_CONST) {
            if (operand == SAMPLER &&
                (next == 0 || is_declared_sampler(resolver->unit->module, inst->imm.bits)))
                add_number(ctx, &found->numbers, index % IR_SAMPLER_STATES);
        } else if ((inst->op == IR_SELECT || inst->op == IR_PHI) &&
                   met.count + args.count <= MOST_TRACED) {
            for (uint32_t i = inst->op == IR_SELECT; i < args.count; i++)
                add_number(ctx, &met, args.items[i]);
        } else if (inst->op != IR_UNDEF) {
            return false;
        }
    }
    return true;
}

/* For a value that has been through memory or a call. */
static struct candidates list_all(const struct resolver *resolver, const struct ir_inst *inst,
                                  enum operand operand)
{
    struct arena *arena = &resolver->ctx->scratch;
    struct candidates all = {.has_handle = resolver->has_handles};

    for (uint32_t bits = 0; operand == SAMPLER && bits < IR_SAMPLER_STATES; bits++) {
        if (is_declared_sampler(resolver->unit->module, bits))
            vector_push(arena, &all.numbers, bits);
    }
    for (uint32_t i = 0; i < resolver->passed.count; i++) {
        const uint32_t index = resolver->passed.items[i];

        if (suits(&resolver->unit->kernel->args[index], inst, operand))
            vector_push(arena, &all.numbers, FIRST_ARGUMENT + index);
    }
    return all;
}

struct candidates opt_find_image_candidates(const struct resolver *resolver,
                                            const struct ir_func *func, ir_value value,
                                            enum operand operand)
{
    const char *what = operand == IMAGE ? "an image" : "a sampler";
    struct candidates found = {0};

    if (!trace(resolver, func, value, operand, &found))
        found = list_all(resolver, ir_inst(func, value), operand);
    /* Only the kernel has the payload that describes its arguments. */
    for (uint32_t i = 0; !func->kernel && i < found.numbers.count; i++) {
        if (found.numbers.items[i] >= FIRST_ARGUMENT || !resolver->unit->kernel)
            fail(resolver->ctx, FAILURE_UNSUPPORTED,
                 "%s that is not bindless is not supported in a function that is recursive, "
                 "exported or called through a pointer",
                 what);
    }
    if (found.numbers.count == 0 && !found.has_handle)
        fail(resolver->ctx, FAILURE_UNSUPPORTED,
             "%s that is neither one of the kernel's arguments nor made from a bindless handle is "
             "not supported",
             what);
    return found;
}

static bool ignores_operand(const struct ir_module *module, const struct ir_inst *inst,
                            uint32_t operand)
{
    if (inst->op != IR_CALL || ir_calls_outside(module, inst))
        return false;

    const struct ir_func *callee = module->funcs.items[inst->imm.ref.index];

    for (ir_value leaf = 1; leaf < callee->leaf_end; leaf++) {
        if (ir_inst(callee, leaf)->op == IR_PARAM &&
            ir_inst(callee, leaf)->imm.ref.index == operand)
            return false;
    }
    return true;
}

bool opt_survey_images(struct resolver *resolver, const struct ir_func *func)
{
    bool has_work = ir_func_has_op(func, IR_HANDLE) || ir_func_has_op(func, IR_IMAGE_DESCRIBE);

    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const struct ir_args args = ir_args(func, value);
        const uint32_t count = operand_count(ir_inst(func, value));

        for (uint32_t i = 0; i < args.count; i++) {
            const struct ir_inst *arg = ir_inst(func, args.items[i]);

            if (i < count) {
                has_work |= !is_argument(func, arg) &&
                            !(i == SAMPLER && arg->op == IR_CONST && resolver->unit->kernel);
            } else if (is_argument(func, arg)) {
                if (!ignores_operand(resolver->unit->module, ir_inst(func, value), i))
                    add_number(resolver->ctx, &resolver->passed, arg->imm.ref.index);
                has_work = true;
            }
        }
    }
    return has_work;
}
