/* Finds a device by any of the ways in which ocloc and the driver name it. */
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "target/target.h"

enum { NAME_CAPACITY = 32, REVISION_BITS = 14, RELEASE_BITS = 8, ARCHITECTURE_BITS = 10, FAR = 99 };

/* Lower case, without the separators that ocloc ignores. Longer names are cut short. */
struct plain_name {
    char letters[NAME_CAPACITY];
    uint32_t length;
};

static struct plain_name plain_name(const char *name, size_t length)
{
    struct plain_name plain = {0};

    for (size_t i = 0; i < length && plain.length < NAME_CAPACITY; i++) {
        if (name[i] >= 'A' && name[i] <= 'Z')
            plain.letters[plain.length++] = (char)(name[i] - 'A' + 'a');
        else if (name[i] != '-' && name[i] != '_')
            plain.letters[plain.length++] = name[i];
    }
    return plain;
}

static uint32_t edit_distance(const struct plain_name *a, const struct plain_name *b)
{
    uint32_t row[NAME_CAPACITY + 1];

    for (uint32_t j = 0; j <= b->length; j++)
        row[j] = j;
    for (uint32_t i = 0; i < a->length; i++) {
        uint32_t diagonal = row[0]++;

        for (uint32_t j = 0; j < b->length; j++) {
            const uint32_t replaced = diagonal + (a->letters[i] != b->letters[j]);

            diagonal = row[j + 1];
            row[j + 1] = min_u32(replaced, min_u32(row[j], row[j + 1]) + 1);
        }
    }
    return row[b->length];
}

static uint32_t distance_to_words(const struct plain_name *name, const char *words)
{
    uint32_t least = FAR;

    while (*words != '\0') {
        const size_t length = strcspn(words, " ");
        const struct plain_name word = plain_name(words, length);

        least = min_u32(least, edit_distance(name, &word));
        words += length + (words[length] == ' ');
    }
    return least;
}

static uint32_t distance_to_device(const struct plain_name *name, const struct target *target)
{
    return min_u32(distance_to_words(name, target->name), distance_to_words(name, target->aliases));
}

/* Steppings share a row, so the revision is ignored. */
const struct target *target_find_ip_version(uint32_t ip_version)
{
    for (uint32_t i = 0; i < target_count(); i++) {
        if (target_at(i)->ip_version >> REVISION_BITS == ip_version >> REVISION_BITS)
            return target_at(i);
    }
    return NULL;
}

const struct target *target_find_pci_id(uint32_t pci_id)
{
    for (uint32_t i = 0; i < target_count(); i++) {
        char *end;

        for (const char *ids = target_at(i)->pci_ids; *ids != '\0'; ids = end) {
            if (strtoul(ids, &end, 16) == pci_id)
                return target_at(i);
        }
    }
    return NULL;
}

/* Reads a number of at most that many bits and moves past it. */
static bool read_number(const char **text, int base, uint32_t bit_count, uint32_t *number)
{
    char *end;

    if (**text < '0' || **text > '9')
        return false;
    const unsigned long long value = strtoull(*text, &end, base);

    *text = end;
    *number = (uint32_t)value;
    return value <= low_mask(bit_count);
}

/* Takes "12.55.8", "12.55" and the packed number. */
static bool read_ip_version(const char *text, uint32_t *ip_version, bool *has_revision)
{
    uint32_t release, revision = 0;

    *has_revision = true;
    if (!read_number(&text, 10, 32, ip_version))
        return false;
    if (*text == '\0')
        return true;
    const uint32_t architecture = *ip_version;

    if (architecture > low_mask(ARCHITECTURE_BITS) || *text++ != '.' ||
        !read_number(&text, 10, RELEASE_BITS, &release))
        return false;
    *has_revision = *text == '.';
    text += *has_revision;
    if (*has_revision && !read_number(&text, 10, REVISION_BITS, &revision))
        return false;
    *ip_version = (architecture << RELEASE_BITS | release) << REVISION_BITS | revision;
    return *text == '\0';
}

static const struct target *find_by_name(const char *name)
{
    const struct plain_name plain = plain_name(name, strlen(name));
    uint32_t pci_id;

    for (uint32_t i = 0; i < target_count(); i++) {
        if (strcmp(target_at(i)->name, name) == 0)
            return target_at(i);
    }
    if (name[0] == '0' && (name[1] == 'x' || name[1] == 'X'))
        return read_number(&name, 16, 16, &pci_id) && *name == '\0' ? target_find_pci_id(pci_id)
                                                                    : NULL;
    for (uint32_t i = 0; i < target_count(); i++) {
        if (distance_to_device(&plain, target_at(i)) == 0)
            return target_at(i);
    }
    return NULL;
}

static const struct target *find_early_stepping(const char *name, uint32_t *ip_version)
{
    const struct plain_name plain = plain_name(name, strlen(name));

    for (uint32_t i = 0; i < target_count(); i++) {
        const struct target *target = target_at(i);
        char *end;

        for (const char *at = target->early_steppings; *at != '\0'; at = end + (*end == ' ')) {
            const size_t length = strcspn(at, "=");
            const struct plain_name stepping = plain_name(at, length);

            *ip_version = target->ip_version >> REVISION_BITS << REVISION_BITS |
                          (uint32_t)strtoul(at + length + 1, &end, 10);
            if (edit_distance(&plain, &stepping) == 0)
                return target;
        }
    }
    return NULL;
}

const struct target *target_find_stepping(const char *name, uint32_t *ip_version)
{
    bool has_revision;
    const bool is_number = read_ip_version(name, ip_version, &has_revision);
    const struct target *target =
        is_number ? target_find_ip_version(*ip_version) : find_by_name(name);

    if (!target)
        return find_early_stepping(name, ip_version);
    if (!is_number || !has_revision)
        *ip_version = target->ip_version;
    return target;
}

const struct target *target_find(const char *name)
{
    uint32_t ip_version;

    return target_find_stepping(name, &ip_version);
}

const char *target_find_refusal(const char *name)
{
    const struct plain_name plain = plain_name(name, strlen(name));
    const struct target_refusal *refusal;
    uint32_t ip_version;
    bool has_revision;
    const bool is_number = read_ip_version(name, &ip_version, &has_revision);

    for (uint32_t i = 0; (refusal = target_refusal_at(i)); i++) {
        if (is_number ? refusal->ip_version >> REVISION_BITS == ip_version >> REVISION_BITS
                      : distance_to_words(&plain, refusal->names) == 0)
            return refusal->reason;
    }
    return NULL;
}

uint32_t target_suggest(const char *name, const struct target **nearest, uint32_t capacity)
{
    const struct plain_name plain = plain_name(name, strlen(name));
    uint32_t least = FAR, count = 0;

    for (uint32_t i = 0; i < target_count(); i++)
        least = min_u32(least, distance_to_device(&plain, target_at(i)));
    for (uint32_t distance = least; distance <= least + 1; distance++) {
        for (uint32_t i = 0; i < target_count() && count < capacity; i++) {
            if (distance_to_device(&plain, target_at(i)) == distance)
                nearest[count++] = target_at(i);
        }
    }
    return count;
}
