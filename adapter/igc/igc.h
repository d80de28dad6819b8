/* What the adapter leaves to IGC, which it loads only then. */
#ifndef ADAPTER_IGC_IGC_H
#define ADAPTER_IGC_IGC_H

#include "adapter/adapter.h"

/* The path of the library of this name that the driver would have loaded but for us, or null. */
const char *igc_find(const char *name);

/* IGC's context for the same GPU, which lives as long as ours. Null if IGC cannot be loaded. */
struct cif_object *igc_device(struct device_context *context);

/* The code that saves and restores a thread, for preemption or a debugger. Says on stderr what to
 * set if there is none. */
bool system_routine(struct device_context *context, uint64_t kind, bool is_bindless,
                    struct cif_object *code, struct cif_object *save_area_header);

/* Has IGC do the build, and logs the reason. Returns false, with only a note logged, if it cannot.
 */
bool fall_back(struct device_context *context, const struct build *build, const char *reason,
               bool is_opencl, struct output *output);

#endif
