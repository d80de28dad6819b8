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

/* The modules and specialization constants of one build. */
struct inputs {
    spvgen_module *modules;
    size_t module_count;
    spvgen_constant *constants;
    size_t constant_count;
};

/* Each returns null, or a message for the build log. */

/* Takes a module or a container of them, and points into it. */
const char *inputs_add_code(struct inputs *inputs, struct bytes code);
/* Takes arrays of 32-bit ids and 64-bit values. */
const char *inputs_add_constants(struct inputs *inputs, struct bytes ids, struct bytes values);

void inputs_free(struct inputs *inputs);

#endif
