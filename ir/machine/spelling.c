#include "ir/machine/spelling.h"

#include "target/target.h"

#define X(name, mnemonic, ...) mnemonic " "
const char mir_opcode_words[] = GEN_OPCODES(X);
#undef X

enum { MOST_BYTES = MAX_GRF_COUNT * MAX_GRF_BYTES, MOST_SCRATCH = 1 << 21 };

#define SETTING(name, member, most)                                                     \
    {                                                                                   \
        name, offsetof(struct OWNER, member), sizeof(((struct OWNER *)0)->member), most \
    }

/* clang-format off */
#define OWNER mir_unit
const struct mir_setting mir_unit_settings[] = {
    SETTING("kernel", has_kernel, 1),
    SETTING("stack", uses_stack, 1),
    SETTING("shared_abi", shares_abi, 1),
    SETTING("private", private_bytes, UINT32_MAX),
    SETTING("simd", layout.width, IR_MAX_SIMD_WIDTH),
    SETTING("registers", layout.grf_count, MAX_GRF_COUNT),
    {.name = ""},
};

#undef OWNER
#define OWNER mir_zone_layout
const struct mir_setting mir_zone_settings[] = {
    SETTING("byte", first_byte, MOST_BYTES),
    SETTING("slots", usable_count, MIR_MAX_SLOTS),
    SETTING("seam", seam, MIR_MAX_SLOTS),
    {.name = ""},
};

#undef OWNER
#define OWNER mir_input
const struct mir_setting mir_input_settings[] = {
    SETTING("byte", byte, MOST_BYTES),
    SETTING("size", size_bytes, MOST_BYTES),
    SETTING("pinned", is_pinned, 1),
    {.name = ""},
};

#undef OWNER
#define OWNER mir_func
const struct mir_setting mir_func_settings[] = {
    SETTING("keeps_lines", keeps_lines, 1),
    SETTING("uniform_base", uniform_base_byte, MOST_BYTES),
    SETTING("uniform_bytes", uniform_bytes, MOST_BYTES),
    SETTING("sheltered_bytes", sheltered_bytes, MOST_BYTES),
    SETTING("return_home", return_home, MOST_BYTES),
    SETTING("lane_slots", slots_used[MIR_ZONE_LANE], MIR_MAX_SLOTS),
    SETTING("wide_slots", slots_used[MIR_ZONE_WIDE], MIR_MAX_SLOTS),
    SETTING("narrow_slots", slots_used[MIR_ZONE_NARROW], MIR_MAX_SLOTS),
    SETTING("spill_dwords", spill_dwords, MOST_SCRATCH),
    SETTING("spilled_home", spilled_home, MOST_SCRATCH),
    SETTING("spilled_bytes", spilled_bytes, MOST_SCRATCH),
    {.name = ""},
};

#undef OWNER
#define OWNER mir_block
const struct mir_setting mir_block_settings[] = {
    SETTING("uniform", is_uniform_branch, 1),
    SETTING("predicated", is_predicated, 1),
    SETTING("removed", is_removed, 1),
    {.name = ""},
};

#undef OWNER
#define OWNER mir_value_info
const struct mir_setting mir_value_settings[] = {
    SETTING("size", class.size, MOST_BYTES),
    SETTING("lane_bytes", class.lane_bytes, MIR_MAX_RUN * DWORD_BYTES),
    SETTING("align", class.alignment, MAX_GRF_BYTES),
    SETTING("home", home, MOST_SCRATCH),
    {.name = ""},
};

#undef OWNER
#define OWNER mir_message
const struct mir_setting mir_message_settings[] = {
    SETTING("bytes", message.element_bytes, 8),
    SETTING("components", message.components, UINT8_MAX),
    SETTING("channels", message.channels, 4),
    SETTING("lanes", message.lanes, IR_MAX_SIMD_WIDTH),
    SETTING("surface", message.surface, UINT8_MAX),
    SETTING("sampler", message.sampler, UINT8_MAX),
    SETTING("sampler_pointer", message.has_sampler_pointer, 1),
    SETTING("serialised", message.is_serialised, 1),
    SETTING("offset", message.offset, UINT32_MAX),
    SETTING("block", message.is_block, 1),
    SETTING("row_bytes", message.row_bytes, UINT8_MAX),
    SETTING("rows", message.rows, UINT8_MAX),
    SETTING("two_d", message.is_2d, 1),
    SETTING("transforms", message.transforms, 1),
    SETTING("transposes", message.transposes, 1),
    SETTING("x_offset", message.offsets_2d[0], UINT32_MAX),
    SETTING("y_offset", message.offsets_2d[1], UINT32_MAX),
    SETTING("caching", message.caching, IR_CACHING_COUNT - 1),
    SETTING("prefetch", message.is_prefetch, 1),
    SETTING("unaligned", message.is_unaligned, 1),
    SETTING("wants_result", message.wants_result, 1),
    SETTING("uncached", message.is_uncached, 1),
    SETTING("awaited", message.is_awaited, 1),
    SETTING("addresses", address_count, 3),
    SETTING("sets_x", sets_coordinate[0], 1),
    SETTING("sets_y", sets_coordinate[1], 1),
    SETTING("data", data_count, 1),
    SETTING("result", result_count, 1),
    SETTING("uniform", is_uniform, 1),
    SETTING("scaled", scales_with_width, 1),
    SETTING("scattered", has_scattered_high_bits, 1),
    {.name = ""},
};
/* clang-format on */

/* Hosts are little-endian. */
uint32_t mir_get_setting(const void *object, const struct mir_setting *setting)
{
    uint32_t value = 0;

    memcpy(&value, (const char *)object + setting->offset_bytes, setting->size_bytes);
    return value;
}

void mir_put_setting(void *object, const struct mir_setting *setting, uint32_t value)
{
    memcpy((char *)object + setting->offset_bytes, &value, setting->size_bytes);
}
