/* Remembers which bits of the registers that were saved in global memory were never written. */
#include <stdlib.h>

#include "sim/memory/memory.h"

enum { LINE_BYTES = 32, FIRST_LINE_CAPACITY = 1024 };

struct saved_line {
    uint64_t key; /* the line's number plus one; 0 is a free entry */
    uint8_t unwritten[LINE_BYTES];
};

/* Returns the line's entry, or the free one where it belongs. */
static struct saved_line *find_line(const struct saved_shadow *saved, uint64_t key)
{
    uint64_t index = mix_bits(key);

    while (saved->lines[index & (saved->capacity - 1)].key &&
           saved->lines[index & (saved->capacity - 1)].key != key)
        index++;
    return &saved->lines[index & (saved->capacity - 1)];
}

static bool make_room(struct saved_shadow *saved)
{
    struct saved_shadow larger = *saved;

    if (saved->count * 2 < saved->capacity)
        return true;
    larger.capacity = max_u32(saved->capacity * 2, FIRST_LINE_CAPACITY);
    larger.lines = calloc(larger.capacity, sizeof *larger.lines);
    if (!larger.lines)
        return false;
    for (uint32_t i = 0; i < saved->capacity; i++) {
        if (saved->lines[i].key)
            *find_line(&larger, saved->lines[i].key) = saved->lines[i];
    }
    free(saved->lines);
    *saved = larger;
    return true;
}

static uint64_t line_key(uint64_t address)
{
    return (address & ADDRESS_MASK) / LINE_BYTES + 1;
}

void sim_save_unwritten(struct thread *thread, uint64_t address, uint32_t size, uint64_t bits)
{
    struct saved_shadow *saved = &thread->sim->saved;

    for (uint32_t i = 0; i < size; i++, bits >>= 8) {
        if (!make_room(saved)) {
            sim_fault(thread, "unknown", "the simulator is out of memory");
            return;
        }
        struct saved_line *line = find_line(saved, line_key(address + i));

        if (!line->key && !(uint8_t)bits)
            continue;
        saved->count += !line->key;
        line->key = line_key(address + i);
        line->unwritten[(address + i) % LINE_BYTES] = (uint8_t)bits;
    }
}

uint64_t sim_saved_unwritten(const struct sim *sim, uint64_t address, uint32_t size)
{
    uint64_t bits = 0;

    for (uint32_t i = 0; i < size; i++)
        bits |= (uint64_t)find_line(&sim->saved, line_key(address + i))
                    ->unwritten[(address + i) % LINE_BYTES]
                << i * 8;
    return bits;
}

void sim_forget_saved_registers(struct sim *sim)
{
    free(sim->saved.lines);
    sim->saved = (struct saved_shadow){0};
}
