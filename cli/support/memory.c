#define _DEFAULT_SOURCE
#include "cli/support/memory.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    SMALL_PAGED_BYTES = 1088 << 10, /* for small compiles, which use too little of a huge page */
    POOL_BYTES = SMALL_PAGED_BYTES + 4 * HUGE_PAGE_BYTES,
    ALIGNMENT = 64,
};

/* Blocks are cut from the pool in turn, and it starts again when all are back. What does not fit
 * comes from malloc, so no more than the pool is ever wasted. */
static struct {
    pthread_mutex_t lock;
    char *start; /* null if there is no pool */
    size_t used_bytes, block_count;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *allocate(void *user, size_t size_bytes)
{
    void *block = NULL;

    (void)user;
    pthread_mutex_lock(&pool.lock);
    if (size_bytes <= POOL_BYTES - pool.used_bytes) {
        block = pool.start + pool.used_bytes;
        pool.used_bytes += (size_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        pool.block_count++;
    }
    pthread_mutex_unlock(&pool.lock);
    return block ? block : malloc(size_bytes);
}

static void release(void *user, void *block)
{
    (void)user;
    if ((uintptr_t)block - (uintptr_t)pool.start >= POOL_BYTES) {
        free(block);
        return;
    }
    pthread_mutex_lock(&pool.lock);
    if (--pool.block_count == 0)
        pool.used_bytes = 0;
    pthread_mutex_unlock(&pool.lock);
}

static char *map_pool(void)
{
    char *mapping = mmap(NULL, POOL_BYTES + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (mapping == MAP_FAILED)
        return NULL;
    mapping += -((uintptr_t)mapping + SMALL_PAGED_BYTES) % HUGE_PAGE_BYTES;
    madvise(mapping + SMALL_PAGED_BYTES, POOL_BYTES - SMALL_PAGED_BYTES, MADV_HUGEPAGE);
    return mapping;
}

void use_memory_pool(spvgen_request *request)
{
#ifdef SANITIZED /* only blocks from malloc are checked for leaks */
    return;
#endif
    if (!pool.start)
        pool.start = map_pool();
    if (pool.start) {
        request->allocate = allocate;
        request->release = release;
    }
}
