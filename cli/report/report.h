/* --report: one self-contained HTML page about each kernel of a compile. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "cli/build.h"

/* Repeats the compile with source lines and dumps, so that the binary itself has neither. */
enum verdict write_report(const char *path, const struct inputs *inputs, spvgen_request request);

#endif
