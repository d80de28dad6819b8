/* Decodes entries of the compile cache. Few inputs hold a right digest, so each is also encoded
 * as an entry, which must come back whole, and be a miss once it is damaged or cut short. */
#include <string.h>

#include "cli/cache.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const spvgen_key key = {{0}}, other_key = {{1}};
    struct buffer log = {0}, encoded = {0};
    struct cache_entry entry;

    if (size < 2)
        return 0;
    cache_decode(&key, (const char *)data, size, &entry);
    buffer_append(&log, data, size / 2);
    cache_encode(&key, &(struct cache_entry){log.bytes, data, size}, &encoded);
    if (!cache_decode(&key, encoded.bytes, encoded.length, &entry) ||
        strcmp(entry.log, log.bytes) != 0 || entry.binary_bytes != size ||
        memcmp(entry.binary, data, size) != 0)
        FINDING("an entry does not come back as it was stored");

    const size_t place = ((size_t)data[0] << 8 | data[1]) % encoded.length;

    if (cache_decode(&other_key, encoded.bytes, encoded.length, &entry) ||
        cache_decode(&key, encoded.bytes, place, &entry))
        FINDING("a foreign or truncated entry is a hit");
    ((uint8_t *)encoded.bytes)[place] ^= data[size - 1] | 1;
    if (cache_decode(&key, encoded.bytes, encoded.length, &entry))
        FINDING("a damaged entry is a hit");
    buffer_free(&log);
    buffer_free(&encoded);
    return 0;
}
