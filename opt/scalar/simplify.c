/* Re-emits a function through the builder, which folds and numbers its values.
 *
 *     %a = add i32 %x, 1;  %b = add i32 %a, 2    %b = add i32 %x, 3
 *     %c = add i32 %x, 3;  ret %b, %c            ret %b, %b
 */
#include "opt/passes.h"

/* A further round is only needed when a loop's phi turns out trivial. */
enum { MAX_ROUNDS = 3 };

void opt_simplify(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    for (uint32_t round = 0; !func->is_folded && round < MAX_ROUNDS; round++) {
        const struct arena_mark mark = arena_save(&ctx->scratch);

        ir_rewrite(ctx, module, func, NULL);
        arena_restore(&ctx->scratch, mark);
    }
}
