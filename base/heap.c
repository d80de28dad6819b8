#include "base/heap.h"

void heap_push(struct arena *arena, key_heap *heap, uint64_t key)
{
    uint32_t at = heap->count;

    vector_push(arena, heap, key);
    for (; at > 0 && heap->items[(at - 1) / 2] < key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = key;
}

uint64_t heap_pop(key_heap *heap)
{
    const uint64_t top = heap->items[0], key = vector_pop(heap);
    uint32_t at = 0;

    for (uint32_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1] > heap->items[child];
        if (heap->items[child] <= key)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = key;
    return top;
}
