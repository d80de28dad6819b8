/* The debug instruction sets: OpenCL.DebugInfo.100 with its forerunners, and
 * NonSemantic.Shader.DebugInfo. They number their instructions alike.
 *
 * Debug information changes no result, so nothing here fails: what is malformed is unknown. */
#ifndef FRONTEND_SPIRV_DEBUG_H
#define FRONTEND_SPIRV_DEBUG_H

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "frontend_spirv/body/function.h"
#include "ir/debug/source.h"

#define DEBUG_OP(name) NonSemanticShaderDebugInfo100Debug##name
#define DEBUG_ENUM(name) NonSemanticShaderDebugInfo100##name

enum { NO_DEBUG_OP = UINT16_MAX };

struct debug_inst {
    const struct spirv_module *module;
    uint32_t op;
    const uint32_t *operands;
    uint32_t count;
    bool has_constants; /* in place of literals */
};

/* What an id has been read as, once it has. */
union spirv_debug_id {
    const char *text; /* of a string */
    uint32_t entry;
    uint32_t line; /* of a DebugInlinedAt */
};

/* ---- operands.c ---- */

struct debug_inst debug_decode(const struct spirv_module *module, struct spirv_inst inst);
/* The instruction that defines the id, outside any function. */
struct debug_inst debug_definition(const struct spirv_module *module, uint32_t id);
/* Returns null unless the id is a constant that is a number or all zeros. */
const struct spirv_constant *debug_constant(const struct spirv_module *module, uint32_t id);

/* Each of these gives 0 or null for an operand that is missing, or of another kind. */
uint32_t debug_word(struct debug_inst inst, uint32_t index);
uint64_t debug_number(struct debug_inst inst, uint32_t index);
uint32_t debug_literal(struct debug_inst inst, uint32_t index);
const char *debug_text(struct debug_inst inst, uint32_t index);
uint32_t debug_file_id(struct debug_inst inst, uint32_t index);
const char *debug_file(struct debug_inst inst, uint32_t index);
uint32_t debug_entry(struct debug_inst inst, uint32_t index);

/* ---- variables.c ---- */

/* Reads a DebugDeclare or a DebugValue. */
void debug_read_location(struct spirv_reader *reader, struct debug_inst inst);

#endif
