/* What the decoders of the message families share. Private to them. */
#ifndef SIM_MESSAGE_FORMS_H
#define SIM_MESSAGE_FORMS_H

#include "base/bits.h"
#include "sim/decode/message.h"

struct sim_descriptors {
    const struct sim_platform *platform;
    const struct sim_inst *inst;
    uint32_t desc, ex_desc;
};

static inline uint32_t sim_desc_field(const struct sim_descriptors *d, uint32_t top,
                                      uint32_t bottom)
{
    return d->desc >> bottom & (uint32_t)low_mask(top - bottom + 1);
}

/* Each returns null, or why the message is not known. They leave the lengths to their caller. */
const char *sim_decode_hdc(const struct sim_descriptors *d, struct sim_message *message);
const char *sim_decode_lsc(const struct sim_descriptors *d, struct sim_message *message);

/* Of the HDC and the sampler, which name surfaces alike. */
void sim_decode_surface_index(const struct sim_descriptors *d, struct sim_message *message);

#endif
