/* The tables through which an 8-byte instruction stands for a 16-byte one. */
#ifndef EMIT_GEN_COMPACTION_H
#define EMIT_GEN_COMPACTION_H

#include "emit_gen/isa/encoding.h"

enum compact_shape { COMPACT_REGISTERS, COMPACT_IMMEDIATE, COMPACT_TERNARY, COMPACT_SHAPE_COUNT };

enum { COMPACT_SLOT_BITS = 6, COMPACT_MAX_TABLES = 5 };

/* A perfect hash from some bits of the full instruction to an index field of the compact one. */
struct compact_table {
    struct gen_bits mask;
    uint64_t multiplier;
    uint32_t rotation; /* of the second word, which then shares no masked bit with the first */
    uint32_t first_entry;
    char slots[(1 << COMPACT_SLOT_BITS) + 1]; /* the entry's number, counted from the letter '0' */
};

struct compact_entry {
    uint64_t key, field;
};

struct compact_form {
    struct gen_bits unavailable; /* bits that must be zero */
    uint8_t table_count;         /* 0 if this shape is never compacted */
    uint8_t tables[COMPACT_MAX_TABLES];
};

#endif
