#include "frontend_spirv/names.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/bits.h"

enum { FIRST_CAPACITY = 16 };

/* Returns the name's entry, or the empty one where it belongs. */
static struct spirv_name_entry *probe(const struct spirv_names *names, const char *name,
                                      uint64_t hash)
{
    for (uint64_t i = hash;; i++) {
        struct spirv_name_entry *entry = &names->entries[i & (names->capacity - 1)];

        if (!entry->name || (entry->hash == hash && strcmp(entry->name, name) == 0))
            return entry;
    }
}

static void grow(struct spirv_names *names)
{
    const struct spirv_names old = *names;

    names->capacity = max_u32(FIRST_CAPACITY, 2 * old.capacity);
    names->entries = arena_array(names->arena, struct spirv_name_entry, names->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].name)
            *probe(names, old.entries[i].name, old.entries[i].hash) = old.entries[i];
    }
}

static uint64_t hash_name(const char *name)
{
    return XXH64(name, strlen(name), 0);
}

void **spirv_name_slot(struct spirv_names *names, const char *name)
{
    if (2 * names->count >= names->capacity)
        grow(names);
    const uint64_t hash = hash_name(name);
    struct spirv_name_entry *entry = probe(names, name, hash);

    if (!entry->name) {
        *entry = (struct spirv_name_entry){name, NULL, hash};
        names->count++;
    }
    return &entry->value;
}

void *spirv_find_name(const struct spirv_names *names, const char *name)
{
    return names->count > 0 ? probe(names, name, hash_name(name))->value : NULL;
}
