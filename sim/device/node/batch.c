/* Fetches commands, and runs those that set pipeline state. Everything happens in order and each
 * dispatch leaves the caches empty, so flushes and stalls have nothing to do. */
#include "sim/device/node/batch.h"

#include "sim/device/node/node.h"

#include <inttypes.h>
#include <string.h>

enum command_type { TYPE_MEMORY = 0, TYPE_PIPELINE = 3, TYPE_RESOURCE_BARRIER = 5 };

/* The upper half of a pipeline command's first dword. */
enum pipeline_opcode {
    STATE_BASE_ADDRESS = 0x6101,
    STATE_SIP = 0x6102,
    GPGPU_CSR_BASE_ADDRESS = 0x6104,
    STATE_COMPUTE_MODE = 0x6105,
    STATE_SYSTEM_MEM_FENCE_ADDRESS = 0x6109,
    STATE_CONTEXT_DATA_BASE_ADDRESS = 0x610B,
    STATE_PREFETCH = 0x6003,
    PIPELINE_SELECT = 0x6904,
    MEDIA_VFE_STATE = 0x7000,
    MEDIA_INTERFACE_DESCRIPTOR_LOAD = 0x7002,
    MEDIA_STATE_FLUSH = 0x7004,
    GPGPU_WALKER = 0x7105,
    CFE_STATE = 0x7200,
    COMPUTE_WALKER = 0x7208,
    BINDING_TABLE_POOL_ALLOC = 0x7919,
    PIPE_CONTROL = 0x7A00,
};

enum {
    FIRST_LONG_MEMORY_OPCODE = 0x10,
    MAX_COMMAND_DWORDS = 257,
    MIN_SCRATCH_BYTES = 1024,
    SURFACE_STATE_BYTES = 64,
    LARGE_REGISTERS_BIT = 15,
};

static void *find_bytes(const struct batch *batch, uint64_t address, size_t size)
{
    void *host = space_host(&batch->space, address, size);

    if (host == NULL)
        node_problem("a command uses address 0x%" PRIx64 ", outside any allocation", address);
    return host;
}

bool batch_read(const struct batch *batch, uint64_t address, void *bytes, size_t size)
{
    const void *host = find_bytes(batch, address, size);

    if (host != NULL)
        memcpy(bytes, host, size);
    else
        memset(bytes, 0, size);
    return host != NULL;
}

void batch_write(const struct batch *batch, uint64_t address, const void *bytes, size_t size)
{
    void *host = find_bytes(batch, address, size);

    /* Another thread may be polling this address to learn that earlier results are there. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
    if (host != NULL)
        memcpy(host, bytes, size);
}

static void update_base(uint64_t *base, const uint32_t *dwords)
{
    if (field(dwords[0], 0, 0) != 0)
        *base = address_field(dwords, 12);
}

static void set_bases(struct engine *engine, const uint32_t *command)
{
    engine->stateless_cache = (struct sim_cache_state){(uint8_t)field(command[3], 22, 17),
                                                       (uint8_t)field(command[3], 25, 23)};
    update_base(&engine->general_base, command + 1);
    update_base(&engine->surface_base, command + 4);
    update_base(&engine->dynamic_base, command + 6);
    update_base(&engine->indirect_base, command + 8);
    update_base(&engine->instruction_base, command + 10);
    update_base(&engine->bindless_surface_base, command + 16);
    update_base(&engine->bindless_sampler_base, command + 19);
}

/* The upper half says which bits of the lower half to change. */
static void set_compute_mode(struct engine *engine, uint32_t masked_bits)
{
    if (field(masked_bits, LARGE_REGISTERS_BIT + 16, LARGE_REGISTERS_BIT + 16) != 0)
        engine->has_large_registers = field(masked_bits, LARGE_REGISTERS_BIT, LARGE_REGISTERS_BIT);
}

static void set_media_scratch(struct engine *engine, const uint32_t *command)
{
    engine->scratch_offset = (uint32_t)address_field(command + 1, 10);
    engine->scratch_bytes =
        engine->scratch_offset != 0 ? (uint32_t)MIN_SCRATCH_BYTES << field(command[1], 3, 0) : 0;
}

static void run_pipe_control(const struct batch *batch, const uint32_t *command)
{
    enum post_sync operation = field(command[1], 15, 14);
    uint64_t value = operation == POST_SYNC_TIMESTAMP ? node_timestamp() : qword(command + 4);

    if (operation != POST_SYNC_NONE)
        batch_write(batch, address_field(command + 2, 2), &value, sizeof value);
}

static void run_pipeline_command(struct batch *batch, const uint32_t *command)
{
    struct engine *engine = batch->engine;

    switch ((enum pipeline_opcode)field(command[0], 31, 16)) {
    case STATE_BASE_ADDRESS: set_bases(engine, command); break;
    case STATE_COMPUTE_MODE: set_compute_mode(engine, command[1]); break;
    case MEDIA_VFE_STATE: set_media_scratch(engine, command); break;
    case CFE_STATE:
        engine->scratch_surface = field(command[1], 31, 10) * SURFACE_STATE_BYTES;
        break;
    case MEDIA_INTERFACE_DESCRIPTOR_LOAD: engine->descriptors_offset = command[3]; break;
    case BINDING_TABLE_POOL_ALLOC:
        engine->binding_table_pool = address_field(command + 1, 12);
        break;
    case GPGPU_WALKER: run_gpgpu_walker(batch, command); break;
    case COMPUTE_WALKER: run_compute_walker(batch, command); break;
    case PIPE_CONTROL: run_pipe_control(batch, command); break;
    case STATE_SIP:
    case GPGPU_CSR_BASE_ADDRESS:
    case STATE_SYSTEM_MEM_FENCE_ADDRESS:
    case STATE_CONTEXT_DATA_BASE_ADDRESS:
    case STATE_PREFETCH:
    case PIPELINE_SELECT:
    case MEDIA_STATE_FLUSH: break;
    default: node_problem("unknown pipeline command 0x%08" PRIx32, command[0]);
    }
}

static uint32_t command_length(uint32_t header)
{
    bool is_short = field(header, 31, 29) == TYPE_MEMORY
                        ? field(header, 28, 23) < FIRST_LONG_MEMORY_OPCODE
                        : field(header, 31, 16) == PIPELINE_SELECT;

    return is_short ? 1 : field(header, 7, 0) + 2;
}

static enum step run_next_command(struct batch *batch)
{
    /* Zeroed, because commands are shorter on older devices. */
    uint32_t command[MAX_COMMAND_DWORDS] = {0};

    if (!batch_read(batch, batch->address, command, sizeof *command))
        return STEP_END;
    uint32_t length = command_length(command[0]);

    if (!batch_read(batch, batch->address, command, length * sizeof *command))
        return STEP_END;
    batch->address += length * sizeof *command;

    switch ((enum command_type)field(command[0], 31, 29)) {
    case TYPE_MEMORY: return run_memory_command(batch, command, length);
    case TYPE_PIPELINE: run_pipeline_command(batch, command); return STEP_NEXT;
    case TYPE_RESOURCE_BARRIER: return STEP_NEXT;
    default: node_problem("unknown command 0x%08" PRIx32, command[0]); return STEP_NEXT;
    }
}

bool batch_run(struct batch *batch)
{
    for (;;) {
        uint64_t address = batch->address;
        enum step step = run_next_command(batch);

        if (step == STEP_WAIT)
            batch->address = address;
        if (step != STEP_NEXT)
            return step == STEP_END;
    }
}
