#include "api/cache_key.h"

#include <string.h>
#define XXH_INLINE_ALL
#define XXH_NO_STDLIB
#include <xxhash.h>

#include "target/target.h"

static void hash_number(XXH3_state_t *state, uint64_t number)
{
    XXH3_128bits_update(state, &number, sizeof number);
}

/* The length comes first, so that bytes cannot move from one field to the next unnoticed. */
static void hash_bytes(XXH3_state_t *state, const void *bytes, size_t size_bytes)
{
    hash_number(state, size_bytes);
    if (size_bytes > 0)
        XXH3_128bits_update(state, bytes, size_bytes);
}

static void hash_string(XXH3_state_t *state, const char *string)
{
    hash_bytes(state, string, string ? strlen(string) : 0);
}

spvgen_key hash_request(const spvgen_request *request, const struct target *target)
{
    XXH3_state_t state;
    XXH128_canonical_t digest;
    spvgen_key key;

    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    hash_string(&state, spvgen_build_id());
    hash_string(&state, target->name);
    hash_number(&state, target->ip_version);
    hash_string(&state, request->options);
    hash_string(&state, request->internal_options);
    hash_number(&state, request->constant_count);
    for (size_t i = 0; i < request->constant_count; i++) {
        hash_number(&state, request->constants[i].id);
        hash_number(&state, request->constants[i].bits);
    }
    for (size_t i = 0; i < request->module_count; i++) {
        hash_bytes(&state, request->modules[i].bytes, request->modules[i].size_bytes);
        hash_number(&state, request->module_constant_counts ? request->module_constant_counts[i]
                                                            : request->constant_count);
    }
    XXH128_canonicalFromHash(&digest, XXH3_128bits_digest(&state));
    memcpy(key.bytes, digest.digest, sizeof key.bytes);
    return key;
}
