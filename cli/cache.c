#define _DEFAULT_SOURCE
#include "cli/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "cli/support/files.h"

/* An entry is the magic, the key, the binary's size, the log with its NUL, the binary, and a digest
 * of all that. Without the size, a binary that holds a digest could pass for whole when cut short.
 */
#define MAGIC "spvgen2\n"
#define SUFFIX ".spvgen"
enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    SIZE_OFFSET = MAGIC_BYTES + sizeof(spvgen_key),
    HEADER_BYTES = SIZE_OFFSET + sizeof(uint64_t),
    DIGEST_BYTES = sizeof(XXH128_canonical_t),
    KEY_DIGITS = 2 * sizeof(spvgen_key),
};

struct stored_file {
    char name[KEY_DIGITS + sizeof SUFFIX];
    struct timespec used;
    uint64_t size_bytes;
};

static XXH128_canonical_t digest_of(const char *bytes, size_t size_bytes)
{
    XXH128_canonical_t digest;

    XXH128_canonicalFromHash(&digest, XXH3_128bits(bytes, size_bytes));
    return digest;
}

void cache_encode(const spvgen_key *key, const struct cache_entry *entry, struct buffer *encoded)
{
    buffer_put(encoded, MAGIC);
    buffer_append(encoded, key, sizeof *key);
    buffer_append(encoded, &(uint64_t){entry->binary_bytes}, sizeof(uint64_t));
    buffer_append(encoded, entry->log, strlen(entry->log) + 1);
    buffer_append(encoded, entry->binary, entry->binary_bytes);
    const XXH128_canonical_t digest = digest_of(encoded->bytes, encoded->length);
    buffer_append(encoded, &digest, sizeof digest);
}

bool cache_decode(const spvgen_key *key, const char *bytes, size_t size_bytes,
                  struct cache_entry *entry)
{
    if (size_bytes <= HEADER_BYTES + DIGEST_BYTES || memcmp(bytes, MAGIC, MAGIC_BYTES) != 0 ||
        memcmp(bytes + MAGIC_BYTES, key->bytes, sizeof key->bytes) != 0)
        return false;
    const char *log = bytes + HEADER_BYTES, *end = bytes + size_bytes - DIGEST_BYTES;
    const char *log_end = memchr(log, '\0', (size_t)(end - log));
    const XXH128_canonical_t digest = digest_of(bytes, size_bytes - DIGEST_BYTES);
    if (!log_end || memcmp(end, digest.digest, DIGEST_BYTES) != 0)
        return false;
    *entry = (struct cache_entry){log, log_end + 1, (size_t)(end - (log_end + 1))};
    return memcmp(bytes + SIZE_OFFSET, &(uint64_t){entry->binary_bytes}, sizeof(uint64_t)) == 0;
}

static struct buffer entry_path(const struct cache *cache, const spvgen_key *key)
{
    struct buffer path = {0};

    buffer_format(&path, "%s/", cache->folder);
    for (size_t i = 0; i < sizeof key->bytes; i++)
        buffer_format(&path, "%02x", key->bytes[i]);
    buffer_put(&path, SUFFIX);
    return path;
}

static bool is_plain_file(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool cache_load(const struct cache *cache, const spvgen_key *key, struct buffer *storage,
                struct cache_entry *entry)
{
    struct buffer path = entry_path(cache, key);
    struct file file;
    bool is_hit = is_plain_file(path.bytes) && try_read_file(path.bytes, &file);

    if (is_hit) {
        /* Check a copy, which cannot change between the check and its use. */
        buffer_append(storage, file.bytes, file.size_bytes);
        close_file(&file);
        is_hit = cache_decode(key, storage->bytes, storage->length, entry);
    }
    if (is_hit)
        utimensat(AT_FDCWD, path.bytes, NULL, 0);
    buffer_free(&path);
    return is_hit;
}

static bool is_entry_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == KEY_DIGITS && is_same(name + KEY_DIGITS, SUFFIX);
}

static int compare_use(const void *a, const void *b)
{
    const struct timespec *first = &((const struct stored_file *)a)->used;
    const struct timespec *second = &((const struct stored_file *)b)->used;

    if (first->tv_sec != second->tv_sec)
        return first->tv_sec < second->tv_sec ? -1 : 1;
    return (first->tv_nsec > second->tv_nsec) - (first->tv_nsec < second->tv_nsec);
}

/* Files that are not named like ours are somebody else's, and neither count nor go. */
static void evict(const struct cache *cache)
{
    DIR *folder = opendir(cache->folder);
    struct buffer list = {0};
    uint64_t total_bytes = 0;
    struct stat status;

    if (!folder)
        return;
    for (const struct dirent *item; (item = readdir(folder));) {
        if (is_abandoned_temporary(dirfd(folder), item->d_name))
            unlinkat(dirfd(folder), item->d_name, 0);
        if (!is_entry_name(item->d_name) || fstatat(dirfd(folder), item->d_name, &status, 0) != 0)
            continue;
        struct stored_file file = {.used = status.st_mtim, .size_bytes = (uint64_t)status.st_size};
        memcpy(file.name, item->d_name, sizeof file.name);
        buffer_append(&list, &file, sizeof file);
        total_bytes += file.size_bytes;
    }
    struct stored_file *files = (struct stored_file *)list.bytes;
    const size_t count = list.length / sizeof *files;
    if (total_bytes > cache->limit_bytes)
        qsort(files, count, sizeof *files, compare_use);
    for (size_t i = 0; i < count && total_bytes > cache->limit_bytes; i++) {
        unlinkat(dirfd(folder), files[i].name, 0);
        total_bytes -= files[i].size_bytes;
    }
    buffer_free(&list);
    closedir(folder);
}

void cache_store(const struct cache *cache, const spvgen_key *key, const struct cache_entry *entry)
{
    struct buffer path = entry_path(cache, key), encoded = {0};

    cache_encode(key, entry, &encoded);
    if (!is_plain_file(path.bytes)) /* never write through a link or into a pipe */
        unlink(path.bytes);
    /* A run in another container, where our process id means nothing, may evict the temporary. */
    if (encoded.length <= cache->limit_bytes &&
        !(try_make_folder(cache->folder) &&
          (try_write_file(path.bytes, encoded.bytes, encoded.length) ||
           (errno == ENOENT && try_write_file(path.bytes, encoded.bytes, encoded.length)))))
        fprintf(stderr, "spvgen: warning: cannot write to the cache %s: %s\n", cache->folder,
                strerror(errno));
    evict(cache);
    buffer_free(&encoded);
    buffer_free(&path);
}
