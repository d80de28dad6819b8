/* What merging and expanding work-item queries share. */
#ifndef OPT_QUERIES_H
#define OPT_QUERIES_H

#include "ir/ir.h"

enum { QUERY_DIMENSIONS = 3 };

/* The answer in a dimension that does not exist. */
static inline uint32_t query_default(uint64_t query)
{
    return query == IR_QUERY_LOCAL_SIZE || query == IR_QUERY_ENQUEUED_LOCAL_SIZE ||
           query == IR_QUERY_GLOBAL_SIZE || query == IR_QUERY_GROUP_COUNT;
}

#endif
