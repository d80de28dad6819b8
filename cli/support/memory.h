/* The library's allocator for a short-lived process, where page faults cost as much as compiling.
 */
#ifndef CLI_SUPPORT_MEMORY_H
#define CLI_SUPPORT_MEMORY_H

#include "spvgen.h"

/* Memory that one compile has released serves the next. */
void use_memory_pool(spvgen_request *request);

#endif
