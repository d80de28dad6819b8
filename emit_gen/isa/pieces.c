/* Finds the moves that put a register together. A move has a power of two of cells, so one may
 * overlap another, or run on over cells that nobody wants: 15 cells take two moves of 8. */
#include "emit_gen/isa/pieces.h"

enum {
    MOST_STRIDE = 4,
    MOST_ROW_STRIDE = 16,
    MOST_WIDTH = 16,
    MOST_COUNT = 32,
    WIDE_GRF_BYTES = 64
};

static bool is_wanted(const struct cells *cells, uint32_t index)
{
    return index < cells->count && cells->wanted >> index & 1;
}

static bool is_legal_stride(uint32_t bytes, uint32_t size, uint32_t most)
{
    return bytes <= most * size && (bytes & (bytes - 1)) == 0;
}

static uint32_t source_byte(struct gen_operand source, uint32_t index)
{
    const uint32_t element =
        index / source.width * source.row_stride + index % source.width * source.stride;

    return (uint32_t)source.byte + element * gen_type_bytes(source.type);
}

/* R11: on their way into packed cells, strided ones keep their place. */
static bool passes_crossbar(const struct target_family *family, const struct cells *cells,
                            struct piece piece)
{
    const uint32_t to_stride = piece.stride * gen_type_bytes(cells->to_type);
    const uint32_t stride = piece.source.row_stride * gen_type_bytes(cells->type);
    const uint32_t first = (uint32_t)piece.source.byte, grf_bytes = family->grf_bytes;

    if (grf_bytes < WIDE_GRF_BYTES || to_stride >= gen_type_bytes(GEN_UD))
        return true;
    if (piece.source.width > 1)
        return false;
    return stride < 2 * to_stride ||
           (piece.first / piece.stride % (grf_bytes / stride) == first % grf_bytes / stride &&
            source_byte(piece.source, piece.count - 1) / grf_bytes == first / grf_bytes);
}

/* R3 and R4. Before Xe-HPC, only plain lines reach into a second register. */
static bool is_legal(const struct target_family *family, const struct cells *cells,
                     struct piece piece)
{
    const uint32_t shift = lowest_bit(family->grf_bytes), width = piece.source.width;
    const uint32_t further_grfs = width == 1 || family->grf_bytes == WIDE_GRF_BYTES;

    for (uint32_t i = 0; width > 1 && i < piece.count; i += width) {
        if (source_byte(piece.source, i) >> shift !=
            source_byte(piece.source, i + width - 1) >> shift)
            return false;
    }
    return source_byte(piece.source, piece.count - 1) >> shift <=
               ((uint32_t)piece.source.byte >> shift) + further_grfs &&
           passes_crossbar(family, cells, piece);
}

/* How many cells after the first, or before it, a line can take in. It reads no register for the
 * sake of cells that nobody wants. */
static uint32_t measure_line(const struct target_family *family, const struct cells *cells,
                             uint32_t first, uint32_t stride, uint32_t step_bytes)
{
    uint32_t count = 0, byte = cells->bytes[first], needed = byte;

    for (uint32_t at = first + stride; at < cells->count; at += stride, count++) {
        byte += step_bytes;
        if (is_wanted(cells, at) ? cells->bytes[at] != byte : (byte ^ needed) >= family->grf_bytes)
            break;
        needed = byte;
    }
    return count;
}

/* One whose sources are evenly apart too. */
static struct piece find_line(const struct target_family *family, const struct cells *cells,
                              uint64_t open, uint32_t stride)
{
    const uint32_t first = lowest_bit(open), size = gen_type_bytes(cells->type);
    uint32_t next = 1;

    while (first + next * stride < cells->count && !is_wanted(cells, first + next * stride))
        next++;
    if (!is_wanted(cells, first + next * stride))
        return (struct piece){0};
    const uint32_t step = (cells->bytes[first + next * stride] - cells->bytes[first]) / next;

    if (!is_legal_stride(step, size, MOST_ROW_STRIDE) || step % size != 0)
        return (struct piece){0};
    const uint32_t ahead = 1 + measure_line(family, cells, first, stride, step);
    const uint32_t behind = measure_line(family, cells, first, -stride, -step);
    uint32_t needed = ahead;

    while (!(open >> (first + (needed - 1) * stride) & 1))
        needed--;
    for (uint32_t count = min_u32(next_power_of_two(needed), MOST_COUNT); count > 1; count /= 2) {
        const uint32_t back = count - min_u32(count, ahead);
        const struct gen_operand start = gen_scalar(cells->type, cells->bytes[first] - back * step);
        const struct piece piece = {first - back * stride, stride, count,
                                    gen_region(start, step / size, 1, 0)};

        if (back <= behind && is_legal(family, cells, piece))
            return piece;
    }
    return (struct piece){0};
}

/* One whose sources lie in rows. The first row ends where they stop being evenly apart. */
static struct piece find_rows(const struct target_family *family, const struct cells *cells,
                              uint32_t first, uint32_t stride)
{
    const uint32_t *bytes = cells->bytes + first, size = gen_type_bytes(cells->type);
    uint32_t count = 1, width = 2, matched = 0;

    while (count < MOST_COUNT && is_wanted(cells, first + count * stride))
        count++;
    const uint32_t step = count > 1 ? bytes[stride] - *bytes : 0;

    while (width < count && bytes[(size_t)width * stride] == *bytes + width * step)
        width *= 2;
    if (width >= count || width > MOST_WIDTH)
        return (struct piece){0};
    const uint32_t row_step = bytes[(size_t)width * stride] - *bytes;

    if (!is_legal_stride(step, size, MOST_STRIDE) ||
        !is_legal_stride(row_step, size, MOST_ROW_STRIDE))
        return (struct piece){0};
    struct piece piece = {
        first, stride, 0,
        gen_region(gen_scalar(cells->type, *bytes), row_step / size, width, step / size)};

    while (matched < count && bytes[(size_t)matched * stride] == source_byte(piece.source, matched))
        matched++;
    for (piece.count = 1U << highest_bit(matched); piece.count > width; piece.count /= 2) {
        if (is_legal(family, cells, piece))
            return piece;
    }
    return (struct piece){0};
}

uint64_t cells_of_piece(struct piece piece)
{
    uint64_t served = 0;

    for (uint32_t i = 0; i < piece.count; i++)
        served |= UINT64_C(1) << (piece.first + i * piece.stride);
    return served;
}

struct piece find_piece(const struct target_family *family, const struct cells *cells,
                        uint64_t open)
{
    const uint32_t first = lowest_bit(open);
    struct piece best = {first, 1, 1, gen_scalar(cells->type, cells->bytes[first])};
    uint32_t most = 1;

    for (uint32_t stride = 1; stride <= MOST_STRIDE && most < count_bits(open); stride *= 2) {
        const struct piece pieces[] = {find_line(family, cells, open, stride),
                                       find_rows(family, cells, first, stride)};

        for (uint32_t i = 0; i < COUNT_OF(pieces); i++) {
            const uint32_t served = count_bits(cells_of_piece(pieces[i]) & open);

            if (served > most) {
                best = pieces[i];
                most = served;
            }
        }
    }
    return best;
}
