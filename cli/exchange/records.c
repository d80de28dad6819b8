#define _GNU_SOURCE
#include "cli/exchange/records.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/exchange/process.h"

struct record_head {
    size_t kind, name_bytes, size_bytes;
};

FILE *open_memory_file(void)
{
    const int first = memfd_create("spvgen", MFD_CLOEXEC);

    if (first < 0)
        return NULL;
    /* Clear of the numbers that a new process gets its files under, even if stdin is closed. */
    const int descriptor = fcntl(first, F_DUPFD_CLOEXEC, CHANNEL_COUNT);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");

    close(first);
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

bool map_memory_file(FILE *file, struct mapping *mapping)
{
    struct stat status;

    *mapping = (struct mapping){"", 0};
    if (fflush(file) != 0 || ferror(file) || fstat(fileno(file), &status) != 0)
        return false;
    if (status.st_size == 0)
        return true;
    const void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    if (bytes != MAP_FAILED)
        *mapping = (struct mapping){bytes, (size_t)status.st_size};
    return bytes != MAP_FAILED;
}

void unmap(struct mapping *mapping)
{
    if (mapping->size_bytes > 0)
        munmap((void *)mapping->bytes, mapping->size_bytes);
    *mapping = (struct mapping){0};
}

void write_record(FILE *file, enum record_kind kind, const char *name, const void *bytes,
                  size_t size_bytes)
{
    const struct record_head head = {kind, strlen(name) + 1, size_bytes};

    fwrite(&head, sizeof head, 1, file);
    fwrite(name, head.name_bytes, 1, file);
    if (size_bytes > 0)
        fwrite(bytes, size_bytes, 1, file);
    fputc('\0', file);
}

bool next_record(const struct mapping *records, enum record_kind kind, size_t *offset,
                 struct record *record)
{
    struct record_head head;

    while (records->size_bytes - *offset > sizeof head) {
        const size_t room = records->size_bytes - *offset - sizeof head;
        const char *name = records->bytes + *offset + sizeof head;

        memcpy(&head, records->bytes + *offset, sizeof head);
        if (head.name_bytes > room || head.size_bytes >= room - head.name_bytes)
            return false; /* its writer died */
        *offset += sizeof head + head.name_bytes + head.size_bytes + 1;
        if (head.kind == (size_t)kind) {
            *record = (struct record){kind, name, name + head.name_bytes, head.size_bytes};
            return true;
        }
    }
    return false;
}

bool find_record(const struct mapping *records, enum record_kind kind, struct record *record)
{
    size_t offset = 0;

    return next_record(records, kind, &offset, record);
}
