/* SYCL's failed assertions, which the compiler reports in place of the module's own handler. */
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

/* The accesses are volatile, so that they reach the host even if the kernel never ends. */
static struct printf_buffer raise_assertion(struct spirv_reader *reader)
{
    struct ir_builder *builder = &reader->builder;
    const ir_value address = ir_workitem(builder, IR_I64, IR_QUERY_ASSERT_BUFFER, IR_NONE);
    struct printf_buffer buffer = {
        .start = {address, IR_SPACE_GLOBAL, PRINTF_WORD_BYTES, IR_VOLATILE},
        .cursor_byte = IR_ASSERT_CURSOR_BYTE};
    const ir_value cause = spirv_i32(builder, IR_ASSERT_FAILED);

    spirv_store_components(reader, spirv_place_plus(builder, buffer.start, IR_ASSERT_CAUSE_BYTE), 1,
                           &cause);
    spirv_load_components(builder, spirv_place_plus(builder, buffer.start, IR_ASSERT_SIZE_BYTE),
                          IR_I32, 1, &buffer.size_bytes);
    return buffer;
}

bool spirv_report_assertion(struct spirv_reader *reader, struct spirv_inst inst,
                            const struct spirv_symbol *callee)
{
    const bool has_buffer = ir_has_assert_buffer(reader->ctx);
    struct spirv_value args[PARAMETER_COUNT];

    if (strcmp(spirv_symbol_name(callee), "__devicelib_assert_fail") != 0 ||
        !fetch_arguments(reader, inst, args))
        return false;
    spirv_print(reader,
                has_buffer ? raise_assertion(reader) : spirv_printf_buffer(&reader->builder),
                message, args, PARAMETER_COUNT);
    return has_buffer || !callee->definition->has_body;
}
