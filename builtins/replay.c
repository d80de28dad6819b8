/* Replays a routine's steps through the builder, so that constant arguments fold and work that two
 * routines have in common is shared. Recursion follows the routines' own calls, never the input. */
#include "builtins/replay.h"

#include "builtins/import.h"
#include "builtins/step.h"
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
        return builtin_phi(builder, first, IR_NONE);

    const struct ir_inst inst = {.op = step->op,
                                 .type = step->type,
                                 .args = {first, values[step->args[1]], values[step->args[2]]}};

    if (step->op == IR_NATIVE_RCP)
        return emit_reciprocal(builder, first);
    if (step->op < STEP_CALL)
        return ir_emit(builder, inst);
    switch (step->op) {
    case STEP_CALL: return builtin_splice(builder, step->args[MAX_ROUTINE_PARAMS], inst.args);
    case STEP_MERGE: return builtin_phi(builder, first, inst.args[1]);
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

static void emit_body(struct ir_builder *builder, const struct import *import, ir_value *values)
{
    values[0] = replay_routine(builder, &routines[import->key], values);
}

static struct import describe(const struct context *ctx, enum routine_id id)
{
    const struct routine *routine = &routines[id];
    const struct step *first = &steps[routine->first_step];
    struct import import = {
        .key = id,
        .name = routine->name,
        .is_shared = is_shared(ctx, routine),
        .param_count = routine->param_count,
        .result_count = 1,
        .result_type = first[routine->step_count - 1].type,
        .emit_body = emit_body,
    };

    for (uint32_t i = 0; i < import.param_count; i++)
        import.param_types[i] = first[i].type;
    return import;
}

void builtin_keep(struct context *ctx, struct ir_module *module, enum routine_id id)
{
    const struct import import = describe(ctx, id);

    if (import.is_shared) {
        const ir_func_id func = builtin_import(ctx, module, &import);

        module->funcs.items[func]->flags |= IR_FUNC_KEEP;
    }
}

static ir_value call(struct ir_builder *builder, enum routine_id id, const ir_value *args)
{
    const struct import import = describe(builder->ctx, id);
    ir_value result;
    builtin_call(builder, &import, args, &result);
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
