#define _POSIX_C_SOURCE 200809L
#include "cli/ocloc/device_list.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "cli/tables.h"

/* Of IP versions, inclusive. */
struct range {
    uint32_t first, last;
};

static void add_device(struct device_list *list, const spvgen_device *device, const char *spelling)
{
    struct listed_device item = {.device = *device};
    const struct version_text version = ip_version_text(device->named_ip_version);
    const bool is_generic =
        device->has_generic_name && strcasecmp(spelling, device->product_name) == 0;

    snprintf(item.member_name, sizeof item.member_name, "64.%s",
             is_generic ? device->product_name : version.text);
    for (size_t i = 0; i < list->count; i++) {
        if (is_same(list->items[i].member_name, item.member_name))
            return;
    }
    if (list->count < MAX_LISTED_DEVICES)
        list->items[list->count++] = item;
}

/* Whether the name is the first of the words. Case, hyphens and underscores do not count. */
static bool is_first_word(const char *name, const char *words)
{
    for (;; name++, words++) {
        name += strspn(name, "-_");
        words += strspn(words, "-");
        if (*words == ' ' || *words == '\0')
            return *name == '\0';
        if (tolower((unsigned char)*name) != *words)
            return false;
    }
}

static bool is_in_group(const spvgen_device *device, const char *group)
{
    for (const char *words = device->groups; *words; words += strspn(words, " ")) {
        if (is_first_word(group, words))
            return true;
        words += strcspn(words, " ");
    }
    return is_same(group, "*");
}

/* The devices of a group have neighbouring IP versions. */
static bool find_group(const char *name, struct range *range)
{
    spvgen_device device;

    *range = (struct range){UINT32_MAX, 0};
    for (size_t i = 0; spvgen_device_at(i, &device, sizeof device); i++) {
        if (is_in_group(&device, name) && device.ip_version < range->first)
            range->first = device.ip_version;
        if (is_in_group(&device, name) && device.ip_version > range->last)
            range->last = device.ip_version;
    }
    return range->first <= range->last;
}

/* An empty name is an open end. */
static bool find_end(const char *name, struct range *range)
{
    spvgen_device device;

    if (find_group(*name ? name : "*", range))
        return true;
    if (!spvgen_device_find(name, &device, sizeof device))
        return false;
    *range = (struct range){device.ip_version, device.ip_version};
    return true;
}

static void add_range(struct device_list *list, struct range range)
{
    spvgen_device device;

    for (size_t i = 0; spvgen_device_at(i, &device, sizeof device); i++) {
        if (device.ip_version >= range.first && device.ip_version <= range.last)
            add_device(list, &device, "");
    }
}

/* Returns the name that it does not know, or null. */
static const char *add_part(struct device_list *list, char *part)
{
    const char *first = next_part(&part, ':'), *last = part;
    struct range from, to;
    spvgen_device device;

    if (last) {
        list->is_fat = true;
        if (!find_end(first, &from))
            return first;
        if (!find_end(last, &to))
            return last;
        add_range(list, from.first <= to.last ? (struct range){from.first, to.last}
                                              : (struct range){to.first, from.last});
    } else if (find_group(first, &from)) {
        list->is_fat = true;
        add_range(list, from);
    } else if (spvgen_device_find(first, &device, sizeof device)) {
        add_device(list, &device, first);
    } else {
        return first;
    }
    return NULL;
}

static enum verdict refuse(const struct device_list *list, const char *name)
{
    const enum verdict verdict = list->is_fat ? BAD_DEVICE_LIST : UNKNOWN_DEVICE;
    const char *reason = spvgen_device_refusal(name);

    if (reason)
        return complain(verdict, "cannot compile for %s: %s", name, reason);
    return complain(verdict, "unknown device '%s'; spvgen --list-devices shows the known ones",
                    name);
}

static enum verdict parse(const char *text, bool skips_refused, struct device_list *list)
{
    struct buffer copy = {0};
    enum verdict verdict = DONE;

    *list = (struct device_list){.is_fat = strchr(text, ',') != NULL};
    buffer_format(&copy, "%s", text);
    for (char *cursor = copy.bytes, *part; verdict == DONE && (part = next_part(&cursor, ','));) {
        const char *unknown = add_part(list, part);

        if (unknown && !(skips_refused && spvgen_device_refusal(unknown)))
            verdict = refuse(list, unknown);
    }
    buffer_free(&copy);
    return verdict;
}

enum verdict parse_device_list(const char *text, struct device_list *list)
{
    return parse(text, false, list);
}

enum verdict find_in_device_list(const char *text, const spvgen_device *device, bool *is_found)
{
    struct device_list list;
    const enum verdict verdict = parse(text, true, &list);

    *is_found = false;
    for (size_t i = 0; device && i < list.count; i++)
        *is_found |= list.items[i].device.ip_version == device->ip_version;
    return verdict;
}

abilities common_abilities(const struct device_list *list)
{
    abilities common = ~0U;

    for (size_t i = 0; i < list->count; i++)
        common &= abilities_of(&list->items[i].device);
    return common;
}
