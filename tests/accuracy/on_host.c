/* The subject on the host: each check is built as IR, expanded for a device and interpreted. The
 * variants are each error of the approximate instructions, twice: the second time, doubles are
 * emulated and floats flush their subnormals. */
#include <stdlib.h>

#include "ir/build/tidy.h"
#include "opt/passes.h"
#include "target/target.h"
#include "tests/accuracy/checks.h"
#include "tests/accuracy/hardware.h"
#include "tests/accuracy/interpret.h"

/* Emulated doubles are slow to interpret, and what is built on their basic operations is covered by
 * the other device, so those functions get a share of the samples. */
enum { EMULATED_SHARE = 32 };

struct run {
    const struct check *check;
    const struct sample *samples;
    uint32_t count;
    uint64_t *results;
};

static const struct check *const *prepared;

void subject_prepare(const struct check *const *checks, uint32_t count)
{
    (void)count;
    prepared = checks;
}

static ir_value emit_check(struct ir_builder *builder, const struct check *check, ir_value *args)
{
    const enum ir_type type = ir_type_is_float(check->result) ? check->result : check->params[0];

    switch (check->kind) {
    case CHECK_MATH:
        return builtin_emit_math(builder, check->function, type, args, check->precision);
    case CHECK_OPERATION: return ir_binary(builder, check->op, args[0], args[1]);
    case CHECK_CONVERSION: return builtin_emit_conversion(builder, args[0], check->conversion);
    case CHECK_LENGTH:
        return builtin_emit_length(builder, args, check->param_count, check->precision);
    default:
        builtin_emit_normalize(builder, args, check->param_count, check->precision, args);
        return args[0];
    }
}

static void build(struct context *ctx, struct ir_module *module, const struct check *check,
                  const struct sample *sample)
{
    struct ir_func *func = ir_func_new(&ctx->module, check->name);
    ir_value args[MAX_PARAMS];
    struct ir_builder builder;

    ir_module_add_func(ctx, module, func);
    ir_builder_init(&builder, ctx, module, func, true);
    for (uint32_t i = 0; i < check->param_count; i++)
        args[i] = ir_leaf(&builder, IR_PARAM, check->params[i], i, 0);

    if (check->flags & FIXED_SECOND)
        args[1] = ir_const(&builder, check->params[1], sample->args[1]);

    const ir_value result = emit_check(&builder, check, args);

    ensure(ctx, ir_type_of(func, result) == check->result);
    ir_return(&builder, &result, 1);
    ir_tidy_into(ctx, func, ir_clone(&ctx->scratch, func), NULL);
}

static void build_and_run(struct context *ctx, void *data)
{
    const struct run *run = data;
    struct ir_module *module = arena_new(&ctx->module, struct ir_module);

    ctx->options.correctly_rounded_divide_sqrt = run->check->flags & EXACT_OPTION;
    build(ctx, module, run->check, run->samples);
    for (ir_func_id id = 0; id < module->funcs.count; id++) {
        struct ir_func *func = module->funcs.items[id];

        opt_expand_floats(ctx, module, func);
        ensure(ctx, ctx->target->family->has_fp64 || !ir_func_has_type(func, IR_F64));
        for (ir_value value = 1; value < func->insts.count; value++)
            ensure(ctx, !builtin_must_expand(ctx, func, value));
    }
    for (uint32_t i = 0; i < run->count; i++)
        run->results[i] = interpret(ctx, module, module->funcs.items[0], run->samples[i].args);
}

static bool has_type(const struct check *check, enum ir_type type)
{
    return check->result == type || check->params[0] == type;
}

bool subject_flushes(const struct check *check, uint32_t variant)
{
    return variant >= HARDWARE_ERROR_COUNT && has_type(check, IR_F32) && !has_type(check, IR_F64);
}

uint32_t subject_evaluate(uint32_t check_index, uint32_t variant, const struct sample *samples,
                          uint32_t count, uint64_t *results)
{
    const struct check *check = prepared[check_index];
    const bool is_emulated = variant >= HARDWARE_ERROR_COUNT && has_type(check, IR_F64);
    const bool flushes = subject_flushes(check, variant);
    struct run run = {check, samples, count, results};
    struct context ctx;

    if (variant >= (is_emulated || flushes ? 2U : 1U) * HARDWARE_ERROR_COUNT)
        return 0;
    if (is_emulated && check->limit != 0)
        run.count = divide_rounding_up(count, EMULATED_SHARE);
    hardware_error = variant % HARDWARE_ERROR_COUNT;
    context_init(&ctx, target_find(is_emulated ? "tgllp" : "bmg"));
    ctx.options.flush_denormals = flushes;
    if (context_try(&ctx, build_and_run, &run) != FAILURE_NONE) {
        fprintf(stderr, "%s: %s\n", check->name, ctx.message);
        exit(EXIT_FAILURE);
    }
    context_release(&ctx);
    return run.count;
}
