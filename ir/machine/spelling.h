/* The words and settings that MIR's printer and parser share. Lists of words are as the IR's. */
#ifndef IR_MACHINE_SPELLING_H
#define IR_MACHINE_SPELLING_H

#include "ir/machine/mir.h"
#include "ir/text/spelling.h"

#define MIR_STAGE_WORDS "selected laid_out assigned sequenced"
#define MIR_ZONE_WORDS "lane wide narrow"
#define MIR_ZONE_LETTERS "vwnus"
#define MIR_TYPE_WORDS "ub uw ud uq b w d q - hf f df - bf tf32"
#define MIR_CONDITION_WORDS "- eq ne gt ge lt le"
#define MIR_FLAG_WORDS "early sat - reads ordered staged tied ends_with_loop rematerialisable"
#define MIR_FIXED_WORDS "r0 lane_offsets frame local_id_x local_id_y local_id_z"
#define MIR_ACCESS_WORDS                                                                      \
    "load store atomic sample fetch sample_level sample_gradients fetch_level fetch_control " \
    "fetch_sample image_load image_store"
#define MIR_SPACE_WORDS "a64 table bindless slm scratch a32"
#define MIR_ATOMIC_WORDS \
    "inc dec exchange add sub smin smax umin umax compare_exchange and or xor fadd fmin fmax"

extern const char mir_opcode_words[];

/* A member of a struct, spelled name=number where it is not as usual. One whose most is 1 is
 * spelled by its name alone. A list ends with an empty name. */
struct mir_setting {
    char name[20];
    uint16_t offset_bytes, size_bytes;
    uint32_t most;
};

extern const struct mir_setting mir_unit_settings[], mir_zone_settings[], mir_input_settings[],
    mir_func_settings[], mir_block_settings[], mir_value_settings[], mir_message_settings[];

uint32_t mir_get_setting(const void *object, const struct mir_setting *setting);
void mir_put_setting(void *object, const struct mir_setting *setting, uint32_t value);

/* What a value is unless a mention of it says otherwise. */
static inline struct mir_value_info mir_usual_value(enum mir_zone zone)
{
    const uint8_t size = zone < MIR_ZONE_UNIFORM ? 1 : DWORD_BYTES;

    return (struct mir_value_info){.class = {(uint8_t)zone, size, size, 0}};
}

static inline struct mir_message mir_usual_message(enum gen_access access, enum gen_space space)
{
    return (struct mir_message){.message = {.access = access,
                                            .space = space,
                                            .element_bytes = DWORD_BYTES,
                                            .components = 1},
                                .address_count = 1};
}

#endif
