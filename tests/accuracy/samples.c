/* Seeded arguments, in strata that each aim at one way of going wrong. */
#include <stdlib.h>

#include "tests/accuracy/checks.h"
#include "tests/accuracy/numbers.h"

enum { MAX_SPECIALS = 64, SPECIALS_FOR_THREE = 12, HALF_COUNT = 1 << 16 };

static uint64_t state;

static uint64_t random_bits(void)
{
    uint64_t mixed = state += UINT64_C(0x9e3779b97f4a7c15);

    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

static uint32_t below(uint32_t limit)
{
    return (uint32_t)(random_bits() % limit);
}

/* From -1 to 1. */
static double uniform(void)
{
    return (double)(int64_t)random_bits() * 0x1p-63;
}

/* Long runs of ones and zeros make ties and carries. */
static uint64_t runs_of_bits(void)
{
    uint64_t bits = 0;

    for (uint32_t runs = 1 + below(5); runs > 0; runs--)
        bits ^= UINT64_MAX >> below(64);
    return bits;
}

static uint64_t nudge(enum ir_type type, double number)
{
    return bits_for(type, number) + below(5) - 2;
}

static uint64_t random_float(enum ir_type type)
{
    const uint64_t fraction_mask = low_mask(fraction_bits(type));
    const double whole = rint(ldexp(uniform(), (int)below(24)));

    switch (below(12)) {
    case 0:
    case 1: return random_bits();
    case 2: return (random_bits() & ~fraction_mask) | (runs_of_bits() & fraction_mask);
    case 3: return bits_for(type, ldexp(uniform(), 68 - (int)below(100))) ^ (runs_of_bits() & 7);
    case 4:
        return (bits_for(type, ldexp(uniform(), 68 - (int)below(100))) & ~fraction_mask) |
               (runs_of_bits() & fraction_mask);
    case 5: return bits_for(type, 1 + ldexp(uniform(), -(int)below(fraction_bits(type))));
    case 6: return nudge(type, whole / 2);
    case 7: return nudge(type, whole * acos(0));
    case 8: return bits_for(type, uniform() * greatest_exponent(type) * 1.2);
    case 9:
        return (random_bits() & sign_bit(type)) | (random_bits() & fraction_mask << 2) >> below(32);
    default: return bits_for(type, ldexp(uniform(), (int)below(5)));
    }
}

static uint64_t random_integer(enum ir_type type)
{
    const uint64_t magnitude =
        ((below(2) ? random_bits() : runs_of_bits()) & low_mask(ir_type_bits(type))) >>
        below(ir_type_bits(type));

    return below(3) == 0 ? 0 - magnitude : magnitude;
}

/* Independent arguments seldom cancel, or give a result near the ends of the range. */
static void relate(const struct check *check, struct sample *sample)
{
    const enum ir_type type = check->params[0];
    const double a = number_of(type, sample->args[0]), b = number_of(type, sample->args[1]);
    const double exponent = uniform() * (greatest_exponent(type) + (int)fraction_bits(type));
    const double tiny = number_of(type, 2 * below(1U << below(9)) + 1);
    const bool is_power =
        check->kind == CHECK_MATH && check->function >= MATH_POW && check->function <= MATH_POWN;

    if (check->param_count == 3)
        sample->args[2] = nudge(type, -ldexp(a * b, below(2) ? 0 : (int)below(120) - 60));
    else if (check->params[1] != type)
        sample->args[1] =
            (uint64_t)llrint(fmin(fmax(exponent / (is_power ? log2(fabs(a)) : 1), -2e9), 2e9));
    else if (is_power)
        sample->args[1] = bits_for(type, exponent / log2(fabs(a)));
    else if (below(4) == 0)
        sample->args[0] = nudge(type, (below(2) ? tiny * b : tiny / b) / 2);
    else
        sample->args[1] = nudge(type, below(2) ? -a : ldexp(a * uniform(), (int)below(60) - 30));
}

static struct sample random_sample(const struct check *check)
{
    struct sample sample = {{0}};

    for (uint32_t i = 0; i < check->param_count; i++)
        sample.args[i] =
            (ir_type_is_float(check->params[i]) ? random_float : random_integer)(check->params[i]);
    if (check->param_count > 1 && ir_type_is_float(check->params[0]) && below(2))
        relate(check, &sample);
    return sample;
}

/* The most telling come first. */
static uint32_t list_specials(enum ir_type type, uint64_t *specials)
{
    uint32_t count = 0;

    if (!ir_type_is_float(type)) {
        const uint64_t magnitudes[] = {0, 1, 2, 3, 7, 127, sign_bit(type), sign_bit(type) - 1};

        for (uint32_t i = 0; i < 2 * COUNT_OF(magnitudes); i++)
            specials[count++] = i % 2 ? 0 - magnitudes[i / 2] : magnitudes[i / 2];
        return count;
    }

    const double least_normal = ldexp(1, 1 - greatest_exponent(type));
    const double magnitudes[] = {
        0,
        INFINITY,
        NAN,
        1,
        number_of(type, 1),
        number_of(type, infinity_bits(type) - 1),
        0.5,
        1.5,
        2,
        3,
        2.5,
        0.25,
        least_normal,
        least_normal - number_of(type, 1),
        number_of(type, bits_for(type, 1) - 1),
        number_of(type, bits_for(type, 1) + 1),
        number_of(type, bits_for(type, 0.5) - 1),
        ldexp(1, (int)fraction_bits(type)) + 1,
        0x1p31,
        0x1p32,
        0x1p63,
        0x1p64,
        /* The float and the double that are nearest to a multiple of pi / 2. */
        0x1.f37c8ap+95,
        0x1.6ac5b262ca1ffp+849,
    };

    for (uint32_t i = 0; i < 2 * COUNT_OF(magnitudes); i++)
        specials[count++] = bits_for(type, i % 2 ? -magnitudes[i / 2] : magnitudes[i / 2]);
    return count;
}

static uint32_t combine_specials(const struct check *check, struct sample *samples)
{
    uint32_t total = 1;

    for (uint32_t param = 0; param < check->param_count; param++) {
        uint64_t specials[MAX_SPECIALS];
        uint32_t count = list_specials(check->params[param], specials);

        if (check->param_count == 3)
            count = SPECIALS_FOR_THREE;
        for (uint32_t i = 0; i < total * count; i++) {
            samples[i] = samples[i % total];
            samples[i].args[param] = specials[i / total];
        }
        total *= count;
    }
    return total;
}

static void confine(const struct check *check, struct sample *sample)
{
    for (uint32_t i = 0; i < check->param_count; i++) {
        const enum ir_type type = check->params[i];
        const double radius = (check->greatest - check->least) / 2;
        uint64_t *bits = &sample->args[i];

        if (i == 1 && check->flags & FIXED_SECOND)
            *bits = ir_type_is_float(type) ? bits_for(type, check->second)
                                           : (uint64_t)(int64_t)check->second;
        else if (radius > 0 && !ir_type_is_float(type))
            *bits = (uint64_t)(below(2) ? 1 : -1) * (1 + below(5));
        else if (radius > 0 && !(fabs(number_of(type, *bits) - check->least - radius) <= radius))
            *bits = bits_for(type, check->least + radius * (1 + uniform()));
        *bits &= low_mask(ir_type_bits(type));
    }
}

struct sample *make_samples(const struct check *check, uint32_t *count)
{
    const bool takes_all =
        check->param_count == 1 && ir_type_bits(check->params[0]) <= 16 && *count >= HALF_COUNT;
    struct sample *samples = calloc(*count + MAX_SPECIALS * MAX_SPECIALS, sizeof *samples);

    if (!samples)
        abort();

    const uint32_t first = combine_specials(check, samples);

    state = 1;
    *count = first + (takes_all ? HALF_COUNT : *count);
    for (uint32_t i = first; i < *count; i++)
        samples[i] = takes_all ? (struct sample){{i - first}} : random_sample(check);
    for (uint32_t i = 0; i < *count; i++)
        confine(check, &samples[i]);
    return samples;
}
