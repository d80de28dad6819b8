/* Selects image reads, writes and queries. */
#include "emit_gen/selector.h"

void select_image(struct selector *selector, ir_value value)
{
    fail(selector->ctx, FAILURE_UNSUPPORTED, "images are not supported (%s)",
         ir_op_infos[inst_of(selector, value)->op].name);
}
