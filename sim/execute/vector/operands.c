/* Moves operands between their regions and lanes. Common regions move a vector at a time, which
 * reads and rewrites bytes past the last lane: the register array has room for that. */
#include "sim/execute/vector/vector.h"

#if SIM_HAS_VECTORS

VECTOR_INLINE void gather(const uint8_t *file, const uint16_t *offsets, uint32_t count,
                          bool is_wide, union lanes *out)
{
    for (uint32_t lane = 0; lane < count; lane += 4, offsets += 4) {
        if (is_wide) {
            out->uq[lane / 4] =
                (u64x4){load_element(file + offsets[0], 8), load_element(file + offsets[1], 8),
                        load_element(file + offsets[2], 8), load_element(file + offsets[3], 8)};
        } else {
            out->fours[lane / 4] =
                _mm_setr_epi32((int)load_u32(file + offsets[0]), (int)load_u32(file + offsets[1]),
                               (int)load_u32(file + offsets[2]), (int)load_u32(file + offsets[3]));
        }
    }
}

/* Returns false if an address is one that the general executor may have to report. */
static bool locate_indirect(const struct stage *stage, const struct sim_operand *operand,
                            uint16_t *offsets)
{
    const struct thread *thread = stage->thread;
    const uint32_t bytes = sim_type_bytes(operand->type);

    for (uint32_t lane = 0; lane < stage->op->inst.exec_size; lane++) {
        const uint32_t row = operand->per_row ? lane >> lowest_bit(operand->width) : 0;
        const uint32_t at = AT_ADDRESS + (operand->address_subreg + row) % ADDRESS_WORDS * 2;
        const uint32_t address =
            (uint16_t)((int32_t)load_element(thread->registers + at, 2) + operand->address_offset) +
            offsets[lane];

        if (address + bytes > thread->sim->grf_limit ||
            (stage->lanes >> lane & 1 &&
             (address & (bytes - 1) || load_element(thread->unwritten + at, 2))))
            return false;
        offsets[lane] = (uint16_t)address;
    }
    return true;
}

static VECTOR_CODE bool load_scattered(const struct stage *stage, uint32_t index,
                                       union lanes *values, union lanes *doubts)
{
    const struct sim_operand *operand = &stage->op->inst.src[index];
    const struct place *place = &stage->op->places[index];
    const uint32_t base = place->shape == SHAPE_INDIRECT ? 0 : place->base;
    const uint32_t row_shift = lowest_bit(operand->width);
    uint16_t offsets[SIM_MAX_LANES] = {0};

    for (uint32_t lane = 0; lane < stage->op->inst.exec_size; lane++) {
        const uint32_t element = (lane >> row_shift) * operand->vstride +
                                 (lane & (operand->width - 1U)) * operand->hstride;

        offsets[lane] = (uint16_t)(base + element * place->bytes);
    }
    if (place->shape == SHAPE_INDIRECT && !locate_indirect(stage, operand, offsets))
        return false;
    gather(stage->thread->registers, offsets, stage->chunks * CHUNK_LANES, place->bytes == 8,
           values);
    if (doubts)
        gather(stage->thread->unwritten, offsets, stage->chunks * CHUNK_LANES, place->bytes == 8,
               doubts);
    return true;
}

/* Returns false for a stride that takes more than a vector or two. */
VECTOR_INLINE bool load_linear(const uint8_t *at, const struct place *place, size_t chunks,
                               union lanes *out)
{
    if (place->bytes == 8) {
        if (place->stride > 8)
            return false;
        for (size_t i = 0; i < 2 * chunks; i++)
            out->uq[i] =
                place->stride ? (u64x4)load_vector(at + 32 * i) : (u64x4){0} + load_element(at, 8);
        return true;
    }
    for (size_t i = 0; i < chunks; i++) {
        switch (place->stride) {
        case 0: out->ud[i] = splat(load_u32(at)); break;
        case 1: out->ud[i] = (u32x8)_mm256_cvtepu8_epi32(_mm_loadu_si64(at + 8 * i)); break;
        case 2:
            out->ud[i] =
                (u32x8)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i_u *)(at + 16 * i)));
            break;
        case 4: out->ud[i] = load_vector(at + 32 * i); break;
        case 8:
            out->ud[i] =
                low_dwords((u64x4)load_vector(at + 64 * i), (u64x4)load_vector(at + 64 * i + 32));
            break;
        default: return false;
        }
    }
    return true;
}

VECTOR_CODE bool sim_load_vector_source(const struct stage *stage, uint32_t index,
                                        union lanes *values, union lanes *doubts)
{
    const struct place *place = &stage->op->places[index];
    const struct thread *thread = stage->thread;

    if (place->shape != SHAPE_LINEAR ||
        !load_linear(thread->registers + place->base, place, stage->chunks, values))
        return load_scattered(stage, index, values, doubts);
    if (doubts)
        load_linear(thread->unwritten + place->base, place, stage->chunks, doubts);
    return true;
}

VECTOR_CODE void sim_store_vector(uint8_t *file, const struct place *place, uint32_t lanes,
                                  const union lanes *values)
{
    const uint32_t element = (uint32_t)low_mask(place->bytes * 8U);
    uint8_t *at = file + place->base;

    if (place->stride == 4) {
        for (size_t i = 0; lanes; i++, lanes >>= 8)
            merge_vector(at + 32 * i, dword_mask(lanes) & element, values->ud[i]);
    } else if (place->stride == 8 && place->bytes == 8) {
        for (size_t i = 0; lanes; i++, lanes >>= 4)
            merge_vector(at + 32 * i, qword_mask(lanes), values->ud[i]);
    } else if (place->stride == 8) {
        for (size_t i = 0; lanes; i++, lanes >>= 4)
            merge_vector(at + 32 * i, (u32x8)((u64x4)qword_mask(lanes) & element),
                         (u32x8)_mm256_cvtepu32_epi64(values->fours[i]));
    } else if (place->stride == 2) {
        for (size_t i = 0; lanes; i++, lanes >>= 8) {
            __m128i_u *words = (__m128i_u *)(at + 16 * i);

            _mm_storeu_si128(words,
                             _mm_blendv_epi8(_mm_loadu_si128(words), low_words(values->ud[i]),
                                             low_words(dword_mask(lanes) & element)));
        }
    } else {
        for_each_bit (lane, lanes)
            store_element(at + (size_t)lane * place->stride, place->bytes,
                          place->bytes == 8 ? values->qwords[lane] : values->dwords[lane]);
    }
}

#endif
