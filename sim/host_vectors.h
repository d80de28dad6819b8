/* The host's vector unit. Code marked VECTOR_CODE may run only if sim_host_has_vectors(). */
#ifndef SIM_HOST_VECTORS_H
#define SIM_HOST_VECTORS_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/platform.h"

#ifndef __x86_64__
#define SIM_HAS_VECTORS 0

static inline bool sim_host_has_vectors(void)
{
    return false;
}
#else
#define SIM_HAS_VECTORS 1

#include <immintrin.h>

#define VECTOR_CODE __attribute__((target("avx2,fma,f16c,bmi,bmi2,popcnt")))
#ifdef SANITIZED /* instrumenting every specialised copy would take half a minute */
#define VECTOR_INLINE static inline VECTOR_CODE
#else
#define VECTOR_INLINE static inline __attribute__((always_inline)) VECTOR_CODE
#endif

/* Every processor with these three has the others. */
static inline bool sim_host_has_vectors(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi2");
}

typedef uint32_t u32x8 __attribute__((vector_size(32)));
typedef int32_t i32x8 __attribute__((vector_size(32)));
typedef float f32x8 __attribute__((vector_size(32)));
typedef uint64_t u64x4 __attribute__((vector_size(32)));
typedef int64_t i64x4 __attribute__((vector_size(32)));
typedef double f64x4 __attribute__((vector_size(32)));

enum { CHUNK_LANES = 8, MAX_CHUNKS = SIM_MAX_LANES / CHUNK_LANES, VECTOR_BYTES = 32 };

/* An operand with each lane in 32 bits, or each in 64. */
union lanes {
    u32x8 ud[2 * MAX_CHUNKS]; /* also the bits of 64-bit lanes */
    i32x8 d[MAX_CHUNKS];
    f32x8 f[MAX_CHUNKS];
    u64x4 uq[2 * MAX_CHUNKS];
    i64x4 q[2 * MAX_CHUNKS];
    f64x4 df[2 * MAX_CHUNKS];
    __m128i fours[2 * MAX_CHUNKS]; /* the 32-bit lanes that match a vector of 64-bit ones */
    uint32_t dwords[SIM_MAX_LANES];
    uint64_t qwords[SIM_MAX_LANES];
    float floats[SIM_MAX_LANES];
    double doubles[SIM_MAX_LANES];
};

VECTOR_INLINE u32x8 load_vector(const uint8_t *bytes)
{
    return (u32x8)_mm256_loadu_si256((const __m256i_u *)bytes);
}

VECTOR_INLINE void store_vector(uint8_t *bytes, u32x8 value)
{
    _mm256_storeu_si256((__m256i_u *)bytes, (__m256i)value);
}

VECTOR_INLINE u32x8 splat(uint32_t value)
{
    return (u32x8){0} + value;
}

VECTOR_INLINE bool is_zero(u32x8 value)
{
    return _mm256_testz_si256((__m256i)value, (__m256i)value);
}

/* Each byte of the mask is all ones or zero. */
VECTOR_INLINE u32x8 blend(u32x8 mask, u32x8 yes, u32x8 no)
{
    return (u32x8)_mm256_blendv_epi8((__m256i)no, (__m256i)yes, (__m256i)mask);
}

VECTOR_INLINE void merge_vector(uint8_t *bytes, u32x8 mask, u32x8 value)
{
    store_vector(bytes, blend(mask, value, load_vector(bytes)));
}

/* All ones in each lane whose bit is set. */
VECTOR_INLINE u32x8 dword_mask(uint32_t lanes)
{
    const u32x8 bits = {1, 2, 4, 8, 16, 32, 64, 128};

    return (u32x8)((lanes & bits) == bits);
}

VECTOR_INLINE u32x8 qword_mask(uint32_t lanes)
{
    const u32x8 bits = {1, 1, 2, 2, 4, 4, 8, 8};

    return (u32x8)((lanes & bits) == bits);
}

VECTOR_INLINE uint32_t dword_signs(u32x8 value)
{
    return (uint32_t)_mm256_movemask_ps((__m256)value);
}

VECTOR_INLINE uint32_t qword_signs(u64x4 value)
{
    return (uint32_t)_mm256_movemask_pd((__m256d)value);
}

/* The lower halves of eight 64-bit lanes. */
VECTOR_INLINE u32x8 low_dwords(u64x4 first, u64x4 second)
{
    return (u32x8)_mm256_permute4x64_pd(
        (__m256d)_mm256_shuffle_ps((__m256)first, (__m256)second, 0x88), 0xD8);
}

VECTOR_INLINE __m128i low_words(u32x8 dwords)
{
    const __m256i words = (__m256i)(dwords & 0xFFFF);

    return _mm_packus_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
}

#endif
#endif
