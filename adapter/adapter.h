/* The adapter's own objects, from the entry point down to one translation. */
#ifndef ADAPTER_ADAPTER_H
#define ADAPTER_ADAPTER_H

#include "adapter/cif.h"
#include "spvgen.h"

/* Says so on stderr if it does not: the driver would fail with no reason given. */
bool knows_version(uint64_t interface, uint64_t version);

struct cif_object *device_context_create(uint64_t version);
struct cif_object *translation_create(uint64_t version, const struct platform *platform,
                                      uint64_t code_type);

/* Does nothing unless the environment names a folder. */
void dump_request(const spvgen_request *request);

/* The modules of one build, and their specialization constants, as a request takes them. */
struct inputs {
    spvgen_module *modules;
    size_t *module_constant_counts;
    size_t module_count;
    spvgen_constant *constants;
    size_t constant_count;
};

/* Arrays of 32-bit ids and 64-bit values. */
struct packed_constants {
    struct bytes ids, values;
};

/* Takes a module or a container of them, and points into it. Returns null, or a message for the
 * build log. */
const char *inputs_add(struct inputs *inputs, struct bytes code, struct packed_constants constants);

void inputs_free(struct inputs *inputs);

#endif
