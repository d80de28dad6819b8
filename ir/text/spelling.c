#include "ir/text/spelling.h"

#define ATOMIC_WORDS \
    "add sub smin smax umin umax and or xor exchange compare_exchange fadd fmin fmax"
#define SCOPE_WORDS "sub_group work_group device system"
#define SHAPE_WORDS                                                                    \
    "d1 d1_array buffer d2 d2_array d3 d2_depth d2_array_depth d2_msaa d2_array_msaa " \
    "d2_msaa_depth d2_array_msaa_depth"
#define IMAGE_QUERY_WORDS "width height depth array_size channel_type channel_order levels samples"
#define QUERY_WORDS                                                                           \
    "local_id group_id local_size enqueued_local_size global_size global_offset group_count " \
    "global_id work_dim sub_group_local_id sub_group_max_size printf_buffer assert_buffer "   \
    "sync_buffer "                                                                            \
    "thread_index buffer_offset even_lane_x first_local_id "                                  \
    "global_linear_id local_linear_id sub_group_id sub_group_size sub_group_count "           \
    "enqueued_sub_group_count"
#define X(name, text, ...) text " "
const char ir_op_words[] = IR_OPS(X);
#undef X

#define KIND(name) (1U << IR_IMM_##name)
#define MEMBER(member) \
    offsetof(union ir_immediate, member), sizeof(((union ir_immediate *)0)->member)

static const struct ir_field fields[] = {
    {KIND(QUERY), MEMBER(ref.index), NULL, QUERY_WORDS},
    {KIND(INDEX), MEMBER(ref.index), "index", NULL},
    {KIND(SPACE), MEMBER(ref.index), NULL, IR_SPACE_WORDS},
    {KIND(ACCESS) | KIND(ATOMIC), MEMBER(access.space), NULL, IR_SPACE_WORDS},
    {KIND(ATOMIC), MEMBER(access.atomic), NULL, ATOMIC_WORDS},
    {KIND(ACCESS) | KIND(ATOMIC), MEMBER(access.surface), "argument", NULL},
    {KIND(ACCESS), MEMBER(access.count), "count", NULL},
    {KIND(ACCESS), MEMBER(access.is_paired), "paired", NULL},
    {KIND(ACCESS), MEMBER(access.caching), "caching", NULL},
    {KIND(ACCESS) | KIND(ATOMIC), MEMBER(access.alignment_log2), "align_log2", NULL},
    {KIND(BLOCK_2D), MEMBER(block_2d.layout), NULL, "plain transformed transposed"},
    {KIND(BLOCK_2D), MEMBER(block_2d.element_bytes), "element_bytes", NULL},
    {KIND(BLOCK_2D), MEMBER(block_2d.width), "width", NULL},
    {KIND(BLOCK_2D), MEMBER(block_2d.height), "height", NULL},
    {KIND(BLOCK_2D), MEMBER(block_2d.count), "count", NULL},
    {KIND(BLOCK_2D), MEMBER(block_2d.item_bytes), "item_bytes", NULL},
    {KIND(BLOCK_2D), MEMBER(block_2d.lanes), "lanes", NULL},
    {KIND(BLOCK_2D), MEMBER(block_2d.caching), "caching", NULL},
    {KIND(COPY), MEMBER(copy.to_space), NULL, IR_SPACE_WORDS},
    {KIND(COPY), MEMBER(copy.from_space), NULL, IR_SPACE_WORDS},
    {KIND(COPY), MEMBER(copy.to_alignment_log2), "to_align_log2", NULL},
    {KIND(COPY), MEMBER(copy.from_alignment_log2), "from_align_log2", NULL},
    {KIND(SYNC), MEMBER(sync.scope), NULL, SCOPE_WORDS},
    {KIND(SYNC), MEMBER(sync.memories), "memories", NULL},
    {KIND(SYNC), MEMBER(sync.order), "order", NULL},
    {KIND(SYNC), MEMBER(barrier.part), "part", NULL},
    {KIND(TABLE), MEMBER(ref.index), "table", NULL},
    {KIND(DOT), MEMBER(dot.is_a_signed), NULL, "unsigned signed"},
    {KIND(DOT), MEMBER(dot.is_b_signed), NULL, "unsigned signed"},
    {KIND(DOT), MEMBER(dot.saturates), "saturates", NULL},
    {KIND(REGION), MEMBER(region.source_count), "sources", NULL},
    {KIND(REGION), MEMBER(region.cell_bytes), "cell_bytes", NULL},
    {KIND(REGION), MEMBER(region.updates_first), "updates", NULL},
    {KIND(WINDOW), MEMBER(window.lanes), "lanes", NULL},
    {KIND(WINDOW), MEMBER(window.count), "count", NULL},
    {KIND(SPLICE), MEMBER(splice.has_dpas), "dpas", NULL},
    {KIND(SPLICE), MEMBER(splice.has_barrier), "barrier", NULL},
    {KIND(DPAS), MEMBER(dpas.element), NULL, IR_TYPE_WORDS},
    {KIND(DPAS), MEMBER(dpas.product.a), NULL, GEN_PRECISION_WORDS},
    {KIND(DPAS), MEMBER(dpas.product.b), NULL, GEN_PRECISION_WORDS},
    {KIND(DPAS), MEMBER(dpas.product.rows), "rows", NULL},
    {KIND(DPAS), MEMBER(dpas.product.is_split), "split", NULL},
    {KIND(DPAS), MEMBER(dpas.count), "count", NULL},
    {KIND(DPAS), MEMBER(dpas.a_count), "a", NULL},
    {KIND(DPAS), MEMBER(dpas.b_count), "b", NULL},
    {KIND(SHIFT), MEMBER(ref.index), "shift", NULL},
    {KIND(POOL), MEMBER(pool.size_bytes), "size", NULL},
    {KIND(POOL), MEMBER(pool.alignment), "align", NULL},
    {KIND(REDUCTION), MEMBER(reduction.op), NULL, ir_op_words},
    {KIND(REDUCTION), MEMBER(reduction.scan), NULL, "all inclusive exclusive"},
    {KIND(REDUCTION), MEMBER(reduction.cluster), "cluster", NULL},
    {KIND(IMAGE), MEMBER(image.shape), NULL, SHAPE_WORDS},
    {KIND(IMAGE), MEMBER(image.coordinates), "coordinates", NULL},
    {KIND(IMAGE), MEMBER(image.has_integers), NULL, "floats integers"},
    {KIND(IMAGE), MEMBER(image.block_bytes), "block", NULL},
    {KIND(IMAGE), MEMBER(image.media_components), "media", NULL},
    {KIND(IMAGE), MEMBER(image.detail), "detail", NULL},
    {KIND(IMAGE), MEMBER(image.is_writable), "writable", NULL},
    {KIND(IMAGE_QUERY), MEMBER(ref.index), NULL, IMAGE_QUERY_WORDS},
    {KIND(WORDS), MEMBER(ref.index), "words", NULL},
};

const struct ir_field *ir_next_field(enum ir_op op, const struct ir_field *field)
{
    for (field = field ? field + 1 : fields; field < fields + COUNT_OF(fields); field++) {
        if (field->kinds >> ir_op_infos[op].immediate & 1)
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

    if (ir_op_is(op, IR_CLASS_ACCESS)) {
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
