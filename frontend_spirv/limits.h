/* What the reader refuses as too large. docs/limits.md states the same figures. */
#ifndef FRONTEND_SPIRV_LIMITS_H
#define FRONTEND_SPIRV_LIMITS_H

#include <stdint.h>

enum {
    SPIRV_MAX_MODULE_BYTES = 256 << 20,
    SPIRV_MAX_ID_BOUND = 1 << 22,
    SPIRV_MAX_TYPE_DEPTH = 255,
    SPIRV_MAX_ALIGNMENT = 1 << 16,
    SPIRV_MAX_INTEGER_BITS = 128,
    SPIRV_MAX_PARAMETERS = 1024,
    SPIRV_MAX_ARGUMENT_BYTES = 1 << 14, /* of all arguments of a kernel */
    SPIRV_MAX_VALUE_SCALARS = 1 << 14,  /* in one SSA value; memory has no such limit */
    SPIRV_MAX_VARIABLE_BYTES = 256 << 20,
    SPIRV_MAX_PROGRAM_BYTES = 256 << 20, /* of all program-scope variables together */
    /* Splitting aggregates multiplies work, as does reading one body for many kernels. All of it
     * may take this many steps, plus SPIRV_STEPS_PER_WORD for each word of input. */
    SPIRV_BASE_STEPS = 1 << 20,
    SPIRV_STEPS_PER_WORD = 16,
    SPIRV_TEXT_BYTES_PER_STEP = 32,
};

#define SPIRV_MAX_TYPE_BYTES (UINT64_C(1) << 48)

#endif
