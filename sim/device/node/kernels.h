/* Runs dispatches on the simulator. A batch holds only a kernel's address, so the hooks on the
 * programming interfaces say which kernel lies there. */
#ifndef DEVICE_NODE_KERNELS_H
#define DEVICE_NODE_KERNELS_H

#include "sim/device/node/binary.h"
#include "sim/device/node/memory.h"
#include "sim/device/node/node.h"

/* Takes the lock itself. `binary` is the whole program that the kernel is part of. */
void kernels_name(uint64_t address, const char *name, struct binary whole);

void kernels_run(const struct address_space *space, struct sim_dispatch *dispatch);

/* For the program itself, which finds them with dlsym (docs/debugging.md). The watcher sees the
 * program's kernels, with offsets from their starts. It may ask for the host's copy of GPU memory,
 * which is null unless one allocation has it all. */
NODE_EXPORT void spvgen_run_watch(sim_watcher *watcher);
NODE_EXPORT const void *spvgen_run_memory(uint64_t address, uint64_t size);

#endif
