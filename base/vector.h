/* Growable arrays in an arena. A zeroed one is empty. Growth moves the items. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include "base/arena.h"

#define VECTOR(type)              \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

typedef VECTOR(uint32_t) index_vector;

/* Returns room for at least `needed` items that starts with the old ones. */
void *vector_grow(struct arena *arena, void *items, uint32_t *capacity, size_t needed,
                  size_t item_bytes);

#define vector_reserve(arena, vector, needed)                                                \
    ((needed) > (vector)->capacity                                                           \
         ? (void)((vector)->items = vector_grow(arena, (vector)->items, &(vector)->capacity, \
                                                needed, sizeof *(vector)->items))            \
         : (void)0)

/* The item must not be computed by anything that changes the same vector. */
#define vector_push(arena, vector, ...)                             \
    do {                                                            \
        vector_reserve(arena, vector, (size_t)(vector)->count + 1); \
        (vector)->items[(vector)->count] = __VA_ARGS__;             \
        (vector)->count++;                                          \
    } while (0)

#define vector_pop(vector) ((vector)->items[--(vector)->count])
#define vector_last(vector) ((vector)->items[(vector)->count - 1])

#endif
