/* spvgen-front-end turns OpenCL C into SPIR-V with what is installed. It is a program of its own
 * because spvgen is linked statically, to start quickly, and so cannot load Intel's libraries. */
#ifndef CLI_FRONT_END_H
#define CLI_FRONT_END_H

#include "cli/exchange/records.h"
#include "cli/support/buffer.h"

struct translation {
    const char *name, *text;
    const struct mapping *headers; /* among other records */
    const char *options;           /* only those that concern a front end */
    const char *internal_options;  /* the extensions, as Intel's runtime gives them */
};

/* Older translators lose the signs of an integer dot product, yet their headers announce it. With
 * this before it, a source that has another way takes that. */
#define WITHOUT_DOT_PRODUCTS                               \
    "#undef cl_khr_integer_dot_product\n"                  \
    "#undef __opencl_c_integer_dot_product_input_4x8bit\n" \
    "#undef __opencl_c_integer_dot_product_input_4x8bit_packed\n"

enum outcome { TRANSLATED, REJECTED, NOT_INSTALLED };

/* Both print the diagnostics. */
enum outcome translate_with_intel(const struct translation *translation, struct buffer *module);
enum outcome translate_with_clang(const struct translation *translation, struct buffer *module);

/* Splits as Intel's front end does: double quotes group and are dropped, and nothing escapes them.
 * Returns false at the end. */
bool next_option(const char **cursor, struct buffer *word);

/* Appends the options that a front end should see. Intel's fails on one that it does not know. */
void keep_front_end_options(const char *options, struct buffer *kept);

#endif
