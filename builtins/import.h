/* Adds library functions to a module the first time that they are called. */
#ifndef BUILTINS_IMPORT_H
#define BUILTINS_IMPORT_H

#include "builtins/replay.h"

enum {
    MAX_IMPORT_VALUES = 4,
    /* Routines are known by their ids. length and normalize follow, by type and component count. */
    FIRST_GEOMETRIC_KEY = ROUTINE_COUNT,
    IMPORT_KEY_COUNT = FIRST_GEOMETRIC_KEY + 2 * 3 * MAX_IMPORT_VALUES,
};

struct import {
    uint32_t key;
    const char *name;
    bool is_shared; /* otherwise it is always inlined */
    uint32_t param_count, result_count;
    uint8_t param_types[MAX_IMPORT_VALUES], result_type; /* enum ir_type */
    /* Replaces the parameters with the results. */
    void (*emit_body)(struct ir_builder *builder, const struct import *import, ir_value *values);
};

ir_func_id builtin_import(struct context *ctx, struct ir_module *module,
                          const struct import *import);
void builtin_call(struct ir_builder *builder, const struct import *import, const ir_value *args,
                  ir_value *results);

/* Joins what the two predecessors of the builder's block bring. */
ir_value builtin_phi(struct ir_builder *builder, ir_value first, ir_value second);

#endif
