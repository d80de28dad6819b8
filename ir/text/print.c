#include "ir/text/spelling.h"
#include "ir/text/text.h"

struct printer {
    struct text *out;
    const struct ir_module *module;
    const struct ir_func *func;
};

static bool is_plain(char c)
{
    return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_';
}

/* Names need not be there, nor be unique, so the id follows: it is what the parser goes by. */
static void put_symbol(struct text *out, const char *name, uint32_t id)
{
    text_put(out, "@");
    for (const char *at = name; at && *at; at++)
        text_append(out, is_plain(*at) ? at : "_", 1);
    if (id != IR_NO_INDEX)
        text_format(out, ".%u", id);
}

/* Kernels' names differ, so they need no id unless printing changes them. */
static bool goes_by_name(const struct ir_func *func)
{
    for (const char *at = func->name; func->kernel && *at; at++) {
        if (!is_plain(*at))
            return false;
    }
    return func->kernel;
}

static void put_function(const struct printer *printer, ir_func_id id)
{
    const struct ir_func *func = printer->module->funcs.items[id];

    put_symbol(printer->out, func->name, goes_by_name(func) ? IR_NO_INDEX : id);
}

static void put_variable(const struct printer *printer, ir_global_id id)
{
    put_symbol(printer->out, printer->module->globals.items[id].name, id);
    text_put(printer->out, "v");
}

static void put_word(struct text *out, const char *before, const char *words, uint32_t index)
{
    text_put(out, before);
    ir_put_word(out, words, index);
}

static void put_flags(struct text *out, const char *words, uint32_t flags)
{
    for (; flags != 0; flags &= flags - 1)
        put_word(out, " ", words, lowest_bit(flags));
}

static void put_parameter(const struct printer *printer, const struct ir_inst *inst)
{
    const struct ir_kernel *kernel = printer->func->kernel;

    text_format(printer->out, "%%a%u", inst->imm.ref.index);
    if (!kernel || (inst->imm.ref.offset_bytes == 0 &&
                    inst->type == ir_natural_type(&kernel->args[inst->imm.ref.index])))
        return;
    text_format(printer->out, "+%u", inst->imm.ref.offset_bytes);
    put_word(printer->out, ":", IR_TYPE_WORDS, inst->type);
}

static void put_value(const struct printer *printer, ir_value value)
{
    const struct ir_inst *inst = ir_inst(printer->func, value);
    struct text *out = printer->out;

    switch (inst->op) {
    case IR_PARAM: put_parameter(printer, inst); return;
    case IR_SLOT: text_format(out, "%%s%u", inst->imm.ref.index); return;
    case IR_GLOBAL: put_variable(printer, inst->imm.ref.index); return;
    case IR_FUNCTION: put_function(printer, inst->imm.ref.index); return;
    case IR_UNDEF: text_put(out, "undef"); break;
    case IR_CONST:
        text_format(out, inst->imm.bits > UINT16_MAX ? "%#llx" : "%llu",
                    (unsigned long long)inst->imm.bits);
        break;
    default: text_format(out, "%%%u", value - printer->func->leaf_end); return;
    }
    if (inst->type != IR_I32)
        put_word(out, ":", IR_TYPE_WORDS, inst->type);
}

static void put_fields(struct text *out, const struct ir_inst *inst, enum ir_type type)
{
    const union ir_immediate usual = ir_default_immediate(inst->op, type);

    for (const struct ir_field *field = NULL; (field = ir_next_field(inst->op, field));) {
        const uint32_t value = ir_field_value(field, inst->imm);

        if (field->words)
            put_word(out, " ", field->words, value);
        else if (value != ir_field_value(field, usual))
            text_format(out, " %s=%u", field->name, value);
    }
}

static void put_inst(const struct printer *printer, const struct ir_block *block, ir_value value)
{
    const struct ir_inst *inst = ir_inst(printer->func, value);
    const struct ir_args args = ir_args(printer->func, value);
    const enum ir_type type = ir_is_access(inst) ? inst->imm.access.element : inst->type;
    struct text *out = printer->out;
    const char *separator = " ";

    text_put(out, "    ");
    if (inst->type != IR_VOID) {
        put_value(printer, value);
        text_put(out, " = ");
    }
    text_put(out, ir_op_infos[inst->op].name);
    if (type != IR_VOID)
        put_word(out, " ", IR_TYPE_WORDS, type);
    put_fields(out, inst, type);
    put_flags(out, IR_FLAG_WORDS, inst->flags);
    if (inst->op == IR_CALL) {
        text_put(out, " ");
        put_function(printer, inst->imm.ref.index);
        separator = ", ";
    }
    for (uint32_t i = 0; i < args.count && args.items[i] != IR_NONE; i++, separator = ", ") {
        text_put(out, separator);
        if (inst->op == IR_PHI)
            text_format(out, "b%u ", block->preds.items[i]);
        put_value(printer, args.items[i]);
    }
    for (uint32_t i = 0; ir_op_has(inst->op, IR_TERMINATOR) && i < block->succ_count;
         i++, separator = ", ")
        text_format(out, "%sb%u", separator, block->succs[i]);
    text_put(out, "\n");
}

static void put_kernel_head(struct text *out, const struct ir_kernel *kernel)
{
    for (uint32_t i = 0; i < kernel->arg_count; i++) {
        const struct ir_kernel_arg *arg = &kernel->args[i];

        text_format(out, "%s%%a%u", i ? ", " : "", i);
        if (arg->kind == IR_ARG_POINTER)
            put_word(out, ": ", IR_SPACE_WORDS, arg->space);
        else
            put_word(out, ": ", IR_ARG_KIND_WORDS, arg->kind);
        if (arg->kind == IR_ARG_VALUE)
            text_format(out, " size=%u", arg->size_bytes);
        if (arg->kind == IR_ARG_POINTER && arg->alignment != 0)
            text_format(out, " align=%u", arg->alignment);
        if (arg->is_restrict)
            text_put(out, " restrict");
    }
    text_put(out, ")");
    for (uint32_t i = 0; i < 3 && kernel->required_group_size[i] != 0; i++)
        text_format(out, " group_%c=%u", "xyz"[i], kernel -> required_group_size[i]);
    if (kernel->required_simd_width != 0)
        text_format(out, " simd=%u", kernel->required_simd_width);
    if (kernel->is_esimd)
        text_put(out, " esimd");
    if (kernel->named_barrier_count != 0)
        text_format(out, " named_barriers=%u", kernel->named_barrier_count);
    if (kernel->grf_mode != GRF_DEFAULT)
        text_format(out, " grf_mode=%u", kernel->grf_mode);
    if (kernel->slm_bytes != 0)
        text_format(out, " slm=%u", kernel->slm_bytes);
}

static void put_function_head(struct text *out, const struct ir_func *func)
{
    for (uint32_t i = 0; i < func->param_count; i++) {
        text_format(out, "%s%%a%u", i ? ", " : "", i);
        put_word(out, ": ", IR_TYPE_WORDS, func->param_types[i]);
    }
    text_put(out, ")");
    for (uint32_t i = 0; i < func->result_count; i++)
        put_word(out, " ", IR_TYPE_WORDS, func->result_types[i]);
}

void ir_print_func(struct text *out, const struct ir_module *module, ir_func_id id,
                   const struct ir_func *func)
{
    const struct printer printer = {out, module, func};

    text_put(out, func->kernel ? "kernel " : "function ");
    put_function(&printer, id);
    text_put(out, "(");
    if (func->kernel)
        put_kernel_head(out, func->kernel);
    else
        put_function_head(out, func);
    put_flags(out, IR_FUNC_FLAG_WORDS, func->flags);
    if (func->flags & IR_FUNC_DECLARATION) {
        text_put(out, "\n");
        return;
    }
    text_put(out, " {\n");
    for (uint32_t i = 0; i < func->slots.count; i++)
        text_format(out, "    %%s%u = slot size=%u align=%u\n", i, func->slots.items[i].size_bytes,
                    func->slots.items[i].alignment);
    for (ir_block_id block_id = 0; block_id < func->blocks.count; block_id++) {
        const struct ir_block *block = ir_block(func, block_id);

        text_format(out, "b%u:", block_id);
        if (block->unroll != IR_UNROLL_DEFAULT)
            put_word(out, " ", IR_UNROLL_WORDS, block->unroll);
        text_put(out, "\n");
        for (uint32_t i = 0; i < block->insts.count; i++)
            put_inst(&printer, block, block->insts.items[i]);
    }
    text_put(out, "}\n");
}

static void put_global(const struct printer *printer, ir_global_id id)
{
    const struct ir_global *global = &printer->module->globals.items[id];
    struct text *out = printer->out;

    text_put(out, "variable ");
    put_variable(printer, id);
    put_word(out, " ", IR_SPACE_WORDS, global->space);
    text_format(out, " size=%u align=%u", global->size_bytes, global->alignment);
    put_flags(out, IR_VARIABLE_FLAG_WORDS,
              global->is_exported + 2U * global->is_imported + 4U * global->is_printf_string);
    for (uint32_t i = 0; global->initialiser && i < global->size_bytes; i++)
        text_format(out, "%s%02x", i == 0 ? " bytes=" : "", global->initialiser[i]);
    for (uint32_t i = 0; i < global->relocations.count; i++) {
        const struct ir_relocation *relocation = &global->relocations.items[i];

        text_format(out, " at=%u ", relocation->offset_bytes);
        if (relocation->is_function)
            put_function(printer, relocation->target);
        else
            put_variable(printer, relocation->target);
        if (relocation->addend != 0)
            text_format(out, "+%lld", (long long)relocation->addend);
        text_put(out, relocation->is_short ? " short" : "");
    }
    text_put(out, "\n");
}

void ir_print_variables(struct text *out, const struct ir_module *module)
{
    const struct printer printer = {out, module, NULL};

    for (ir_global_id id = 0; id < module->globals.count; id++)
        put_global(&printer, id);
    if (module->constant_samplers)
        text_format(out, "samplers bits=%u\n", module->constant_samplers);
}

void ir_print_module(struct text *out, const struct ir_module *module)
{
    ir_print_variables(out, module);
    for (ir_func_id id = 0; id < module->funcs.count; id++) {
        if (module->funcs.items[id])
            ir_print_func(out, module, id, module->funcs.items[id]);
    }
}
