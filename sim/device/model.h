/* The GPUs that the virtual render node can pose as. */
#ifndef DEVICE_MODEL_H
#define DEVICE_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The layout of the command that starts a kernel. */
enum walker_layout { WALKER_GPGPU, WALKER_XE, WALKER_XE2 };

/* "system" is the installed driver; "current" is the one that spvgen-run unpacks. */
enum driver { DRIVER_SYSTEM, DRIVER_CURRENT };

enum model_flag {
    MODEL_LOCAL_MEMORY = 1 << 0,
    MODEL_NO_RENDER_ENGINE = 1 << 1,
    MODEL_WIDE_TIMESTAMPS = 1 << 2,    /* walkers write 64-bit timestamps */
    MODEL_VARIABLE_REGISTERS = 1 << 3, /* each kernel names its register count */
    MODEL_LEGACY = 1 << 4,             /* the current driver has dropped it */
    MODEL_36_BIT_ADDRESSES = 1 << 5,
    MODEL_32_BIT_DRIVER = 1 << 6, /* kernels get offsets into one heap for addresses */
};

struct model {
    const char *name;
    const char *platform; /* the simulator's name for it */
    uint16_t pci_id;
    uint16_t revision;
    uint16_t subslices;
    uint16_t eus_per_subslice;
    enum walker_layout walker;
    enum driver default_driver;
    unsigned flags;
};

/* Both return NULL if there is no such model. */
const struct model *model_at(size_t index);
const struct model *model_find(const char *name);

#endif
