/* Usage: accuracy SAMPLES [PATTERN]
 * Runs the checks whose "name type" matches the shell pattern. Prints a line of name, argument
 * type, worst error and limit for each, and fails if one is past its limit. */
#include <float.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

#include "tests/accuracy/checks.h"
#include "tests/accuracy/numbers.h"

enum { MAX_VARIANTS = 8, MAX_SELECTED = 1024 };

struct worst {
    double error;
    struct sample sample;
    uint64_t result;
    uint32_t variant, sample_count;
};

static const char *argument_type(const struct check *check)
{
    return opencl_type_name(check->params[0], check->is_signed);
}

static void print_value(enum ir_type type, uint64_t bits)
{
    if (ir_type_is_float(type))
        fprintf(stderr, " %a", number_of(type, bits));
    else
        fprintf(stderr, " %#" PRIx64, bits);
}

static void report_failure(const struct check *check, const struct worst *worst)
{
    fprintf(stderr, "FAILED: %s %s is off by %.3f ULP in variant %u: for", check->name,
            argument_type(check), worst->error, worst->variant);
    for (uint32_t i = 0; i < check->param_count; i++)
        print_value(check->params[i], worst->sample.args[i]);
    fputs(" it gives", stderr);
    print_value(check->result, worst->result);
    fputc('\n', stderr);
}

/* OpenCL leaves the result open if such a number is flushed. */
static bool meets_subnormal(const struct check *check, const struct sample *sample,
                            mpfr_srcptr truth)
{
    bool found = mpfr_regular_p(truth) &&
                 fabs(mpfr_get_d(truth, MPFR_RNDZ)) < FLT_MIN * (1 + check->limit * FLT_EPSILON);

    for (uint32_t i = 0; i < check->param_count; i++)
        found |= check->params[i] == IR_F32 &&
                 fpclassify((float)number_of(IR_F32, sample->args[i])) == FP_SUBNORMAL;
    return found || (check->flags & FROM_REMAINDER &&
                     fabs(number_of(IR_F32, sample->args[1])) < FLT_MIN / FLT_EPSILON);
}

static struct worst measure(const struct check *check, uint32_t index, uint32_t count)
{
    struct sample *samples = make_samples(check, &count);
    uint64_t *results = calloc((size_t)count * MAX_VARIANTS, sizeof *results);
    uint32_t given[MAX_VARIANTS];
    struct worst worst = {0};
    mpfr_t truth;

    if (!results)
        abort();
    for (uint32_t variant = 0; variant < MAX_VARIANTS; variant++)
        given[variant] =
            subject_evaluate(index, variant, samples, count, &results[variant * count]);
    mpfr_init2(truth, TRUTH_BITS);
    for (uint32_t i = 0; i < given[0]; i++) {
        bool must_be_exact;

        compute_reference(truth, check, &samples[i], &must_be_exact);
        for (uint32_t variant = 0; variant < MAX_VARIANTS && i < given[variant]; variant++) {
            const uint64_t result = results[variant * count + i];

            if ((variant > 0 && result == results[i]) ||
                (subject_flushes(check, variant) && meets_subnormal(check, &samples[i], truth)))
                continue;

            const double error = measure_error(check, truth, must_be_exact, result);

            if (!(error <= worst.error))
                worst = (struct worst){error, samples[i], result, variant, 0};
        }
    }
    worst.sample_count = given[0];
    mpfr_clear(truth);
    free(results);
    free(samples);
    return worst;
}

int main(int argc, char **argv)
{
    static const struct check *selected[MAX_SELECTED];
    const uint32_t sample_count = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 0;
    uint32_t check_count, count = 0, failures = 0;
    const struct check *checks = all_checks(&check_count);

    for (uint32_t i = 0; i < check_count; i++) {
        char label[2 * sizeof checks->name];

        snprintf(label, sizeof label, "%s %s", checks[i].name, argument_type(&checks[i]));
        if (argc < 3 || fnmatch(argv[2], label, 0) == 0)
            selected[count++] = &checks[i];
    }
    if (sample_count == 0 || count == 0) {
        fputs("usage: accuracy SAMPLES [PATTERN], as in: accuracy 1000 'exp* float'\n", stderr);
        return EXIT_FAILURE;
    }
    subject_prepare(selected, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct worst worst = measure(selected[i], i, sample_count);

        if (worst.sample_count > 0)
            printf("%s\t%s\t%.2f\t%g\n", selected[i]->name, argument_type(selected[i]), worst.error,
                   selected[i]->limit);
        if (!(worst.error <= selected[i]->limit)) {
            report_failure(selected[i], &worst);
            failures++;
        }
    }
    fprintf(stderr, "accuracy: %u checks, %u failed\n", count, failures);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
