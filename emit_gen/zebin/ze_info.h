/* The YAML that tells the driver how to launch a module's kernels. */
#ifndef EMIT_GEN_ZE_INFO_H
#define EMIT_GEN_ZE_INFO_H

#include "emit_gen/zebin/zebin.h"

/* The first in which spill_size counts. */
#define ZE_INFO_VERSION "1.39"

/* The driver wants all functions in the text of a kernel with this name. */
#define ZEBIN_FUNCTION_HOLDER "Intel_Symbol_Table_Void_Program"

void ze_info_write(struct context *ctx, const struct zebin_module *module, struct text *out);

#endif
