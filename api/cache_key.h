/* The 128-bit xxHash of all that decides a binary. */
#ifndef API_CACHE_KEY_H
#define API_CACHE_KEY_H

#include "spvgen.h"

struct target;

/* The request has been checked. All spellings of one device give one key. */
spvgen_key hash_request(const spvgen_request *request, const struct target *target);

#endif
