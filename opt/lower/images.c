/* Gives each image instruction an image and a sampler that one message can name.
 *
 * An argument has a slot, which is part of the message, and so has a constant sampler. Where the
 * program chooses among those it passes numbers around, and each candidate gets its own copy:
 *
 *     %i = select i64 %c, %a0, %a1        %i = select i64 %c, 32, 33
 *     %t = image_read %i, %x              if %i == 32: image_read %a0, %x
 *                                         if %i == 33: image_read %a1, %x
 *
 * A handle goes into a register, but only one for the thread, so lanes that differ take turns:
 *
 *     %i = handle i64 %h                  loop: %first = %h of the first lane that is left
 *     %t = image_read %i, %x                    if %h == %first: image_read %first, %x
 *                                               else loop
 */
#include "opt/lower/images.h"
#include "ir/analysis/uniformity.h"
#include "opt/flow_builder.h"
#include "opt/passes.h"

enum { CHANNELS = 4, MOST_COPIES = 16384 };

struct access {
    struct resolver *resolver;
    struct ir_builder *builder;
    struct ir_inst head;
    struct ir_args args;
    uint32_t operand_count, result_count;
    enum ir_type result_type;
    ir_value given[OPERAND_KINDS];
    struct candidates candidates[OPERAND_KINDS];
    bool varies[OPERAND_KINDS];
};

struct results {
    ir_value items[IR_MAX_COMPONENTS];
};

static void emit_copy(struct access *access, struct results *results)
{
    struct ir_builder *builder = access->builder;
    struct ir_inst head = access->head;

    if (++access->resolver->copy_count > MOST_COPIES)
        fail(builder->ctx, FAILURE_LIMIT,
             "the images and samplers that are chosen at run time make more than %d combinations",
             MOST_COPIES);
    if (ir_op_infos[head.op].arg_count != IR_POOLED) {
        head.args[IMAGE] = access->args.items[IMAGE];
        head.op = ir_type_of(builder->func, head.args[IMAGE]) == IR_I32 ? IR_IMAGE_DESCRIBE
                                                                        : IR_IMAGE_QUERY;
        results->items[0] = ir_emit(builder, head);
        return;
    }
    const ir_value tuple = ir_emit_pooled(builder, head, access->args.items, access->args.count);

    for (uint32_t i = 0; i < access->result_count; i++)
        results->items[i] = ir_extract(builder, access->result_type, tuple, i);
}

/* After opt_end_if(): lanes that took the branch get the `taken` results. */
static void merge(const struct access *access, struct results *results, const struct results *taken)
{
    for (uint32_t i = 0; i < access->result_count; i++) {
        const ir_value phi = ir_phi(access->builder, access->result_type, 2);

        ir_args(access->builder->func, phi).items[0] = results->items[i];
        ir_args(access->builder->func, phi).items[1] = taken->items[i];
        results->items[i] = phi;
    }
}

/* The sampler of a sampled image lies at a fixed distance from it, and needs no turns of its own.
 */
static ir_value distance_from(const struct ir_func *func, ir_value offset, ir_value base)
{
    const struct ir_inst *sum = ir_inst(func, offset);

    return sum->op == IR_ADD && sum->args[0] == base && ir_is_const(func, sum->args[1])
               ? sum->args[1]
               : IR_NONE;
}

static void emit_in_turns(struct access *access, const bool *takes_turns, struct results *results)
{
    struct ir_builder *builder = access->builder;
    ir_value *operands = access->args.items;
    const ir_value own[] = {operands[IMAGE], takes_turns[SAMPLER] ? operands[SAMPLER] : IR_NONE};
    const ir_value distance = takes_turns[IMAGE] && takes_turns[SAMPLER]
                                  ? distance_from(builder->func, own[SAMPLER], own[IMAGE])
                                  : IR_NONE;
    ir_value has_turn = ir_const(builder, IR_BOOL, true);
    const ir_value unused = opt_begin_loop(builder, has_turn);
    const ir_value lane = ir_unary(builder, IR_CTZ, ir_unary(builder, IR_BALLOT, has_turn));
    struct results taken = *results;

    for (enum operand i = IMAGE; i < OPERAND_KINDS; i++) {
        if (i == SAMPLER && distance) {
            operands[i] = ir_binary(builder, IR_ADD, operands[IMAGE], distance);
        } else if (takes_turns[i]) {
            operands[i] = ir_binary(builder, IR_SHUFFLE, own[i], lane);
            has_turn = ir_binary(builder, IR_AND, has_turn,
                                 ir_binary(builder, IR_EQ, own[i], operands[i]));
        }
    }
    const ir_block_id after = opt_begin_if(builder, has_turn);

    emit_copy(access, &taken);
    opt_end_if(builder, after);
    merge(access, results, &taken);
    opt_end_loop(builder, unused, unused, ir_unary(builder, IR_NOT, has_turn));
    operands[IMAGE] = own[IMAGE];
}

static void emit_chosen(struct access *access, struct results *results)
{
    bool takes_turns[OPERAND_KINDS] = {false};

    for (enum operand i = IMAGE; i < access->operand_count; i++)
        takes_turns[i] =
            access->varies[i] && ir_type_of(access->builder->func, access->args.items[i]) == IR_I32;
    if (takes_turns[IMAGE] || takes_turns[SAMPLER])
        emit_in_turns(access, takes_turns, results);
    else
        emit_copy(access, results);
}

/* Makes the operand that candidate; a handle comes after the numbers. Returns the test for it. */
static ir_value take_candidate(struct access *access, enum operand operand, uint32_t index)
{
    struct ir_builder *builder = access->builder;
    const index_vector *numbers = &access->candidates[operand].numbers;
    const ir_value given = access->given[operand];

    if (index == numbers->count) {
        access->args.items[operand] = ir_convert(builder, IR_TRUNC, IR_I32, given);
        return ir_binary(builder, IR_ULE, ir_const(builder, IR_I64, HANDLE_BIT), given);
    }
    const uint32_t number = numbers->items[index];

    access->args.items[operand] =
        number < FIRST_ARGUMENT ? ir_const(builder, IR_I64, number)
                                : ir_leaf(builder, IR_PARAM, IR_I64, number - FIRST_ARGUMENT, 0);
    return ir_binary_const(builder, IR_EQ, given, number);
}

/* Recurses once, for the sampler. */
static void emit_candidates(struct access *access, enum operand operand, struct results *results)
{
    const struct candidates *candidates = &access->candidates[operand];
    const uint32_t count = candidates->numbers.count + candidates->has_handle;

    for (uint32_t i = 0; i < count; i++) {
        const ir_value is_it = take_candidate(access, operand, i);
        const ir_block_id after = count > 1 ? opt_begin_if(access->builder, is_it) : IR_NO_INDEX;
        struct results taken = *results;

        if (operand + 1 < access->operand_count)
            emit_candidates(access, SAMPLER, &taken);
        else
            emit_chosen(access, &taken);
        if (count == 1) {
            *results = taken;
            return;
        }
        opt_end_if(access->builder, after);
        merge(access, results, &taken);
    }
}

static bool varies_at(const struct ir_shape *shape, const struct ir_func *func, ir_value value,
                      ir_value user)
{
    const struct ir_inst *inst = ir_inst(func, value);

    return shape->is_varying[value] ||
           (!ir_op_has(inst->op, IR_LEAF) &&
            ir_leaves_divergent_loop(shape, inst->block, ir_inst(func, user)->block));
}

static ir_value resolve(struct ir_rewrite *rewrite, struct ir_inst *inst)
{
    struct resolver *resolver = rewrite->data;
    const bool is_query = inst->type == IR_I32;
    struct access access = {
        .resolver = resolver,
        .builder = rewrite->builder,
        .head = *inst,
        .args = is_query ? (struct ir_args){inst->args, 1}
                         : (struct ir_args){rewrite->args.items, rewrite->args.count},
        .operand_count = operand_count(inst),
        .result_count =
            inst->type == IR_TUPLE ? max_u32(inst->imm.image.media_components, CHANNELS) : is_query,
        .result_type = is_query || inst->imm.image.has_integers ? IR_I32 : IR_F32};
    struct results results = {0};

    for (enum operand i = IMAGE; i < access.operand_count; i++) {
        const ir_value old = ir_args(rewrite->old, rewrite->value).items[i];

        access.given[i] = access.args.items[i];
        access.candidates[i] = opt_find_image_candidates(resolver, rewrite->old, rewrite->value, i);
        access.varies[i] =
            resolver->shape && varies_at(resolver->shape, rewrite->old, old, rewrite->value);
    }
    for (uint32_t i = 0; i < access.result_count; i++)
        results.items[i] = ir_undef(access.builder, access.result_type);
    emit_candidates(&access, IMAGE, &results);
    return inst->type == IR_TUPLE ? ir_replace_tuple(rewrite, results.items, access.result_count)
                                  : results.items[0];
}

static ir_value lower(struct ir_rewrite *rewrite, struct ir_inst *inst)
{
    struct ir_builder *builder = rewrite->builder;

    if (is_argument(rewrite->old, inst))
        return ir_const(builder, inst->type,
                        (uint64_t)(FIRST_ARGUMENT + inst->imm.ref.index) >>
                            8 * inst->imm.ref.offset_bytes);
    if (inst->op == IR_HANDLE)
        return ir_binary_const(builder, IR_OR, ir_resize(builder, IR_I64, inst->args[0], false),
                               HANDLE_BIT);
    return operand_count(inst) > 0 ? resolve(rewrite, inst) : IR_UNCHANGED;
}

static bool may_have_work(const struct ir_func *func)
{
    return ir_func_has_op(func, IR_HANDLE) || ir_func_has_class(func, IR_CLASS_IMAGE) ||
           (func->kernel && ir_takes_images(func->kernel));
}

/* Such code knows nothing of this kernel's numbers, and would take one for a handle. */
static void refuse_unknown_calls(struct context *ctx, const struct ir_unit *unit)
{
    for (uint32_t i = 0; i < unit->func_count; i++) {
        for (ir_value value = 1; value < unit->funcs[i]->insts.count; value++) {
            if (ir_calls_outside(unit->module, ir_inst(unit->funcs[i], value)))
                fail(ctx, FAILURE_UNSUPPORTED,
                     "a kernel that makes indirect or external calls cannot pass on or choose "
                     "among its image and sampler arguments");
        }
    }
}

void opt_resolve_images(struct context *ctx, struct ir_unit *unit)
{
    struct resolver resolver = {.ctx = ctx, .unit = unit};
    index_vector pending = {0};

    for (uint32_t i = 0; i < unit->func_count; i++) {
        resolver.has_handles |= ir_func_has_op(unit->funcs[i], IR_HANDLE);
        if (may_have_work(unit->funcs[i]) && opt_survey_images(&resolver, unit->funcs[i]))
            vector_push(&ctx->scratch, &pending, i);
    }
    if (resolver.has_handles && !ctx->target->family->has_image_handles)
        fail(ctx, FAILURE_UNSUPPORTED, "%s has no bindless images", ctx->target->name);
    if (resolver.passed.count > 0)
        refuse_unknown_calls(ctx, unit);
    for (uint32_t i = 0; i < pending.count; i++) {
        struct ir_func *func = unit->funcs[pending.items[i]];

        resolver.shape = resolver.has_handles ? ir_analyse_unfused_uniformity(ctx, func) : NULL;
        ir_rewrite(ctx, unit->module, func, &(struct ir_rules){.lower = lower, .data = &resolver});
    }
}
