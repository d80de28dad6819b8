/* The objects on which the driver describes the GPU, one setter at a time. Three values identify
 * the device; spvgen's own table has the rest. */
#include "adapter/cif.h"

enum {
    FIRST_OWN_SLOT =
        (sizeof(struct cif_methods) + sizeof(struct cif_private_methods)) / sizeof(void *),
    SLOT_SET_PRODUCT_FAMILY = 12,
    SLOT_SET_PCI_ID = 22,
    SLOT_SET_IP_VERSION = 31,
    SLOT_COUNT = 96, /* more than the largest of these interfaces has */
    PLATFORM_VERSION = 2,
};

typedef uint64_t (*accessor)(struct cif_object *self, uint64_t value);

/* The table lives in the object, because C cannot fill a constant array with one value. */
struct settings {
    struct platform platform;
    struct {
        struct cif_methods common;
        struct cif_private_methods unused;
        accessor accessors[SLOT_COUNT - FIRST_OWN_SLOT];
    } methods;
};

static uint64_t ignore(struct cif_object *self, uint64_t value)
{
    (void)self;
    (void)value;
    return 0;
}

static uint64_t set_product_family(struct cif_object *self, uint64_t value)
{
    return ((struct platform *)self)->product_family = value;
}

static uint64_t set_pci_id(struct cif_object *self, uint64_t value)
{
    return ((struct platform *)self)->pci_id = (uint16_t)value;
}

static uint64_t set_ip_version(struct cif_object *self, uint64_t value)
{
    return ((struct platform *)self)->ip_version = (uint32_t)value;
}

struct cif_object *ignored_settings_create(void)
{
    struct settings *settings = cif_create(sizeof *settings, NULL, PLATFORM_VERSION, NULL);

    if (settings == NULL)
        return NULL;
    settings->methods.common = (struct cif_methods){CIF_METHODS};
    for (size_t i = 0; i < SLOT_COUNT - FIRST_OWN_SLOT; i++)
        settings->methods.accessors[i] = ignore;
    settings->platform.object.methods = &settings->methods;
    return &settings->platform.object;
}

struct platform *platform_create(void)
{
    struct settings *settings = (struct settings *)ignored_settings_create();

    if (settings == NULL)
        return NULL;
    settings->methods.accessors[SLOT_SET_PRODUCT_FAMILY - FIRST_OWN_SLOT] = set_product_family;
    settings->methods.accessors[SLOT_SET_PCI_ID - FIRST_OWN_SLOT] = set_pci_id;
    settings->methods.accessors[SLOT_SET_IP_VERSION - FIRST_OWN_SLOT] = set_ip_version;
    return &settings->platform;
}
