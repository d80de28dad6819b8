/* Turns the two commands that start a kernel, and the state they point to, into a dispatch. */
#include "sim/device/node/batch.h"
#include "sim/device/node/kernels.h"
#include "sim/device/node/node.h"

#include <string.h>

enum {
    DESCRIPTOR_DWORDS = 8,
    POST_SYNC_DWORDS = 5,
    INLINE_BYTES = 32,
    MEDIA_REGISTER_BYTES = 32,
    SURFACE_PITCH_OFFSET = 12,
    INDIRECT_GROUP_COUNTS = 0x2500, /* three registers */
    LARGE_REGISTER_COUNT = 256,
    REGISTER_BLOCK = 32,
    MIN_SIMD = 8,
};

static uint32_t decode_slm_bytes(uint32_t code)
{
    static const uint16_t kib[32] = {0, 1, 2, 4, 8, 16, 32, 64, 24, 48, 96, 128, 192, 256, 384};

    return kib[code] * 1024U;
}

static uint32_t decode_barrier_count(uint32_t code)
{
    static const uint8_t counts[] = {0, 1, 2, 4, 8, 16, 24, 32};

    return counts[code];
}

/* Fills in what both walkers and both descriptors have in the same place. */
static struct sim_dispatch start_dispatch(const struct engine *engine, const uint32_t *command,
                                          const uint32_t *descriptor)
{
    const struct model *model = node_settings()->model;

    return (struct sim_dispatch){
        .entry = engine->instruction_base + offset_field(descriptor[0], 31, 6),
        .instruction_base = engine->instruction_base,
        .simd = (uint32_t)MIN_SIMD << field(command[4], 31, 30),
        .keep_denormals = field(descriptor[2], 19, 19),
        .general_base = engine->general_base,
        .surface_base = engine->surface_base,
        .dynamic_base = engine->dynamic_base,
        .bindless_surface_base = engine->bindless_surface_base,
        .bindless_sampler_base = engine->bindless_sampler_base,
        .sampler_table = engine->dynamic_base + offset_field(descriptor[3], 31, 5),
        .stateless_cache = engine->stateless_cache,
        .subslices = model->subslices,
        .eus_per_subslice = model->eus_per_subslice,
    };
}

static void finish_dispatch(const struct batch *batch, const uint32_t *command,
                            struct sim_dispatch *dispatch)
{
    bool is_indirect = field(command[0], 10, 10);

    for (uint32_t i = 0; is_indirect && i < 3; i++)
        dispatch->group_end[i] = engine_register(batch->engine, INDIRECT_GROUP_COUNTS + 4 * i);
    kernels_run(&batch->space, dispatch);
}

void run_gpgpu_walker(const struct batch *batch, const uint32_t *command)
{
    static const uint8_t start_dwords[] = {5, 8, 11};
    static const uint8_t end_dwords[] = {7, 10, 12};
    const struct engine *engine = batch->engine;
    uint32_t descriptor[DESCRIPTOR_DWORDS];
    uint64_t offset = engine->descriptors_offset + field(command[1], 5, 0) * sizeof descriptor;

    if (!batch_read(batch, engine->dynamic_base + offset, descriptor, sizeof descriptor))
        return;
    struct sim_dispatch dispatch = start_dispatch(engine, command, descriptor);

    for (size_t i = 0; i < 3; i++) {
        dispatch.group_start[i] = command[start_dwords[i]];
        dispatch.group_end[i] = command[end_dwords[i]];
    }
    dispatch.right_mask = command[13];
    dispatch.payload = engine->indirect_base + offset_field(command[3], 31, 6);
    dispatch.scratch_bytes = engine->scratch_bytes;
    dispatch.has_general_heap = (node_settings()->model->flags & MODEL_32_BIT_DRIVER) != 0;
    dispatch.scratch_offset = dispatch.has_general_heap ? engine->scratch_offset : 0;
    dispatch.binding_table = engine->surface_base + offset_field(descriptor[4], 15, 5);
    dispatch.per_thread_bytes = field(descriptor[5], 31, 16) * MEDIA_REGISTER_BYTES;
    dispatch.threads_per_group = field(descriptor[6], 9, 0);
    dispatch.slm_bytes = decode_slm_bytes(field(descriptor[6], 20, 16));
    dispatch.barrier_count = field(descriptor[6], 21, 21);
    dispatch.cross_thread_bytes = field(descriptor[7], 7, 0) * MEDIA_REGISTER_BYTES;
    finish_dispatch(batch, command, &dispatch);
}

static uint32_t register_count(const struct engine *engine, const uint32_t *descriptor)
{
    if ((node_settings()->model->flags & MODEL_VARIABLE_REGISTERS) != 0)
        return (field(descriptor[2], 30, 26) + 1) * REGISTER_BLOCK;
    return engine->has_large_registers ? LARGE_REGISTER_COUNT : 0;
}

/* The state may outlive its surface, so a missing one only means that there is no scratch. */
static uint32_t scratch_bytes(const struct batch *batch)
{
    const struct engine *engine = batch->engine;
    uint64_t state = engine->surface_base + engine->scratch_surface;
    const uint32_t *pitch = space_host(&batch->space, state + SURFACE_PITCH_OFFSET, sizeof *pitch);

    return engine->scratch_surface != 0 && pitch != NULL ? field(*pitch, 17, 0) + 1 : 0;
}

/* The driver takes a timestamp of 1 to mean that the kernel has not ended. */
static uint64_t walker_timestamp(void)
{
    return node_timestamp() & ~UINT64_C(1);
}

static void signal_end(const struct batch *batch, const uint32_t *post_sync, uint64_t start)
{
    uint64_t address = address_field(post_sync + 1, 0);
    uint64_t end = walker_timestamp();
    uint64_t times[] = {start, start, end, end};
    bool is_wide = (node_settings()->model->flags & MODEL_WIDE_TIMESTAMPS) != 0;
    size_t size = is_wide ? sizeof(uint64_t) : sizeof(uint32_t);

    if (field(post_sync[0], 1, 0) == POST_SYNC_DATA)
        batch_write(batch, address, post_sync + 3, sizeof(uint64_t));
    for (size_t i = 0; field(post_sync[0], 1, 0) == POST_SYNC_TIMESTAMP && i < 4; i++)
        batch_write(batch, address + i * size, &times[i], size);
}

void run_compute_walker(const struct batch *batch, const uint32_t *command)
{
    const struct engine *engine = batch->engine;
    const uint32_t *descriptor = command + (node_settings()->model->walker == WALKER_XE ? 18 : 19);
    const uint32_t *post_sync = descriptor + DESCRIPTOR_DWORDS;
    struct sim_dispatch dispatch = start_dispatch(engine, command, descriptor);
    uint64_t start = walker_timestamp();

    for (unsigned i = 0; i < 3; i++) {
        dispatch.local_size[i] = field(command[6], 10 * i + 9, 10 * i) + 1;
        dispatch.group_end[i] = command[7 + i];
        dispatch.group_start[i] = command[10 + i];
    }
    dispatch.payload = engine->general_base + offset_field(command[3], 31, 6);
    dispatch.walk_order = field(command[4], 24, 22);
    dispatch.inline_bytes = field(command[4], 25, 25) * INLINE_BYTES;
    dispatch.generated_ids = field(command[4], 29, 29) != 0 ? field(command[4], 28, 26) : 0;
    dispatch.right_mask = command[5];
    memcpy(dispatch.inline_data, post_sync + POST_SYNC_DWORDS, dispatch.inline_bytes);
    dispatch.grf_count = register_count(engine, descriptor);
    dispatch.binding_table = engine->binding_table_pool + offset_field(descriptor[4], 20, 5);
    dispatch.threads_per_group = field(descriptor[5], 9, 0);
    dispatch.slm_bytes = decode_slm_bytes(field(descriptor[5], 20, 16));
    dispatch.barrier_count = decode_barrier_count(field(descriptor[5], 30, 28));
    dispatch.scratch_surface = engine->scratch_surface;
    dispatch.scratch_bytes = scratch_bytes(batch);
    finish_dispatch(batch, command, &dispatch);
    signal_end(batch, post_sync, start);
}
