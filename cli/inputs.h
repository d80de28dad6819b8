/* The modules that a command line names. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "cli/files.h"
#include "spvgen.h"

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

#endif
