/* The adapter's own objects, from the entry point down to one translation. */
#ifndef ADAPTER_ADAPTER_H
#define ADAPTER_ADAPTER_H

#include "adapter/cif.h"
#include "spvgen.h"

/* Says so on stderr if it does not: the driver would fail with no reason given. */
bool knows_version(uint64_t interface, uint64_t version);

/* ---- The environment, as it was when the driver loaded the library ---- */

struct environment {
    const char *options, *dump_folder; /* empty if not set */
    bool falls_back, is_debugged;
    const char *igc_path; /* null if there is no IGC */
    uint64_t igc_digest;  /* of that file's identity, and of the variables that IGC reads */
    char revision[sizeof "spvgen-0123456789abcdef"]; /* of all that decides what a build gives */
};

const struct environment *environment(void);

/* The IGC that the library would load, or null. Exported for the tools that set the library up. */
SPVGEN_API const char *spvgen_igc_path(void);

/* For a driver whose cache keys leave the revision out. The address is any in its code. */
void separate_cache_files(const void *driver_address);

/* ---- Devices and builds ---- */

enum description { PLATFORM, SYSTEM_INFO, FEATURES, DESCRIPTION_COUNT };

struct device_context {
    struct cif_object object;
    struct {
        struct recorder *recorder;
        _Atomic uint64_t version; /* that the driver asked for */
    } descriptions[DESCRIPTION_COUNT];
    float timer_nanoseconds;
    _Atomic bool is_debugged;
    struct cif_object *igc; /* its twin in IGC, once there was a need */
};

/* The methods of a device context and of a translation, ours and IGC's. */
struct compiler_device_methods {
    struct cif_methods common;
    struct cif_private_methods unused;
    void (*set_timer_resolution)(struct cif_object *self, float nanoseconds);
    struct cif_object *(*describe[DESCRIPTION_COUNT])(struct cif_object *self, uint64_t version);
    struct cif_object *(*create_translation)(struct cif_object *self, uint64_t version,
                                             uint64_t input_type, uint64_t output_type);
    bool (*system_routine)(struct cif_object *self, uint64_t kind, bool is_bindless,
                           struct cif_object *code, struct cif_object *save_area_header);
    const char *(*revision)(void);
    struct cif_object *(*builtins)(void);
    struct cif_object *(*capabilities)(void);
    void (*registry_keys)(void);
};

struct compiler_translation_methods {
    struct cif_methods common;
    struct cif_private_methods unused;
    struct output *(*translate)(struct cif_object *self, uint64_t version,
                                struct cif_object *source, struct cif_object *options,
                                struct cif_object *internal_options);
    struct output *(*translate_profiled)(struct cif_object *self, uint64_t version,
                                         struct cif_object *source, struct cif_object *options,
                                         struct cif_object *internal_options,
                                         struct cif_object *tracing, uint32_t tracing_count,
                                         void *gtpin_input);
    bool (*list_constants)(struct cif_object *self, struct cif_object *source,
                           struct cif_object *ids, struct cif_object *sizes);
    /* The second also gets a hash of the source, which only names dumps. */
    struct output *(*translate_specialized[2])(struct cif_object *self, uint64_t version,
                                               struct cif_object *source, struct cif_object *ids,
                                               struct cif_object *values,
                                               struct cif_object *options,
                                               struct cif_object *internal_options,
                                               struct cif_object *tracing, uint32_t tracing_count,
                                               void *gtpin_input);
};

struct cif_object *device_context_create(uint64_t version);
struct cif_object *translation_create(uint64_t version, struct device_context *context,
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

/* Writes them as one flat container, which is all that IGC reads. */
bool inputs_pack(const struct inputs *inputs, struct cif_object *file);

void inputs_free(struct inputs *inputs);

/* One request of the driver's. The buffers are its own, and those of constants may be null. */
struct build {
    struct cif_object *source, *ids, *values, *options, *internal_options;
    void *gtpin_input;
    struct inputs inputs;
};

/* Whether it is an ELF file. */
bool is_container(struct bytes code);
/* Returns false if the part does not lie within the whole. */
bool slice(struct bytes whole, uint64_t offset, uint64_t size, struct bytes *part);
bool contains(struct bytes bytes, const char *text);

#endif
