/* The modules that a command line names. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "cli/support/files.h"
#include "spvgen.h"

struct inputs {
    const char *const *paths;
    struct file *files;
    spvgen_module *modules;
    size_t count;
};

enum verdict read_inputs(struct inputs *inputs, const char *const *paths, size_t count);
/* The same, but assembly text is refused with the command that turns it into a module. */
enum verdict load_inputs(struct inputs *inputs, const char *const *paths, size_t count);
void release_inputs(struct inputs *inputs);

/* Whether it is OpenCL C. Where that is expected, any text counts. */
bool is_source(const struct inputs *inputs, size_t index, bool is_expected);

/* Replaces each OpenCL C source by its module. The device may be null. */
enum verdict translate_sources(struct inputs *inputs, const char *device_name, const char *options);

/* Refuses an output path that is one of the inputs. */
enum verdict protect_inputs(const struct inputs *inputs, const char *output_path);

#endif
