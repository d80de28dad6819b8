/* OpenCL C input, which the program in cli/front_end/ turns into a module. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "cli/exchange/records.h"
#include "cli/source/language.h"
#include "cli/support/files.h"

struct source {
    const char *path;
    const struct file *file;
    const struct mapping *headers; /* among other records; may be null */
    abilities has;
    const char *options, *internal_options;
    bool is_quiet; /* unless it fails */
};

/* Prints the front end's diagnostics. Close the module even after a failure. */
enum verdict translate_source(const struct source *source, struct file *module);

#endif
