/* The system routine runs when a thread is stopped in mid-course, and only IGC has one. It depends
 * on the GPU and on IGC alone, so it is kept in the user's cache folder, and later programs do not
 * load IGC for it. */
#define _GNU_SOURCE
#include "adapter/igc/igc.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A file holds this, the code and the save area's header. */
struct entry {
    uint64_t digest; /* of those two, seeded with the key */
    uint64_t code_bytes;
};

enum { MAX_FILE_BYTES = 16 << 20 };

static uint64_t make_key(const struct device_context *context, uint64_t kind, bool is_bindless)
{
    const uint64_t facts[] = {environment()->igc_digest, kind, is_bindless};
    uint64_t key = XXH64(facts, sizeof facts, 0);

    for (size_t i = 0; i < DESCRIPTION_COUNT; i++) {
        const struct recorder *recorder = context->descriptions[i].recorder;

        key = XXH64(&recorder->kept, sizeof recorder->kept, key);
    }
    return key;
}

static uint64_t digest_of(uint64_t key, struct bytes code, struct bytes header)
{
    return XXH64(header.data, header.size, XXH64(code.data, code.size, key));
}

static bool find_entry(uint64_t key, char path[PATH_MAX])
{
    static const char *const places[][2] = {
        {"SPVGEN_CACHE", ""}, {"XDG_CACHE_HOME", "/spvgen"}, {"HOME", "/.cache/spvgen"}};

    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *folder = secure_getenv(places[i][0]);

        if (folder != NULL && folder[0] != '\0')
            return snprintf(path, PATH_MAX, "%s%s/system-routines/%016" PRIx64, folder,
                            places[i][1], key) < PATH_MAX;
    }
    return false;
}

/* Returns null for a file that is missing, or another user's: the GPU will run what it holds. */
static uint8_t *read_file(const char *path, size_t *size)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    uint8_t *bytes = NULL;

    if (file < 0)
        return NULL;
    if (fstat(file, &status) == 0 && status.st_uid == geteuid() &&
        status.st_size <= MAX_FILE_BYTES && (bytes = malloc((size_t)status.st_size + 1)) != NULL) {
        const ssize_t count = read(file, bytes, (size_t)status.st_size);

        *size = count > 0 ? (size_t)count : 0;
    }
    close(file);
    return bytes;
}

static bool parse_entry(struct bytes file, uint64_t key, struct bytes *code, struct bytes *header)
{
    struct entry entry;

    if (file.size < sizeof entry)
        return false;
    memcpy(&entry, file.data, sizeof entry);
    return slice(file, sizeof entry, entry.code_bytes, code) &&
           slice(file, sizeof entry + code->size, file.size - sizeof entry - code->size, header) &&
           entry.digest == digest_of(key, *code, *header);
}

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

static bool write_all(int file, struct bytes bytes)
{
    return bytes.size == 0 || write(file, bytes.data, bytes.size) == (ssize_t)bytes.size;
}

/* A failure costs only the next program's time. */
static void save_entry(const char *path, uint64_t key, struct bytes code, struct bytes header)
{
    const struct entry entry = {digest_of(key, code, header), code.size};
    char temporary[PATH_MAX + sizeof ".XXXXXX"];

    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    make_folders(temporary);
    const int file = mkostemp(temporary, O_CLOEXEC);

    if (file < 0)
        return;
    const bool is_written =
        write_all(file, (struct bytes){(const uint8_t *)&entry, sizeof entry}) &&
        write_all(file, code) && write_all(file, header);

    if (close(file) != 0 || !is_written || rename(temporary, path) != 0)
        unlink(temporary);
}

static bool ask_igc(struct device_context *context, uint64_t kind, bool is_bindless,
                    struct cif_object *code, struct cif_object *header)
{
    struct cif_object *igc = igc_device(context);

    if (igc != NULL)
        return ((const struct compiler_device_methods *)igc->methods)
            ->system_routine(igc, kind, is_bindless, code, header);
    if (kind == CIF_PREEMPTION_ROUTINE)
        fputs("spvgen: to preempt threads the driver needs a routine of IGC's: install IGC, or set "
              "NEOReadDebugKeys=1 ForcePreemptionMode=3\n",
              stderr);
    else
        fputs("spvgen: to debug kernels the driver needs a routine of IGC's: install IGC\n",
              stderr);
    return false;
}

bool system_routine(struct device_context *context, uint64_t kind, bool is_bindless,
                    struct cif_object *code, struct cif_object *save_area_header)
{
    const uint64_t key = make_key(context, kind, is_bindless);
    char path[PATH_MAX];
    const bool has_path = environment()->igc_path != NULL && find_entry(key, path);
    size_t size = 0;
    uint8_t *file = has_path ? read_file(path, &size) : NULL;
    struct bytes kept_code, kept_header;
    bool is_given;

    if (parse_entry((struct bytes){file, size}, key, &kept_code, &kept_header)) {
        is_given = buffer_append(code, kept_code.data, kept_code.size) &&
                   buffer_append(save_area_header, kept_header.data, kept_header.size);
    } else {
        is_given = ask_igc(context, kind, is_bindless, code, save_area_header);
        if (is_given && has_path)
            save_entry(path, key, buffer_bytes(code), buffer_bytes(save_area_header));
    }
    free(file);
    return is_given;
}
