/* What spvgen-run and the libraries that it preloads tell each other. Settings go down in the
 * environment, so that child processes inherit them. Records come back through one pipe. */
#ifndef DEVICE_PROTOCOL_H
#define DEVICE_PROTOCOL_H

#include "sim/device/model.h"
#include "sim/sim.h"

#include <limits.h>
#include <linux/limits.h>

#define SETTINGS_VARIABLE "SPVGEN_RUN_SETTINGS"
#define JOURNAL_VARIABLE "SPVGEN_RUN_JOURNAL" /* a path that opens the pipe */
#define LOADER_VARIABLE "SPVGEN_RUN_LOADER"   /* the dynamic loader that programs must run under */
#define LIBRARIES_VARIABLE "SPVGEN_RUN_LIBRARIES" /* and the folder of its libraries */

struct settings {
    const struct model *model;
    struct sim_options simulator; /* `strict` applies to spvgen's code alone */
};

enum { SETTINGS_TEXT_BYTES = 128 };

void settings_format(const struct settings *settings, char text[SETTINGS_TEXT_BYTES]);
bool settings_parse(const char *text, struct settings *settings);

enum code_origin { ORIGIN_UNKNOWN, ORIGIN_OTHER_COMPILER, ORIGIN_SPVGEN };

enum record_kind {
    RECORD_DISPATCH, /* the text is the kernel's name */
    RECORD_PROBLEM,  /* the text is for the user */
    RECORD_END,
};

struct record_header {
    enum record_kind kind;
    uint32_t text_bytes;
    enum code_origin origin;
    uint32_t simd;
    struct sim_counts counts;
};

/* Small enough for one atomic write, so the records of several processes never mix. */
struct record {
    struct record_header header;
    char text[PIPE_BUF - sizeof(struct record_header)];
};

/* Cuts off text that does not fit. */
bool record_write(int fd, struct record_header header, const char *text);
/* Ends the text with a null character. */
bool record_read(int fd, struct record *record);

#endif
