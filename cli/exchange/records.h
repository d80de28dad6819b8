/* What two programs of one build tell each other: a list of records in a file in memory.
 * Nothing here ends the process, since libocloc uses it inside other programs. */
#ifndef CLI_RECORDS_H
#define CLI_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum record_kind {
    RECORD_WORD, /* of a command line */
    RECORD_SOURCE,
    RECORD_HEADER,
    RECORD_OPTIONS,
    RECORD_INTERNAL_OPTIONS,
    RECORD_WANTS_OUTPUTS, /* in the reply, instead of on disk */
    RECORD_OUTPUT,
    RECORD_STATUS, /* an int; the last of a complete reply */
};

/* When it is read, the name and the bytes are each followed by a NUL. */
struct record {
    enum record_kind kind;
    const char *name;
    const char *bytes;
    size_t size_bytes;
};

struct mapping {
    const char *bytes;
    size_t size_bytes;
};

/* Null on failure. Programs that are started do not inherit it. */
FILE *open_memory_file(void);

/* All that was written to the file. Fails if a write did. */
bool map_memory_file(FILE *file, struct mapping *mapping);
void unmap(struct mapping *mapping);

void write_record(FILE *file, enum record_kind kind, const char *name, const void *bytes,
                  size_t size_bytes);

/* Finds the first of that kind from `*offset` on, and moves past it. */
bool next_record(const struct mapping *records, enum record_kind kind, size_t *offset,
                 struct record *record);
bool find_record(const struct mapping *records, enum record_kind kind, struct record *record);

#endif
