/* What both styles of command line share: compiling the inputs through the cache. */
#ifndef CLI_BUILD_H
#define CLI_BUILD_H

#include "cli/cache.h"
#include "cli/inputs.h"

struct product {
    spvgen_result *result; /* null if the binary came from the cache */
    struct buffer cached;
    const void *binary;
    size_t binary_bytes;
};

/* Fills in the request's modules, compiles and prints the diagnostics. Release the product even
 * after a failure. */
enum verdict build(const struct inputs *inputs, spvgen_request request, const struct cache *cache,
                   struct product *product);
void release_product(struct product *product);

/* Lists the specialization constants and prints the diagnostics. */
enum verdict list_constants(const struct inputs *inputs, spvgen_result **result);

/* Runs the passes on the inputs' text and prints the diagnostics. */
enum verdict run_passes(const struct inputs *inputs, spvgen_request request, const char *passes,
                        spvgen_result **result);

#endif
