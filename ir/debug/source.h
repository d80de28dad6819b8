/* What the source declares: types, scopes and variables, as one table that never changes once the
 * module is read. */
#ifndef IR_DEBUG_SOURCE_H
#define IR_DEBUG_SOURCE_H

#include "ir/ir.h"

/* Numbered as DWARF's tags. */
enum ir_entry_tag {
    IR_TAG_NONE,
    IR_TAG_ARRAY = 0x01,
    IR_TAG_CLASS = 0x02,
    IR_TAG_ENUMERATION = 0x04,
    IR_TAG_PARAMETER = 0x05,
    IR_TAG_BLOCK = 0x0b,
    IR_TAG_MEMBER = 0x0d,
    IR_TAG_POINTER = 0x0f,
    IR_TAG_REFERENCE = 0x10,
    IR_TAG_STRUCTURE = 0x13,
    IR_TAG_SIGNATURE = 0x15,
    IR_TAG_TYPEDEF = 0x16,
    IR_TAG_UNION = 0x17,
    IR_TAG_INHERITANCE = 0x1c,
    IR_TAG_DIMENSION = 0x21,
    IR_TAG_BASE_TYPE = 0x24,
    IR_TAG_CONST = 0x26,
    IR_TAG_ENUMERATOR = 0x28,
    IR_TAG_FUNCTION = 0x2e,
    IR_TAG_VARIABLE = 0x34,
    IR_TAG_VOLATILE = 0x35,
    IR_TAG_RESTRICT = 0x37,
    IR_TAG_NAMESPACE = 0x39,
    IR_TAG_UNSPECIFIED_TYPE = 0x3b,
    IR_TAG_RVALUE_REFERENCE = 0x42,
    IR_TAG_ATOMIC = 0x47,
};

enum ir_entry_flag {
    IR_ENTRY_VECTOR = 1 << 0,
    IR_ENTRY_INCOMPLETE = 1 << 1,
    IR_ENTRY_ARTIFICIAL = 1 << 2,
    IR_ENTRY_EXTERNAL = 1 << 3,
    IR_ENTRY_POINTS_TO_LOCAL = 1 << 4,
    IR_ENTRY_STATIC = 1 << 5, /* a variable that is one of the module's globals */
};

/* Entry 0 is the root, and as a type it means void. Parents form no cycle. */
struct ir_entry {
    const char *name, *link_name, *file; /* each may be null; equal texts are often one pointer */
    uint32_t line;
    uint32_t type; /* what it has, returns, points to or is made of */
    uint32_t parent, first_child, next_sibling;
    uint8_t tag;   /* enum ir_entry_tag */
    uint8_t flags; /* enum ir_entry_flag bits */
    uint64_t size_bits;
    /* A base type's DWARF encoding, a member's offset in bits, a dimension's length, an array's
     * elements, an enumerator's value, a parameter's position from 1, or 1 + a static variable's
     * global. */
    uint64_t number;
};

/* Deeper nests of declarations, and of inlined calls, are cut short. */
enum { IR_MAX_NESTING = 64 };

struct ir_source {
    VECTOR(struct ir_entry) entries;
    bool is_cxx;
    int64_t copy_budget; /* the lines and notes that inlining may still add */
};

static inline struct ir_entry *ir_entry(const struct ir_source *source, uint32_t index)
{
    return &source->entries.items[index];
}

static inline bool ir_is_scope(enum ir_entry_tag tag)
{
    return tag == IR_TAG_FUNCTION || tag == IR_TAG_BLOCK;
}

static inline bool ir_is_variable(enum ir_entry_tag tag)
{
    return tag == IR_TAG_VARIABLE || tag == IR_TAG_PARAMETER;
}

/* Mends the entries' parents, whatever they are, and lists the children. Afterwards a scope's are
 * its variables, parameters first, and no type or function is declared in a scope. */
void ir_link_entries(struct arena *scratch, struct ir_source *source);

/* Returns 0 if it is unknown, or 2^32 or more. */
uint32_t ir_source_type_bytes(const struct ir_source *source, uint32_t type);

/* The indices from 0 to `count`, in the order of their keys. Equal ones keep their order. */
uint32_t *ir_sort_by_key(struct arena *arena, const uint32_t *keys, uint32_t count);

#endif
