/* The objects on which the driver describes the GPU, one setter at a time. Three values identify
 * the device to spvgen, whose own table has the rest. IGC needs them all, so each is kept. */
#include "adapter/cif.h"

enum {
    FIRST_OWN_SLOT =
        (sizeof(struct cif_methods) + sizeof(struct cif_private_methods)) / sizeof(void *),
    SLOT_SET_PRODUCT_FAMILY = 12,
    SLOT_SET_PCI_ID = 22,
    SLOT_SET_IP_VERSION = 31,
    PLATFORM_VERSION = 2,
};

typedef uint64_t (*accessor)(struct cif_object *self, uint64_t value);

struct recorder_methods {
    struct cif_methods common;
    struct cif_private_methods unused;
    accessor accessors[SETTING_COUNT];
};

/* Every value fits in 32 bits, and a narrower argument leaves the rest undefined. */
static uint64_t keep(struct cif_object *self, size_t index, uint64_t value)
{
    struct recorder *recorder = (struct recorder *)self;

    if (index + FIRST_OWN_SLOT != recorder->getter_slot) {
        recorder->kept.values[index] = (uint32_t)value;
        recorder->kept.is_set[index] = true;
    }
    return 0;
}

/* A method is not told its slot, so each slot has a function. The indices are octal. */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define EACH_INDEX(X) \
    EIGHT(X, 00)      \
    EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) EIGHT(X, 04) EIGHT(X, 05) EIGHT(X, 06) EIGHT(X, 07)
#define DEFINE_SETTER(index)                                             \
    static uint64_t set_##index(struct cif_object *self, uint64_t value) \
    {                                                                    \
        return keep(self, index, value);                                 \
    }
#define NAME_SETTER(index) set_##index,

EACH_INDEX(DEFINE_SETTER)

struct recorder *recorder_create(uint32_t getter_slot)
{
    static const struct recorder_methods methods = {.common = {CIF_METHODS},
                                                    .accessors = {EACH_INDEX(NAME_SETTER)}};
    struct recorder *recorder = cif_create(sizeof *recorder, &methods, PLATFORM_VERSION, NULL);

    if (recorder != NULL)
        recorder->getter_slot = getter_slot;
    return recorder;
}

struct cif_object *ignored_settings_create(void)
{
    return (struct cif_object *)recorder_create(0);
}

bool recorder_repeat(const struct recorder *recorder, struct cif_object *other)
{
    for (size_t i = 0; other != NULL && i < SETTING_COUNT; i++) {
        if (recorder->kept.is_set[i])
            ((const struct recorder_methods *)other->methods)
                ->accessors[i](other, recorder->kept.values[i]);
    }
    return other != NULL;
}

struct platform recorder_platform(const struct recorder *recorder)
{
    const uint32_t *values = recorder->kept.values;

    return (struct platform){values[SLOT_SET_PRODUCT_FAMILY - FIRST_OWN_SLOT],
                             (uint16_t)values[SLOT_SET_PCI_ID - FIRST_OWN_SLOT],
                             values[SLOT_SET_IP_VERSION - FIRST_OWN_SLOT]};
}
