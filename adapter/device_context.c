/* The driver makes one of these for each GPU, describes the GPU on it, and asks it for
 * translations. */
#include "adapter/adapter.h"
#include "adapter/igc/igc.h"

enum { SLOT_GET_MAX_PARAMETER_BYTES = 60 };

/* A driver that has the revision in its cache keys asks for it as soon as it loads us. */
static _Atomic bool driver_knows_revision;

static void set_timer_resolution(struct cif_object *self, float nanoseconds)
{
    ((struct device_context *)self)->timer_nanoseconds = nanoseconds;
}

/* The driver retains the object itself. */
static struct cif_object *hand_out(struct cif_object *self, enum description description,
                                   uint64_t interface, uint64_t version)
{
    struct device_context *context = (struct device_context *)self;

    if (!knows_version(interface, version))
        return NULL;
    if (version > context->descriptions[description].version)
        context->descriptions[description].version = version;
    return &context->descriptions[description].recorder->object;
}

static struct cif_object *get_platform(struct cif_object *self, uint64_t version)
{
    if (!driver_knows_revision)
        separate_cache_files(__builtin_return_address(0));
    return hand_out(self, PLATFORM, CIF_PLATFORM, version);
}

static struct cif_object *get_system_info(struct cif_object *self, uint64_t version)
{
    return hand_out(self, SYSTEM_INFO, CIF_SYSTEM_INFO, version);
}

static struct cif_object *get_features(struct cif_object *self, uint64_t version)
{
    return hand_out(self, FEATURES, CIF_FEATURES, version);
}

/* The input's first bytes tell its type more reliably than the driver does. */
static struct cif_object *create_translation(struct cif_object *self, uint64_t version,
                                             uint64_t input_type, uint64_t output_type)
{
    (void)input_type;
    if (!knows_version(CIF_TRANSLATION_CONTEXT, version))
        return NULL;
    return translation_create(version, (struct device_context *)self, output_type);
}

static bool get_system_routine(struct cif_object *self, uint64_t kind, bool is_bindless,
                               struct cif_object *code, struct cif_object *save_area_header)
{
    struct device_context *context = (struct device_context *)self;

    if (kind != CIF_PREEMPTION_ROUTINE)
        context->is_debugged = true;
    return system_routine(context, kind, is_bindless, code, save_area_header);
}

static const char *get_revision(void)
{
    driver_knows_revision = true;
    return environment()->revision;
}

static struct cif_object *offer_nothing(void)
{
    return NULL;
}

static void list_no_keys(void)
{
}

static void destroy(struct cif_object *self)
{
    struct device_context *context = (struct device_context *)self;

    for (size_t i = 0; i < DESCRIPTION_COUNT; i++)
        cif_drop((struct cif_object *)context->descriptions[i].recorder);
    cif_drop(context->igc);
}

struct cif_object *device_context_create(uint64_t version)
{
    static const struct compiler_device_methods methods = {
        .common = {CIF_METHODS},
        .set_timer_resolution = set_timer_resolution,
        .describe = {get_platform, get_system_info, get_features},
        .create_translation = create_translation,
        .system_routine = get_system_routine,
        .revision = get_revision,
        .builtins = offer_nothing,
        .capabilities = offer_nothing,
        .registry_keys = list_no_keys,
    };
    struct device_context *context = cif_create(sizeof *context, &methods, version, destroy);

    for (size_t i = 0; context != NULL && i < DESCRIPTION_COUNT; i++) {
        context->descriptions[i].recorder =
            recorder_create(i == FEATURES ? SLOT_GET_MAX_PARAMETER_BYTES : 0);
        if (context->descriptions[i].recorder == NULL) {
            cif_release(&context->object);
            return NULL;
        }
    }
    return (struct cif_object *)context;
}
