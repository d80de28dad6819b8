/* Fat binaries: ar archives whose members start at multiples of 8 bytes, as the driver needs. */
#ifndef CLI_ARCHIVE_H
#define CLI_ARCHIVE_H

#include "cli/support/buffer.h"
#include "spvgen.h"

enum { MEMBER_NAME_BYTES = 16 }; /* with its terminator */

/* An empty buffer becomes an archive with its first member. */
void archive_add(struct buffer *archive, const char *name, const void *bytes, size_t size_bytes);

/* Adds the module and its options, from which a runtime can build for a device that is missing. */
void archive_add_module(struct buffer *archive, const spvgen_module *module, const char *options);

/* Adds the members of another archive. Returns false if that is not one. */
bool archive_add_all(struct buffer *archive, const char *bytes, size_t size_bytes);

#endif
