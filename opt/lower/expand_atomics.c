/* Emulates the atomic operations that the device lacks.
 *
 *     %old = atomic f32 local fadd %p, %x
 * becomes
 *     loop: %old = phi i32 entry %first, loop %seen
 *           %new = the bits of %old + %x
 *           %seen = atomic i32 local compare_exchange %p, %new, %old
 *           %lost = ne bool %seen, %old;  br %lost, loop, done
 */
#include "ir/build/rewrite.h"
#include "opt/flow_builder.h"
#include "opt/memory/bytes.h"
#include "opt/passes.h"
#include "target/target.h"

static bool has_message(const struct target_family *family, const struct ir_inst *inst,
                        enum ir_atomic atomic)
{
    const enum ir_space space = inst->imm.access.space;
    const enum target_atomic kind = atomic == IR_ATOMIC_FADD               ? ATOMIC_FLOAT_ADD
                                    : atomic > IR_ATOMIC_FADD              ? ATOMIC_FLOAT_MIN_MAX
                                    : atomic == IR_ATOMIC_COMPARE_EXCHANGE ? ATOMIC_COMPARE_EXCHANGE
                                                                           : ATOMIC_INTEGER;

    return space != IR_SPACE_PRIVATE &&
           target_has_atomic(family, kind, space == IR_SPACE_LOCAL, ir_type_bytes(inst->type));
}

static bool is_native(const struct target_family *family, const struct ir_inst *inst)
{
    const enum ir_atomic atomic = inst->imm.access.atomic;

    return has_message(family, inst, atomic) &&
           ir_type_is_float(inst->type) == (atomic >= IR_ATOMIC_FADD);
}

/* What the operation leaves in memory. */
static ir_value combine(struct ir_builder *builder, const struct ir_inst *inst, ir_value old)
{
    static const uint8_t ops[] = {
        [IR_ATOMIC_ADD] = IR_ADD,   [IR_ATOMIC_SUB] = IR_SUB,   [IR_ATOMIC_SMIN] = IR_SMIN,
        [IR_ATOMIC_SMAX] = IR_SMAX, [IR_ATOMIC_UMIN] = IR_UMIN, [IR_ATOMIC_UMAX] = IR_UMAX,
        [IR_ATOMIC_AND] = IR_AND,   [IR_ATOMIC_OR] = IR_OR,     [IR_ATOMIC_XOR] = IR_XOR,
        [IR_ATOMIC_FADD] = IR_FADD, [IR_ATOMIC_FMIN] = IR_FMIN, [IR_ATOMIC_FMAX] = IR_FMAX,
    };

    if (inst->imm.access.atomic == IR_ATOMIC_EXCHANGE)
        return inst->args[1];
    if (inst->imm.access.atomic != IR_ATOMIC_COMPARE_EXCHANGE)
        return ir_binary(builder, ops[inst->imm.access.atomic], old, inst->args[1]);

    const ir_value expected = opt_as_integer(builder, inst->args[2]);

    return ir_ternary(builder, IR_SELECT,
                      ir_binary(builder, IR_EQ, opt_as_integer(builder, old), expected),
                      inst->args[1], old);
}

static struct ir_access plain_access(enum ir_space space, enum ir_type type)
{
    return (struct ir_access){.space = (uint8_t)space,
                              .element = (uint8_t)type,
                              .count = 1,
                              .alignment_log2 = (uint8_t)lowest_bit(ir_type_bytes(type))};
}

static ir_value emit_atomic(struct ir_builder *builder, enum ir_space space, enum ir_atomic atomic,
                            ir_value address, ir_value value, ir_value comparand)
{
    struct ir_access access = plain_access(space, ir_type_of(builder->func, value));

    access.atomic = (uint8_t)atomic;
    return ir_emit(builder, (struct ir_inst){.op = IR_ATOMIC,
                                             .type = access.element,
                                             .args = {address, value, comparand},
                                             .imm.access = access});
}

static ir_value update_plainly(struct ir_builder *builder, const struct ir_inst *inst,
                               uint16_t flags)
{
    const struct ir_access access = plain_access(inst->imm.access.space, inst->type);
    ir_value old;

    ir_load(builder, access, flags, inst->args[0], &old);

    const ir_value updated = combine(builder, inst, old);

    ir_store(builder, access, flags, inst->args[0], &updated);
    return old;
}

/* Works on the aligned word around a narrow value. */
static ir_value compare_and_swap(struct ir_builder *builder, const struct ir_inst *inst)
{
    const enum ir_space space = inst->imm.access.space;
    const uint32_t size = ir_type_bytes(inst->type);
    const enum ir_type type = ir_integer_type(max_u32(size, 4));
    const ir_value byte = ir_binary_const(builder, IR_AND, inst->args[0], size < 4 ? 3 : 0);
    const ir_value address = ir_binary(builder, IR_SUB, inst->args[0], byte);
    const ir_value shift =
        ir_binary_const(builder, IR_SHL, ir_resize(builder, IR_I32, byte, false), 3);
    ir_value first;

    ir_load(builder, plain_access(space, type), IR_VOLATILE, address, &first);

    const ir_value word = opt_begin_loop(builder, first);
    const ir_value old =
        opt_take_bytes(builder, inst->type, ir_binary(builder, IR_LSHR, word, shift), 0);
    const ir_value updated = opt_as_integer(builder, combine(builder, inst, old));
    const ir_value flips = ir_binary(builder, IR_XOR, opt_as_integer(builder, old), updated);
    const ir_value placed =
        ir_binary(builder, IR_SHL, ir_resize(builder, type, flips, false), shift);
    const ir_value found = emit_atomic(builder, space, IR_ATOMIC_COMPARE_EXCHANGE, address,
                                       ir_binary(builder, IR_XOR, word, placed), word);

    opt_end_loop(builder, word, found, ir_binary(builder, IR_NE, found, word));
    return old;
}

static void emit_sync(struct ir_builder *builder, enum ir_op op)
{
    struct ir_inst inst = {.op = (uint8_t)op};

    inst.imm.sync = (struct ir_sync){IR_MEMORY_LOCAL, IR_SCOPE_WORK_GROUP, IR_ORDER_BOTH};
    ir_emit(builder, inst);
}

/* The lock is released inside the loop: a lane that left with it would wait for the others, and
 * they for the lock. */
static ir_value update_under_lock(struct ir_builder *builder, const struct ir_inst *inst,
                                  uint32_t lock_address)
{
    const ir_value lock = ir_const(builder, IR_I32, lock_address);
    const ir_value zero = ir_const(builder, IR_I32, 0), one = ir_const(builder, IR_I32, 1);
    const ir_value unused = opt_begin_loop(builder, zero);
    const ir_value holder =
        emit_atomic(builder, IR_SPACE_LOCAL, IR_ATOMIC_COMPARE_EXCHANGE, lock, one, zero);
    const ir_block_id after = opt_begin_if(builder, ir_binary(builder, IR_EQ, holder, zero));
    const ir_value old = update_plainly(builder, inst, IR_VOLATILE);

    emit_sync(builder, IR_FENCE);
    emit_atomic(builder, IR_SPACE_LOCAL, IR_ATOMIC_EXCHANGE, lock, zero, IR_NONE);
    emit_sync(builder, IR_FENCE);
    opt_end_if(builder, after);

    const ir_value nothing = ir_const(builder, inst->type, 0);
    const ir_value result = ir_phi(builder, inst->type, 2);

    ir_args(builder->func, result).items[0] = nothing;
    ir_args(builder->func, result).items[1] = old;
    opt_end_loop(builder, unused, zero, ir_binary(builder, IR_NE, holder, zero));
    return result;
}

static void clear_lock(struct ir_rewrite *rewrite)
{
    struct ir_builder *builder = rewrite->builder;
    const struct ir_kernel *kernel = rewrite->old->kernel;

    if (!kernel || !kernel->slm_lock)
        return;

    const ir_value zero = ir_const(builder, IR_I32, 0);

    ir_store(builder, plain_access(IR_SPACE_LOCAL, IR_I32), IR_VOLATILE,
             ir_const(builder, IR_I32, kernel->slm_lock), &zero);
    emit_sync(builder, IR_BARRIER);
}

static ir_value exchange_bits(struct ir_builder *builder, const struct ir_inst *inst)
{
    const ir_value comparand =
        inst->args[2] == IR_NONE ? IR_NONE : opt_as_integer(builder, inst->args[2]);
    const ir_value old =
        emit_atomic(builder, inst->imm.access.space, inst->imm.access.atomic, inst->args[0],
                    opt_as_integer(builder, inst->args[1]), comparand);

    return ir_convert(builder, IR_BITCAST, inst->type, old);
}

static ir_value lower(struct ir_rewrite *rewrite, struct ir_inst *inst)
{
    struct ir_builder *builder = rewrite->builder;
    const struct ir_kernel *kernel = rewrite->data;
    const struct ir_access access = inst->imm.access;

    if (inst->op != IR_ATOMIC || is_native(builder->ctx->target->family, inst))
        return IR_UNCHANGED;
    if (access.space == IR_SPACE_PRIVATE)
        return update_plainly(builder, inst, 0);
    if (access.space == IR_SPACE_LOCAL && ir_type_bytes(inst->type) == 8 && kernel &&
        kernel->slm_lock)
        return update_under_lock(builder, inst, kernel->slm_lock);
    if (has_message(builder->ctx->target->family, inst, access.atomic))
        return exchange_bits(builder, inst);
    return compare_and_swap(builder, inst);
}

static bool has_work(const struct context *ctx, const struct ir_func *func)
{
    for (ir_value value = 1; ir_func_has_op(func, IR_ATOMIC) && value < func->insts.count;
         value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (inst->op == IR_ATOMIC && !is_native(ctx->target->family, inst))
            return true;
    }
    return func->kernel && func->kernel->slm_lock;
}

void opt_expand_atomics(struct context *ctx, struct ir_unit *unit)
{
    for (uint32_t i = 0; i < unit->func_count; i++) {
        if (has_work(ctx, unit->funcs[i]))
            ir_rewrite(
                ctx, unit->module, unit->funcs[i],
                &(struct ir_rules){.begin = clear_lock, .lower = lower, .data = unit->kernel});
    }
}
