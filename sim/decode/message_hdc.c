/* Descriptors of the HDC data ports: Gen9 to Xe-HPC. */
#include "sim/decode/message_forms.h"

static const char unknown[] = "unknown data port message";
static const char reserved[] = "a reserved size or SIMD mode in a data port message";

enum { DWORD = 4, QWORD = 8, OWORD = 16, HWORD = 32, MOST_LANES = 16 };
enum { INDEX_SURFACE_STATE = 251, INDEX_BINDLESS, INDEX_NON_COHERENT, INDEX_SLM, INDEX_STATELESS };

enum dc0_type {
    DC0_BLOCK = 0,
    DC0_BYTE_OFFSET_BLOCK = 1,
    DC0_DWORDS = 3,
    DC0_BYTES = 4,
    DC0_QWORDS = 5,
    DC0_FENCE = 7,
    DC0_WRITE = 8, /* added to the above */
    DC0_SCRATCH = 16,
};

enum dc1_type {
    DC1_READ = 0x01,
    DC1_ATOMIC = 0x02,
    DC1_ATOMIC_WORD = 0x03,
    DC1_MEDIA_READ = 0x04,
    DC1_TYPED_READ = 0x05,
    DC1_TYPED_ATOMIC = 0x06,
    DC1_WRITE = 0x09,
    DC1_MEDIA_WRITE = 0x0A,
    DC1_TYPED_WRITE = 0x0D,
    DC1_A64_GATHER = 0x10,
    DC1_A64_READ = 0x11,
    DC1_A64_ATOMIC = 0x12,
    DC1_A64_ATOMIC_WORD = 0x13,
    DC1_A64_BLOCK_READ = 0x14,
    DC1_A64_BLOCK_WRITE = 0x15,
    DC1_A64_WRITE = 0x19,
    DC1_A64_SCATTER = 0x1A,
    DC1_ATOMIC_FLOAT = 0x1B,
    DC1_ATOMIC_HALF = 0x1C,
    DC1_A64_ATOMIC_FLOAT = 0x1D,
    DC1_A64_ATOMIC_HALF = 0x1E,
};

#define ONE(type) (1U << (type))

static const uint32_t dc1_writes = ONE(DC1_WRITE) | ONE(DC1_MEDIA_WRITE) | ONE(DC1_TYPED_WRITE) |
                                   ONE(DC1_A64_BLOCK_WRITE) | ONE(DC1_A64_WRITE) |
                                   ONE(DC1_A64_SCATTER);
static const uint32_t dc1_word_atomics = ONE(DC1_ATOMIC_WORD) | ONE(DC1_A64_ATOMIC_WORD) |
                                         ONE(DC1_ATOMIC_HALF) | ONE(DC1_A64_ATOMIC_HALF);

void sim_decode_surface_index(const struct sim_descriptors *d, struct sim_message *message)
{
    enum { STATE_ALIGNMENT = 64 };
    const uint32_t index = sim_desc_field(d, 7, 0);

    if (index == INDEX_STATELESS || index == INDEX_NON_COHERENT) {
        message->space = SIM_SPACE_FLAT;
    } else if (index == INDEX_SLM) {
        message->space = SIM_SPACE_SLM;
    } else if (index == INDEX_BINDLESS || index == INDEX_SURFACE_STATE) {
        message->space = index == INDEX_BINDLESS ? SIM_SPACE_BINDLESS : SIM_SPACE_SURFACE_STATE;
        message->surface = (d->ex_desc >> (d->inst->send.ex_bso ? 6 : 12)) * STATE_ALIGNMENT;
    } else {
        message->space = SIM_SPACE_BINDING_TABLE;
        message->surface = index;
    }
}

static void set_element(struct sim_message *message, uint32_t bytes)
{
    message->memory_bytes = message->alignment_bytes = (uint8_t)bytes;
    message->register_bytes = (uint8_t)max_u32(bytes, DWORD);
}

/* No message has more than 16, so on Xe-HPC both SIMD modes stand for the native width. */
static void set_lanes(const struct sim_descriptors *d, struct sim_message *message,
                      bool twice_native)
{
    message->lanes =
        (uint8_t)min_u32((uint32_t)d->platform->native_lanes << twice_native, MOST_LANES);
}

static const char *set_block(struct sim_message *message, enum sim_layout layout, uint32_t bytes,
                             uint32_t alignment)
{
    set_element(message, DWORD);
    message->layout = layout;
    message->lanes = 1;
    message->components = (uint8_t)(bytes / DWORD);
    message->alignment_bytes = (uint8_t)alignment;
    if (!message->has_header)
        return "a block message needs a header";
    return bytes ? NULL : reserved;
}

static uint32_t block_bytes(const struct sim_descriptors *d, bool in_hwords)
{
    /* Code 1, the upper half of a register, is left out: no compiler uses it. */
    static const uint8_t owords[8] = {1, 0, 2, 4, 8, 16};
    static const uint8_t hwords[8] = {1, 2, 4, 8};
    const uint32_t code = sim_desc_field(d, 10, 8);

    return in_hwords ? hwords[code] * HWORD : owords[code] * OWORD;
}

static const char *set_scattered(const struct sim_descriptors *d, struct sim_message *message,
                                 uint32_t element_bytes, uint32_t mode_bit)
{
    const uint32_t count = 1U << sim_desc_field(d, 11, 10);

    set_lanes(d, message, sim_desc_field(d, mode_bit, mode_bit));
    if (element_bytes > 1) {
        set_element(message, element_bytes);
        message->components = (uint8_t)count;
        return NULL;
    }
    set_element(message, count);
    message->alignment_bytes = 1;
    return count <= DWORD ? NULL : reserved;
}

static const char *decode_fence(const struct sim_descriptors *d, struct sim_message *message)
{
    const bool is_slm = message->space == SIM_SPACE_SLM;

    message->kind = SIM_MSG_FENCE;
    message->fence.covers_global = !is_slm;
    message->fence.covers_slm = is_slm || d->platform->family == SIM_GEN9;
    message->fence.flush = sim_desc_field(d, 8, 8) ? SIM_FLUSH_INVALIDATE : SIM_FLUSH_NONE;
    message->fence.flushes_l3_data = sim_desc_field(d, 12, 12);
    message->result_grfs = (uint8_t)sim_desc_field(d, 13, 13);
    return NULL;
}

static const char *decode_dc0(const struct sim_descriptors *d, struct sim_message *message)
{
    const uint32_t type = sim_desc_field(d, 18, 14);
    const bool in_hwords = d->platform->family >= SIM_XE_HPG && sim_desc_field(d, 13, 13);

    message->kind = type & DC0_WRITE ? SIM_MSG_STORE : SIM_MSG_LOAD;
    if (d->inst->send.sfid == SIM_SFID_DCRO && type > DC0_DWORDS)
        return unknown;
    if (type & DC0_SCRATCH) {
        message->space = SIM_SPACE_SCRATCH;
        message->surface = 0;
        message->offset = (int32_t)(sim_desc_field(d, 11, 0) * HWORD);
        return set_block(message, SIM_LAYOUT_HEADER_BLOCK,
                         (uint32_t)HWORD << sim_desc_field(d, 13, 12), HWORD);
    }
    switch (type & ~(uint32_t)DC0_WRITE) {
    case DC0_BLOCK:
        message->address_scale = OWORD;
        return set_block(message, SIM_LAYOUT_HEADER_BLOCK, block_bytes(d, false), OWORD);
    case DC0_BYTE_OFFSET_BLOCK:
        return set_block(message, SIM_LAYOUT_HEADER_BLOCK, block_bytes(d, in_hwords), DWORD);
    case DC0_DWORDS: message->address_scale = DWORD; return set_scattered(d, message, DWORD, 8);
    case DC0_BYTES: return set_scattered(d, message, 1, 8);
    case DC0_QWORDS: return set_scattered(d, message, QWORD, 8);
    default: return type == DC0_FENCE ? decode_fence(d, message) : unknown;
    }
}

/* Bits 13:12 give an untyped message's width, and a typed one's half of the lanes. */
static const char *set_channels(const struct sim_descriptors *d, struct sim_message *message)
{
    const uint32_t mode = sim_desc_field(d, 13, 12);
    const bool is_typed = message->layout == SIM_LAYOUT_TYPED;

    set_element(message, DWORD);
    set_lanes(d, message, !is_typed && mode == 1);
    message->first_slot = is_typed && mode == 2 ? message->lanes : 0;
    message->channel_mask = (uint8_t)(sim_desc_field(d, 11, 8) ^ 0xF);
    message->components = (uint8_t)count_bits(message->channel_mask);
    return (mode == 1 || mode == 2) && message->channel_mask ? NULL : reserved;
}

static const char *decode_atomic(const struct sim_descriptors *d, struct sim_message *message,
                                 enum dc1_type type)
{
    static const uint8_t integer_operations[16] = {
        SIM_ATOMIC_CAS,   SIM_ATOMIC_AND,    SIM_ATOMIC_OR,   SIM_ATOMIC_XOR,
        SIM_ATOMIC_STORE, SIM_ATOMIC_INC,    SIM_ATOMIC_DEC,  SIM_ATOMIC_ADD,
        SIM_ATOMIC_SUB,   SIM_ATOMIC_REVSUB, SIM_ATOMIC_SMAX, SIM_ATOMIC_SMIN,
        SIM_ATOMIC_UMAX,  SIM_ATOMIC_UMIN,   SIM_ATOMIC_CAS,  SIM_ATOMIC_PREDEC};
    static const uint8_t float_operations[] = {
        0, SIM_ATOMIC_FMAX, SIM_ATOMIC_FMIN, SIM_ATOMIC_FCAS, SIM_ATOMIC_FADD, SIM_ATOMIC_FSUB};
    const uint32_t code = sim_desc_field(d, 11, 8);
    const bool mode = sim_desc_field(d, 12, 12);
    const bool is_a64 = message->address_bytes == QWORD;
    const bool is_float = type >= DC1_ATOMIC_FLOAT;
    const bool is_word = dc1_word_atomics & ONE(type);
    const size_t float_count =
        COUNT_OF(float_operations) - (d->platform->family < SIM_XE_HPG ? 2 : 0);

    if (code == 0 || (is_float && code >= float_count) ||
        (is_word && !sim_is_xe(d->platform->family)))
        return "unknown atomic operation";
    message->kind = SIM_MSG_ATOMIC;
    message->atomic = is_float ? float_operations[code] : integer_operations[code];
    set_element(message, is_word ? 2 : (uint32_t)DWORD << (is_a64 && mode));
    set_lanes(d, message, !is_a64 && !mode && type != DC1_TYPED_ATOMIC);
    if (type == DC1_TYPED_ATOMIC) {
        message->layout = SIM_LAYOUT_TYPED;
        message->first_slot = mode ? message->lanes : 0;
    }
    if (sim_desc_field(d, 13, 13) != (sim_desc_field(d, 24, 20) != 0))
        return "an atomic's return bit disagrees with its result length";
    return NULL;
}

static const char *decode_a64_block(const struct sim_descriptors *d, struct sim_message *message)
{
    enum { OWORD_ALIGNED, DWORD_ALIGNED, DUAL, HWORDS };
    const uint32_t subtype = sim_desc_field(d, 12, 11);
    const bool is_loose = subtype == DWORD_ALIGNED && message->kind == SIM_MSG_LOAD;

    if (subtype == DUAL)
        return unknown;
    return set_block(message, SIM_LAYOUT_BLOCK, block_bytes(d, subtype == HWORDS),
                     is_loose ? DWORD : OWORD);
}

static const char *decode_dc1(const struct sim_descriptors *d, struct sim_message *message)
{
    static const uint8_t gather_bytes[4] = {1, DWORD, QWORD, 0};
    const enum dc1_type type = sim_desc_field(d, 18, 14);
    const uint32_t element_bytes = gather_bytes[sim_desc_field(d, 9, 8)];

    message->kind = dc1_writes & ONE(type) ? SIM_MSG_STORE : SIM_MSG_LOAD;
    if (type >= DC1_A64_GATHER && type != DC1_ATOMIC_FLOAT && type != DC1_ATOMIC_HALF) {
        message->address_bytes = QWORD;
        if (message->space != SIM_SPACE_FLAT)
            return "an A64 message must be stateless";
    }
    switch (type) {
    case DC1_TYPED_READ:
    case DC1_TYPED_WRITE: message->layout = SIM_LAYOUT_TYPED; return set_channels(d, message);
    case DC1_READ:
    case DC1_WRITE:
    case DC1_A64_READ:
    case DC1_A64_WRITE: return set_channels(d, message);
    case DC1_A64_GATHER:
    case DC1_A64_SCATTER:
        return element_bytes ? set_scattered(d, message, element_bytes, 12) : unknown;
    case DC1_A64_BLOCK_READ:
    case DC1_A64_BLOCK_WRITE: return decode_a64_block(d, message);
    case DC1_MEDIA_READ:
    case DC1_MEDIA_WRITE: message->layout = SIM_LAYOUT_MEDIA_BLOCK; return NULL;
    case DC1_ATOMIC:
    case DC1_ATOMIC_WORD:
    case DC1_TYPED_ATOMIC:
    case DC1_A64_ATOMIC:
    case DC1_A64_ATOMIC_WORD:
    case DC1_ATOMIC_FLOAT:
    case DC1_ATOMIC_HALF:
    case DC1_A64_ATOMIC_FLOAT:
    case DC1_A64_ATOMIC_HALF: return decode_atomic(d, message, type);
    default: return unknown;
    }
}

const char *sim_decode_hdc(const struct sim_descriptors *d, struct sim_message *message)
{
    message->has_header = sim_desc_field(d, 19, 19);
    sim_decode_surface_index(d, message);
    return d->inst->send.sfid == SIM_SFID_DC1 ? decode_dc1(d, message) : decode_dc0(d, message);
}
