#include "ir/build/tidy.h"
#include "ir/debug/notes.h"

enum { SPARE_INSTS = 16 };

#define DETACH(arena, vector)                                                                     \
    do {                                                                                          \
        (vector)->items = (vector)->count ? arena_copy(arena, (vector)->items,                    \
                                                       (vector)->count * sizeof *(vector)->items) \
                                          : NULL;                                                 \
        (vector)->capacity = (vector)->count;                                                     \
    } while (0)

struct ir_func *ir_clone(struct arena *arena, const struct ir_func *func)
{
    struct ir_func *copy = arena_copy(arena, func, sizeof *func);

    copy->arena = arena;
    copy->lists = (index_vector){0};
    if (func->kernel)
        copy->kernel = arena_copy(arena, func->kernel, sizeof *func->kernel);
    /* Most copies are made to add a few instructions. */
    copy->insts.capacity = 0;
    vector_reserve(arena, &copy->insts, (size_t)func->insts.count * 9 / 8 + SPARE_INSTS);
    memcpy(copy->insts.items, func->insts.items, func->insts.count * sizeof *func->insts.items);
    DETACH(arena, &copy->blocks);
    DETACH(arena, &copy->pool);
    DETACH(arena, &copy->slots);
    DETACH(arena, &copy->lines);
    if (func->notes)
        copy->notes = ir_clone_notes(arena, func);
    for (ir_block_id id = 0; id < copy->blocks.count; id++) {
        DETACH(arena, &ir_block(copy, id)->insts);
        DETACH(arena, &ir_block(copy, id)->preds);
    }
    return copy;
}

void ir_prepend(struct ir_func *draft, ir_block_id block, index_vector head)
{
    index_vector *insts = &ir_block(draft, block)->insts;

    if (head.count == 0)
        return;
    vector_reserve(draft->arena, &head, (size_t)head.count + insts->count);
    memcpy(head.items + head.count, insts->items, insts->count * sizeof *insts->items);
    head.count += insts->count;
    *insts = head;
}
