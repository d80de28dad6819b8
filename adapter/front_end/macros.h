/* Enough of a preprocessor to see which functions a header's macro calls declare. */
#ifndef ADAPTER_FRONT_END_MACROS_H
#define ADAPTER_FRONT_END_MACROS_H

#include "adapter/front_end/words.h"

enum { MAX_DEFINITIONS = 4096 };

/* Every definition so far, whatever condition it stands under. Starts zeroed. */
struct macros {
    struct definition {
        uint32_t name;
        const char *after_name, *end;
    } definitions[MAX_DEFINITIONS];
    size_t count;
    struct word_set names;
    bool is_incomplete;
};

/* Takes the directive from the macro's name to its end. */
void macros_define(struct macros *macros, const char *name, const char *end);

/* Expands one call, by one level, with each of the macro's definitions in turn. Returns text to
 * free, or null if the call is not that simple. */
char *macros_expand(const struct macros *macros, const char *call);

#endif
