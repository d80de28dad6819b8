/* The seam between the API entries and the pass runner in pipeline.c. */
#ifndef API_PIPELINE_H
#define API_PIPELINE_H

#include "base/outcome.h"
#include "frontend_spirv/reader.h"

/* Bit i stands for the pass that pipeline_pass_name(i) names. */
typedef uint64_t pass_set;

/* The device and the parsed build options are in the context. */
struct request {
    const struct spirv_input *modules; /* at least one */
    uint32_t module_count;
    pass_set dumped;
    pass_set disabled;                  /* holds no required pass */
    uint64_t (*read_clock)(void *user); /* takes ctx->user; null: passes are not timed */
    uint32_t thread_count;              /* at least 1 */
};

void pipeline_run(struct context *ctx, const struct request *request, struct outcome *outcome);

/* Runs the `chosen` passes on the only module, which is IR or MIR text, and dumps what they leave.
 */
void pipeline_run_on_text(struct context *ctx, const struct request *request, pass_set chosen,
                          struct outcome *outcome);

/* Names each pass once, in the order that they first run; null past the last. At most 64. */
const char *pipeline_pass_name(uint32_t index);
bool pipeline_pass_is_required(uint32_t index);

#endif
