/* The driver makes one of these for each GPU, describes the GPU on it, and asks it for
 * translations. */
#include "adapter/adapter.h"

#include <stdio.h>

struct device_context {
    struct cif_object object;
    struct platform *platform;
    struct cif_object *ignored_settings;
};

struct device_context_methods {
    struct cif_methods common;
    struct cif_private_methods unused;
    void (*set_timer_resolution)(struct cif_object *self, float nanoseconds);
    struct cif_object *(*platform)(struct cif_object *self, uint64_t version);
    struct cif_object *(*system_info)(struct cif_object *self, uint64_t version);
    struct cif_object *(*features)(struct cif_object *self, uint64_t version);
    struct cif_object *(*create_translation)(struct cif_object *self, uint64_t version,
                                             uint64_t input_type, uint64_t output_type);
    bool (*system_routine)(void);
    const char *(*revision)(void);
    struct cif_object *(*builtins)(void);
    struct cif_object *(*capabilities)(void);
    void (*registry_keys)(void);
};

static void set_timer_resolution(struct cif_object *self, float nanoseconds)
{
    (void)self;
    (void)nanoseconds;
}

/* The driver retains these three itself. */
static struct cif_object *get_platform(struct cif_object *self, uint64_t version)
{
    struct device_context *context = (struct device_context *)self;

    return knows_version(CIF_PLATFORM, version) ? &context->platform->object : NULL;
}

static struct cif_object *get_system_info(struct cif_object *self, uint64_t version)
{
    struct device_context *context = (struct device_context *)self;

    return knows_version(CIF_SYSTEM_INFO, version) ? context->ignored_settings : NULL;
}

static struct cif_object *get_features(struct cif_object *self, uint64_t version)
{
    struct device_context *context = (struct device_context *)self;

    return knows_version(CIF_FEATURES, version) ? context->ignored_settings : NULL;
}

/* The input's first bytes tell its type more reliably than the driver does. */
static struct cif_object *create_translation(struct cif_object *self, uint64_t version,
                                             uint64_t input_type, uint64_t output_type)
{
    (void)input_type;
    if (!knows_version(CIF_TRANSLATION_CONTEXT, version))
        return NULL;
    return translation_create(version, ((struct device_context *)self)->platform, output_type);
}

static bool refuse_system_routine(void)
{
    fputs("spvgen: the driver asks for a system routine, to preempt or debug threads, and spvgen "
          "has none: set NEOReadDebugKeys=1 ForcePreemptionMode=3\n",
          stderr);
    return false;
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

    cif_drop((struct cif_object *)context->platform);
    cif_drop(context->ignored_settings);
}

struct cif_object *device_context_create(uint64_t version)
{
    static const struct device_context_methods methods = {
        .common = {CIF_METHODS},
        .set_timer_resolution = set_timer_resolution,
        .platform = get_platform,
        .system_info = get_system_info,
        .features = get_features,
        .create_translation = create_translation,
        .system_routine = refuse_system_routine,
        .revision = spvgen_build_id,
        .builtins = offer_nothing,
        .capabilities = offer_nothing,
        .registry_keys = list_no_keys,
    };
    struct device_context *context = cif_create(sizeof *context, &methods, version, destroy);

    if (context == NULL)
        return NULL;
    context->platform = platform_create();
    context->ignored_settings = ignored_settings_create();
    if (context->platform != NULL && context->ignored_settings != NULL)
        return &context->object;
    cif_release(&context->object);
    return NULL;
}
