/* Fixed instruction sequences that differ between families. All run with NoMask, leave flags
 * alone, and need r0 as the thread received it. A `temp_grf` is one whole register to clobber. */
#ifndef EMIT_GEN_SEQUENCES_H
#define EMIT_GEN_SEQUENCES_H

#include "emit_gen/interface/payload.h"
#include "emit_gen/isa/gen.h"

/* Bits of cr0.0 (P6). */
enum {
    GEN_CR0_DOUBLE_DENORMALS = 1 << 6,
    GEN_CR0_FLOAT_DENORMALS = 1 << 7,
    GEN_CR0_HALF_DENORMALS = 1 << 10,
    GEN_CR0_BFLOAT_DENORMALS = 1 << 30,
    GEN_CR0_DENORMALS = GEN_CR0_DOUBLE_DENORMALS | GEN_CR0_FLOAT_DENORMALS | GEN_CR0_HALF_DENORMALS,
};

enum gen_memory { GEN_MEMORY_GLOBAL = 1, GEN_MEMORY_SLM = 2, GEN_MEMORY_IMAGE = 4 };

/* What a fence does for other work-groups. With neither, it only serves its own. */
enum gen_fence_effect { GEN_FENCE_RELEASES = 1, GEN_FENCE_ACQUIRES = 2 };

/* Opens a kernel: afterwards the payload is where `payload` says, and the bits (0: none) are set in
 * cr0. May clobber any register past the payload. */
void gen_emit_thread_start(struct gen_code *code, const struct gen_payload *payload,
                           uint32_t cr0_bits);

/* Orders the accesses to the memories (enum gen_memory), with the effects (enum gen_fence_effect).
 */
void gen_emit_fence(struct gen_code *code, uint32_t memories, uint32_t effects, uint32_t temp_grf);

/* The two parts of a work-group's barrier. Emit any fence first. */
void gen_emit_barrier_signal(struct gen_code *code, uint32_t temp_grf);
struct gen_inst *gen_emit_barrier_wait(struct gen_code *code);
/* The description is a dword with the barrier's id, the thread's role and the numbers of threads.
 */
void gen_emit_named_signal(struct gen_code *code, struct gen_operand description,
                           uint32_t temp_grf);

/* `written_memories` (enum gen_memory) are those that the thread may have written, with
 * scratch counted as global. May clobber any register. */
void gen_emit_thread_end(struct gen_code *code, uint32_t written_memories);

/* Points a0.2 at the scratch surface, for GEN_SPACE_SCRATCH messages of the LSC family. */
void gen_emit_scratch_setup(struct gen_code *code, uint32_t temp_grf);

#endif
