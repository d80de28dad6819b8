/* Messages that say which module and instruction are at fault. */
#include <stdarg.h>
#include <stdio.h>

#include "frontend_spirv/module/module.h"
#include "frontend_spirv/opcodes.h"

static const char *opcode_name(uint32_t opcode)
{
#define NAME(name)    \
    case SpvOp##name: \
        return "Op" #name;
#define NAME_HANDLED(name, words, handler) NAME(name)
    switch (opcode) {
        SPIRV_OPCODES(NAME_HANDLED, NAME_HANDLED, NAME)
    default: return NULL;
    }
#undef NAME
#undef NAME_HANDLED
}

static _Noreturn void report(const struct spirv_module *module, enum failure failure,
                             const char *text)
{
    const uint32_t offset = module->ctx->where.word_offset;
    const bool is_at_instruction = offset >= SPIRV_HEADER_WORDS && offset < module->word_count;
    const char *opcode =
        is_at_instruction ? opcode_name(module->words[offset] & SpvOpCodeMask) : NULL;

    fail(module->ctx, failure, "%s%s%s%s%s", module->name ? module->name : "",
         module->name ? ": " : "", opcode ? opcode : "", opcode ? ": " : "", text);
}

#define REPORT(failure)                                        \
    do {                                                       \
        char text[MESSAGE_CAPACITY];                           \
        va_list arguments;                                     \
                                                               \
        va_start(arguments, format);                           \
        (void)vsnprintf(text, sizeof text, format, arguments); \
        va_end(arguments);                                     \
        report(module, failure, text);                         \
    } while (0)

_Noreturn void spirv_invalid(const struct spirv_module *module, const char *format, ...)
{
    REPORT(FAILURE_INVALID);
}

_Noreturn void spirv_unsupported(const struct spirv_module *module, const char *format, ...)
{
    REPORT(FAILURE_UNSUPPORTED);
}

_Noreturn void spirv_over_limit(const struct spirv_module *module, const char *format, ...)
{
    REPORT(FAILURE_LIMIT);
}

_Noreturn void spirv_refuse_opcode(const struct spirv_module *module, uint32_t opcode)
{
    const char *feature = spirv_refused_feature(opcode);

    if (opcode_name(opcode))
        spirv_invalid(module, "this instruction is not allowed here");
    if (feature)
        spirv_unsupported(module, "%s are not supported (opcode %u)", feature, opcode);
    spirv_unsupported(module, "opcode %u is not supported%s", opcode,
                      module->lacking ? module->lacking : "");
}
