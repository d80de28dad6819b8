/* Which variable or kernel argument each pointer points into. */
#ifndef OPT_ROOTS_H
#define OPT_ROOTS_H

#include "ir/ir.h"

enum root_use {
    ROOT_READ = 1 << 0,
    ROOT_WRITTEN = 1 << 1,
    ROOT_ORDERED = 1 << 2,  /* by an atomic or volatile access */
    ROOT_COMPARED = 1 << 3, /* for equality, with a pointer of the same root */
    ROOT_ESCAPES = 1 << 4,  /* any other use, after which a pointer of unknown root may reach it */
};

struct roots {
    /* Per value: the SLOT, GLOBAL or pointer PARAM of a kernel that it comes from through OFFSET,
     * SHUFFLE, SELECT and PHI alone, or IR_NONE. */
    ir_value *of;
    uint8_t *uses; /* per leaf: enum root_use bits */
};

struct roots opt_find_roots(struct arena *arena, const struct ir_func *func);

#endif
