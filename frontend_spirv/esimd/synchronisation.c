/* The intrinsics for fences, barriers and the size of local memory. */
#include "frontend_spirv/assembly/assembly.h"
#include "frontend_spirv/esimd/messages.h"
#include "ir/unit.h"

enum { ROLE_BIT = 14, PRODUCERS_BIT = 16, CONSUMERS_BIT = 24 };

/* barrier() asks for the local kind, and programs count on it for global memory too. */
void esimd_call_fence(const struct esimd_call *call)
{
    enum { LOCAL = 0x20, FLUSHES = 0x5e };
    const bool is_local = (esimd_constant(call, 0) & (LOCAL | FLUSHES)) == LOCAL;

    spirv_emit_sync(call->esimd->builder, IR_FENCE,
                    (struct ir_sync){IR_MEMORY_LOCAL | IR_MEMORY_GLOBAL,
                                     is_local ? IR_SCOPE_WORK_GROUP : IR_SCOPE_DEVICE,
                                     IR_ORDER_BOTH});
}

/* A fence here flushes and invalidates what its scope needs, whichever of those is asked for. */
void esimd_call_lsc_fence(const struct esimd_call *call)
{
    enum { UNIT = 1, FLUSH, SCOPE, GROUP = 0, LAST_OF_DEVICE = 3 };
    static const uint8_t memories[] = {IR_MEMORY_GLOBAL, IR_MEMORY_GLOBAL, IR_MEMORY_IMAGE,
                                       IR_MEMORY_LOCAL};
    const uint32_t unit = esimd_constant(call, UNIT), scope = esimd_constant(call, SCOPE);
    const bool is_for_group = scope == GROUP && esimd_constant(call, FLUSH) == 0;

    esimd_require(call, unit < COUNT_OF(memories), "this kind of memory");
    spirv_emit_sync(call->esimd->builder, IR_FENCE,
                    (struct ir_sync){memories[unit],
                                     scope > LAST_OF_DEVICE ? IR_SCOPE_SYSTEM
                                     : is_for_group         ? IR_SCOPE_WORK_GROUP
                                                            : IR_SCOPE_DEVICE,
                                     IR_ORDER_BOTH});
}

/* The detail is whether it is split. */
void esimd_call_barrier(const struct esimd_call *call)
{
    const enum ir_barrier_part part = !call->detail             ? IR_WHOLE_BARRIER
                                      : esimd_constant(call, 0) ? IR_BARRIER_SIGNAL
                                                                : IR_BARRIER_WAIT;

    spirv_emit_barrier_part(call->esimd->builder, part,
                            (struct ir_sync){0, IR_SCOPE_WORK_GROUP, IR_ORDER_BOTH});
}

static void emit_named_barrier(const struct esimd_call *call, enum ir_barrier_part part,
                               ir_value operand)
{
    const struct spirv_reader *reader = call->esimd->reader;
    struct ir_inst inst = {.op = IR_NAMED_BARRIER, .args = {operand}};

    if (!reader->ctx->target->family->barrier.is_named)
        spirv_unsupported(reader->module, "ESIMD's named barriers are not supported on %s",
                          reader->ctx->target->name);
    esimd_require(call, !reader->environment.is_invoked, "invoke_simd");
    inst.imm.barrier = (struct ir_barrier){{.scope = IR_SCOPE_WORK_GROUP}, (uint8_t)part};
    ir_emit(call->esimd->builder, inst);
}

/* Adds an argument to the dword of a signal, from that bit on. */
static ir_value with_field(const struct esimd_call *call, ir_value dword, uint32_t index,
                           uint32_t bit)
{
    struct ir_builder *builder = call->esimd->builder;

    return ir_binary(builder, IR_OR, dword,
                     ir_binary_const(builder, IR_SHL, esimd_integer(call, index, IR_I32), bit));
}

void esimd_call_named_arrival(const struct esimd_call *call)
{
    enum { ID, ROLE, PRODUCERS, CONSUMERS };
    ir_value dword = with_field(call, esimd_integer(call, ID, IR_I32), ROLE, ROLE_BIT);

    dword = with_field(call, dword, PRODUCERS, PRODUCERS_BIT);
    emit_named_barrier(call, IR_BARRIER_SIGNAL, with_field(call, dword, CONSUMERS, CONSUMERS_BIT));
}

/* With this signal, every thread both produces and consumes. */
void esimd_call_named_barrier(const struct esimd_call *call)
{
    enum { SIGNALS, ID, THREADS };
    const ir_value id = esimd_integer(call, ID, IR_I32);

    if (esimd_constant(call, SIGNALS) & 1)
        emit_named_barrier(
            call, IR_BARRIER_SIGNAL,
            with_field(call, with_field(call, id, THREADS, PRODUCERS_BIT), THREADS, CONSUMERS_BIT));
    else
        emit_named_barrier(call, IR_BARRIER_WAIT, id);
}

void esimd_call_slm_init(const struct esimd_call *call)
{
    struct ir_kernel *kernel = call->esimd->kernel;

    esimd_require(call, kernel != NULL, "a caller other than the kernel");
    kernel->slm_bytes = max_u32(kernel->slm_bytes, esimd_constant(call, 0));
}

/* The scoreboard waits for a value wherever it is used, so only the order is left to keep. */
void esimd_call_wait(const struct esimd_call *call)
{
    visa_keep_order(call->esimd->builder);
}
