#define _POSIX_C_SOURCE 200809L
#include "cli/ocloc/device_list.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "cli/tables.h"

/* Of IP versions, inclusive. */
struct range {
    uint32_t first, last;
};

#define RELEASES(architecture, first, last)                                                  \
    {                                                                                        \
        SPVGEN_IP_VERSION(architecture, first, 0), SPVGEN_IP_VERSION(architecture, last, 63) \
    }

static const struct {
    const char *name;
    struct range range;
} families[] = {
    {"*", {0, UINT32_MAX}},
    {"xe", RELEASES(12, 0, 255)},
    {"xe-lp", RELEASES(12, 0, 10)},
    {"gen12lp", RELEASES(12, 0, 10)},
    {"xe-hpg", RELEASES(12, 55, 57)},
    {"xe-hpc", RELEASES(12, 60, 60)},
    {"xe-hpc-vg", RELEASES(12, 61, 61)},
    {"xe-lpg", RELEASES(12, 70, 71)},
    {"xe-lpgplus", RELEASES(12, 74, 74)},
    {"xe2", RELEASES(20, 0, 255)},
    {"xe2-hpg", RELEASES(20, 1, 2)},
    {"xe2-lpg", RELEASES(20, 4, 4)},
    {"xe3", RELEASES(30, 0, 255)},
    {"xe3-lpg", RELEASES(30, 0, 255)},
};

/* Where a device's name does not begin with its product's. */
static const struct {
    const char *name_prefix, *product;
} products[] = {
    {"adl-s", "adls"}, {"adl-p", "adlp"}, {"adl-n", "adln"}, {"acm", "dg2"}, {"wcl", "ptl"},
};

/* Each of these stands for all of a product's variants, in a fat binary too. */
static const char *const generic_names[] = {"dg2", "mtl", "arl", "bmg", "lnl", "ptl"};

static void name_product(struct listed_device *item)
{
    const char *name = item->device.name;

    for (size_t i = 0; i < COUNT_OF(products); i++) {
        if (starts_with(name, products[i].name_prefix))
            name = products[i].product;
    }
    snprintf(item->product, sizeof item->product, "%.*s", (int)strcspn(name, "-"), name);
}

static void add_device(struct device_list *list, const spvgen_device *device, const char *spelling)
{
    struct listed_device item = {.device = *device};
    const struct version_text version = ip_version_text(device->ip_version);
    const char *member = version.text;

    name_product(&item);
    for (size_t i = 0; i < COUNT_OF(generic_names); i++) {
        if (strcasecmp(spelling, generic_names[i]) == 0)
            member = generic_names[i];
    }
    snprintf(item.member_name, sizeof item.member_name, "64.%s", member);
    for (size_t i = 0; i < list->count; i++) {
        if (is_same(list->items[i].member_name, item.member_name))
            return;
    }
    if (list->count < MAX_LISTED_DEVICES)
        list->items[list->count++] = item;
}

static bool find_family(const char *name, struct range *range)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (strcasecmp(name, families[i].name) == 0) {
            *range = families[i].range;
            return true;
        }
    }
    return false;
}

/* An empty name is an open end. */
static bool find_end(const char *name, struct range *range)
{
    spvgen_device device;

    if (find_family(*name ? name : "*", range))
        return true;
    if (!spvgen_device_find(name, &device, sizeof device))
        return false;
    *range = (struct range){device.ip_version, device.ip_version};
    return true;
}

static bool add_range(struct device_list *list, struct range range)
{
    spvgen_device device;
    bool is_matched = false;

    list->is_fat = true;
    for (size_t i = 0; spvgen_device_at(i, &device, sizeof device); i++) {
        if (device.ip_version >= range.first && device.ip_version <= range.last) {
            add_device(list, &device, "");
            is_matched = true;
        }
    }
    return is_matched;
}

static bool add_part(struct device_list *list, char *part)
{
    const char *first = next_part(&part, ':'), *last = part;
    struct range from, to;
    spvgen_device device;

    if (last) {
        list->is_fat = true;
        return find_end(first, &from) && find_end(last, &to) &&
               add_range(list, from.first <= to.last ? (struct range){from.first, to.last}
                                                     : (struct range){to.first, from.last});
    }
    if (find_family(first, &from))
        return add_range(list, from);
    if (!spvgen_device_find(first, &device, sizeof device))
        return false;
    add_device(list, &device, first);
    return true;
}

enum verdict parse_device_list(const char *text, struct device_list *list)
{
    struct buffer copy = {0};
    bool is_known = true;

    *list = (struct device_list){.is_fat = strchr(text, ',') != NULL};
    buffer_format(&copy, "%s", text);
    for (char *cursor = copy.bytes, *part; is_known && (part = next_part(&cursor, ','));)
        is_known = add_part(list, part);
    buffer_free(&copy);
    if (is_known)
        return DONE;
    return complain(list->is_fat ? BAD_DEVICE_LIST : UNKNOWN_DEVICE,
                    "unknown device in '%s'; spvgen --list-devices shows the known ones", text);
}
