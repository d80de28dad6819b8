/* A sparse map between indices, for work that must not cost as much as the module is large. */
#ifndef IR_ID_MAP_H
#define IR_ID_MAP_H

#include "ir/ir.h"

struct id_map_entry {
    uint64_t key;
    uint32_t value; /* IR_NO_INDEX: free */
};

/* A zeroed one is empty. */
struct id_map {
    struct id_map_entry *entries;
    uint32_t count, capacity;
};

/* Returns IR_NO_INDEX for a key that is not there. */
uint32_t id_map_get(const struct id_map *map, uint64_t key);
void id_map_set(struct arena *arena, struct id_map *map, uint64_t key, uint32_t value);

#endif
