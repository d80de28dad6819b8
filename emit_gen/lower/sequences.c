/* Fences, barriers and the end of a thread. The ids are those of docs/hardware-rules.md. */
#include "emit_gen/lower/sequences.h"

#include "emit_gen/isa/descriptors.h"
#include "emit_gen/isa/operands.h"

/* Descriptors without their lengths. */
enum {
    HDC_FENCE = 0x1e000,
    HDC_FLUSH_L1 = 0x100,
    HDC_FLUSH_L3_DATA = 0x1000,
    FLUSH_SAMPLER = 0x7f000,
    LSC_FENCE = 0x1f,
    SIGNAL_BARRIER = 0x04,
    END_THREAD = 0x10,
};

enum lsc_scope { LSC_TILE = 2 << 9, LSC_GPU = 3 << 9 };

enum lsc_flush {
    LSC_NO_FLUSH,
    LSC_EVICT = 1 << 12,       /* writes L1 back, then empties it */
    LSC_INVALIDATE = 2 << 12,  /* drops only the lines that were not written */
    LSC_EMPTY_FLUSH = 6 << 12, /* flushes nothing, but counts as a flush for W9 */
};

enum { BARRIER_BYTE = 8, THREAD_COUNT_BYTE = 11, SCRATCH_BYTE = 20, SURFACE_ADDRESS_BYTE = 8 };

static struct gen_operand whole(const struct gen_code *code, uint32_t grf)
{
    return gen_grf(GEN_UD, grf * code->family->grf_bytes, 1);
}

static struct gen_operand element(const struct gen_code *code, enum gen_type type, uint32_t grf,
                                  uint32_t byte)
{
    return gen_scalar(type, grf * code->family->grf_bytes + byte);
}

static void move(struct gen_code *code, uint32_t exec_size, struct gen_operand dst,
                 struct gen_operand source)
{
    gen_emit1(code, GEN_MOV, exec_size, dst, source)->no_mask = true;
}

static void copy_r0(struct gen_code *code, uint32_t grf)
{
    move(code, code->family->grf_bytes / 4, whole(code, grf), whole(code, 0));
}

static struct gen_inst *send_signal(struct gen_code *code, enum gen_shared_function function,
                                    uint32_t descriptor, uint32_t grf)
{
    const struct gen_message_layout layout = {
        .function = function, .send.descriptor = descriptor, .exec_size = 1, .src0_grfs = 1};
    struct gen_inst *inst = gen_emit_send(code, &layout, 0, grf, 0);

    inst->no_mask = true;
    return inst;
}

/* M5. It takes effect once the result is awaited. */
static void start_fence(struct gen_code *code, enum gen_shared_function function,
                        uint32_t descriptor, uint32_t result_grf)
{
    const bool is_hdc = function == GEN_SFID_DC0 || function == GEN_SFID_SAMPLER;
    const struct gen_message_layout layout = {.function = function,
                                              .send.descriptor = descriptor,
                                              .exec_size = is_hdc ? 8 : 1,
                                              .header = is_hdc ? GEN_HEADER_R0 : GEN_NO_HEADER,
                                              .src0_grfs = 1,
                                              .result_grfs = 1};

    gen_emit_send(code, &layout, result_grf, 0, 0)->no_mask = true;
}

static uint32_t device_fence(const struct gen_code *code, enum lsc_flush flush)
{
    if (flush == LSC_NO_FLUSH && target_needs(code->ctx->target, WA_FENCE_NEEDS_FLUSH))
        flush = LSC_INVALIDATE;
    return LSC_FENCE | (code->family->has_tile_fences ? LSC_TILE : LSC_GPU) | (uint32_t)flush;
}

/* A work-group shares one L1. The others see a store once it has left that. */
static uint32_t global_fence(const struct gen_code *code, uint32_t effects)
{
    const enum target_caching stores =
        target_store_caching(code->ctx->target, code->ctx->options.store_caching);

    if (effects == 0)
        return LSC_FENCE;
    if ((effects & GEN_FENCE_RELEASES) && stores == CACHING_WRITE_BACK)
        return device_fence(code, LSC_EVICT);
    return device_fence(code, effects & GEN_FENCE_ACQUIRES ? LSC_INVALIDATE : LSC_NO_FLUSH);
}

/* The sampler is flushed where it reads what the kernel writes (M11, M12). */
static void start_image_fence(struct gen_code *code, uint32_t result_grf)
{
    const struct target_family *family = code->family;

    if (family->messages == MESSAGES_LSC)
        start_fence(code, GEN_SFID_TGM, device_fence(code, LSC_EVICT), result_grf);
    else
        start_fence(code, GEN_SFID_DC0,
                    HDC_FENCE | (family->has_data_l1 ? HDC_FLUSH_L1 : 0) |
                        (family->has_typed_data_in_l3 ? HDC_FLUSH_L3_DATA : 0),
                    result_grf);
    if (!family->has_typed_reads)
        start_fence(code, GEN_SFID_SAMPLER, FLUSH_SAMPLER, result_grf);
}

static void start_slm_fence(struct gen_code *code, uint32_t result_grf)
{
    if (code->family->messages == MESSAGES_LSC)
        start_fence(code, GEN_SFID_SLM, LSC_FENCE, result_grf);
    else
        start_fence(code, GEN_SFID_DC0, HDC_FENCE | SURFACE_SLM, result_grf);
}

/* The L1 of Gen11 and Gen12LP holds no stores. */
static void start_global_fence(struct gen_code *code, uint32_t effects, uint32_t result_grf)
{
    const bool empties_l1 = code->family->has_data_l1 && (effects & GEN_FENCE_ACQUIRES);

    if (code->family->messages == MESSAGES_LSC)
        start_fence(code, GEN_SFID_UGM, global_fence(code, effects), result_grf);
    else
        start_fence(code, GEN_SFID_DC0, HDC_FENCE | (empties_l1 ? HDC_FLUSH_L1 : 0), result_grf);
}

/* Fences that share a result register wait for one another. */
void gen_emit_fence(struct gen_code *code, uint32_t memories, uint32_t effects, uint32_t temp_grf)
{
    const uint32_t first = code->insts.count;

    if ((memories & GEN_MEMORY_IMAGE) && code->family->has_images)
        start_image_fence(code, temp_grf);
    if ((memories & GEN_MEMORY_SLM) && code->family->has_slm_fence)
        start_slm_fence(code, temp_grf);
    if (memories & GEN_MEMORY_GLOBAL)
        start_global_fence(code, effects, temp_grf);
    if (code->insts.count != first)
        move(code, 8, gen_null(GEN_UD), whole(code, temp_grf));
}

static struct gen_operand notification(void)
{
    return gen_register(GEN_FILE_NOTIFICATION, GEN_UD, 0, 0);
}

/* M7. */
void gen_emit_barrier_signal(struct gen_code *code, uint32_t temp_grf)
{
    const struct target_barrier *barrier = &code->family->barrier;

    if (barrier->id_mask != 0) {
        gen_emit2(code, GEN_AND, 8, whole(code, temp_grf), element(code, GEN_UD, 0, BARRIER_BYTE),
                  gen_immediate(GEN_UD, barrier->id_mask))
            ->no_mask = true;
    } else {
        move(code, 1, element(code, GEN_UD, temp_grf, BARRIER_BYTE),
             gen_immediate(GEN_UD, barrier->flags));
        move(code, 2, element(code, GEN_UB, temp_grf, BARRIER_BYTE + 2),
             element(code, GEN_UB, 0, THREAD_COUNT_BYTE));
    }
    if (target_needs(code->ctx->target, WA_RESET_NOTIFICATION))
        move(code, 1, notification(), gen_immediate(GEN_UD, 0));
    send_signal(code, GEN_SFID_GATEWAY, SIGNAL_BARRIER, temp_grf);
}

void gen_emit_named_signal(struct gen_code *code, struct gen_operand description, uint32_t temp_grf)
{
    move(code, 1, element(code, GEN_UD, temp_grf, BARRIER_BYTE), description);
    send_signal(code, GEN_SFID_GATEWAY, SIGNAL_BARRIER, temp_grf);
}

struct gen_inst *gen_emit_barrier_wait(struct gen_code *code)
{
    const struct target_barrier *barrier = &code->family->barrier;
    struct gen_inst *wait = gen_emit(code, barrier->is_notification ? GEN_WAIT : GEN_SYNC, 1);

    wait->no_mask = true;
    if (barrier->is_notification)
        wait->src[0] = notification();
    else
        wait->function = GEN_SYNC_BARRIER;
    if (barrier->is_named)
        wait->src[0] = gen_immediate(GEN_UD, 0);
    return wait;
}

/* M6. A software scoreboard makes the last message wait for the fences' results. */
void gen_emit_thread_end(struct gen_code *code, uint32_t written_memories)
{
    const struct target *target = code->ctx->target;
    const bool wrote_global = written_memories & (GEN_MEMORY_GLOBAL | GEN_MEMORY_IMAGE);
    const uint32_t last_grf = code->grf_count - 1;

    if (target_needs(target, WA_FENCE_WRITES_AT_END) && wrote_global) {
        start_fence(code, GEN_SFID_DC0, HDC_FENCE, last_grf - 1);
        if (code->family->scoreboard == SCOREBOARD_HARDWARE)
            move(code, 8, gen_null(GEN_UD), whole(code, last_grf - 1));
    }
    if (target_needs(target, WA_FENCE_SLM_AT_END) && (written_memories & GEN_MEMORY_SLM))
        start_slm_fence(code, last_grf - 2);
    if (target_needs(target, WA_TILE_FENCE_AT_END) && wrote_global)
        start_fence(code, GEN_SFID_UGM, LSC_FENCE | LSC_TILE | LSC_EMPTY_FLUSH, last_grf - 1);
    copy_r0(code, last_grf);
    if (target_needs(target, WA_CLEAR_ACCUMULATOR_AT_END))
        move(code, 16, gen_accumulator(GEN_F), gen_immediate(GEN_F, 0));
    if (target_needs(target, WA_FLUSH_LARGE_GRF_AT_END) &&
        code->grf_count > code->family->grf_count) {
        gen_make_cache_flush(gen_emit(code, GEN_CSEL, 1),
                             gen_grf(GEN_W, code->family->grf_bytes, 1));
        gen_make_cache_flush(gen_emit(code, GEN_CSEL, 1),
                             gen_grf(GEN_F, code->family->grf_bytes + 4 * sizeof(float), 1));
    }
    for (uint32_t flag = 0;
         target_needs(target, WA_READ_FLAGS_AT_END) && flag < code->family->flag_count; flag++)
        move(code, 1, gen_null(GEN_UD), gen_flag(GEN_UD, 2 * flag));
    send_signal(code, code->family->ends_at_spawner ? GEN_SFID_SPAWNER : GEN_SFID_GATEWAY,
                END_THREAD, last_grf)
        ->send.ends_thread = true;
    if (target_needs(target, WA_NOP_AFTER_END))
        gen_emit(code, GEN_NOP, 1);
}

/* M9. */
void gen_emit_scratch_setup(struct gen_code *code, uint32_t temp_grf)
{
    const struct gen_operand surface = element(code, GEN_UD, temp_grf, 0);

    gen_emit2(code, GEN_AND, 1, surface, element(code, GEN_UD, 0, SCRATCH_BYTE),
              gen_immediate(GEN_UD, 0xfffffc00))
        ->no_mask = true;
    gen_emit2(code, GEN_SHR, 1, gen_register(GEN_FILE_ADDRESS, GEN_UD, SURFACE_ADDRESS_BYTE, 1),
              surface, gen_immediate(GEN_UD, 4))
        ->no_mask = true;
}
