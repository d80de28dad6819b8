/* Functions that are written for one element (SIMTCallINTEL). DPC++ makes them of sycl::sin and the
 * like on vectors. A call runs once for each element, whose number is in a variable of the thread.
 */
#include "frontend_spirv/esimd/messages.h"

enum { TARGET = 1, DECORATION, WIDTH, MOST_ELEMENTS = 32, HEADER_WORDS = 5 };

static void find_in_module(struct spirv_module *module)
{
    struct spirv_program *program = module->program;

    for (uint32_t offset = HEADER_WORDS; offset < module->word_count;) {
        const struct spirv_inst inst = spirv_inst_at(module, offset);

        if (inst.opcode == SpvOpFunction)
            return;
        if (inst.opcode == SpvOpDecorate && inst.word_count > WIDTH &&
            inst.words[DECORATION] == SpvDecorationSIMTCallINTEL) {
            const struct spirv_simt_function found = {
                spirv_function_symbol(module, inst.words[TARGET]), inst.words[WIDTH]};

            vector_push(&program->ctx->kernel, &program->simt_functions, found);
        }
        offset += inst.word_count;
    }
}

void esimd_find_simt_functions(struct spirv_symbol *symbol)
{
    const char *name = symbol->link_name;

    if (name && strcmp(name, "llvm.genx.lane.id") == 0) {
        spirv_charge(symbol->module, symbol->module->word_count / ESIMD_MOST_LANES);
        find_in_module(symbol->module);
    }
}

static struct spirv_place place_of_number(const struct esimd *esimd)
{
    const struct spirv_reader *reader = esimd->reader;

    if (reader->environment.is_invoked)
        spirv_unsupported(
            reader->module,
            "a SIMT function, as for sycl::sin of a vector, is not supported under invoke_simd");
    return (struct spirv_place){esimd->globals[reader->module->program->thread_variables.count],
                                IR_SPACE_PRIVATE, ESIMD_DWORD_BYTES, 0, 0};
}

void esimd_call_lane_id(const struct esimd_call *call)
{
    struct esimd *esimd = call->esimd;
    ir_value *number = esimd_room(esimd, 1);

    esimd_require(call, esimd->reader->module->program->simt_functions.count > 0,
                  "no SIMT function");
    spirv_load_components(esimd->builder, place_of_number(esimd), IR_I32, 1, number);
    esimd_give(esimd, call->inst, (struct esimd_vector){number, 1, IR_I32});
}

static void call_for_each(struct esimd *esimd, struct spirv_inst inst, uint32_t count)
{
    struct spirv_reader *reader = esimd->reader;
    struct ir_builder *builder = esimd->builder;
    const struct spirv_place place = place_of_number(esimd);

    if (count == 0 || count > MOST_ELEMENTS || spirv_result_type(reader, inst)->kind != TYPE_VOID)
        spirv_unsupported(
            reader->module,
            "a SIMT function with a result, or for other than 1 to %d elements, is not supported",
            MOST_ELEMENTS);
    const struct spirv_loop loop = spirv_begin_loop(builder, spirv_i32(builder, 0), IR_NONE);

    spirv_loop_while(builder, &loop, ir_binary_const(builder, IR_ULT, loop.counter, count));
    spirv_store_components(reader, place, 1, &loop.counter);
    spirv_dispatch(reader, inst);
    spirv_end_loop(builder, &loop, ir_binary_const(builder, IR_ADD, loop.counter, 1), IR_NONE);
}

bool esimd_call_simt_function(struct esimd *esimd, struct spirv_inst inst,
                              const struct spirv_symbol *callee)
{
    const struct spirv_program *program = callee->module->program;

    spirv_charge(callee->module, program->simt_functions.count / ESIMD_MOST_LANES);
    for (uint32_t i = 0; i < program->simt_functions.count; i++) {
        if (program->simt_functions.items[i].symbol == callee->definition) {
            call_for_each(esimd, inst, program->simt_functions.items[i].width);
            return true;
        }
    }
    return false;
}
