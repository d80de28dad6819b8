/* Buffer objects, and the address space that one batch sees. */
#ifndef DEVICE_NODE_MEMORY_H
#define DEVICE_NODE_MEMORY_H

#include "sim/sim.h"

#include <stddef.h>

/* Pointers arrive sign-extended from this many bits. */
#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

struct object {
    uint8_t *host;
    uint64_t size;
    uint64_t file_offset; /* 0 for the program's own memory */
    uint32_t references;  /* its handle, and each batch that has yet to end */
};

/* Returns a new descriptor for the node, or -1. */
int memory_open(void);
/* Needs no lock. */
bool memory_is_node(int fd);

/* Both return a handle, or 0 on failure. */
uint32_t object_create(uint64_t size);
uint32_t object_wrap(void *host, uint64_t size);
/* Returns NULL for a handle that is not open. */
struct object *object_find(uint32_t handle);
void object_close(uint32_t handle);

struct binding {
    uint64_t address;
    struct object *object;
};

/* Holds only the objects submitted with a batch, as the kernel driver promises no others. */
struct address_space {
    struct binding *bindings; /* ordered by address */
    size_t count;
};

/* Takes over the array. */
struct address_space space_create(struct binding *bindings, size_t count);
void space_destroy(struct address_space *space);
bool space_find(const struct address_space *space, uint64_t address, struct sim_allocation *found);
/* Returns NULL unless one object holds the whole range. */
void *space_host(const struct address_space *space, uint64_t address, uint64_t size);

#endif
