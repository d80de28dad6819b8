/* Guesses which built-in functions a program names, without preprocessing it. */
#ifndef ADAPTER_FRONT_END_GUESS_H
#define ADAPTER_FRONT_END_GUESS_H

#include "adapter/front_end/headers.h"

struct program {
    const char *source;
    const char *const *headers; /* those given to clCompileProgram */
    size_t header_count;
    const char *options;        /* the user's */
    const char *driver_options; /* the front end's own */
};

/* Such a program needs the full headers: its macro may cause an error anywhere in them. */
bool options_change_headers(const struct headers *headers, const char *options);

/* Sets an element for each of the headers' functions. */
void guess_functions(const struct headers *headers, const struct program *program, bool *is_named);

#endif
