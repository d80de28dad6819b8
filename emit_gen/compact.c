/* Finds the 8-byte form of an instruction. */
#include "emit_gen/encoding.h"

uint64_t gen_compact(const struct target_family *family, const struct gen_inst *inst,
                     struct gen_bits bits)
{
    (void)family, (void)inst, (void)bits;
    return 0;
}
