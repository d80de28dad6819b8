/* ocloc's commands ids and query, by which build systems ask what the compiler can do. */
#include <stdio.h>
#include <string.h>

#include "cli/ocloc/device_list.h"
#include "cli/ocloc/ocloc.h"
#include "cli/support/files.h"
#include "cli/tables.h"

/* Whose command lines spvgen takes. Callers compare versions, so this leads spvgen's own. */
#define OCLOC_RELEASE "26.27"

enum verdict ocloc_print_ids(char **words)
{
    struct device_list list;

    if (!words[0] || words[1])
        return complain(BAD_USAGE, "ids takes one device name");
    if (parse_device_list(words[0], &list) != DONE)
        return BAD_USAGE;
    puts("Matched ids:");
    for (size_t i = 0; i < list.count; i++)
        puts(ip_version_text(list.items[i].device.named_ip_version).text);
    return DONE;
}

static void describe_devices(struct buffer *yaml)
{
    spvgen_device device;

    buffer_put(yaml, "ocloc:\n  device_ip_versions:\n");
    for (size_t i = 0; spvgen_device_at(i, &device, sizeof device); i++)
        buffer_format(yaml, "    - 0x%x\n", device.ip_version);
    buffer_put(yaml, "  acronym:\n");
    for (size_t i = 0; spvgen_device_at(i, &device, sizeof device); i++) {
        struct buffer names = {0};

        buffer_format(&names, "%s%s%s", device.name, *device.aliases ? " " : "", device.aliases);
        for (char *cursor = names.bytes, *name; (name = next_part(&cursor, ' '));)
            buffer_format(yaml, "    %s: 0x%x\n", name, device.ip_version);
        buffer_free(&names);
    }
}

static const struct query {
    const char *key;
    enum { DRIVER_VERSION, REVISION, PROFILE, NAMES, NAMES_AND_VERSIONS, DEVICES } form;
    enum offer_kind kind;
} queries[] = {
    {"OCL_DRIVER_VERSION", .form = DRIVER_VERSION},
    {"IGC_REVISION", .form = REVISION},
    {"NEO_REVISION", .form = REVISION},
    {"CL_DEVICE_PROFILE", .form = PROFILE},
    {"CL_DEVICE_EXTENSIONS", NAMES, OFFER_EXTENSION},
    {"CL_DEVICE_EXTENSIONS_WITH_VERSION", NAMES_AND_VERSIONS, OFFER_EXTENSION},
    {"CL_DEVICE_OPENCL_C_FEATURES", NAMES_AND_VERSIONS, OFFER_FEATURE},
    {"CL_DEVICE_OPENCL_C_ALL_VERSIONS", NAMES_AND_VERSIONS, OFFER_VERSION},
    {"SUPPORTED_DEVICES", .form = DEVICES},
};

static const struct query *find_query(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        if (is_same(key, queries[i].key))
            return &queries[i];
    }
    return NULL;
}

static enum verdict refuse_query(void)
{
    struct buffer keys = {0};

    for (size_t i = 0; i < COUNT_OF(queries); i++)
        buffer_put_word(&keys, queries[i].key);
    complain(BAD_USAGE, "query takes -device DEVICES, and one or more of: %s", keys.bytes);
    buffer_free(&keys);
    return BAD_USAGE;
}

/* With versions, the file is an array of OpenCL's cl_name_version. */
static void list_offers(const struct query *query, abilities has, struct buffer *text,
                        struct buffer *file)
{
    for (const struct offer *offer = NULL; (offer = next_offer(offer, query->kind, has));) {
        const char *quote = strchr(offer->name, ' ') ? "\"" : "";
        struct {
            uint32_t version;
            char name[64];
        } entry = {.version = offer->version};

        buffer_format(text, "%s%s%s%s", text->length > 0 ? " " : "", quote, offer->name, quote);
        if (query->form == NAMES) {
            buffer_put_word(file, offer->name);
            continue;
        }
        buffer_format(text, ":%u.%u.0", offer->version >> 22, offer->version >> 12 & 0x3ff);
        snprintf(entry.name, sizeof entry.name, "%s", offer->name);
        buffer_append(file, &entry, sizeof entry);
    }
}

static enum verdict answer(const struct query *query, abilities has, bool merges)
{
    struct buffer text = {0}, file = {0};
    const char *path = query->key;

    switch (query->form) {
    case DRIVER_VERSION:
    case REVISION:
        buffer_put(&text, query->form == REVISION ? spvgen_build_id() : ocloc_version());
        buffer_append(&file, text.bytes, text.length + 1);
        break;
    case PROFILE:
        buffer_put(&text, "FULL_PROFILE\n");
        buffer_put(&file, text.bytes);
        break;
    case NAMES:
    case NAMES_AND_VERSIONS: list_offers(query, has, &text, &file); break;
    case DEVICES:
        describe_devices(&file);
        path =
            merges ? "ocloc_supported_devices_merge.yaml" : "ocloc_supported_devices_concat.yaml";
        break;
    }
    if (text.length > 0)
        puts(text.bytes);
    const enum verdict verdict = write_file(path, file.bytes, file.length);
    buffer_free(&text);
    buffer_free(&file);
    return verdict;
}

enum verdict ocloc_query(char **words)
{
    const char *devices = "*";
    bool has_key = false, merges = false;
    struct device_list list;
    enum verdict verdict = DONE;

    for (char **word = words; *word; word++) {
        if (is_same(*word, "-device") && word[1])
            devices = *++word;
        else if (find_query(*word))
            has_key = true;
        else if (is_same(*word, "-merge") || is_same(*word, "-concat"))
            merges = is_same(*word, "-merge");
        else
            return refuse_query();
    }
    if (!has_key)
        return refuse_query();
    if (parse_device_list(devices, &list) != DONE)
        return BAD_USAGE;
    for (; *words && verdict == DONE; words++) {
        const struct query *query = find_query(*words);

        if (query)
            verdict = answer(query, common_abilities(&list), merges);
    }
    return verdict;
}

const char *ocloc_version(void)
{
    static char text[sizeof "26.27.000100"];

    snprintf(text, sizeof text, OCLOC_RELEASE ".%02d%02d%02d", SPVGEN_VERSION_MAJOR,
             SPVGEN_VERSION_MINOR, SPVGEN_VERSION_PATCH);
    return text;
}
