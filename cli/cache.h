/* A folder of compiled binaries, named by their keys. Several processes may share it: entries
 * appear whole, and one that is damaged, foreign or deleted meanwhile is just a miss. */
#ifndef CLI_CACHE_H
#define CLI_CACHE_H

#include "cli/support/buffer.h"
#include "spvgen.h"

#define DEFAULT_CACHE_BYTES (UINT64_C(256) << 20)

struct cache {
    const char *folder; /* null: no cache */
    uint64_t limit_bytes;
};

struct cache_entry {
    const char *log; /* the compile's warnings */
    const void *binary;
    size_t binary_bytes;
};

/* On a hit, the entry points into `storage`. */
bool cache_load(const struct cache *cache, const spvgen_key *key, struct buffer *storage,
                struct cache_entry *entry);

/* Also deletes the least recently used entries past the limit. Failing is only worth a warning. */
void cache_store(const struct cache *cache, const spvgen_key *key, const struct cache_entry *entry);

void cache_encode(const spvgen_key *key, const struct cache_entry *entry, struct buffer *encoded);
bool cache_decode(const spvgen_key *key, const char *bytes, size_t size_bytes,
                  struct cache_entry *entry);

#endif
