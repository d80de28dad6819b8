#include "ir/id_map.h"

static struct id_map_entry *find(const struct id_map *map, uint64_t key)
{
    uint32_t at = (uint32_t)((key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32);

    for (;; at++) {
        struct id_map_entry *entry = &map->entries[at & (map->capacity - 1)];

        if (entry->value == IR_NO_INDEX || entry->key == key)
            return entry;
    }
}

uint32_t id_map_get(const struct id_map *map, uint64_t key)
{
    return map->count == 0 ? IR_NO_INDEX : find(map, key)->value;
}

static void grow(struct arena *arena, struct id_map *map)
{
    const struct id_map old = *map;

    map->capacity = max_u32(16, old.capacity * 2);
    map->entries = arena_raw_array(arena, struct id_map_entry, map->capacity);
    memset(map->entries, 0xff, map->capacity * sizeof *map->entries);
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].value != IR_NO_INDEX)
            *find(map, old.entries[i].key) = old.entries[i];
    }
}

void id_map_set(struct arena *arena, struct id_map *map, uint64_t key, uint32_t value)
{
    if (map->count * 2 >= map->capacity)
        grow(arena, map);

    struct id_map_entry *entry = find(map, key);

    map->count += entry->value == IR_NO_INDEX;
    *entry = (struct id_map_entry){key, value};
}
