/* Values for specialization constants, as "ID: VALUE" or "ID=VALUE". A value is a bit pattern,
 * written as a decimal, negative or hexadecimal integer. */
#ifndef CLI_CONSTANTS_H
#define CLI_CONSTANTS_H

#include "cli/support/buffer.h"
#include "spvgen.h"

struct constants {
    spvgen_constant *items;
    size_t count;
};

enum verdict add_constant(struct constants *constants, const char *text);

/* One to a line; blank lines are skipped. */
enum verdict add_constants_from_file(struct constants *constants, const char *path);

#endif
