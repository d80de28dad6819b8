/* Parses a module's variables and function heads. Names are looked up in plain lists: the text
 * form serves tests and dumps, not programs. */
#include "ir/text/parser.h"
#include "ir/text/text.h"

enum { MAX_BYTES = 1 << 28, MAX_ALIGNMENT = 1 << 16 };

enum { SYMBOL_VARIABLE, SYMBOL_FUNCTION, SYMBOL_KERNEL };
#define SYMBOL_WORDS "variable function kernel"

/* Drops the sigil, and the id that the printer adds. A kernel keeps its id, and so stays unique. */
static const char *plain_name(struct parser *parser, struct token token, bool is_kernel)
{
    const char *dot = is_kernel ? NULL : memchr(token.text, '.', token.length);

    return arena_string(&parser->ctx->module, token.text + 1,
                        (dot ? (size_t)(dot - token.text) : token.length) - 1);
}

/* A first sweep, since anything may be named before it is defined. */
static void declare_symbols(struct parser parser, name_table *symbols)
{
    struct context *ctx = parser.ctx;
    struct ir_module *module = parser.module;

    while (parser.token.length > 0) {
        const uint32_t kind = parser_accept_word(&parser, SYMBOL_WORDS);

        if (kind == IR_NO_INDEX) {
            parser_take(&parser);
            continue;
        }
        if (!parser_is_at_sigil(&parser, '@') || parser_find(symbols, parser.token))
            parser_fail(&parser, "a new name");

        const char *name = plain_name(&parser, parser.token, kind == SYMBOL_KERNEL);
        const uint32_t index =
            kind == SYMBOL_VARIABLE ? module->globals.count : module->funcs.count;

        parser_add_name(&parser, symbols,
                        (struct name){parser.token, index, kind != SYMBOL_VARIABLE});
        if (kind == SYMBOL_VARIABLE)
            vector_push(&ctx->module, &module->globals, (struct ir_global){.name = name});
        else
            ir_module_add_func(ctx, module, ir_func_new(&ctx->module, name));
    }
}

static const uint8_t *parse_bytes(struct parser *parser, uint32_t size_bytes)
{
    parser_expect(parser, "=");
    if (parser->token.length != 2 * (size_t)size_bytes)
        parser_fail(parser, "two digits for each byte");

    uint8_t *bytes = arena_array(&parser->ctx->module, uint8_t, size_bytes);

    for (size_t i = 0; i < parser->token.length; i++) {
        const uint32_t digit = parser_digit(parser->token.text[i]);

        if (digit > 15)
            parser_fail(parser, "hexadecimal digits");
        bytes[i / 2] = (uint8_t)((uint32_t)bytes[i / 2] << 4 | digit);
    }
    parser_take(parser);
    return bytes;
}

static void parse_variable(struct parser *parser)
{
    struct ir_global *global = &parser->module->globals.items[parser_symbol(parser).index];

    global->space = parser_expect_word(parser, IR_SPACE_WORDS);
    global->size_bytes = parser_setting(parser, "size", 4, MAX_BYTES);
    global->alignment = parser_setting(parser, "align", 4, MAX_ALIGNMENT);

    const uint32_t flags = parser_flags(parser, IR_VARIABLE_FLAG_WORDS);

    global->is_exported = flags & 1;
    global->is_imported = flags & 2;
    global->is_printf_string = flags & 4;
    if (parser_accept(parser, "bytes"))
        global->initialiser = parse_bytes(parser, global->size_bytes);
    while (parser_is_at(parser, "at")) {
        const uint32_t offset = parser_setting(parser, "at", 0, MAX_BYTES);
        const struct name target = parser_symbol(parser);
        const uint64_t addend = parser_accept(parser, "+") ? parser_number(parser, UINT64_MAX) : 0;
        const bool is_short = parser_accept(parser, "short");

        vector_push(&parser->ctx->module, &global->relocations,
                    (struct ir_relocation){offset, target.is_function, target.index,
                                           (int64_t)addend, is_short});
    }
    if (parser->token.length > 0)
        parser_expect(parser, ";");
}

/* Takes "%name:", or the closing bracket. */
static bool parse_parameter_name(struct parser *parser, name_table *names)
{
    if (parser_accept(parser, ")"))
        return false;
    if (names->names.count > 0)
        parser_expect(parser, ",");
    if (!parser_is_at_sigil(parser, '%') || parser_find(names, parser->token))
        parser_fail(parser, "a new name");
    parser_add_name(parser, names,
                    (struct name){.token = parser->token, .index = names->names.count});
    parser_take(parser);
    parser_expect(parser, ":");
    return true;
}

static struct ir_kernel_arg parse_kernel_arg(struct parser *parser)
{
    const uint32_t space = parser_accept_word(parser, IR_SPACE_WORDS);
    struct ir_kernel_arg arg = {.kind = IR_ARG_POINTER, .size_bytes = 8};

    if (space != IR_NO_INDEX)
        arg.space = space;
    else
        arg.kind = parser_expect_word(parser, IR_ARG_KIND_WORDS);
    if (arg.kind == IR_ARG_VALUE)
        arg.size_bytes = parser_setting(parser, "size", 4, MAX_BYTES);
    arg.alignment = parser_setting(parser, "align", 0, MAX_ALIGNMENT);
    arg.is_restrict = parser_accept(parser, "restrict");
    return arg;
}

static void parse_kernel_head(struct parser *parser, struct ir_func *func, name_table *names)
{
    struct ir_kernel *kernel = func->kernel = arena_new(func->arena, struct ir_kernel);
    VECTOR(struct ir_kernel_arg) args = {0};

    while (parse_parameter_name(parser, names))
        vector_push(func->arena, &args, parse_kernel_arg(parser));
    kernel->args = args.items;
    kernel->arg_count = args.count;
    kernel->required_group_size[0] = parser_setting(parser, "group_x", 0, IR_MAX_GROUP_SIZE);
    kernel->required_group_size[1] = parser_setting(parser, "group_y", 0, IR_MAX_GROUP_SIZE);
    kernel->required_group_size[2] = parser_setting(parser, "group_z", 0, IR_MAX_GROUP_SIZE);
    kernel->required_simd_width = parser_setting(parser, "simd", 0, IR_MAX_SIMD_WIDTH);
    kernel->is_esimd = parser_accept(parser, "esimd");
    kernel->named_barrier_count =
        (uint8_t)parser_setting(parser, "named_barriers", 0, IR_MAX_BARRIERS - 1);
    kernel->grf_mode = parser_setting(parser, "grf_mode", GRF_DEFAULT, GRF_AUTOMATIC);
    kernel->slm_bytes = parser_setting(parser, "slm", 0, MAX_BYTES);
}

static void parse_function_head(struct parser *parser, struct ir_func *func, name_table *names)
{
    VECTOR(uint8_t) params = {0}, results = {0};

    while (parse_parameter_name(parser, names))
        vector_push(func->arena, &params, (uint8_t)parser_scalar_type(parser));
    while (ir_find_word(IR_TYPE_WORDS, parser->token.text, parser->token.length) != IR_NO_INDEX)
        vector_push(func->arena, &results, (uint8_t)parser_scalar_type(parser));
    func->param_types = params.items;
    func->param_count = params.count;
    func->result_types = results.items;
    func->result_count = results.count;
}

static void parse_function(struct parser *parser, bool is_kernel, bool wants_body)
{
    struct ir_func *func = parser->module->funcs.items[parser_symbol(parser).index];
    name_table parameters = {0};

    parser_expect(parser, "(");
    if (is_kernel)
        parse_kernel_head(parser, func, &parameters);
    else
        parse_function_head(parser, func, &parameters);
    func->flags = parser_flags(parser, IR_FUNC_FLAG_WORDS);
    if (func->flags & IR_FUNC_DECLARATION)
        return;
    if (wants_body) {
        parse_body(parser, func, &parameters);
        return;
    }
    while (parser->token.length > 0 && !parser_accept(parser, "}"))
        parser_take(parser);
}

static void parse_definitions(struct parser parser, bool wants_bodies)
{
    while (parser.token.length > 0) {
        if (parser_accept(&parser, ";"))
            continue;
        if (parser_accept(&parser, "samplers")) {
            parser.module->constant_samplers = parser_setting(&parser, "bits", 0, UINT32_MAX);
            continue;
        }

        const uint32_t kind = parser_expect_word(&parser, SYMBOL_WORDS);

        if (kind != SYMBOL_VARIABLE)
            parse_function(&parser, kind == SYMBOL_KERNEL, wants_bodies);
        else if (!wants_bodies)
            parse_variable(&parser);
        while (kind == SYMBOL_VARIABLE && wants_bodies && parser.token.length > 0 &&
               !parser_is_at(&parser, ";"))
            parser_take(&parser);
    }
}

struct ir_module *ir_parse(struct context *ctx, const char *text, size_t length)
{
    struct parser parser = parser_start(ctx, text, length);

    parser.module = arena_new(&ctx->module, struct ir_module);
    declare_symbols(parser, &parser.symbols);
    parse_definitions(parser, false);
    parse_definitions(parser, true);
    return parser.module;
}
