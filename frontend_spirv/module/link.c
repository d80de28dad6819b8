/* Matches imports with exports by name. Nothing is an error until a kernel reaches it. */
#include "frontend_spirv/module/module.h"

enum { FUNCTION_TYPE_WORD = 4 };

const char *spirv_symbol_name(const struct spirv_symbol *symbol)
{
    const char *name =
        symbol->link_name ? symbol->link_name : spirv_debug_name(symbol->module, symbol->id);

    if (name && *name)
        return name;
    struct text number = text_new(symbol->module->arena);

    text_put(&number, "%");
    text_put_unsigned(&number, symbol->id);
    return text_string(&number);
}

const struct spirv_type *spirv_function_type(const struct spirv_symbol *function)
{
    const struct spirv_module *module = function->module;
    const struct spirv_type *type =
        spirv_type(module, module->words[function->offset + FUNCTION_TYPE_WORD]);

    if (type->kind != TYPE_FUNCTION)
        spirv_invalid(module, "the type of %s is not a function type", spirv_symbol_name(function));
    return type;
}

static bool is_definition(const struct spirv_symbol *symbol)
{
    return symbol->has_body && (symbol->is_function || symbol->linkage != LINKAGE_IMPORT);
}

/* An Export wins over LinkOnceODR, and otherwise the first. Imports that meet no definition
 * share the first of them, so that a library lists each once. */
static void offer(struct spirv_names *names, struct spirv_symbol *symbol)
{
    void **slot = spirv_name_slot(names, symbol->link_name);
    struct spirv_symbol *known = *slot;

    if (known &&
        (!is_definition(symbol) || (is_definition(known) && symbol->linkage == LINKAGE_ONCE)))
        return;
    if (known && is_definition(known) && known->linkage != LINKAGE_ONCE)
        known->duplicate = symbol;
    else
        *slot = symbol;
}

void spirv_link(struct context *ctx, struct spirv_module *modules, uint32_t module_count)
{
    struct spirv_names names = {.arena = &ctx->scratch};

    for (uint32_t m = 0; m < module_count; m++) {
        for (uint32_t i = 0; i < modules[m].symbols.count; i++) {
            if (modules[m].symbols.items[i].link_name)
                offer(&names, &modules[m].symbols.items[i]);
        }
    }
    for (uint32_t m = 0; m < module_count; m++) {
        for (uint32_t i = 0; i < modules[m].symbols.count; i++) {
            struct spirv_symbol *symbol = &modules[m].symbols.items[i];

            symbol->definition =
                symbol->link_name ? spirv_find_name(&names, symbol->link_name) : symbol;
        }
    }
}

static bool have_same_type(const struct spirv_symbol *use, const struct spirv_symbol *definition)
{
    if (use->is_function != definition->is_function)
        return false;
    if (use->is_function)
        return spirv_same_type(spirv_function_type(use), spirv_function_type(definition));
    const struct spirv_variable used = spirv_variable_of(use),
                                defined = spirv_variable_of(definition);

    if (used.pointer_type->space != defined.pointer_type->space)
        return false;
    /* A structure may be declared without its members, and an array without its length. */
    if (used.type->kind == TYPE_OPAQUE)
        return true;
    if (used.type->kind == TYPE_ARRAY && defined.type->kind == TYPE_ARRAY && used.type->count <= 1)
        return spirv_same_type(used.type->element, defined.type->element);
    /* Clang gives a definition the type of its initialiser, which may split an array or a union. */
    if (defined.type->kind == TYPE_STRUCT && spirv_is_composite(used.type))
        return used.type->size_bytes == defined.type->size_bytes;
    return spirv_same_type(used.type, defined.type);
}

struct spirv_symbol *spirv_resolve(struct spirv_symbol *symbol)
{
    struct spirv_symbol *definition = symbol->definition;
    const char *name = symbol->link_name;

    if (definition->duplicate)
        spirv_invalid(symbol->module, "the symbol %s is defined more than once", name);
    if (definition != symbol && !have_same_type(symbol, definition))
        spirv_invalid(symbol->module, "the symbol %s is used with another type than it has%s%s",
                      name, definition->module->name ? " in " : "",
                      definition->module->name ? definition->module->name : "");
    return is_definition(definition) ? definition : NULL;
}
