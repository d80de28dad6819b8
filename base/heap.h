/* A priority queue of keys, the greatest first. A zeroed one is empty. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include "base/vector.h"

typedef VECTOR(uint64_t) key_heap;

void heap_push(struct arena *arena, key_heap *heap, uint64_t key);
/* Returns items[0]. */
uint64_t heap_pop(key_heap *heap);

#endif
