/* The command streamer's own instruction set (MI_*): jumps, registers, stores and semaphores. */
#include "sim/device/node/batch.h"
#include "sim/device/node/node.h"

#include <inttypes.h>
#include <string.h>

enum memory_opcode {
    MI_NOOP = 0x00,
    MI_USER_INTERRUPT = 0x02,
    MI_ARB_CHECK = 0x05,
    MI_ARB_ON_OFF = 0x08,
    MI_MEM_FENCE = 0x09,
    MI_BATCH_BUFFER_END = 0x0A,
    MI_MATH = 0x1A,
    MI_SEMAPHORE_WAIT = 0x1C,
    MI_STORE_DATA_IMM = 0x20,
    MI_LOAD_REGISTER_IMM = 0x22,
    MI_STORE_REGISTER_MEM = 0x24,
    MI_LOAD_REGISTER_MEM = 0x29,
    MI_LOAD_REGISTER_REG = 0x2A,
    MI_ATOMIC = 0x2F,
    MI_BATCH_BUFFER_START = 0x31,
};

/* Offsets in an engine's page of registers. */
enum {
    RENDER_PAGE = 0x2000,
    TIMESTAMP_LOW = 0x358,
    TIMESTAMP_HIGH = 0x35C,
    CONTEXT_TIMESTAMP = 0x3A8,
    GENERAL_REGISTERS = 0x600,
    GENERAL_REGISTER_COUNT = 16,
};

enum comparison { GREATER, GREATER_OR_EQUAL, LESS, LESS_OR_EQUAL, EQUAL, NOT_EQUAL };

enum atomic_opcode { ATOMIC_MOVE = 4, ATOMIC_INCREMENT, ATOMIC_DECREMENT, ATOMIC_ADD };

enum math_opcode {
    MATH_LOAD = 0x080,
    MATH_LOAD_ZERO = 0x081,
    MATH_ADD = 0x100,
    MATH_SUBTRACT,
    MATH_AND,
    MATH_OR,
    MATH_STORE = 0x180,
};

enum math_operand {
    MATH_SOURCE_A = 0x20,
    MATH_SOURCE_B,
    MATH_RESULT = 0x31,
    MATH_ZERO_FLAG,
    MATH_CARRY_FLAG,
    MATH_OPERAND_COUNT = 1 << 10
};

uint32_t engine_register(const struct engine *engine, uint32_t offset)
{
    switch (offset % REGISTER_PAGE_BYTES) {
    case TIMESTAMP_LOW:
    case CONTEXT_TIMESTAMP: return (uint32_t)node_timestamp();
    case TIMESTAMP_HIGH: return (uint32_t)(node_timestamp() >> 32);
    default: return engine->registers[offset % REGISTER_PAGE_BYTES / sizeof(uint32_t)];
    }
}

/* Registers on other pages configure caches and clocks, which are not modelled. */
static void set_register(struct engine *engine, uint32_t dword, uint32_t value)
{
    uint32_t page = offset_field(dword, 22, 12);

    if (page == 0 || page == RENDER_PAGE)
        engine->registers[field(dword, 11, 2)] = value;
}

static enum step jump(struct batch *batch, const uint32_t *command)
{
    bool is_call = field(command[0], 22, 22);

    if (field(command[0], 15, 15) != 0 || (is_call && batch->depth == MAX_BATCH_DEPTH)) {
        node_problem("a predicated or too deeply nested batch");
        return STEP_END;
    }
    if (is_call)
        batch->returns[batch->depth++] = batch->address;
    batch->address = address_field(command + 1, 2);
    return STEP_NEXT;
}

static enum step end_batch(struct batch *batch)
{
    if (batch->depth == 0)
        return STEP_END;
    batch->address = batch->returns[--batch->depth];
    return STEP_NEXT;
}

static bool holds(enum comparison comparison, uint32_t value, uint32_t reference)
{
    switch (comparison) {
    case GREATER: return value > reference;
    case GREATER_OR_EQUAL: return value >= reference;
    case LESS: return value < reference;
    case LESS_OR_EQUAL: return value <= reference;
    case EQUAL: return value == reference;
    default: return value != reference;
    }
}

static enum step wait_on_semaphore(const struct batch *batch, const uint32_t *command)
{
    uint32_t value;

    if (!batch_read(batch, address_field(command + 2, 2), &value, sizeof value))
        return STEP_NEXT;
    return holds(field(command[0], 14, 12), value, command[1]) ? STEP_NEXT : STEP_WAIT;
}

static void run_atomic(const struct batch *batch, const uint32_t *command)
{
    size_t size = field(command[0], 20, 19) != 0 ? sizeof(uint64_t) : sizeof(uint32_t);
    uint64_t address = address_field(command + 1, 2);
    uint64_t operand = command[3] | (uint64_t)command[5] << 32;
    uint64_t value = 0;

    batch_read(batch, address, &value, size);
    switch ((enum atomic_opcode)field(command[0], 12, 8)) {
    case ATOMIC_MOVE: value = operand; break;
    case ATOMIC_INCREMENT: value++; break;
    case ATOMIC_DECREMENT: value--; break;
    case ATOMIC_ADD: value += operand; break;
    default: node_problem("unknown atomic command 0x%08" PRIx32, command[0]);
    }
    batch_write(batch, address, &value, size);
}

static void run_math_instruction(uint64_t *operands, uint32_t instruction)
{
    uint64_t *target = &operands[field(instruction, 19, 10)];
    uint64_t *result = &operands[MATH_RESULT];
    uint64_t a = operands[MATH_SOURCE_A];
    uint64_t b = operands[MATH_SOURCE_B];
    bool carry = false;

    switch ((enum math_opcode)field(instruction, 31, 20)) {
    case MATH_LOAD:
    case MATH_STORE: *target = operands[field(instruction, 9, 0)]; return;
    case MATH_LOAD_ZERO: *target = 0; return;
    case MATH_ADD: carry = __builtin_add_overflow(a, b, result); break;
    case MATH_SUBTRACT: carry = __builtin_sub_overflow(a, b, result); break;
    case MATH_AND: *result = a & b; break;
    case MATH_OR: *result = a | b; break;
    default: node_problem("unknown math command 0x%08" PRIx32, instruction);
    }
    operands[MATH_ZERO_FLAG] = *result == 0 ? UINT64_MAX : 0;
    operands[MATH_CARRY_FLAG] = carry ? UINT64_MAX : 0;
}

static void run_math(struct engine *engine, const uint32_t *command, uint32_t length)
{
    uint32_t *general = &engine->registers[GENERAL_REGISTERS / sizeof(uint32_t)];
    uint64_t operands[MATH_OPERAND_COUNT] = {0};

    memcpy(operands, general, GENERAL_REGISTER_COUNT * sizeof *operands);
    for (uint32_t i = 1; i < length; i++)
        run_math_instruction(operands, command[i]);
    memcpy(general, operands, GENERAL_REGISTER_COUNT * sizeof *operands);
}

enum step run_memory_command(struct batch *batch, const uint32_t *command, uint32_t length)
{
    struct engine *engine = batch->engine;
    uint32_t value;

    switch ((enum memory_opcode)field(command[0], 28, 23)) {
    case MI_BATCH_BUFFER_START: return jump(batch, command);
    case MI_BATCH_BUFFER_END: return end_batch(batch);
    case MI_SEMAPHORE_WAIT: return wait_on_semaphore(batch, command);
    case MI_ATOMIC: run_atomic(batch, command); break;
    case MI_MATH: run_math(engine, command, length); break;
    case MI_STORE_DATA_IMM:
        batch_write(batch, address_field(command + 1, 2), command + 3,
                    field(command[0], 21, 21) != 0 ? sizeof(uint64_t) : sizeof(uint32_t));
        break;
    case MI_LOAD_REGISTER_IMM:
        for (uint32_t i = 1; i + 1 < length; i += 2)
            set_register(engine, command[i], command[i + 1]);
        break;
    case MI_LOAD_REGISTER_REG:
        set_register(engine, command[2], engine_register(engine, command[1]));
        break;
    case MI_LOAD_REGISTER_MEM:
        batch_read(batch, address_field(command + 2, 2), &value, sizeof value);
        set_register(engine, command[1], value);
        break;
    case MI_STORE_REGISTER_MEM:
        value = engine_register(engine, command[1]);
        batch_write(batch, address_field(command + 2, 2), &value, sizeof value);
        break;
    case MI_NOOP:
    case MI_USER_INTERRUPT:
    case MI_ARB_CHECK:
    case MI_ARB_ON_OFF:
    case MI_MEM_FENCE: break;
    default: node_problem("unknown memory command 0x%08" PRIx32, command[0]);
    }
    return STEP_NEXT;
}
