/* Both directions of the settings and the records. */
#define _GNU_SOURCE
#include "sim/device/protocol.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void settings_format(const struct settings *settings, char text[SETTINGS_TEXT_BYTES])
{
    const struct sim_options *options = &settings->simulator;

    snprintf(text, SETTINGS_TEXT_BYTES, "%d %d %d %d %d %d %" PRIu64 " %" PRIu64 " %s",
             options->unchecked, options->strict, options->run_skipped_blocks, options->has_caches,
             options->estimate_cycles, (int)options->math_error, options->seed,
             options->instruction_budget, settings->model->name);
}

static uint64_t next_number(const char **text)
{
    char *end;
    uint64_t number = strtoull(*text, &end, 10);

    *text = end + strspn(end, " ");
    return number;
}

bool settings_parse(const char *text, struct settings *settings)
{
    struct sim_options *options = &settings->simulator;

    options->unchecked = next_number(&text);
    options->strict = next_number(&text);
    options->run_skipped_blocks = next_number(&text);
    options->has_caches = next_number(&text);
    options->estimate_cycles = next_number(&text);
    options->math_error = (enum sim_math_error)next_number(&text);
    options->seed = next_number(&text);
    options->instruction_budget = next_number(&text);
    settings->model = model_find(text);
    return settings->model != NULL;
}

bool record_write(int fd, struct record_header header, const char *text)
{
    struct record record = {.header = header};
    size_t text_bytes = strnlen(text, sizeof record.text - 1);
    ssize_t written;

    record.header.text_bytes = (uint32_t)text_bytes;
    memcpy(record.text, text, text_bytes);
    do
        written = write(fd, &record, sizeof header + text_bytes);
    while (written < 0 && errno == EINTR);
    return written > 0;
}

/* Records are written whole, so a read is never short. */
static bool read_exactly(int fd, void *bytes, size_t size)
{
    ssize_t got;

    do
        got = read(fd, bytes, size);
    while (got < 0 && errno == EINTR);
    return got == (ssize_t)size;
}

bool record_read(int fd, struct record *record)
{
    if (!read_exactly(fd, &record->header, sizeof record->header) ||
        record->header.text_bytes >= sizeof record->text)
        return false;
    record->text[record->header.text_bytes] = '\0';
    return read_exactly(fd, record->text, record->header.text_bytes);
}
