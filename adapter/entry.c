/* The library's entry point, and the interface versions that it serves. */
#include "adapter/adapter.h"
#include "adapter/front_end/front_end.h"

#include <inttypes.h>
#include <stdio.h>

/* In a list of requirements: the driver has no need of this interface's version. */
#define ANY_VERSION (UINT64_MAX - 1)

enum { FRAMEWORK_VERSION = 2, HEADER_WORDS = 3, REQUIREMENT_WORDS = 3 };

static const struct interface {
    uint64_t id;
    const char *name;
    uint64_t latest_version;
} interfaces[] = {
    {CIF_REQUIREMENTS, "CompatibilityEncoder", 1},
    {CIF_BUFFER, "Buffer", 1},
    {CIF_DEVICE_CONTEXT, "IgcOclDeviceCtx", 6},
    {CIF_TRANSLATION_CONTEXT, "IgcOclTranslationCtx", 4},
    {CIF_TRANSLATION_OUTPUT, "OclTranslationOutput", 1},
    {CIF_PLATFORM, "Platform", 2},
    {CIF_SYSTEM_INFO, "GTSystemInfo", 5},
    {CIF_FEATURES, "IgcFeaturesAndWorkarounds", 4},
};

static const struct interface *find_interface(uint64_t id)
{
    for (size_t i = 0; i < sizeof interfaces / sizeof *interfaces; i++) {
        if (interfaces[i].id == id)
            return &interfaces[i];
    }
    return NULL;
}

bool knows_version(uint64_t interface, uint64_t version)
{
    const struct interface *known = find_interface(interface);

    if (known == NULL)
        return false;
    if (version >= 1 && version <= known->latest_version)
        return true;
    fprintf(stderr,
            "spvgen: cannot be this driver's compiler: it asks for version %" PRIu64
            " of the interface %s, and spvgen %s knows versions up to %" PRIu64 "\n",
            version, known->name, spvgen_version(), known->latest_version);
    return false;
}

static bool supported_versions(struct cif_object *self, uint64_t interface, uint64_t *oldest,
                               uint64_t *latest)
{
    const struct interface *known = find_interface(interface);

    (void)self;
    if (known == NULL)
        return false;
    *oldest = 1;
    *latest = known->latest_version;
    return true;
}

static bool find_supported_versions(struct cif_object *self, uint64_t entry_interface,
                                    uint64_t interface, uint64_t *oldest, uint64_t *latest)
{
    return entry_interface == CIF_DEVICE_CONTEXT &&
           supported_versions(self, interface, oldest, latest);
}

static struct cif_object *create(struct cif_object *self, uint64_t interface, uint64_t version)
{
    (void)self;
    if (!knows_version(interface, version))
        return NULL;
    if (interface == CIF_DEVICE_CONTEXT)
        return device_context_create(version);
    return interface == CIF_BUFFER ? buffer_create() : NULL;
}

static uint64_t binary_version(struct cif_object *self)
{
    return self->version;
}

/* The list is a header (id, version, size in bytes), then an id, a version and a number of children
 * for each interface. Those that we never hand out, such as IGC's built-ins, do not matter. */
static uint64_t find_incompatible(struct cif_object *self, uint64_t interface,
                                  const uint64_t *requirements)
{
    (void)self;
    if (interface != CIF_DEVICE_CONTEXT || requirements[0] != CIF_REQUIREMENTS) {
        fputs("spvgen: cannot be this driver's compiler: it asks for an unknown interface\n",
              stderr);
        return interface;
    }
    if (!knows_version(CIF_REQUIREMENTS, requirements[1]))
        return CIF_REQUIREMENTS;
    uint64_t word_count = requirements[2] / sizeof *requirements;

    for (uint64_t i = HEADER_WORDS; i + REQUIREMENT_WORDS <= word_count; i += REQUIREMENT_WORDS) {
        uint64_t id = requirements[i];
        uint64_t version = requirements[i + 1];

        if (version != ANY_VERSION && find_interface(id) != NULL && !knows_version(id, version))
            return id;
    }
    return CIF_NO_INTERFACE;
}

struct cif_object *CIFCreateMain(void)
{
    static const struct cif_main_methods methods = {
        .common = {CIF_METHODS, .supported_versions = supported_versions, .create = create},
        .binary_version = binary_version,
        .find_incompatible = find_incompatible,
        .find_supported_versions = find_supported_versions,
    };

    /* The driver has loaded its front end by now. */
    front_end_speed_up_loaded();
    return cif_create(sizeof(struct cif_object), &methods, FRAMEWORK_VERSION, NULL);
}
