/* Runs dispatches on the simulator. A batch holds only a kernel's address, so the hooks on the
 * programming interfaces say which kernel lies there. */
#ifndef DEVICE_NODE_KERNELS_H
#define DEVICE_NODE_KERNELS_H

#include "sim/device/node/binary.h"
#include "sim/device/node/memory.h"

/* Takes the lock itself. `binary` is the whole program that the kernel is part of. */
void kernels_name(uint64_t address, const char *name, struct binary whole);

void kernels_run(const struct address_space *space, struct sim_dispatch *dispatch);

#endif
