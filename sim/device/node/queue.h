/* The driver's contexts. Each runs its batches in order, normally at once, inside the request. */
#ifndef DEVICE_NODE_QUEUE_H
#define DEVICE_NODE_QUEUE_H

#include "sim/device/node/memory.h"

uint32_t queue_create(void);
void queue_destroy(uint32_t id);

/* Takes over the address space. */
void queue_submit(uint32_t id, struct address_space space, uint64_t start);

/* Waits, without the lock, until no batch uses the object. A negative timeout never ends. */
bool queue_wait(uint32_t handle, int64_t timeout_ns);

#endif
