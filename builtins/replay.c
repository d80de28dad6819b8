/* Replays a routine's steps through the builder, so that constant arguments fold and work that two
 * routines have in common is shared. Recursion follows the routines' own calls, never the input. */
#include "builtins/replay.h"

#include "builtins/step.h"
#include "ir/tidy.h"
#include "routine_tables.h"
#include "target/target.h"

enum { ARG_BITS = 16, MAX_EMULATED_STEPS = 24 };

/* An `if` or a loop that has not ended yet. */
struct construct {
    ir_block_id other; /* the else arm, or the header */
    ir_block_id end;
    uint32_t first_step;
};

struct replay {
    struct ir_builder *builder;
    const struct step *steps;
    ir_value *values; /* of each step, counted from 1 */
    struct construct open[MAX_NESTING];
    uint32_t depth;
};

static uint64_t constant_bits(const struct step *step)
{
    uint64_t bits = 0;

    for (uint32_t i = 0; i < STEP_ARGS; i++)
        bits |= (uint64_t)step->args[i] << ARG_BITS * i;
    return bits;
}

static ir_value phi_of(struct ir_builder *builder, enum ir_type type, ir_value first,
                       ir_value second)
{
    const ir_value phi = ir_phi(builder, type, 2);
    ir_value *operands = ir_args(builder->func, phi).items;

    operands[0] = first;
    operands[1] = second;
    return phi;
}

static void continue_in(struct ir_builder *builder, ir_block_id target, ir_block_id next)
{
    ir_jump(builder, target);
    ir_enter_block(builder, next);
}

static void branch_or(struct ir_builder *builder, ir_value condition, ir_block_id otherwise)
{
    const ir_block_id taken = ir_add_block(builder->func);

    ir_branch(builder, condition, taken, otherwise);
    ir_enter_block(builder, taken);
}

static void open_construct(struct replay *replay, uint32_t index, ir_value condition)
{
    struct ir_builder *builder = replay->builder;
    const ir_block_id other = ir_add_block(builder->func);

    replay->open[replay->depth++] = (struct construct){other, ir_add_block(builder->func), index};
    if (replay->steps[index].op == STEP_IF)
        branch_or(builder, condition, other);
    else
        continue_in(builder, other, other);
}

static void close_loop(struct replay *replay, const struct construct *loop)
{
    for (uint32_t i = loop->first_step + 1; replay->steps[i].op == STEP_CARRY; i++) {
        ir_args(replay->builder->func, replay->values[i + 1]).items[1] =
            replay->values[replay->steps[i].args[1]];
    }
    continue_in(replay->builder, loop->other, loop->end);
}

static void continue_construct(struct replay *replay, enum step_op op, ir_value condition)
{
    const struct construct *construct = &replay->open[replay->depth - 1];

    switch (op) {
    case STEP_ELSE: continue_in(replay->builder, construct->end, construct->other); return;
    case STEP_WHILE: branch_or(replay->builder, condition, construct->end); return;
    case STEP_END_IF: continue_in(replay->builder, construct->end, construct->end); break;
    default: close_loop(replay, construct); break;
    }
    replay->depth--;
}

/* The builder leaves approximations alone, but the true reciprocal suits every routine. */
static ir_value emit_reciprocal(struct ir_builder *builder, ir_value x)
{
    if (ir_is_const(builder->func, x)) {
        const ir_value one = ir_float_const(builder, IR_F32, 1);
        const ir_value folded = ir_binary(builder, IR_FDIV, one, x);

        if (ir_is_const(builder->func, folded))
            return folded;
    }
    return ir_unary(builder, IR_NATIVE_RCP, x);
}

static ir_value replay_step(struct replay *replay, uint32_t index)
{
    const struct step *step = &replay->steps[index];
    struct ir_builder *builder = replay->builder;
    const ir_value *values = replay->values;

    if (step->op == IR_CONST)
        return ir_const(builder, step->type, constant_bits(step));

    const ir_value first = values[step->args[0]];

    if (step->op == STEP_CARRY)
        return phi_of(builder, step->type, first, IR_NONE);

    const struct ir_inst inst = {.op = step->op,
                                 .type = step->type,
                                 .args = {first, values[step->args[1]], values[step->args[2]]}};

    if (step->op == IR_NATIVE_RCP)
        return emit_reciprocal(builder, first);
    if (step->op < STEP_CALL)
        return ir_emit(builder, inst);
    switch (step->op) {
    case STEP_CALL: return builtin_splice(builder, step->args[MAX_ROUTINE_PARAMS], inst.args);
    case STEP_MERGE: return phi_of(builder, step->type, first, inst.args[1]);
    case STEP_IF:
    case STEP_LOOP: open_construct(replay, index, first); return IR_NONE;
    default: continue_construct(replay, step->op, first); return IR_NONE;
    }
}

static ir_value replay_routine(struct ir_builder *builder, const struct routine *routine,
                               const ir_value *args)
{
    const uint32_t last = routine->step_count - 1U;
    ir_value values[MAX_ROUTINE_STEPS];
    struct replay replay = {builder, &steps[routine->first_step], values, .depth = 0};

    values[0] = IR_NONE;
    memcpy(values + 1, args, routine->param_count * sizeof *args);
    for (uint32_t i = routine->param_count; i < last; i++)
        values[i + 1] = replay_step(&replay, i);
    return values[replay.steps[last].args[0]];
}

/* Emulating doubles takes a call for each step, so all but the shortest such routines are large. */
static bool is_shared(const struct context *ctx, const struct routine *routine)
{
    return routine->is_shared ||
           (routine->step_count > MAX_EMULATED_STEPS && steps[routine->first_step].type == IR_F64 &&
            !ctx->target->family->has_fp64);
}

static struct ir_func *declare(struct context *ctx, const struct routine *routine)
{
    const struct step *first = &steps[routine->first_step];
    struct ir_func *func = ir_func_new(&ctx->module, routine->name);

    func->flags = IR_FUNC_BUILTIN | IR_FUNC_NO_MEMORY;
    if (!is_shared(ctx, routine))
        func->flags |= IR_FUNC_ALWAYS_INLINE;
    func->param_count = routine->param_count;
    func->param_types = arena_array(&ctx->module, uint8_t, func->param_count);
    for (uint32_t i = 0; i < func->param_count; i++)
        func->param_types[i] = first[i].type;
    func->result_count = 1;
    func->result_types = arena_copy(&ctx->module, &first[routine->step_count - 1].type, 1);
    return func;
}

static struct ir_func *define(struct context *ctx, struct ir_module *module,
                              const struct routine *routine)
{
    const struct arena_mark mark = arena_save(&ctx->scratch);
    struct ir_func *func = declare(ctx, routine);
    struct ir_func *draft = ir_func_new(&ctx->scratch, routine->name);
    ir_value params[MAX_ROUTINE_PARAMS];
    struct ir_builder builder;

    vector_reserve(&ctx->scratch, &draft->insts, 2U * routine->step_count);
    ir_builder_init(&builder, ctx, module, draft, true);
    for (uint32_t i = 0; i < func->param_count; i++)
        params[i] = ir_leaf(&builder, IR_PARAM, func->param_types[i], i, 0);

    const ir_value result = replay_routine(&builder, routine, params);

    ir_return(&builder, &result, 1);
    ir_tidy_into(ctx, func, draft, NULL);
    arena_restore(&ctx->scratch, mark);
    return func;
}

/* module->builtin_ids holds each function's id plus one. The function may have been purged. */
static ir_value call(struct ir_builder *builder, enum routine_id id, const ir_value *args)
{
    struct context *ctx = builder->ctx;
    struct ir_module *module = builder->module;
    ir_value result;

    if (!module->builtin_ids)
        module->builtin_ids = arena_array(&ctx->module, uint32_t, ROUTINE_COUNT);

    uint32_t *known = &module->builtin_ids[id];

    if (*known == 0 || !module->funcs.items[*known - 1])
        *known = ir_module_add_func(ctx, module, define(ctx, module, &routines[id])) + 1;
    ir_call(builder, *known - 1, args, &result);
    return result;
}

ir_value builtin_splice(struct ir_builder *builder, enum routine_id id, const ir_value *args)
{
    return is_shared(builder->ctx, &routines[id]) ? call(builder, id, args)
                                                  : replay_routine(builder, &routines[id], args);
}

ir_value builtin_apply(struct ir_builder *builder, enum routine_id id, const ir_value *args)
{
    return routines[id].branches ? call(builder, id, args) : builtin_splice(builder, id, args);
}

struct ir_module *builtin_fork_module(struct context *ctx, const struct ir_module *module)
{
    struct ir_module *fork = arena_copy(&ctx->module, module, sizeof *module);

    fork->funcs.items = arena_copy(&ctx->module, module->funcs.items,
                                   module->funcs.count * sizeof *module->funcs.items);
    fork->funcs.capacity = fork->funcs.count;
    if (module->builtin_ids)
        fork->builtin_ids =
            arena_copy(&ctx->module, module->builtin_ids, ROUTINE_COUNT * sizeof(uint32_t));
    return fork;
}
