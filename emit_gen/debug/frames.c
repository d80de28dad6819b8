/* Says how to get from a subroutine to its caller. Its frame is static, and the caller's locations
 * at a call leave out what the callee overwrites, so only the address changes. Anywhere else the
 * backtrace ends. */
#include "emit_gen/debug/writer.h"

enum {
    CFA_NOP,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_VAL_EXPRESSION = 0x16,
};

static void end_record(struct text *out, uint32_t start)
{
    while (out->length % ADDRESS_BYTES != 0)
        dwarf_put(out, CFA_NOP, 1);
    dwarf_end_length(out, start);
}

static void put_common_record(struct text *out, uint32_t grf_count)
{
    /* No augmentation or segments, and no scaling. */
    static const uint8_t header[] = {DWARF_VERSION,          0, ADDRESS_BYTES, 0, 1, 1, REGISTER_IP,
                                     CFA_DEF_CFA_EXPRESSION, 1, OP_LIT0};
    const uint32_t start = dwarf_begin_length(out);

    dwarf_put(out, UINT32_MAX, OFFSET_BYTES);
    text_append(out, header, sizeof header);
    for (uint32_t i = 0; i < grf_count; i++)
        dwarf_put_operation(out, CFA_SAME_VALUE, REGISTER_FIRST_GRF + i);
    end_record(out, start);
}

void dwarf_put_frames(struct dwarf_writer *dwarf)
{
    const struct debug_code *debug = dwarf->code->binary->debug;
    struct text *out = &dwarf->sections[FRAME];
    const uint32_t common = out->length;

    if (debug->functions.count == 1)
        return;
    put_common_record(out, debug->grf_count);
    for (uint32_t i = 0; i < debug->functions.count; i++) {
        const struct debug_function *function = &debug->functions.items[i];
        const uint32_t start = dwarf_begin_length(out),
                       first = dwarf->step_offsets[function->steps.first];
        struct text address = text_new(dwarf->arena);

        dwarf_put(out, common, OFFSET_BYTES);
        dwarf_put_address(dwarf, FRAME, dwarf->code->symbol, dwarf->code->offset + first);
        dwarf_put(out, dwarf->step_offsets[function->steps.end] - first, ADDRESS_BYTES);
        dwarf_put_operation(out, function->return_byte ? CFA_VAL_EXPRESSION : CFA_UNDEFINED,
                            REGISTER_IP);
        if (function->return_byte) {
            dwarf_read_register(&address, function->return_byte, DWORD_BYTES);
            dwarf_put_number(out, address.length);
            text_append(out, address.bytes, address.length);
        }
        end_record(out, start);
    }
}
