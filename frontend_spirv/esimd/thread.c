/* Starts on ESIMD kernels and functions, and tells a thread where it is in the launch. */
#include "frontend_spirv/esimd/thread.h"
#include "ir/unit.h"

enum { MODE = 2, MODE_OPERAND = 3, DIMENSIONS = 3 };

const struct spirv_type *esimd_any_signature(const struct spirv_symbol *function)
{
    const struct spirv_module *module = function->module;
    const struct spirv_type *type =
        spirv_any_type(module, module->words[function->offset + OPERAND_1]);

    return type->kind == TYPE_FUNCTION && !type->refused ? type : NULL;
}

bool esimd_read_mode(const struct spirv_symbol *function, struct spirv_inst mode,
                     struct ir_kernel *kernel)
{
    const struct spirv_module *module = function->module;

    if (!esimd_is_function(function))
        return false;
    switch (mode.words[MODE]) {
    case SpvExecutionModeSubgroupSize:
        if (spirv_word(module, mode, MODE_OPERAND) != 1)
            spirv_invalid(module, "the sub-group size of an ESIMD kernel must be 1");
        return true;
    case SpvExecutionModeSharedLocalMemorySizeINTEL:
        kernel->slm_bytes = spirv_word(module, mode, MODE_OPERAND);
        return true;
    case SpvExecutionModeNamedBarrierCountINTEL:
        if (spirv_word(module, mode, MODE_OPERAND) > IR_MAX_BARRIERS)
            spirv_over_limit(module, "the kernel has more than %d named barriers", IR_MAX_BARRIERS);
        if (module->ctx->target->family->barrier.is_named)
            kernel->named_barrier_count =
                (uint8_t)min_u32(mode.words[MODE_OPERAND], IR_MAX_BARRIERS - 1);
        return true;
    default: return false;
    }
}

/* A row of dpas must be a row of ours. */
static uint32_t choose_lanes(const struct spirv_module *module)
{
    const uint32_t dpas_lanes = module->program->device.dpas_lanes;

    if (dpas_lanes == 0 || dpas_lanes == ESIMD_USUAL_LANES)
        return ESIMD_USUAL_LANES;
    spirv_charge(module, module->symbols.count);
    for (uint32_t i = 0; i < module->symbols.count; i++) {
        const char *name = module->symbols.items[i].link_name;

        if (name && spirv_skip_prefix(&name, "llvm.genx.dpas"))
            return dpas_lanes;
    }
    return ESIMD_USUAL_LANES;
}

static void begin(struct spirv_reader *reader, struct ir_kernel *kernel)
{
    if (reader->builtin_table)
        spirv_unsupported(reader->module, "ESIMD code is not supported in a program that passes on "
                                          "a built-in variable's address");
    reader->esimd = arena_new(&reader->ctx->scratch, struct esimd);
    *reader->esimd = (struct esimd){.reader = reader,
                                    .builder = &reader->builder,
                                    .kernel = kernel,
                                    .lanes = reader->environment.esimd_lanes,
                                    .has_private_address = !kernel};
    esimd_find_variables(reader->esimd);
}

void esimd_begin_kernel(struct spirv_reader *reader, const struct spirv_symbol *wrapper,
                        const struct spirv_symbol *body, struct ir_kernel *kernel)
{
    if (!esimd_is_function(wrapper)) {
        esimd_begin_function(reader, body);
        return;
    }
    kernel->is_esimd = true;
    kernel->required_simd_width = choose_lanes(reader->module);
    reader->environment.esimd_lanes = (uint8_t)kernel->required_simd_width;
    begin(reader, kernel);
    esimd_make_globals(reader->esimd);
}

void esimd_begin_function(struct spirv_reader *reader, const struct spirv_symbol *function)
{
    if (reader->environment.esimd_lanes) {
        begin(reader, NULL);
        reader->lends_variables = true; /* calls take their operands to differ between lanes */
    } else if (esimd_is_function(function)) {
        spirv_unsupported(reader->module,
                          "%s is an ESIMD function (VectorComputeINTEL), and those can be called "
                          "only by ESIMD code or invoke_simd in the same program: not by ordinary "
                          "calls, and not from another binary",
                          spirv_symbol_name(function));
    }
}

static ir_value local_id(struct ir_builder *builder, ir_value dimension)
{
    ir_value id = spirv_i32(builder, 0);

    for (uint32_t i = 0; i < DIMENSIONS; i++) {
        const ir_value own =
            ir_workitem(builder, IR_I32, IR_QUERY_FIRST_LOCAL_ID, spirv_i32(builder, i));

        id = spirv_select(builder, ir_binary_const(builder, IR_EQ, dimension, i), own, id);
    }
    return ir_resize(builder, IR_I64, id, false);
}

/* So that a thread and its work-items get the same answer. */
static bool is_about_the_launch(uint32_t query)
{
    return (query >= IR_QUERY_GROUP_ID && query <= IR_QUERY_GROUP_COUNT) ||
           query == IR_QUERY_WORK_DIM;
}

ir_value esimd_query(struct esimd *esimd, uint32_t query, ir_value dimension, const char *name)
{
    struct ir_builder *builder = esimd->builder;

    if (esimd->reader->environment.is_invoked && !is_about_the_launch(query))
        spirv_unsupported(esimd->reader->module,
                          "the built-in %s is not supported in a function that invoke_simd calls",
                          name);
    switch (query) {
    case IR_QUERY_LOCAL_ID: return local_id(builder, dimension);
    case IR_QUERY_GLOBAL_ID: {
        const ir_value group = ir_workitem(builder, IR_I64, IR_QUERY_GROUP_ID, dimension);
        const ir_value size = ir_workitem(builder, IR_I64, IR_QUERY_ENQUEUED_LOCAL_SIZE, dimension);
        const ir_value offset = ir_workitem(builder, IR_I64, IR_QUERY_GLOBAL_OFFSET, dimension);
        const ir_value first =
            ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, group, size), offset);

        return ir_binary(builder, IR_ADD, first, local_id(builder, dimension));
    }
    case IR_QUERY_SUB_GROUP_LOCAL_ID: return ir_const(builder, IR_I64, 0);
    case IR_QUERY_SUB_GROUP_SIZE:
    case IR_QUERY_SUB_GROUP_MAX_SIZE: return ir_const(builder, IR_I64, 1);
    case IR_QUERY_WORK_DIM: return ir_workitem(builder, IR_I64, IR_QUERY_WORK_DIM, IR_NONE);
    default:
        if (query > IR_QUERY_GLOBAL_ID)
            spirv_unsupported(esimd->reader->module,
                              "the built-in %s is not supported in ESIMD code", name);
        return ir_workitem(builder, IR_I64, (enum ir_query)query, dimension);
    }
}
