/* A hardware thread: the state that it starts with (P1 to P6), and its instruction loop. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/execute/execute.h"
#include "sim/memory/memory.h"

enum { REGISTER_FILLER = 0xCD, ID_BYTES = 2, SCRATCH_ALIGNMENT = 1024, PAYLOAD_ALIGNMENT = 64 };

static void define_registers(struct thread *thread, uint32_t at, const void *data, uint32_t size)
{
    memcpy(thread->registers + at, data, size);
    memset(thread->unwritten + at, 0, size);
}

static void undefine_registers(struct thread *thread, uint32_t at, uint32_t size)
{
    memset(thread->registers + at, REGISTER_FILLER, size);
    if (!thread->sim->options.unchecked)
        memset(thread->unwritten + at, UINT8_MAX, size);
}

/* After an earlier thread of the dispatch, only what that may have written needs clearing. */
static void clear_registers(struct thread *thread)
{
    const struct sim *sim = thread->sim;
    const uint64_t in_use = low_mask(divide_rounding_up(sim->grf_limit, REGISTER_BLOCK_BYTES)) |
                            low_mask(ACC_BYTES / REGISTER_BLOCK_BYTES)
                                << AT_ACC / REGISTER_BLOCK_BYTES;

    for (uint64_t blocks = thread->epoch == sim->epoch ? in_use & sim->written_blocks : in_use;
         blocks;) {
        const uint32_t first = lowest_bit(blocks);
        const uint32_t count = lowest_bit(~(blocks >> first));

        undefine_registers(thread, first * REGISTER_BLOCK_BYTES, count * REGISTER_BLOCK_BYTES);
        blocks &= ~low_mask(first + count);
    }
    undefine_registers(thread, AT_FLAG, AT_GATHERED - AT_FLAG);
    memset(thread->registers + AT_CR, 0, REGISTER_BYTES - AT_CR);
    thread->epoch = sim->options.no_fast_paths ? 0 : sim->epoch;
}

/* Kernels find their slice of private memory by packing the fields of sr0.0 and msg0.0. */
static void write_position(struct thread *thread)
{
    const struct sim *sim = thread->sim;
    const uint32_t threads_per_eu = sim_threads_per_eu(sim->platform, sim->dispatch.grf_count);
    const uint32_t eu = thread->slot / threads_per_eu;
    const uint32_t low_eu_bits = sim->platform->family >= SIM_XE2 ? 3 : 2;
    const uint32_t high_eu_shift = sim->platform->family >= SIM_XE_HPC ? 8 : 7;

    store_u32(thread->registers + AT_SR, thread->slot % threads_per_eu |
                                             bit_field(eu, low_eu_bits - 1, 0) << 4 |
                                             eu >> low_eu_bits << high_eu_shift);
    store_u32(thread->registers + AT_MSG, eu >> low_eu_bits);
}

static void write_header(struct thread *thread)
{
    const struct sim *sim = thread->sim;
    const struct sim_dispatch *dispatch = &sim->dispatch;
    const struct group *group = thread->group;
    uint32_t r0[SIM_MAX_GRF_BYTES / 4] = {
        [1] = group->id[0], [6] = group->id[1], [7] = group->id[2]};

    r0[2] = sim_barrier_byte(thread) << 24;
    r0[3] = (uint32_t)(dispatch->sampler_table - dispatch->dynamic_base);
    if (sim->platform->family >= SIM_XE_HPG) {
        r0[0] = (uint32_t)(dispatch->payload - dispatch->general_base) & ~(PAYLOAD_ALIGNMENT - 1U);
        r0[2] |= thread->index;
        r0[5] = dispatch->scratch_surface << 4 & ~(SCRATCH_ALIGNMENT - 1U);
    } else {
        r0[5] =
            thread->slot |
            (dispatch->scratch_offset + thread->slot * dispatch->scratch_bytes) / SCRATCH_ALIGNMENT
                << 10;
    }
    define_registers(thread, 0, r0, sim->platform->grf_bytes);
}

static bool load_payload_part(struct thread *thread, uint32_t at, uint64_t address, uint32_t size)
{
    struct sim *sim = thread->sim;

    if (size == 0)
        return true;
    const uint8_t *data = sim_global_memory(sim, address, size);

    if (!data || (uint64_t)at + size > sim->grf_limit) {
        sim_refuse(sim, data ? "the payload does not fit in the registers"
                             : "the payload is outside every allocation");
        return false;
    }
    define_registers(thread, at, data, size);
    return true;
}

static bool load_payload(struct thread *thread)
{
    const struct sim_dispatch *dispatch = &thread->sim->dispatch;
    const uint32_t grf_bytes = thread->sim->platform->grf_bytes;
    const uint64_t own_block = dispatch->payload + dispatch->cross_thread_bytes +
                               (uint64_t)thread->index * dispatch->per_thread_bytes;

    return load_payload_part(thread, grf_bytes, own_block, dispatch->per_thread_bytes) &&
           load_payload_part(thread, grf_bytes + dispatch->per_thread_bytes, dispatch->payload,
                             dispatch->cross_thread_bytes);
}

/* Returns where the ids end. */
static uint32_t generate_local_ids(struct thread *thread, uint32_t at)
{
    static const uint8_t walk_orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                             {2, 0, 1}, {1, 2, 0}, {2, 1, 0}};
    const struct sim_dispatch *dispatch = &thread->sim->dispatch;
    const uint8_t *order = walk_orders[dispatch->walk_order % COUNT_OF(walk_orders)];
    const uint32_t row_bytes =
        align_u32(dispatch->simd * ID_BYTES, thread->sim->platform->grf_bytes);
    uint16_t ids[3][SIM_MAX_LANES] = {{0}};
    uint32_t id[3]; /* in the order of the walk */

    for (uint32_t i = 0, linear = thread->index * dispatch->simd; i < 3; i++) {
        id[i] = linear % dispatch->local_size[order[i]];
        linear /= dispatch->local_size[order[i]];
    }
    for (uint32_t lane = 0; lane < dispatch->simd;) {
        const uint32_t end = min_u32(dispatch->simd, lane + dispatch->local_size[order[0]] - id[0]);
        uint16_t *const rows[3] = {ids[order[0]], ids[order[1]], ids[order[2]]};

        for (; lane < end; lane++) {
            rows[0][lane] = (uint16_t)id[0]++;
            rows[1][lane] = (uint16_t)id[1];
            rows[2][lane] = (uint16_t)id[2];
        }
        id[0] = 0;
        for (uint32_t i = 1; i < 3 && ++id[i] == dispatch->local_size[order[i]]; i++)
            id[i] = 0;
    }
    for_each_bit (dimension, dispatch->generated_ids & 7) {
        define_registers(thread, at, ids[dimension], row_bytes);
        at += row_bytes;
    }
    return at;
}

static bool reserve_scratch(struct thread *thread)
{
    const uint32_t size = thread->sim->dispatch.scratch_bytes + thread->sim->second_scratch_bytes;

    if (size > thread->scratch_capacity) {
        free(thread->scratch);
        free(thread->scratch_written);
        thread->scratch = calloc(size, 1);
        thread->scratch_written = calloc(size, 1);
        thread->scratch_used = 0;
        thread->scratch_capacity = thread->scratch && thread->scratch_written ? size : 0;
        if (!thread->scratch_capacity) {
            sim_refuse(thread->sim, "out of memory");
            return false;
        }
    } else if (thread->scratch_used) {
        memset(thread->scratch, 0, thread->scratch_used);
        memset(thread->scratch_written, 0, thread->scratch_used);
        thread->scratch_used = 0;
    }
    return true;
}

bool sim_start_thread(struct thread *thread)
{
    struct sim *sim = thread->sim;
    const struct sim_dispatch *dispatch = &sim->dispatch;
    const bool is_last = thread->index + 1 == dispatch->threads_per_group;

    thread->state = THREAD_RUNNING;
    thread->active = (uint32_t)low_mask(dispatch->simd) & (is_last ? dispatch->right_mask : ~0U);
    thread->call_mask = thread->active;
    thread->parked_count = 0;
    thread->executed = thread->barriers_signalled = thread->barriers_awaited = 0;
    thread->has_acc_high = false;
    memset(thread->acc_high, 0, SIM_MAX_LANES * sizeof *thread->acc_high);
    sim_reset_cursor(thread);
    if (sim->options.estimate_cycles)
        sim_time_start(thread);
    sim->counts.threads++;

    clear_registers(thread);
    write_header(thread);
    write_position(thread);
    store_u32(thread->registers + AT_SR + 8, thread->active);
    store_u32(thread->registers + AT_SR + 12, thread->active);
    if (dispatch->keep_denormals)
        store_u32(thread->registers + AT_CR, CR_KEEP_F_DENORMALS);

    thread->next = sim_op_at(sim, dispatch->entry);
    if (!thread->next) {
        sim_refuse(sim, "out of memory");
        return false;
    }
    if (sim->platform->family < SIM_XE_HPG)
        return load_payload(thread) && reserve_scratch(thread);
    uint32_t at = sim->platform->grf_bytes;

    if (dispatch->generated_ids)
        at = generate_local_ids(thread, at);
    define_registers(thread, at, dispatch->inline_data, dispatch->inline_bytes);
    return reserve_scratch(thread);
}

/* Runs until the thread has executed `last` instructions or cannot go on. With `checks_waits`, it
 * also stops where the stretch ends. */
static inline __attribute__((always_inline)) void run_until(struct thread *thread, uint64_t last,
                                                            bool checks_waits, bool is_timed)
{
    const uint64_t epoch = thread->sim->epoch;
    uint64_t executed = thread->executed;

    do {
        struct op *op = thread->next;

        thread->op = op;
        if (__builtin_expect(op->epoch != epoch, 0) && !sim_refresh_op(thread, op))
            break;
        uint32_t lanes = sim_unmasked_lanes(thread, op);

        if (__builtin_expect(op->is_gated, 0))
            lanes &= sim_predicate(thread, op);
        thread->next = op->next;
        thread->executed = ++executed;
        if (checks_waits)
            sim_check_in_stretch(thread, op, lanes);
        if (is_timed)
            sim_time_op(thread, op);
        op->run(thread, op, lanes);
    } while (executed < last && thread->state == THREAD_RUNNING &&
             (!checks_waits || thread->cursor.first));
}

static inline void run_proved(struct thread *thread, uint64_t last)
{
    if (thread->sim->options.estimate_cycles)
        run_until(thread, last, false, true);
    else
        run_until(thread, last, false, false);
}

static void run_stretch(struct thread *thread, uint64_t last)
{
    struct proof_cursor *cursor = &thread->cursor;
    const uint64_t first = thread->executed;

    if (!cursor->proved_left && !cursor->first)
        sim_enter_stretch(thread);
    if (cursor->proved_left) {
        run_proved(thread, min_u64(last, first + cursor->proved_left));
        cursor->proved_left -= (uint32_t)(thread->executed - first);
    } else {
        run_until(thread, last, true, thread->sim->options.estimate_cycles);
    }
}

void sim_run_thread(struct thread *thread, uint32_t instruction_count)
{
    struct sim *sim = thread->sim;
    const uint64_t budget = sim->options.instruction_budget;
    const uint64_t first = thread->executed;
    const uint64_t last = budget - first < instruction_count ? budget : first + instruction_count;
    const bool has_scoreboard = !sim->options.unchecked && sim_is_xe(sim->platform->family);

    while (thread->executed < last && thread->state == THREAD_RUNNING) {
        if (has_scoreboard)
            run_stretch(thread, last);
        else
            run_proved(thread, last);
    }
    sim->counts.instructions += thread->executed - first;
    if (thread->state == THREAD_RUNNING && thread->executed >= budget)
        sim_fault(thread, "budget", "the thread is still running after %" PRIu64 " instructions",
                  budget);
}
