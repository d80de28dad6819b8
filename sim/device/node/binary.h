/* What the node learns from the binary that a kernel came in, if that is a zebin. */
#ifndef DEVICE_NODE_BINARY_H
#define DEVICE_NODE_BINARY_H

#include "sim/device/protocol.h"
#include "sim/zebin/lines.h"

struct binary {
    const void *bytes;
    size_t size;
};

/* The driver hands out a fat binary whole. Returns its part for this device, or any other as is. */
struct binary binary_for_device(struct binary binary);

enum code_origin binary_origin(struct binary binary);
bool binary_has_lines(struct binary binary);
/* Whether the kernel's code has changed its size since it was compiled, as when oneDNN splices. */
bool binary_is_patched(struct binary binary, const char *kernel);
/* Whether each thread is one work-item, as in ESIMD. */
bool binary_has_width_of_one(struct binary binary, const char *kernel);

/* The file's name points into the binary. */
struct sim_source_line binary_find_line(struct binary binary, const char *kernel, uint64_t offset);

/* Reports each breach of a rule that the kernel's code alone decides, on paths not taken too. */
void binary_check_kernel(struct binary binary, const char *kernel, bool is_strict);

#endif
