#include "ir/text/spelling.h"

#define ATOMIC_WORDS \
    "add sub smin smax umin umax and or xor exchange compare_exchange fadd fmin fmax"
#define SCOPE_WORDS "sub_group work_group device system"
#define SHAPE_WORDS "d1 d1_array buffer d2 d2_array d3 d2_depth d2_array_depth"
#define IMAGE_QUERY_WORDS "width height depth array_size channel_type channel_order"
#define QUERY_WORDS                                                                           \
    "local_id group_id local_size enqueued_local_size global_size global_offset group_count " \
    "global_id work_dim sub_group_local_id sub_group_max_size printf_buffer buffer_offset "   \
    "even_lane_x "                                                                            \
    "global_linear_id local_linear_id sub_group_id sub_group_size sub_group_count "           \
    "enqueued_sub_group_count"
#define X(name, text, operands, properties) text " "
const char ir_op_words[] = IR_OPS(X);
#undef X

#define MEMBER(member) \
    offsetof(union ir_immediate, member), sizeof(((union ir_immediate *)0)->member)

static const struct ir_field fields[] = {
    {IR_WORKITEM, IR_WORKITEM, MEMBER(ref.index), NULL, QUERY_WORDS},
    {IR_EXTRACT, IR_EXTRACT, MEMBER(ref.index), "index", NULL},
    {IR_TO_GENERIC, IR_IS_SPACE, MEMBER(ref.index), NULL, IR_SPACE_WORDS},
    {IR_LOAD, IR_ATOMIC, MEMBER(access.space), NULL, IR_SPACE_WORDS},
    {IR_ATOMIC, IR_ATOMIC, MEMBER(access.atomic), NULL, ATOMIC_WORDS},
    {IR_LOAD, IR_ATOMIC, MEMBER(access.surface), "argument", NULL},
    {IR_LOAD, IR_STORE, MEMBER(access.count), "count", NULL},
    {IR_LOAD, IR_ATOMIC, MEMBER(access.alignment_log2), "align_log2", NULL},
    {IR_COPY_MEMORY, IR_COPY_MEMORY, MEMBER(copy.to_space), NULL, IR_SPACE_WORDS},
    {IR_COPY_MEMORY, IR_COPY_MEMORY, MEMBER(copy.from_space), NULL, IR_SPACE_WORDS},
    {IR_COPY_MEMORY, IR_COPY_MEMORY, MEMBER(copy.to_alignment_log2), "to_align_log2", NULL},
    {IR_COPY_MEMORY, IR_COPY_MEMORY, MEMBER(copy.from_alignment_log2), "from_align_log2", NULL},
    {IR_FENCE, IR_BARRIER, MEMBER(sync.scope), NULL, SCOPE_WORDS},
    {IR_FENCE, IR_BARRIER, MEMBER(sync.memories), "memories", NULL},
    {IR_SSCALE, IR_USCALE, MEMBER(ref.index), "shift", NULL},
    {IR_SLM_POOL, IR_SLM_POOL, MEMBER(pool.size_bytes), "size", NULL},
    {IR_SLM_POOL, IR_SLM_POOL, MEMBER(pool.alignment), "align", NULL},
    {IR_REDUCE, IR_REDUCE, MEMBER(reduction.op), NULL, ir_op_words},
    {IR_REDUCE, IR_REDUCE, MEMBER(reduction.scan), NULL, "all inclusive exclusive"},
    {IR_REDUCE, IR_REDUCE, MEMBER(reduction.cluster), "cluster", NULL},
    {IR_IMAGE_READ, IR_IMAGE_WRITE, MEMBER(image.shape), NULL, SHAPE_WORDS},
    {IR_IMAGE_READ, IR_IMAGE_WRITE, MEMBER(image.coordinates), "coordinates", NULL},
    {IR_IMAGE_READ, IR_IMAGE_WRITE, MEMBER(image.has_integers), NULL, "floats integers"},
    {IR_IMAGE_READ, IR_IMAGE_WRITE, MEMBER(image.block_bytes), "block", NULL},
    {IR_IMAGE_QUERY, IR_IMAGE_QUERY, MEMBER(ref.index), NULL, IMAGE_QUERY_WORDS},
    {IR_CALL_INDIRECT, IR_CALL_INDIRECT, MEMBER(ref.index), "words", NULL},
};

const struct ir_field *ir_next_field(enum ir_op op, const struct ir_field *field)
{
    for (field = field ? field + 1 : fields; field < fields + COUNT_OF(fields); field++) {
        if (op >= field->first_op && op <= field->last_op)
            return field;
    }
    return NULL;
}

uint32_t ir_field_value(const struct ir_field *field, union ir_immediate imm)
{
    return (uint32_t)(imm.bits >> 8 * field->offset_bytes & low_mask(8U * field->size_bytes));
}

union ir_immediate ir_default_immediate(enum ir_op op, enum ir_type type)
{
    union ir_immediate imm = {0};

    if (op >= IR_LOAD && op <= IR_ATOMIC) {
        imm.access.element = (uint8_t)type;
        imm.access.count = 1;
        imm.access.alignment_log2 = (uint8_t)lowest_bit(max_u32(ir_type_bytes(type), 1));
    }
    return imm;
}

void ir_put_word(struct text *out, const char *words, uint32_t index)
{
    for (; index > 0 && strchr(words, ' '); index--)
        words = strchr(words, ' ') + 1;
    text_append(out, words, strcspn(words, " "));
}

uint32_t ir_find_word(const char *words, const char *word, size_t length)
{
    for (uint32_t index = 0; *words; index++) {
        const size_t size = strcspn(words, " ");

        if (size == length && memcmp(words, word, length) == 0)
            return index;
        words += size + (words[size] == ' ');
    }
    return IR_NO_INDEX;
}

enum ir_type ir_natural_type(const struct ir_kernel_arg *arg)
{
    if (arg->kind == IR_ARG_POINTER)
        return ir_pointer_type(arg->space);
    if (arg->kind != IR_ARG_VALUE)
        return IR_I64;
    return is_power_of_two(arg->size_bytes) && arg->size_bytes <= 8
               ? ir_integer_type(arg->size_bytes)
               : IR_VOID;
}
