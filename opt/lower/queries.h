/* What the passes on work-item queries share. */
#ifndef OPT_QUERIES_H
#define OPT_QUERIES_H

#include "ir/build/builder.h"

enum { QUERY_DIMENSIONS = 3 };

/* The answer in a dimension that does not exist. */
static inline uint32_t query_default(uint64_t query)
{
    return query == IR_QUERY_LOCAL_SIZE || query == IR_QUERY_ENQUEUED_LOCAL_SIZE ||
           query == IR_QUERY_GLOBAL_SIZE || query == IR_QUERY_GROUP_COUNT;
}

static inline ir_value ask_query(struct ir_builder *builder, enum ir_query query,
                                 uint32_t dimension)
{
    return ir_workitem(builder, IR_I32, query, ir_const(builder, IR_I32, dimension));
}

static inline ir_value multiply_add(struct ir_builder *builder, ir_value a, ir_value b, ir_value c)
{
    return ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, a, b), c);
}

#endif
