/* A draft is a hash table of pages, with masks of bytes for each of their lines. */
#include "sim/memory/draft.h"

#include <stdlib.h>

#include "sim/machine.h"
#include "sim/memory/cache.h"

enum {
    FIRST_CAPACITY = 256,
    MAX_PAGES = 1 << 16, /* a dispatch that reaches more than 256 MiB on one core runs in order */
};

/* Returns the page's entry, or the free one where it belongs. */
static struct draft_page **entry_of(const struct draft *draft, const uint8_t *home)
{
    for (uint64_t index = mix_bits((uintptr_t)home);; index++) {
        struct draft_page **entry = &draft->pages[index & (draft->capacity - 1)];

        if (!*entry || (*entry)->home == home)
            return entry;
    }
}

static bool make_room(struct draft *draft)
{
    struct draft_page **old_pages = draft->pages;
    const uint32_t old_capacity = draft->capacity;
    const uint32_t capacity = max_u32(old_capacity * 4, FIRST_CAPACITY);

    if (draft->count * 2 < old_capacity)
        return true;
    struct draft_page **pages = calloc(capacity, sizeof(struct draft_page *));

    if (!pages)
        return false;
    draft->pages = pages;
    draft->capacity = capacity;
    for (uint32_t i = 0; i < old_capacity; i++) {
        if (old_pages[i])
            *entry_of(draft, old_pages[i]->home) = old_pages[i];
    }
    free(old_pages);
    return true;
}

static struct draft_page *find_page(struct draft *draft, uint8_t *home)
{
    if (draft->count == MAX_PAGES || !make_room(draft))
        return NULL;
    struct draft_page **entry = entry_of(draft, home);

    if (!*entry && (*entry = calloc(1, sizeof **entry))) {
        (*entry)->home = home;
        draft->count++;
    }
    return *entry;
}

static void end_writer(struct draft *draft, struct draft_line *line)
{
    draft->is_void |= ((line->read | line->written) & line->written_earlier) != 0;
    line->read_earlier |= line->read;
    line->written_earlier |= line->written;
    line->read = line->written = 0;
}

void sim_open_draft_line(struct cache_port *port, uint8_t *host, bool is_load)
{
    struct draft *draft = port->draft;
    const size_t within = (uintptr_t)host % DRAFT_PAGE_BYTES / SIM_LINE_BYTES * SIM_LINE_BYTES;
    uint8_t *home = host - (uintptr_t)host % DRAFT_PAGE_BYTES;
    struct draft_page **recent = sim_recent_page(draft, host);

    if (!*recent || (*recent)->home != home)
        *recent = find_page(draft, home);
    struct draft_page *page = *recent;

    port->home = (uintptr_t)home + within;
    if (page && !is_load && !page->bytes) {
        page->bytes = malloc(DRAFT_PAGE_BYTES);
        draft->written_pages++;
    }
    if (!page || (!is_load && !page->bytes)) {
        draft->is_void = true;
        port->bytes = draft->spare_line;
        port->touched = &draft->spare_mask;
        return;
    }
    struct draft_line *line = &page->lines[within / SIM_LINE_BYTES];
    const bool has_copy = line->written | line->written_earlier;

    if (line->writer != port->writer)
        end_writer(draft, line);
    line->writer = port->writer;
    if (!is_load && !has_copy)
        memcpy(page->bytes + within, home + within, SIM_LINE_BYTES);
    port->bytes = (is_load && !has_copy ? home : page->bytes) + within;
    port->touched = is_load ? &line->read : &line->written;
}

void sim_close_draft(struct draft *draft)
{
    for (uint32_t i = 0; i < draft->capacity; i++) {
        for (uint32_t line = 0;
             draft->pages[i] && draft->pages[i]->bytes && line < DRAFT_PAGE_LINES; line++)
            end_writer(draft, &draft->pages[i]->lines[line]);
    }
}

bool sim_draft_disturbs(const struct draft *writer, const struct draft *other)
{
    uint64_t shared = 0;

    for (uint32_t i = 0; other->count && i < writer->capacity; i++) {
        const struct draft_page *page = writer->pages[i];
        const struct draft_page *same = page && page->bytes ? *entry_of(other, page->home) : NULL;

        for (uint32_t line = 0; same && line < DRAFT_PAGE_LINES; line++)
            shared |= page->lines[line].written_earlier &
                      (same->lines[line].read | same->lines[line].read_earlier |
                       same->lines[line].written_earlier);
    }
    return shared != 0;
}

void sim_publish_draft(const struct draft *draft)
{
    for (uint32_t i = 0; i < draft->capacity; i++) {
        const struct draft_page *page = draft->pages[i];

        for (size_t line = 0; page && page->bytes && line < DRAFT_PAGE_LINES; line++)
            sim_copy_line_bytes(page->home + line * SIM_LINE_BYTES,
                                page->bytes + line * SIM_LINE_BYTES,
                                page->lines[line].written_earlier);
    }
}

void sim_clear_draft(struct draft *draft)
{
    for (uint32_t i = 0; i < draft->capacity; i++) {
        if (draft->pages[i])
            free(draft->pages[i]->bytes);
        free(draft->pages[i]);
    }
    free(draft->pages);
    *draft = (struct draft){0};
}
