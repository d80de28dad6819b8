/* Parses the build options of OpenCL, Level Zero and Intel's runtime, and spvgen's own. */
#ifndef API_BUILD_OPTIONS_H
#define API_BUILD_OPTIONS_H

#include "api/pipeline.h"

/* What the options ask of the API entries; the rest goes to ctx->options. Starts zeroed. */
struct build_options {
    pass_set disabled_passes;
    const char *language; /* "CL3.0"; may be null */
    bool no_warnings;
    bool fails_on_spill;
    VECTOR(struct kernel_grf_mode) kernel_grf_modes;
};

/* Adds the options in `text`, which may be null, to those parsed before. As with IGC, an unknown
 * option is ignored, unless it starts with -spvgen-. */
void parse_build_options(struct context *ctx, const char *text, struct build_options *parsed);

/* Those by which a driver that loads the binary allows a short last work-group; may be null. */
const char *options_for_driver(struct context *ctx, const struct build_options *parsed);

/* Takes names separated by commas. */
pass_set parse_pass_names(struct context *ctx, const char *names);

#endif
