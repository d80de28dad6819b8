/* What both styles of command line share: loading modules and compiling them through the cache. */
#ifndef CLI_BUILD_H
#define CLI_BUILD_H

#include "cli/cache.h"
#include "cli/files.h"

struct inputs {
    const char *const *paths;
    struct file *files;
    spvgen_module *modules;
    size_t count;
};

/* Source text is refused with the command that turns it into a module. */
enum verdict load_inputs(struct inputs *inputs, const char *const *paths, size_t count);
void release_inputs(struct inputs *inputs);

/* Refuses an output path that is one of the inputs. */
enum verdict protect_inputs(const struct inputs *inputs, const char *output_path);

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

#endif
