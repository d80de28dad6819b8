/* Keeps one decoded instruction per address. Each dispatch compares an instruction with memory the
 * first time that it runs it, so a kernel costs nothing for the code that it does not reach. */
#include <stdlib.h>
#include <string.h>

#include "sim/check/rules.h"
#include "sim/execute/execute.h"
#include "sim/memory/memory.h"

enum { FIRST_BUCKET_COUNT = 1024 };

static struct op **bucket_of(const struct sim *sim, uint64_t address)
{
    return &sim->buckets[mix_bits(address) & (sim->bucket_count - 1)];
}

static void insert(struct sim *sim, struct op *op)
{
    struct op **bucket = bucket_of(sim, op->address);

    op->same_bucket = *bucket;
    *bucket = op;
}

static bool grow_table(struct sim *sim)
{
    struct op **old_buckets = sim->buckets;
    const uint32_t old_count = sim->bucket_count;
    const uint32_t count = old_count ? old_count * 4 : FIRST_BUCKET_COUNT;
    struct op **buckets = calloc(count, sizeof(struct op *));

    if (!buckets)
        return false;
    sim->buckets = buckets;
    sim->bucket_count = count;
    for (uint32_t i = 0; i < old_count; i++) {
        for (struct op *op = old_buckets[i], *next; op; op = next) {
            next = op->same_bucket;
            insert(sim, op);
        }
    }
    free(old_buckets);
    return true;
}

struct op *sim_op_at(struct sim *sim, uint64_t address)
{
    if (sim->op_count >= sim->bucket_count && !grow_table(sim))
        return NULL;
    address &= ADDRESS_MASK;
    for (struct op *op = *bucket_of(sim, address); op; op = op->same_bucket) {
        if (op->address == address)
            return op;
    }
    struct op *op = calloc(1, sizeof *op);

    if (op) {
        op->address = address;
        insert(sim, op);
        sim->op_count++;
    }
    return op;
}

void sim_free_ops(struct sim *sim)
{
    for (uint32_t i = 0; i < sim->bucket_count; i++) {
        for (struct op *op = sim->buckets[i], *next; op; op = next) {
            next = op->same_bucket;
            free(op->prepared_send);
            free(op);
        }
    }
    free(sim->buckets);
}

static void report_breach(void *thread, const char *rule, uint32_t address,
                          const struct sim_inst *inst, const char *text)
{
    (void)address;
    (void)inst;
    sim_report(thread, rule, "%s", text);
}

static struct sim_rules rules_for(struct thread *thread)
{
    const struct sim *sim = thread->sim;

    return (struct sim_rules){
        .platform = sim->platform,
        .grf_count = sim->dispatch.grf_count,
        .simd_width = sim->dispatch.simd,
        .strict = sim->options.strict,
        .report = report_breach,
        .user = thread,
    };
}

void sim_check_dynamic_message(struct thread *thread, uint32_t desc, uint32_t ex_desc)
{
    const struct sim_rules rules = rules_for(thread);

    sim_check_message(&rules, &thread->op->inst, 0, desc, ex_desc);
}

static uint64_t blocks_of(uint32_t at, uint32_t size)
{
    return low_mask(divide_rounding_up(at + size, REGISTER_BLOCK_BYTES)) &
           ~low_mask(at / REGISTER_BLOCK_BYTES);
}

/* Of the general registers and the accumulators. */
static uint64_t find_written_blocks(const struct sim_platform *platform, const struct op *op)
{
    const struct sim_inst *inst = &op->inst;

    if (inst->dst.indirect || inst->send.desc_in_a0)
        return UINT64_MAX;
    const struct sim_footprint grfs = inst->dst.file == SIM_FILE_GRF
                                          ? sim_footprint(platform, inst, SIM_DST)
                                          : (struct sim_footprint){0};

    return blocks_of(grfs.first * platform->grf_bytes, grfs.count * platform->grf_bytes) |
           (op->writes_acc || inst->dst.file == SIM_FILE_ACC ? blocks_of(AT_ACC, ACC_BYTES) : 0);
}

static bool decode(struct thread *thread, struct op *op, const uint8_t *code, uint32_t size)
{
    struct sim *sim = thread->sim;
    const char *problem = sim_decode(sim->platform, code, size, &op->inst);

    op->run = NULL;
    op->is_decoded = !problem;
    if (!problem && !sim->options.unchecked) {
        const struct sim_rules rules = rules_for(thread);

        sim_check_instruction(&rules, &op->inst, 0);
    }
    if (!problem)
        problem = sim_prepare_op(sim, op);
    if (problem) {
        op->run = NULL;
        sim_fault(thread, "unknown", "%s", problem);
        return false;
    }
    if (sim->options.estimate_cycles)
        sim_price_op(sim->platform, op);
    op->written_blocks = find_written_blocks(sim->platform, op);
    memcpy(op->bits, code, op->inst.size_bytes);
    op->grf_count = sim->dispatch.grf_count;
    op->simd = sim->dispatch.simd;
    return true;
}

bool sim_refresh_op(struct thread *thread, struct op *op)
{
    struct sim *sim = thread->sim;
    const uint32_t size =
        sim_global_memory(sim, op->address, SIM_FULL_BYTES) ? SIM_FULL_BYTES : SIM_COMPACT_BYTES;
    const uint8_t *code = sim_global_memory(sim, op->address, size);
    /* One that drew a report is decoded again, so that each dispatch hears of it. */
    const bool is_reusable = op->run && !op->reported[0] && op->simd == sim->dispatch.simd &&
                             op->grf_count == sim->dispatch.grf_count &&
                             op->inst.size_bytes <= size;

    memset(op->reported, 0, sizeof op->reported);
    op->last_proof = NULL;
    if (!code) {
        op->is_decoded = false;
        op->run = NULL;
        sim_fault(thread, "bounds", "the instruction is outside every allocation");
        return false;
    }
    if (!(is_reusable && memcmp(op->bits, code, op->inst.size_bytes) == 0) &&
        !decode(thread, op, code, size))
        return false;
    op->epoch = sim->epoch;
    sim->written_blocks |= op->written_blocks;
    return true;
}
