/* Relates addresses: each is a variable part, numbered so that equal ones match, plus a constant.
 */
#ifndef OPT_PLACES_H
#define OPT_PLACES_H

#include "ir/analysis/loops.h"

struct place {
    uint32_t base; /* 0: the address is a constant */
    int64_t offset;
};

/* Per value; only the entries of loads and stores mean something. */
struct place *opt_find_places(struct arena *arena, const struct ir_func *func);

/* Memories that no address of another can reach. */
enum memory_kind { MEMORY_PRIVATE, MEMORY_LOCAL, MEMORY_GLOBAL, MEMORY_KINDS };

static inline enum memory_kind opt_memory_kind(enum ir_space space)
{
    return space == IR_SPACE_PRIVATE ? MEMORY_PRIVATE
           : space == IR_SPACE_LOCAL ? MEMORY_LOCAL
                                     : MEMORY_GLOBAL;
}

/* The kinds of memory, a bit each, that may read differently after the instruction. Takes code
 * without generic pointers. */
uint32_t opt_memories_changed(const struct ir_module *module, const struct ir_inst *inst);

/* Per block: the kinds that the loop it heads changes; 0 for other blocks. */
uint8_t *opt_find_loop_writes(struct arena *arena, const struct ir_module *module,
                              const struct ir_func *func, const struct ir_loop_info *loops);

#endif
