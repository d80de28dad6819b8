/* What a compile hands back. */
#ifndef BASE_OUTCOME_H
#define BASE_OUTCOME_H

#include "base/context.h"
#include "spvgen.h"

/* Starts zeroed. All that it points to is constant or in the module arena. */
struct outcome {
    struct text binary;
    struct text assembly;
    VECTOR(spvgen_kernel) kernels;
    VECTOR(spvgen_dump) dumps; /* the caller gets those made before a failure, too */
    VECTOR(spvgen_pass_time) pass_times;
};

/* Copies a string, or null, to where an outcome may point. Names may point into the caller's module
 * or into an arena that is about to be reset. */
static inline const char *keep_string(struct context *ctx, const char *string)
{
    return string ? arena_string(&ctx->module, string, strlen(string)) : NULL;
}

#endif
