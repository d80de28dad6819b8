/* ocloc's ways of naming several devices: lists, ranges and families. */
#ifndef CLI_DEVICE_LIST_H
#define CLI_DEVICE_LIST_H

#include "cli/ocloc/archive.h"
#include "cli/source/language.h"

enum { MAX_LISTED_DEVICES = 64 };

struct listed_device {
    spvgen_device device;
    char member_name[MEMBER_NAME_BYTES]; /* in a fat binary */
};

struct device_list {
    struct listed_device items[MAX_LISTED_DEVICES];
    size_t count;
    bool is_fat; /* not just one device's name */
};

/* On success the list is not empty, and holds no member name twice. */
enum verdict parse_device_list(const char *text, struct device_list *list);

/* Whether such a list has the device. It may also name those that spvgen refuses. */
enum verdict find_in_device_list(const char *text, const spvgen_device *device, bool *is_found);

abilities common_abilities(const struct device_list *list);

#endif
