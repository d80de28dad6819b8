/* SYCL's failed assertions, which the compiler reports in place of the module's own handler. */
#include "frontend_spirv/esimd/esimd.h"
#include "frontend_spirv/opencl/printf.h"
#include "ir/unit.h"

enum { CONDITION, FILE_NAME, LINE, FUNCTION_NAME, FIRST_ID, PARAMETER_COUNT = FIRST_ID + 6 };

/* The precisions let a message fit the assert buffer. */
static const char message[] = "%.1024s:%d: %.4096s: global id: [%lu,%lu,%lu], "
                              "local id: [%lu,%lu,%lu] Assertion `%.2048s` failed.\n";

static bool fetch_arguments(struct spirv_reader *reader, struct spirv_inst inst,
                            struct spirv_value *args)
{
    if (inst.word_count != CALL_ARGUMENTS + PARAMETER_COUNT ||
        spirv_result_type(reader, inst)->kind != TYPE_VOID)
        return false;
    for (uint32_t i = 0; i < PARAMETER_COUNT; i++) {
        const struct spirv_value value = spirv_operand(reader, inst.words[CALL_ARGUMENTS + i]);

        if (value.type->kind != (i == LINE || i >= FIRST_ID ? TYPE_INT : TYPE_POINTER))
            return false;
        args[(i + PARAMETER_COUNT - 1) % PARAMETER_COUNT] = value; /* the condition goes last */
    }
    return true;
}

/* The accesses are volatile, so that they reach the host even if the kernel never ends. Returns the
 * buffer's size. */
static ir_value raise_assertion(struct spirv_reader *reader, struct spirv_place buffer)
{
    struct ir_builder *builder = &reader->builder;
    const ir_value cause = spirv_i32(builder, IR_ASSERT_FAILED);
    ir_value size;

    spirv_store_components(reader, spirv_place_plus(builder, buffer, IR_ASSERT_CAUSE_BYTE), 1,
                           &cause);
    spirv_load_components(builder, spirv_place_plus(builder, buffer, IR_ASSERT_SIZE_BYTE), IR_I32,
                          1, &size);
    return size;
}

/* OpenCL leaves the buffer null, and may load any binary. Where the route was not chosen for a
 * driver, printf then takes over. */
static void report_to_buffer(struct spirv_reader *reader, const char *format,
                             const struct spirv_value *args, uint32_t arg_count)
{
    struct ir_builder *builder = &reader->builder;
    const ir_value address = ir_workitem(builder, IR_I64, IR_QUERY_ASSERT_BUFFER, IR_NONE);
    const ir_value is_there = ir_binary_const(builder, IR_NE, address, 0);
    struct printf_buffer buffer = {
        .start = {address, IR_SPACE_GLOBAL, PRINTF_WORD_BYTES, IR_VOLATILE, IR_CACHING_DEFAULT},
        .cursor_word = spirv_i32(builder, IR_ASSERT_CURSOR_BYTE / PRINTF_WORD_BYTES)};
    const ir_block_id join = spirv_begin_if(builder, is_there);

    buffer.size_bytes = raise_assertion(reader, buffer.start);
    if (reader->ctx->options.assert_route == ASSERTS_TO_BUFFER) {
        spirv_print(reader, buffer, format, args, arg_count);
        spirv_end_if(builder, join);
        return;
    }
    buffer.size_bytes = spirv_end_if_with(builder, join, buffer.size_bytes,
                                          spirv_i32(builder, PRINTF_BUFFER_BYTES));
    const struct printf_buffer other = spirv_printf_buffer(builder);

    buffer.start.address = spirv_select(builder, is_there, address, other.start.address);
    buffer.cursor_word = spirv_select(builder, is_there, buffer.cursor_word, other.cursor_word);
    spirv_print(reader, buffer, format, args, arg_count);
}

void spirv_report_failure(struct spirv_reader *reader, const char *format,
                          const struct spirv_value *args, uint32_t arg_count)
{
    if (ir_has_assert_buffer(reader->ctx))
        report_to_buffer(reader, format, args, arg_count);
    else
        spirv_print(reader, spirv_printf_buffer(&reader->builder), format, args, arg_count);
}

bool spirv_report_assertion(struct spirv_reader *reader, struct spirv_inst inst,
                            const struct spirv_symbol *callee)
{
    struct spirv_value args[PARAMETER_COUNT];

    if (strcmp(spirv_symbol_name(callee), "__devicelib_assert_fail") != 0 ||
        !fetch_arguments(reader, inst, args))
        return false;
    if (reader->esimd) {
        const ir_block_id join =
            spirv_begin_if(&reader->builder, esimd_is_first_lane(reader->esimd));

        spirv_report_failure(reader, message, args, PARAMETER_COUNT);
        spirv_end_if(&reader->builder, join);
    } else {
        spirv_report_failure(reader, message, args, PARAMETER_COUNT);
    }
    /* Otherwise the module's own handler runs too. */
    return reader->ctx->options.assert_route == ASSERTS_TO_BUFFER || !callee->definition->has_body;
}
