/* SPIRV-LLVM-Translator and LLVM's own back end turn some intrinsics into functions, such as
 * spirv.llvm_fshl_i32 for llvm.fshl.i32. Several of their bodies are wrong, so a call gets the
 * intrinsic's meaning instead. A function of that name with another type is an ordinary one. */
#include "frontend_spirv/body/function.h"

enum intrinsic { NO_INTRINSIC, BYTE_SWAP, FUNNEL_LEFT, FUNNEL_RIGHT, CHECKED_PRODUCT, FILL };

static bool takes_only(const struct spirv_type *signature, uint32_t count,
                       const struct spirv_type *type)
{
    bool matches = signature->count == count && spirv_has_integers(type);

    for (uint32_t i = 0; matches && i < count; i++)
        matches = spirv_same_type(signature->members[i].type, type);
    return matches;
}

static bool is_checked_product(const struct spirv_type *signature)
{
    const struct spirv_type *pair = signature->element;

    return pair->kind == TYPE_STRUCT && pair->count == 2 &&
           takes_only(signature, 2, pair->members[0].type) &&
           spirv_is_made_of(pair->members[1].type, TYPE_BOOL) &&
           pair->members[1].type->count == pair->members[0].type->count;
}

/* (pointer, byte, count, whether it is volatile) */
static bool is_fill(const struct spirv_type *signature)
{
    const struct spirv_member *parameters = signature->members;

    return signature->element->kind == TYPE_VOID && signature->count == 4 &&
           parameters[0].type->kind == TYPE_POINTER && parameters[1].type->kind == TYPE_INT &&
           parameters[1].type->bits == 8 && parameters[2].type->kind == TYPE_INT &&
           parameters[3].type->kind == TYPE_BOOL;
}

static enum intrinsic intrinsic_of(const struct spirv_symbol *function)
{
    const char *name = function->link_name ? function->link_name
                                           : spirv_debug_name(function->module, function->id);

    if (!name || !spirv_skip_prefix(&name, "spirv.llvm_"))
        return NO_INTRINSIC;
    const struct spirv_type *signature = spirv_function_type(function), *type = signature->element;

    if (spirv_skip_prefix(&name, "bswap_"))
        return takes_only(signature, 1, type) && type->bits % 16 == 0 ? BYTE_SWAP : NO_INTRINSIC;
    if (spirv_skip_prefix(&name, "fshl_"))
        return takes_only(signature, 3, type) ? FUNNEL_LEFT : NO_INTRINSIC;
    if (spirv_skip_prefix(&name, "fshr_"))
        return takes_only(signature, 3, type) ? FUNNEL_RIGHT : NO_INTRINSIC;
    if (spirv_skip_prefix(&name, "umul_with_overflow_"))
        return is_checked_product(signature) ? CHECKED_PRODUCT : NO_INTRINSIC;
    return spirv_skip_prefix(&name, "memset_p") && is_fill(signature) ? FILL : NO_INTRINSIC;
}

bool spirv_is_intrinsic(const struct spirv_symbol *function)
{
    return intrinsic_of(function) != NO_INTRINSIC;
}

static ir_value swap_bytes(struct ir_builder *builder, ir_value a)
{
    const enum ir_type type = spirv_ir_type(builder, a);

    if (type == IR_I64) {
        const ir_value low = swap_bytes(builder, ir_unary(builder, IR_HIGH, a));

        return ir_binary(builder, IR_PACK, low, swap_bytes(builder, ir_unary(builder, IR_LOW, a)));
    }
    const ir_value up = ir_binary_const(builder, IR_ROTL, a, 8);

    if (type == IR_I16)
        return up;
    const ir_value down = ir_binary_const(builder, IR_ROTL, a, 24);

    return ir_merge_bits(builder, spirv_i32(builder, 0x00ff00ff), up, down);
}

static struct spirv_int swap_any_bytes(struct ir_builder *builder, struct spirv_int a)
{
    struct spirv_int swapped = spirv_int_of(builder, swap_bytes(builder, a.low));

    if (a.bits > 64)
        swapped = (struct spirv_int){swap_bytes(builder, a.high), swapped.low, 128};
    return spirv_int_resize(
        builder, a.bits, spirv_int_binary_const(builder, IR_LSHR, swapped, swapped.bits - a.bits),
        false);
}

static void call_componentwise(struct spirv_reader *reader, struct spirv_inst inst,
                               enum intrinsic intrinsic, const struct spirv_type *signature)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = signature->members[0].type;
    const ir_value *operands[3];

    for (uint32_t k = 0; k < 3; k++)
        operands[k] = k < signature->count
                          ? spirv_typed_operand(reader, inst.words[CALL_ARGUMENTS + k], type)
                          : operands[0];
    ir_value *results = spirv_result(reader, spirv_result_type(reader, inst));

    for (uint32_t i = 0; i < type->count; i++) {
        const struct spirv_int a = spirv_int_at(type, operands[0], i),
                               b = spirv_int_at(type, operands[1], i);

        if (intrinsic == BYTE_SWAP) {
            spirv_int_put(results, i, swap_any_bytes(builder, a));
        } else if (intrinsic == CHECKED_PRODUCT) {
            spirv_int_put(results, i, spirv_int_binary(builder, IR_MUL, a, b));
            results[type->scalar_count + i] = spirv_int_compare_const(
                builder, IR_NE, spirv_int_binary(builder, IR_UMUL_HIGH, a, b), 0);
        } else {
            spirv_int_put(results, i,
                          spirv_int_funnel(builder, intrinsic == FUNNEL_LEFT ? IR_SHL : IR_LSHR, a,
                                           b, spirv_int_at(type, operands[2], i)));
        }
    }
}

/* The helper's parameter has the alignment of its first call, which says nothing of the others. */
static void call_fill(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const uint32_t *arguments = inst.words + CALL_ARGUMENTS;
    struct spirv_place place = spirv_place_of(reader, arguments[0], 1);
    const enum ir_type counter_type = ir_pointer_type(place.space);
    const ir_value byte = spirv_integer_operand(reader, arguments[1], IR_I8, false);
    const ir_value count = spirv_integer_operand(reader, arguments[2], counter_type, false);
    const ir_value is_volatile = *spirv_operand_of_kind(reader, arguments[3], TYPE_BOOL).scalars;
    const struct spirv_loop loop =
        spirv_begin_loop(builder, ir_const(builder, counter_type, 0), IR_NONE);

    if (is_volatile != ir_const(builder, IR_BOOL, false))
        place.flags = IR_VOLATILE;
    spirv_loop_while(builder, &loop, ir_binary(builder, IR_ULT, loop.counter, count));
    spirv_store_components(reader, spirv_place_at(builder, place, loop.counter, 1), 1, &byte);
    spirv_end_loop(builder, &loop, ir_binary_const(builder, IR_ADD, loop.counter, 1), IR_NONE);
}

bool spirv_call_intrinsic(struct spirv_reader *reader, struct spirv_inst inst,
                          const struct spirv_symbol *callee)
{
    const enum intrinsic intrinsic = intrinsic_of(callee);

    if (intrinsic == FILL)
        call_fill(reader, inst);
    else if (intrinsic != NO_INTRINSIC)
        call_componentwise(reader, inst, intrinsic, spirv_function_type(callee));
    return intrinsic != NO_INTRINSIC;
}
